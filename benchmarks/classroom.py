"""Ten students on one server: each starts a cluster and runs three jobs, all at once. Needs root."""

import json
import os
import statistics
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from pathlib import Path

import psutil

from benchmarks.accounts import Account, new_accounts
from benchmarks.harness import Row, spread
from course_lib import dataset
from course_lib.display import size_text
from course_lib.hadoop.class_archive import ensure_archive
from course_lib.hadoop.status import own_memory
from course_lib.toolchain.install import prepare

STUDENTS = 10
PROGRAM = Path(__file__).parent / "programs" / "student.py"


def classroom(repeats: int) -> list[Row]:
    """Runs once, whatever `repeats` is. Memory leaves out the files that all students share."""
    if os.geteuid() != 0:
        return [Row("Ten students at once", "not measured: only root can make their accounts")]
    ensure_archive(prepare())
    dataset("speeches")
    with new_accounts(STUDENTS) as students, ThreadPoolExecutor(STUDENTS) as threads:
        sittings = [threads.submit(_sit, student) for student in students]
        peaks = [0] * STUDENTS
        while wait(sittings, timeout=3).not_done:
            peaks = [max(peak, _memory(student)) for peak, student in zip(peaks, students, strict=True)]
        reports = [sitting.result() for sitting in sittings]
        if len({report["answer"] for report in reports}) != 1:
            raise SystemExit(f"The students' results differ: {reports}")
        sizes = {
            "memory at the peak": peaks,
            "memory afterwards": [_memory(student) for student in students],
            "disk": [_disk(student) for student in students],
        }
    times = {step: [report[step] for report in reports] for step in ("start", "three jobs")}
    return [
        *(Row(f"Ten students at once: {step}", spread(seconds)) for step, seconds in times.items()),
        *(
            Row(
                f"Each of them: {what}",
                f"{size_text(statistics.median(each))} (up to {size_text(max(each))})",
            )
            for what, each in sizes.items()
        ),
    ]


def _sit(student: Account) -> dict[str, float]:
    process = student.start(sys.executable, PROGRAM, COURSE_LIMITS=os.environ.get("COURSE_LIMITS", ""))
    said = process.communicate(timeout=3600)[0]
    if process.returncode:
        raise SystemExit(f"{student.name} failed:\n{said}")
    return dict(json.loads(said.splitlines()[-1]))


def _memory(student: Account) -> int:
    total = 0
    for process in student.processes():
        with suppress(psutil.Error):
            total += own_memory(process)
    return total


def _disk(student: Account) -> int:
    usage = subprocess.run(["du", "-sk", student.home], capture_output=True, check=False)
    return int(usage.stdout.split()[0]) * 1024
