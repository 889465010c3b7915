"""Know a notebook, and its exercise, by content. Nothing here runs a notebook."""

import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from course_lib.errors import CourseError
from course_lib.grading.notebook import code_cells
from course_lib.grading.plain import Json, digest
from course_lib.lessons.material import is_meant, notebooks_in
from course_lib.lessons.notebook_files import read_notebook

_QUESTION = re.compile(r"""Question\(\s*["']([^"']+)["'],(?:\s|#.*)*["'](\w+)["']""")
_ASKED = re.compile(r"""(?:check|Question)\(\s*["']([^"'\n]{1,40})["']""")
_DEFINED = re.compile(r"^(?:def |class )?(\w+) *[=(:]", re.MULTILINE)


def parse_notebook(content: bytes) -> Json | None:
    """Only what grading uses, so that a wrong kernel name or a flaw elsewhere costs nothing."""
    try:
        notebook = json.loads(content)
        cells = [_cell(cell) for cell in notebook["cells"]]
    except ValueError, LookupError, TypeError, AttributeError, RecursionError:
        return None
    return {"cells": cells, "about": _course_metadata(notebook)}


def _cell(cell: Json) -> Json:
    source, outputs = "".join(cell.get("source") or ""), cell.get("outputs")
    return {
        "cell_type": cell.get("cell_type"),
        "source": source.encode(errors="replace").decode(),
        "outputs": outputs if isinstance(outputs, list) else [],
        "untouched": _course_metadata(cell).get("released") == digest(source),
    }


def _course_metadata(thing: Any) -> Json:
    match thing:
        case {"metadata": {"course": dict(about)}}:
            return about
    return {}


def questions_checked(notebook: Json) -> set[str]:
    return set(_ASKED.findall("\n".join(code_cells(notebook))))


@dataclass(frozen=True)
class Catalogue:
    questions: dict[str, dict[str, str]]  # by exercise: the answer's name for each question's id

    @classmethod
    def of(cls, solutions: Path) -> Catalogue:
        if not (paths := notebooks_in(solutions)):
            raise CourseError(f"there are no solutions in {solutions}.", remedy="--solutions FOLDER")
        return cls(
            {path.stem: dict(_QUESTION.findall("\n".join(code_cells(read_notebook(path))))) for path in paths}
        )

    def named(self, start: str) -> str:
        found = [name for name in self.questions if is_meant(name, start)]
        if len(found) != 1:
            raise CourseError(
                f"{start} is not one exercise.", remedy=f"one of {', '.join(found or self.questions)}"
            )
        return found[0]

    def exercise_of(self, notebook: Json) -> str | None:
        """By its label and its checks or, if both are gone, by half of the answers' names."""
        checked, defined = questions_checked(notebook), set(_DEFINED.findall("\n".join(code_cells(notebook))))
        scores = {}
        for exercise, questions in self.questions.items():
            signs = len(checked & questions.keys()) + 1.5 * (notebook["about"].get("exercise") == exercise)
            names = len(defined & set(questions.values()))
            if signs or (names and 2 * names >= len(questions)):
                scores[exercise] = signs + names
        return max(scores, key=scores.__getitem__, default=None)
