"""A small exercise of its own, so that a synthetic class gives away nothing of the real ones."""

from pathlib import Path

from course_lib.grading.notebook import new_cell
from course_lib.lessons.notebook_files import notebook_text

NAME = "00_synthetic"
CELLS = {
    "imports": "from course_lib import Job, check",
    "job": """def by_length(line):
    # BEGIN SOLUTION
    for word in line.split():
        yield len(word), 1
    # END SOLUTION


def add_up(length, ones):
    yield length, sum(ones)


lengths_job = Job(by_length, add_up, combiner=add_up)""",
    "function": """def longest(line):
    # BEGIN SOLUTION
    return max(map(len, line.split()), default=0)
    # END SOLUTION""",
    "value": "blocks_of_300_mb = 3  # SOLUTION",
    "prose": 'why_combine = "It shuffles fewer records, and a sum of sums is the same sum."  # SOLUTION',
    "questions": """# HIDDEN
from collections import Counter

from course_lib.grading.questions import FunctionQuestion, JobQuestion, ProseQuestion, ValueQuestion, Wrong


def words(random, size):
    return " ".join("z" * random.randint(5, 60) for _ in range(size))


JobQuestion(
    "S1",
    "lengths_job",
    points=5,
    example=["to be", "or not"],
    data=lambda random, size: [words(random, 4) for _ in range(size)],
    reference=lambda lines: Counter(map(len, " ".join(lines).split())),
    hints=["The key is a word's length."],
    wrong=[Wrong(Job(by_length, add_up, combiner=lambda key, ones: [(key, len(list(ones)))]), "combiner")],
)
FunctionQuestion(
    "S2",
    "longest",
    points=3,
    example="to be or not",
    data=words,
    limit_s=20,
    edges={"an empty line": ""},
    reference=lambda line: max([0, *map(len, line.split())]),
    hints=["max takes a default."],
    wrong=[Wrong(lambda line: max(map(len, line.split())), "edge")],
)
ValueQuestion("S3", "blocks_of_300_mb", points=1, reference=3, hints=["128 MB"], wrong=[Wrong(2, "value")])
ProseQuestion("S4", "why_combine", points=1, rubric={"less is shuffled": 1}, hints=["What is sent?"])""",
}


def write_solutions(folder: Path) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    cells = [new_cell("code", name, source) for name, source in CELLS.items()]
    notebook = {"nbformat": 4, "nbformat_minor": 5, "metadata": {}, "cells": cells}
    (folder / f"{NAME}.ipynb").write_text(notebook_text(notebook), "utf-8")
    return folder
