"""Run a solutions notebook, which is the instructor's own code, to get its questions."""

import json
import os
import sys
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from unittest.mock import patch

from course_lib.errors import CourseError
from course_lib.grading.authoring.source import is_hidden
from course_lib.grading.plain import Json, digest
from course_lib.grading.questions import EvidenceQuestion, JobQuestion, Question
from course_lib.grading.questions.base import authored
from course_lib.grading.running.answers import GRADING, observe, request_for
from course_lib.grading.running.shell import Shell
from course_lib.grading.term.parameters import set_parameters
from course_lib.lessons.notebook_files import read_notebook


@dataclass(frozen=True)
class Solutions:
    name: str
    notebook: Json
    asked: dict[int, list[Question]]  # by the position of their cell
    variables: dict[str, Any]

    @property
    def questions(self) -> list[Question]:
        return [question for questions in self.asked.values() for question in questions]

    @cached_property
    def wrong_in_public(self) -> dict[str, list[Json]]:
        """By question: what each known wrong answer does on the public cases. Evidence has none."""
        return {
            question.id: [observe(wrong.answer, request_for(question.spec())) for wrong in question.wrong]
            for question in self.questions
            if question.kind != "evidence"
        }

    def hidden_specs(self, secret: str, student: str, typed_id: str | None = None) -> list[Json]:
        """One student's cases. Evidence is on the input for `typed_id`, the id given to `my_input`."""
        seed = digest(secret, self.name, student)
        return [
            question.spec((typed_id or student) if isinstance(question, EvidenceQuestion) else seed)
            for question in self.questions
        ]

    def unseen_cases(self, secret: str, student: str) -> dict[str, Json]:
        """By id, for the questions that limit cost."""
        return {
            question.id: question.unseen_case(digest(secret, self.name, student))
            for question in self.questions
            if isinstance(question, JobQuestion) and question.has_cost
        }


@contextmanager
def open_solutions(path: Path, *, cluster: bool = False) -> Iterator[Solutions]:
    """Inside the block the current folder is a scratch one, with the files that the notebook wrote.

    Without a cluster, the cells that fail for want of one are passed over.
    """
    notebook = read_notebook(path)
    set_parameters(notebook, path)
    if not all("id" in cell for cell in json.loads(path.read_bytes())["cells"]):
        raise CourseError(
            f"the cells of {path.name} have no ids.", remedy="open it in JupyterLab and save it"
        )
    with (
        TemporaryDirectory(prefix="course-") as scratch,
        chdir(scratch),
        patch.dict(os.environ, {GRADING: "" if cluster else "1", "MPLBACKEND": "agg"}),
        patch.object(sys, "path", [scratch, *sys.path]),
    ):
        main, shell = sys.modules["__main__"], Shell(scratch)
        try:
            authored.clear()
            asked = _run_cells(path.name, notebook, shell)
            yield Solutions(path.stem, notebook, asked, shell.user_ns)
        finally:
            authored.clear()
            sys.modules["__main__"] = main
            for name, module in list(sys.modules.items()):  # the next notebook may reuse a module's name
                if str(getattr(module, "__dict__", {}).get("__file__")).startswith(scratch):
                    del sys.modules[name]


def _run_cells(name: str, notebook: Json, shell: Shell) -> dict[int, list[Question]]:
    asked: dict[int, list[Question]] = {}
    for position, cell in enumerate(notebook["cells"]):
        if cell["cell_type"] != "code":
            continue
        before = len(authored)
        error = shell.run(cell["source"])["error"]
        for question in authored[before:]:
            if sum(other.id == question.id for other in authored) > 1:
                raise CourseError(f"{name} has two questions with the id {question.id}.")
            asked.setdefault(position, []).append(question)
        if not error:
            continue
        lacks_cluster = shell.lacks_cluster and os.environ[GRADING]
        is_authors = is_hidden(cell["source"]) or "Question(" in cell["source"]
        if is_authors or not (lacks_cluster and error[0] in ("ClusterError", "NameError")):
            raise CourseError(
                f"{name} stopped in cell {position + 1}.", record=cell["source"][:300], cause=": ".join(error)
            )
    if not asked:
        raise CourseError(f"{name} has no questions.", remedy="see docs/questions.md")
    return asked
