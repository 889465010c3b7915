"""Rerun one kept submission and judge it. The secret, the seeds and the expected answers stay here."""

import builtins
import hashlib
import json
import threading
import zipfile
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from functools import cache
from typing import Any

from course_lib import errors
from course_lib.errors import CourseError
from course_lib.folders import LIBRARY
from course_lib.grading.authoring.solutions import Solutions
from course_lib.grading.authoring.source import exercise_cells
from course_lib.grading.batch.folder import Kept, save
from course_lib.grading.batch.recount import Sit, packing_request, recount
from course_lib.grading.intake.attempts import NOTEBOOK
from course_lib.grading.intake.recognise import parse_notebook, questions_checked
from course_lib.grading.judging.cases import COST_FAULTS
from course_lib.grading.marks import Fault, Mark
from course_lib.grading.notebook import code_cells
from course_lib.grading.plain import Json, digest
from course_lib.grading.public_checks import FORMAT
from course_lib.grading.submission import marks_for, recorded_evidence, sit_here, task_for
from course_lib.grading.term.course_file import Course

NOT_ASKED = Fault("version", "this question is not in the version of the exercise that was handed in.")
UNSOUND = Fault("setup", "the solution itself fails this question when it is graded on this machine.")
UNCOUNTED = Fault(
    "uncounted",
    "the grader cannot count this answer's cost itself, as with a driver or a Java job, "
    "so a person must confirm it.",
)
_ERRORS = {name for module in (builtins, errors) for name in dir(module)} | {"DeadKernel"}
_EXPECTED_ERRORS = {"ClusterError", "NotImplementedError"}


