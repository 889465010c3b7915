"""`check`, as a student calls it in an exercise."""

import json
import os
from collections import Counter
from dataclasses import dataclass
from html import escape
from pathlib import Path
from textwrap import fill, indent
from typing import Any

lazy import IPython.display

from course_lib.display import count_text, in_notebook
from course_lib.errors import CourseError
from course_lib.grading.judging import evidence
from course_lib.grading.judging.judge import judge
from course_lib.grading.judging.outputs import labelled
from course_lib.grading.marks import Mark
from course_lib.grading.notebook import SAVED_AS
from course_lib.grading.plain import Json
from course_lib.grading.public_checks import FORMAT, check_files, read_checks
from course_lib.grading.questions.base import authored
from course_lib.grading.running.answers import GRADING, observe, request_for

COLOURS = {"correct": "#2e9e4f", "recorded": "#2f7fd1", "not yet": "#e08a00", "not started": "#909090"}
NOTES = {
    "job": "Grading uses further data.",
    "function": "Grading uses further data.",
    "prose": "A person will mark this answer.",
    "evidence": "Save the notebook to keep this record. Grading will compare it with the right result.",
}
_tries: Counter[str] = Counter()


@dataclass(frozen=True)
class Verdict:
    state: str
    text: str

    def _ipython_display_(self) -> None:
        """`check` has shown it already."""


def check(question_id: str, answer: Any = ...) -> Verdict:
    """Say whether an answer is right, and if not, why: `check("4.2", job)`. It needs no cluster."""
    if os.environ.get(GRADING):
        return Verdict("skipped", "")
    saved: Json = {"format": FORMAT, "id": question_id}
    try:
        spec = find_spec(str(question_id))
        if spec["kind"] == "evidence":
            observed = saved["evidence"] = evidence.record(spec, answer)
        else:
            observed = observe(answer, request_for(spec))
        mark = judge(spec, observed)
        _tries[spec["id"]] += mark.state == "not yet"
        verdict = Verdict(mark.state, describe(spec, mark, _tries[spec["id"]]))
    except Exception as error:
        verdict = Verdict("not checked", f"{question_id} could not be checked: {error}")
    _show(verdict, saved | {"id": str(question_id), "state": verdict.state})
    return verdict


def my_input(question_id: str, student_id: str) -> Path:
    """Write your own input for a question about cluster work: `my_input("5.4", "s1234567")`."""
    return evidence.write_input(find_spec(question_id), student_id)


def describe(spec: Json, mark: Mark, tries: int = 0) -> str:
    """A mark on the public cases, in words. Each further try earns the next hint."""
    heading = f"{spec['id']}: {mark.state}"
    if not mark.faults:
        return fill(f"{heading} ({count_text(spec['points'], 'point')}). {NOTES.get(spec['kind'], '')}", 74)
    fault, hints = mark.faults[0], spec["hints"]
    lines = [fill(fault.reason[0].upper() + fault.reason[1:], 74), fault.detail]
    if known := spec.get("known", {}).get(fault.signature):
        lines.append(labelled("Hint", fill(known, 64)))
    elif mark.state == "not yet" and tries and hints:
        number = min(tries, len(hints))
        lines.append(labelled(f"Hint {number}/{len(hints)}", fill(hints[number - 1], 64)))
    if mark.state == "not yet" and "cases" in spec:
        lines.append(f"These cases give {mark.score:g} of {mark.points:g} points. {NOTES[spec['kind']]}")
    return f"{heading}\n" + indent("\n".join(filter(None, lines)), "  ")


def find_spec(question_id: str) -> Json:
    for question in reversed(authored):
        if question.id == question_id:
            return dict(question.spec())
    for file in check_files(Path.cwd()):
        for spec in read_checks(file)["questions"]:
            if spec["id"] == question_id:
                return dict(spec)
    raise CourseError(
        f"there is no question {question_id!r}.",
        remedy="check the number, and keep the notebook in exercises/, beside the folder checks/",
    )


def _show(verdict: Verdict, saved: Json) -> None:
    text = verdict.text.encode(errors="backslashreplace").decode()
    if not in_notebook():
        print(text)
        return
    heading, _, rest = escape(text).partition("\n")
    style = f"border-left:4px solid {COLOURS.get(verdict.state, '#d33')};padding:4px 10px;word-break:normal"
    html = f'<pre class="tex2jax_ignore" style="{style}"><b>{heading}</b>\n{rest}</pre>'
    display: Any = IPython.display.display
    # As one string, since a notebook cannot store every string and number that a job may give.
    display({"text/plain": text, "text/html": html, SAVED_AS: {"json": json.dumps(saved)}}, raw=True)
