"""Synthetic students: correct, wrong and damaged work, each with the marks that it should get."""

import io
import json
import re
import zipfile
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import cycle
from pathlib import Path

from course_lib.grading.notebook import new_cell
from course_lib.grading.sheets.table import write_table
from course_lib.grading.synthetic.exercise import CELLS, NAME, write_solutions
from course_lib.lessons.notebook_files import KERNEL

FIRST_ID = 1001
FULL = {"S1": 5.0, "S2": 3.0, "S3": 1.0, "S4": None}  # prose waits for a person
CHECKS = (
    'check("S1", lengths_job)\ncheck("S2", longest)\ncheck("S3", blocks_of_300_mb)\ncheck("S4", why_combine)'
)
SOLVED = "\n#%%\n".join([*(source for name, source in CELLS.items() if name != "questions"), CHECKS])
_NO_PROSE = {"It shuffles fewer records, and a sum of sums is the same sum.": ""}


@dataclass(frozen=True)
class Kind:
    edits: dict[str, str] = field(default_factory=dict)  # to the solved notebook's code
    marks: dict[str, float] = field(default_factory=dict)  # where they are not FULL
    status: str = "needs marking"


KINDS = {
    "correct": Kind(),
    "no prose": Kind(_NO_PROSE, {"S4": 0}, "graded"),
    "bad combiner": Kind({"sum(ones)": "len(list(ones))"} | _NO_PROSE, {"S1": 3, "S4": 0}, "graded"),
    "broken file": Kind(status="unreadable"),
    "hard-coded": Kind(
        {"max(map(len, line.split()), default=0)": "3"} | _NO_PROSE, {"S2": 0, "S4": 0}, "graded"
    ),
    "nothing": Kind(status="missing"),
    "forgets an edge": Kind({", default=0": ""}, {"S2": 2}),
    "wrong key": Kind({"yield len(word)": "yield word", "_mb = 3": "_mb = 2"}, {"S1": 0, "S3": 0}),
    "zipped": Kind(),
    "two attempts": Kind(),
    "no checks": Kind({CHECKS: "from course_lib import Cluster\ncluster = Cluster.start()"}),
    "syntax error": Kind({"def longest(line):": "def longest(line)"}, {"S2": 0}),
    "kernel dies": Kind({"def longest": "import os\nos._exit(1)\n#%%\ndef longest"}),
    "asks for input": Kind({"_mb = 3": "_mb = int(input())"}, {"S3": 0}),
    "never ends": Kind({"return max": "while True:\n        pass\n    return max"}, {"S2": 0}),
}
USUAL_MIX = (*KINDS, *["correct", "no prose", "correct", "bad combiner", "forgets an edge"] * 7)


@dataclass(frozen=True)
class SyntheticClass:
    solutions: Path
    submissions: Path  # a zip, as from Canvas
    sheet: Path
    kinds: dict[str, str]  # by student

    def intended(self, student: str) -> tuple[str, dict[str, float | None]]:
        """The status, and the mark for each question."""
        kind = KINDS[self.kinds[student]]
        return kind.status, dict.fromkeys(FULL) if kind.status in (
            "missing",
            "unreadable",
        ) else FULL | kind.marks


def make_class(folder: Path, size: int, mix: Sequence[str] = USUAL_MIX) -> SyntheticClass:
    """Students take the kinds in `mix` in turn. The same arguments give the same class."""
    kinds = dict(zip(map(str, range(FIRST_ID, FIRST_ID + size)), cycle(mix)))
    made = SyntheticClass(
        write_solutions(folder / "solutions"), folder / "submissions.zip", folder / "gradebook.csv", kinds
    )
    with zipfile.ZipFile(made.submissions, "w") as archive:
        for student, kind in kinds.items():
            for number, (name, content) in enumerate(_uploads(kind).items()):
                archive.writestr(f"synthetic_{student}_{student}{number}_{name}", content)
    rows = [(f"Synthetic {student}", student, f"Synthetic: {kind}", "") for student, kind in kinds.items()]
    header = [("Student", "ID", "Section", f"{NAME} (1)"), ("Points Possible", "", "", "10")]
    write_table(made.sheet, [*header, *rows])
    return made


def notebook_of(code: str) -> bytes:
    """`#%%` lines divide the cells."""
    sources = re.sub(r" *#( BEGIN| END)? SOLUTION", "", code).split("\n#%%\n")
    cells = [new_cell("code", f"cell-{n}", source) for n, source in enumerate(sources)]
    for cell in cells:
        cell["metadata"] = {}  # or it would pass for a cell that the student has not touched
    metadata = {"course": {"exercise": NAME}, "kernelspec": KERNEL}
    return json.dumps({"nbformat": 4, "nbformat_minor": 5, "metadata": metadata, "cells": cells}).encode()


def edited(edits: dict[str, str]) -> bytes:
    code = SOLVED
    for old, new in edits.items():
        code = code.replace(old, new)
    return notebook_of(code)


def _uploads(kind: str) -> dict[str, bytes]:
    name, notebook = f"{NAME}.ipynb", edited(KINDS[kind].edits)
    if kind == "zipped":
        with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
            for member in ("work/final version.ipynb", "__MACOSX/work/._final version.ipynb"):
                archive.writestr(zipfile.ZipInfo(member), notebook)
        return {"work.zip": packed.getvalue()}
    if kind == "two attempts":
        return {name: edited(KINDS["wrong key"].edits), f"{NAME}-1.ipynb": notebook}
    return {} if kind == "nothing" else {name: notebook[:500] if kind == "broken file" else notebook}
