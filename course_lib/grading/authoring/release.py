"""Generate an exercise from its solutions notebook."""

import json
from pathlib import Path

from course_lib.errors import CourseError
from course_lib.grading.authoring.solutions import Solutions
from course_lib.grading.authoring.source import exercise_cells
from course_lib.grading.judging.judge import judge
from course_lib.grading.notebook import back_up, is_worked_on
from course_lib.grading.plain import digest
from course_lib.grading.public_checks import FORMAT
from course_lib.grading.questions import Question
from course_lib.lessons.notebook_files import KERNEL, notebook_text, read_notebook


def generate(solutions: Solutions) -> dict[str, str]:
    """The text of the exercise and of its public checks, by their paths inside exercises/."""
    specs = [
        question.spec() | {"known": _known_hints(solutions, question)} for question in solutions.questions
    ]
    cells = exercise_cells(solutions.notebook, solutions.asked, solved=False)
    about = {"format": FORMAT, "exercise": solutions.name, "version": digest(cells, specs)[:8]}
    metadata = {"course": about, "kernelspec": KERNEL, "language_info": {"name": "python"}}
    notebook = {"nbformat": 4, "nbformat_minor": 5, "metadata": metadata, "cells": cells}
    questions = ",\n".join(json.dumps(spec, sort_keys=True) for spec in specs)  # a line each, for diffs
    return {
        f"{solutions.name}.ipynb": notebook_text(notebook),
        f"checks/{solutions.name}.json": f'{json.dumps(about)[:-1]}, "questions": [\n{questions}\n]}}\n',
    }


def write(files: dict[str, str], folder: Path) -> list[Path]:
    """Returns the backups of the exercises that someone had worked on."""
    earlier = [folder / name for name in files if name.endswith(".ipynb") and (folder / name).exists()]
    backups = [back_up(path) for path in earlier if _may_hold_work(path)]
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, "utf-8")
    return backups


def _may_hold_work(path: Path) -> bool:
    try:
        return is_worked_on(read_notebook(path))
    except CourseError:  # damaged, but perhaps not past mending
        return True


def _known_hints(solutions: Solutions, question: Question) -> dict[str, str]:
    """A wrong answer is known again by a hash of how it fails, so none of its code ships."""
    if question.kind == "evidence":
        return {wrong.fault or "result": wrong.hint for wrong in question.wrong if wrong.hint}
    known = {}
    for wrong, observed in zip(question.wrong, solutions.wrong_in_public[question.id], strict=True):
        if wrong.hint and (faults := judge(question.spec(), observed).faults):
            known[faults[0].signature] = wrong.hint
    return known