@dataclass
class Examiner:
    solutions: Solutions
    course: Course
    secret: str
    version: str | None  # of the exercise as last released
    sit: Sit
    _one_at_a_time: threading.Lock = field(default_factory=threading.Lock)  # for the instructor's own code
    _unsound: set[str] | None = None

    def bring_up_to_date(self, kept: Kept, *, again: bool) -> bool:
        """Whether it was rerun. Whatever goes wrong is recorded for a person to see, and tried next time."""
        try:
            notebook, files, specs = self._open(kept)
            limits = self.course.cell_limit_s, self.course.memory_mb
            key = digest(
                hashlib.sha256(kept.packed.read_bytes()).hexdigest(), specs, limits, self.version, _kit()
            )
            if not again and kept.record.get("key") == key:
                return False
            record, executed = self._examine(notebook, files, specs)
            save(kept.folder / "executed.ipynb", executed)
            if not any(
                fault["name"] == "setup" for mark in record["marks"].values() for fault in mark["faults"]
            ):
                record["key"] = key
        except Exception as error:
            cause = error.cause if isinstance(error, CourseError) else None
            record = {"trouble": cause or f"the grader failed with {type(error).__name__}: {error}"}
        save(kept.folder / "record.json", record)
        return True

    def replay(self, kept: Kept) -> Json:
        return self._examine(*self._open(kept))[0]

    def _open(self, kept: Kept) -> tuple[Json, dict[str, bytes], list[Json]]:
        with zipfile.ZipFile(kept.packed) as archive:
            files = {name: archive.read(name) for name in archive.namelist()}
        notebook = parse_notebook(files.pop(NOTEBOOK)) or {}
        with self._one_at_a_time:
            specs = self._specs(self.secret, kept.about["student"], self._typed_id(notebook))
        files = {name: content for name, content in files.items() if name.split("/")[0] != "checks"}
        return notebook, files | self._inputs(), specs

    def _specs(self, secret: str, student: str, typed_id: str | None = None) -> list[Json]:
        # With no sandbox there is no outside to count from.
        unseen = {} if self.sit is sit_here else self.solutions.unseen_cases(secret, student)
        return [
            spec | {"unseen": unseen[spec["id"]]} if spec["id"] in unseen else spec
            for spec in self.solutions.hidden_specs(secret, student, typed_id)
        ]

    def _inputs(self) -> dict[str, bytes]:
        """All that `my_input` needs. The other public checks hold expected answers."""
        public = [question.spec() for question in self.solutions.questions if question.kind == "evidence"]
        return {"checks/inputs.json": json.dumps({"format": FORMAT, "questions": public}).encode()}

    def _typed_id(self, notebook: Json) -> str | None:
        for question in self.solutions.questions:
            match question.kind == "evidence" and recorded_evidence(notebook, question.id):
                case {"student": str(typed)} if typed:
                    return typed
        return None

    def _examine(self, notebook: Json, files: dict[str, bytes], specs: list[Json]) -> tuple[Json, Any]:
        result, marks = self._sit_and_judge(notebook, files, specs)
        marks = [self._fair(mark, notebook) for mark in marks]
        prose = [spec["id"] for spec, mark in zip(specs, marks, strict=True) if mark.state == "recorded"]
        return {
            "marks": {mark.question: asdict(mark) for mark in marks},
            "prose": {question: result["answers"][question]["value"] for question in prose},
            "typed_id": self._typed_id(notebook),
            "cell_errors": _cell_errors(notebook, result),
        }, result["notebook"]

    def _sit_and_judge(
        self, notebook: Json, files: dict[str, bytes], specs: list[Json]
    ) -> tuple[Json, list[Mark]]:
        task = task_for(notebook, specs, self.course.cell_limit_s)
        packings = {spec["id"]: packing_request(spec) for spec in specs if "unseen" in spec}
        result = self.sit(task | {"requests": [*task["requests"], *packings.values()]}, files)
        marks = marks_for(notebook, specs, answers := result["answers"])
        for place, (spec, claimed) in enumerate(zip(specs, marks, strict=True)):
            # Only a cost point that the student's side claims needs proof.
            is_costly = any(fault.name in COST_FAULTS for fault in claimed.faults)
            if "unseen" not in spec or not claimed.score or is_costly:
                continue
            if outcome := recount(spec, answers.get(packings[spec["id"]]["id"]), self.sit):
                [marks[place]] = marks_for(notebook, [spec | {"recount": outcome}], answers)
            else:
                marks[place] = Mark(
                    spec["id"], "not checked", None, spec["points"], (UNCOUNTED, *claimed.faults)
                )
        return result, marks

    def _fair(self, mark: Mark, notebook: Json) -> Mark:
        """A failure that may not be the student's is for a person to decide."""
        if not mark.faults or mark.faults[0] == UNCOUNTED:
            return mark
        is_earlier = self.version and notebook["about"].get("version", self.version) != self.version
        is_absent = mark.faults[0].name in ("missing", "unrecorded")
        if is_earlier and is_absent and mark.question not in questions_checked(notebook):
            return Mark(mark.question, "not checked", None, mark.points, (NOT_ASKED,))
        if mark.question in self._failed_by_the_solution():
            return Mark(mark.question, "not checked", None, mark.points, (UNSOUND, *mark.faults))
        return mark

    def _failed_by_the_solution(self) -> set[str]:
        """It sits once, as a student would, in case the sandbox lacks a program or a data set."""
        with self._one_at_a_time:
            if self._unsound is None:
                solved = {"cells": exercise_cells(self.solutions.notebook, self.solutions.asked, solved=True)}
                specs = [spec for spec in self._specs("", "solution") if spec["kind"] != "evidence"]
                _, marks = self._sit_and_judge(solved, self._inputs(), specs)
                self._unsound = {mark.question for mark in marks if set(mark.faults) - {UNCOUNTED}}
            return self._unsound


def _cell_errors(notebook: Json, result: Json) -> list[tuple[str, str]]:
    """Each failed cell's first line and kind of error. A message could quote hidden data, so none is kept."""
    found = []
    with suppress(LookupError, TypeError, AttributeError):
        for source, cell in zip(code_cells(notebook), result["notebook"]["cells"], strict=False):
            kind = cell["metadata"]["error"].partition(":")[0]
            lacks_cluster = kind == "NameError" and ("cluster" in source or source.startswith("check("))
            if kind and kind not in _EXPECTED_ERRORS and not lacks_cluster:
                found.append(
                    (source.strip().partition("\n")[0][:100], kind if kind in _ERRORS else "an error")
                )
    return found[:20]


@cache
def _kit() -> str:
    """A repair to the kit may change marks, so it makes every record stale."""
    return hashlib.sha256(b"".join(path.read_bytes() for path in sorted(LIBRARY.rglob("*.py")))).hexdigest()
