"""Timing one contestant once, and watching its memory. The rules are the same for Hadoop and for the PC."""

import json
import os
import pickle
import signal
import subprocess
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import psutil

from course_lib.children import family_of, fresh_python, kill_family
from course_lib.display import size_text
from course_lib.errors import JobFailed
from course_lib.hadoop.any_cluster import AnyCluster
from course_lib.hadoop.hdfs.results import Stored
from course_lib.hadoop.jobs.ids import application_of
from course_lib.hadoop.status import own_memory
from course_lib.mapreduce.counters import FRAMEWORK
from course_lib.mapreduce.details import Attempt
from course_lib.mapreduce.job import Job
from course_lib.timing.fingerprint import fingerprint

SECONDS_BETWEEN_LOOKS = 0.05


@dataclass(frozen=True)
class Heat:
    seconds: float
    startup_s: float
    peak_bytes: int
    output: str  # its fingerprint
    shuffle_bytes: int = 0
    maps: int = 0


@dataclass(frozen=True)
class Limits:
    memory_bytes: int | None  # for each process
    timeout_s: float


class Gauge:
    """The most memory that a contestant's processes were seen to hold together."""

    def __init__(self, cap_bytes: int | None) -> None:
        self.cap_bytes, self.peak_bytes = cap_bytes, 0

    def look(self, processes: Iterable[psutil.Process]) -> None:
        sizes = [0]
        for process in processes:
            with suppress(psutil.Error):
                sizes.append(own_memory(process))
        self.peak_bytes = max(self.peak_bytes, sum(sizes))
        if self.cap_bytes and max(sizes) > self.cap_bytes:
            raise JobFailed(f"a process passed the memory cap of {size_text(self.cap_bytes)}")


def on_this_pc(contestant: Callable[[], Any], job: Job, limits: Limits) -> Heat:
    with TemporaryDirectory(prefix="course-race-") as name:
        folder, gauge = Path(name), Gauge(limits.memory_bytes)
        (folder / "work").mkdir()
        job.stage_files(folder / "work")
        (folder / "contestant").write_bytes(pickle.dumps(contestant))
        command = fresh_python("course_lib.timing.runner", "main")
        with (folder / "log").open("wb") as log:
            started = time.monotonic()
            process = psutil.Popen(
                command,
                cwd=folder / "work",
                env=os.environ | {"TMPDIR": name},  # so that a stopped contestant leaves no spills behind
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                process_group=0,
            )
        try:
            while process.poll() is None:
                if time.monotonic() - started > limits.timeout_s:
                    raise JobFailed(f"it was stopped after {limits.timeout_s:g} s")
                if not (folder / "finished").exists():
                    gauge.look(family_of(process.pid))
                time.sleep(SECONDS_BETWEEN_LOOKS)
        finally:
            _end(process)
        if not (folder / "report").exists():
            last_words = (folder / "log").read_text(errors="replace").strip().rpartition("\n")[2]
            raise JobFailed(last_words or f"it ended with exit code {process.returncode}")
        ready, finished, output = json.loads((folder / "report").read_text())
    return Heat(finished - started, ready - started, gauge.peak_bytes, output)


def on_hadoop(cluster: AnyCluster, job: Job, stored: Stored, limits: Limits, split_bytes: int | None) -> Heat:
    gauge = Gauge(limits.memory_bytes)
    managers = [each.pid for each in cluster.status().daemons if each.name == "nodemanager" and each.pid]
    # Like `sort -S`, this tells a reducer how much it may hold before it spills.
    conf = {"mapreduce.reduce.memory.totalbytes": limits.memory_bytes // 8} if limits.memory_bytes else {}
    handle = cluster.submit(
        job, stored, split_bytes=split_bytes, conf=conf, trial=False, timeout_s=limits.timeout_s
    )
    try:
        application = application_of(handle.id)
        run = handle.wait(lambda _: gauge.look(_containers(managers, application)))
    finally:
        handle.kill()
    try:
        startup_s = max(0, run.seconds - busy_seconds(run.attempts))
        shuffled = run.counters.get((FRAMEWORK, "Reduce shuffle bytes"), 0)
        return Heat(run.seconds, startup_s, gauge.peak_bytes, fingerprint(run.output), shuffled, run.maps)
    finally:
        cluster.hdfs.rm(str(run.path), recursive=True)


def busy_seconds(attempts: Iterable[Attempt]) -> float:
    """For how long at least one task was running."""
    total = covered = 0.0
    for attempt in sorted(attempts, key=lambda each: each.start_s):
        total += max(0, attempt.finish_s - max(covered, attempt.start_s))
        covered = max(covered, attempt.finish_s)
    return total


def _containers(managers: list[int], application: str) -> list[psutil.Process]:
    found = []
    for process in (each for manager in managers for each in family_of(manager)):
        with suppress(psutil.Error):
            found += [process] * (application in process.cwd())
    return found


def _end(process: psutil.Popen) -> None:
    if process.poll() is None:
        kill_family(process.pid)  # the simulator's workers have process groups of their own
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(process.pid, signal.SIGKILL)
    process.wait()
