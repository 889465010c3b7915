"""What every question has, and the two kinds whose answer is not code."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, ClassVar

from course_lib.errors import CourseError
from course_lib.grading.judging.judge import shape_of
from course_lib.grading.plain import Json, value_digest
from course_lib.mapreduce.task.parts import plain

authored: list[Question] = []  # the questions that a solutions notebook has made in this process


@dataclass(frozen=True)
class Wrong:
    """A known wrong answer, with the fault that it must be told of, or a hint of its own, or both."""

    answer: Any
    fault: str | None = None
    hint: str | None = None


@dataclass(frozen=True)
class Question:
    id: str
    answer: str  # the name of the student's variable
    _: KW_ONLY
    points: float
    hints: Sequence[str]
    wrong: Sequence[Wrong] = ()
    right: Sequence[Any] = ()  # other answers that must get full marks
    limit_s: float = 30
    kind: ClassVar[str]

    def __post_init__(self) -> None:
        if not isinstance(self.answer, str) or not self.answer.isidentifier():
            raise CourseError(f"{self.id} must name the student's variable.", remedy="put the name in quotes")
        if not isinstance(self.id, str) or isinstance(self.hints, str):
            raise CourseError(f"the id of {self.id} must be a string, and its hints a list.")
        authored.append(self)

    def spec(self, seed: str | None = None) -> Json:
        """All that `judge` needs. With no seed the cases are the public ones."""
        told = {name: getattr(self, name) for name in ("id", "kind", "answer", "points", "limit_s")}
        return told | {"hints": list(self.hints)}


@dataclass(frozen=True, kw_only=True)
class ValueQuestion(Question):
    reference: Any
    digits: int = 6
    match_case: bool = False
    kind = "value"

    def spec(self, seed: str | None = None) -> Json:
        values = [plain(value) for value in (self.reference, *self.right)]
        spec = super().spec() | {"digits": self.digits, "match_case": self.match_case}
        return spec | {
            "accepted": [value_digest(spec, each) for each in values],
            "shape": shape_of(values[0]),
        }


@dataclass(frozen=True, kw_only=True)
class ProseQuestion(Question):
    rubric: Mapping[str, float]  # what earns points. It stays with the instructor
    kind = "prose"

    def __post_init__(self) -> None:
        super().__post_init__()
        if sum(self.rubric.values()) != self.points:
            raise CourseError(f"the rubric of {self.id} does not add up to its {self.points} points.")
