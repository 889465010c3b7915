"""Marks that people give. Grading adds new sheets and never rewrites one, so no such mark can be lost."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from course_lib.errors import CourseError
from course_lib.grading.plain import Json, digest
from course_lib.grading.sheets.table import Table, id_key, number_in, read_table, write_table
from course_lib.lessons.material import is_meant

TOTAL = "total"
OVERRIDE_TITLES = ("student", "assignment", "question", "points", "reason")
PROSE_TITLES = ("student", "answer", "rubric", "out of", "points", "reason", "key")
MOST_ANSWER_CHARACTERS = 30_000  # what a spreadsheet's cell holds


@dataclass(frozen=True)
class Manual:
    points: float
    reason: str
    where: str

    def within(self, most: float) -> float:
        if not 0 <= self.points <= most:
            raise CourseError(
                f"{self.where} gives {self.points:g} points.", remedy=f"a number from 0 to {most:g}"
            )
        return self.points


def prose_key(student: str, question: str, text: str) -> str:
    """A mark belongs to the words that were marked, so a new answer needs a new one."""
    return f"k{digest(student, question, text.split())}"


def read_prose(folder: Path) -> dict[str, Manual | None]:
    """Every sheet in the folder, merged, by key. None is a row that is not marked yet."""
    marks: dict[str, Manual | None] = {}
    for path in sorted(folder.rglob("*")):
        if path.is_file() and not path.name.startswith((".", "~")):
            for table, row, mark in _rows(path, ("key", "points", "reason")):
                if mark and not table.cell(row, "key"):
                    raise CourseError(f"{mark.where} has no key.", remedy="copy the whole row")
                _merge(marks, table.cell(row, "key").lower(), mark)
    return marks


def write_prose(folder: Path, question: Json, answers: Sequence[tuple[str, str]], markers: int) -> None:
    """New sheets for these (student, text) pairs, shared out among the markers."""
    folder.mkdir(exist_ok=True)
    rubric = "\n".join(f"{points:g}: {what}" for what, points in question["rubric"].items())
    stem = question["id"].replace("/", "-")
    paths = (folder / (f"{stem}-{n}.csv" if n > 1 or markers > 1 else f"{stem}.csv") for n in count(1))
    for first in range(min(markers, len(answers))):
        rows = [
            (
                who,
                text[:MOST_ANSWER_CHARACTERS],
                rubric,
                question["points"],
                "",
                "",
                prose_key(who, question["id"], text),
            )
            for who, text in answers[first::markers]
        ]
        write_table(next(path for path in paths if not path.exists()), [PROSE_TITLES, *rows])


def read_overrides(path: Path, questions: Mapping[str, Sequence[str]]) -> dict[tuple[str, str, str], Manual]:
    """By student's key, exercise and question. `questions` has the ids of each exercise's questions."""
    if not path.exists():
        write_table(path, [OVERRIDE_TITLES])
    marks: dict[tuple[str, str, str], Manual | None] = {}
    for table, row, mark in _rows(path, ("student", "question", "points", "reason")):
        if mark is None:
            continue
        start, asked = table.cell(row, "assignment"), table.cell(row, "question")
        found = [
            (id_key(table.cell(row, "student")), exercise, question)
            for exercise, ids in questions.items()
            for question in (*ids, TOTAL)
            if is_meant(exercise, start) and _is_question(asked, question)
        ]
        if len(found) != 1:
            raise CourseError(
                f"{mark.where} does not name one question: {asked!r}.",
                remedy=f"give the assignment and a question or `{TOTAL}`. To tell 4.10 from 4.1, write q4.10",
            )
        _merge(marks, found[0], mark)
    return {key: mark for key, mark in marks.items() if mark}


def _is_question(typed: str, question: str) -> bool:
    typed = typed.casefold().replace(",", ".")
    as_number = number_in(typed) is not None and number_in(typed) == number_in(question)
    return as_number or question.casefold() in (typed, typed.removeprefix("q"))


def _rows(path: Path, titles: Sequence[str]) -> Iterator[tuple[Table, list[str], Manual | None]]:
    table = read_table(path, set(titles).issubset, f"keep the titles {', '.join(titles)}")
    for number, row in table.rows.items():
        where, typed, reason = (
            f"row {number} of {path.name}",
            table.cell(row, "points"),
            table.cell(row, "reason"),
        )
        points = number_in(typed)
        if typed and points is None:
            raise CourseError(f"{where} has {typed!r} for its points.", remedy="a number, such as 1.5")
        if typed and not reason:
            raise CourseError(
                f"{where} has points but no reason.", remedy="write one: the student will see it"
            )
        yield table, row, None if points is None else Manual(points, reason, where)


def _merge[Key](marks: dict[Key, Manual | None], key: Key, mark: Manual | None) -> None:
    if (earlier := marks.get(key)) and mark and earlier.points != mark.points:
        raise CourseError(
            f"{earlier.where} and {mark.where} give different points for the same answer.",
            remedy="agree on one mark, and empty the other",
        )
    marks[key] = earlier or mark
