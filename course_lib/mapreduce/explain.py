"""From a failed task's report to a message for the student. The simulator and the cluster share it."""

import re
import sys
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any, BinaryIO

from course_lib.errors import JobFailed
from course_lib.mapreduce.compression import is_compressed
from course_lib.mapreduce.counters import FRAMEWORK, Counters
from course_lib.mapreduce.records import BATCH_BYTES
from course_lib.mapreduce.run import Run
from course_lib.mapreduce.splits import Split
from course_lib.mapreduce.task.context import MOST_COUNTERS, PRINT_MARK, too_many_counters

PRINTED_LINES_SHOWN = 20
REMEDIES = {
    r"'Values'": "the values stream past one by one; begin with `values = list(values)` if you need a list",
    r"^FileNotFoundError": "a task sees only the files that you ship: Job(..., files=['name'])",
    r"^ModuleNotFoundError": "import your own module at the top of the notebook, or ship it in files=[...]",
    r"^NameError": "check the spelling, and run the cell that defines or imports it",
    r"lost sys.stdin": "a task has no keyboard: pass the value in as a variable",
}


@dataclass(frozen=True)
class Place:
    """The split that a failed map task was reading."""

    file: str
    start: int
    open: Callable[[], AbstractContextManager[BinaryIO]]

    @classmethod
    def of(cls, split: Split) -> Place:
        return cls(split.path.name, split.start, lambda: split.path.open("rb"))

    def of_record(self, number: int) -> str:
        """Where the split's `number`th line is, counting from 1."""
        if self.start == 0:
            return f"line {number:,} of {self.file}"
        if is_compressed(self.file):
            return f"line {number:,} of the split that starts at byte {self.start:,} of {self.file}"
        return f"line {self._lines_before() + number:,} of {self.file}"

    def _lines_before(self) -> int:
        """Earlier splits took each line that starts at or before our first byte."""
        ends, left, last = 0, self.start + 1, b""
        with self.open() as file:
            while left and (piece := file.read(min(left, BATCH_BYTES))):
                left -= len(piece)
                ends += piece.count(b"\n") + piece.count(b"\r") - (last + piece).count(b"\r\n")
                last = piece[-1:]
        return ends + (last not in (b"\n", b"\r"))


def explain(report: dict[str, Any], place: Place | None = None, log: object = None) -> JobFailed:
    """`report` is what `TaskFailed` carries."""
    role, moment = report["role"], report["moment"]
    who = "your job" if role == "job" else f"your {role} {report['name']}"
    if moment == "record" and role == "mapper":
        where = f"on {place.of_record(report['calls'])}" if place else "on one of its records"
    elif moment == "work":  # in a PydoopJob, with no one record to blame
        where = "with an error"
    elif moment == "record":
        where = f"on the key {report['record']}"
    else:
        where = {"start": "while starting", "close": "in close()", "output": "on a key that it yielded"}[
            moment
        ]

    cause, remedy = report["message"], report.get("remedy")
    if "error" in report:
        code = f" in `{report['code']}`" if report["code"] else ""
        cause = f"{report['error']}{code}: {cause}".removesuffix(": ")
        remedy = next((advice for sign, advice in REMEDIES.items() if re.search(sign, cause)), None)
    on_input = role == "mapper" and "record" in report
    if remedy is None and on_input and report["exact"]:
        remedy = f"job.simulate([{report['exact']}])"
    return JobFailed(
        f"{who} stopped {where}.",
        record=report["record"] if on_input else None,
        cause=cause,
        remedy=remedy or "job.simulate(..., in_process=True) on a few lines, then %debug",
        log=log,
    )


def check_counter_total(counters: Counters) -> None:
    """Each task keeps to the limit, but different tasks may have made different counters."""
    if sum(group != FRAMEWORK for group, _ in counters) > MOST_COUNTERS:
        raise too_many_counters_error()


def too_many_counters_error() -> JobFailed:
    misuse = too_many_counters()
    return JobFailed("your job has too many counters.", cause=misuse.cause, remedy=misuse.remedy)


def printed_lines(logs: list[str]) -> tuple[str, ...]:
    """The first lines that a function job printed, picked out of its tasks' logs."""
    lines = [line for log in logs for line in re.findall(f"^{PRINT_MARK}(.*)", log, re.MULTILINE)]
    more = [f"... and {len(lines) - PRINTED_LINES_SHOWN:,} more in run.logs"]
    return (
        *(line[:1000] for line in lines[:PRINTED_LINES_SHOWN]),
        *more * (len(lines) > PRINTED_LINES_SHOWN),
    )


def showing_prints(finish: Callable[[], Run]) -> Run:
    """Finish a job and show what it printed, whether it succeeds or not."""
    try:
        run = finish()
    except JobFailed as failure:
        sys.stdout.writelines(f"{line}\n" for line in failure.printed)
        raise
    sys.stdout.writelines(f"{line}\n" for line in run.printed)
    return run
