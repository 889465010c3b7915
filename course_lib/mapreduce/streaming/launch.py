"""Running one script for one simulated task: its environment, its counters and log, and its failure."""

import os
import shutil
import sys
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path

from course_lib.display import size_text
from course_lib.errors import JobFailed, JobTimedOut
from course_lib.mapreduce.explain import Place
from course_lib.mapreduce.properties import Properties
from course_lib.mapreduce.records import in_whole_lines
from course_lib.mapreduce.simulator.attempt import SimulatedTask
from course_lib.mapreduce.splits import Split
from course_lib.mapreduce.streaming.diagnosis import own_words, script_failed, script_name
from course_lib.mapreduce.streaming.pipe import Exited, Script, Silent, StoppedReading
from course_lib.mapreduce.streaming.replay import RecentInput
from course_lib.mapreduce.streaming.reporter import Reporter, check_counters

INHERITED = ("PYTHONPATH", "TZ", "USER", "LOGNAME")  # a container gets little else from the student's shell
LEAST_FREE_BYTES = LONGEST_LINE_BYTES = 256 * 2**20
LOCALE = "en_US.UTF-8" if sys.platform == "darwin" else "C.UTF-8"


@dataclass(frozen=True)
class Launcher:
    properties: Properties
    cmdenv: dict[str, str]

    def run(
        self, task: SimulatedTask, role: str, command: str, lines: Iterable[bytes], *, listen: bool = True
    ) -> Generator[bytes]:
        """What the script prints for these lines, in pieces of whole lines that each end with LF."""
        script = Script(
            command,
            Path.cwd(),
            self._environment(task),
            patience_s=self.properties.number("mapreduce.task.timeout") / 1000 or None,
            any_exit_code=not self.properties.is_true("stream.non.zero.exit.is.failure"),
        )
        reporter = Reporter(self.properties.text("stream.stderr.reporter.prefix").encode(), sys.stderr)
        recent = RecentInput()

        def hear(stderr: bytes) -> None:
            reporter.hear(stderr)
            check_counters(reporter.counters, task.reducers)

        who = f"your {role} {script_name(command)}"
        try:
            with closing(script.run(recent.watch(lines), hear)) as printed:
                for text in in_whole_lines(_while_there_is_room(who, printed)):
                    if text and listen:
                        yield _with_plain_ends(text)
        except Exited as ending:
            raise _failure(task, role, script, ending.code, reporter.recent, recent) from None
        except StoppedReading:
            raise script_failed(role, command, 0, reporter.recent) from None
        except Silent:
            raise JobTimedOut(
                f"{who} was stopped, because it had neither read nor written for {script.patience_s:g} s.",
                cause="\n".join(own_words(reporter.recent)[-5:]),
                remedy="look for a loop that never ends; if it is just slow, raise mapreduce.task.timeout",
            ) from None
        if listen:
            task.counters.update(reporter.counters)

    def _environment(self, task: SimulatedTask) -> dict[str, str]:
        task_id = f"local_0001_{task.kind[0]}_{task.number:06}"
        own = {
            "mapreduce.job.id": "job_local_0001",
            "mapreduce.task.id": f"task_{task_id}",
            "mapreduce.task.attempt.id": f"attempt_{task_id}_0",
            "mapreduce.task.partition": str(task.number),
            "mapreduce.task.ismap": str(task.kind == "map").lower(),
        }
        if isinstance(split := task.source, Split):
            own["mapreduce.map.input.file"] = f"file:{split.path}"
            own["mapreduce.map.input.start"] = str(split.start)
            own["mapreduce.map.input.length"] = str(split.length)
        path = [str(Path(sys.executable).parent), os.environ.get("PATH", ""), os.defpath]
        return {
            **{name: os.environ[name] for name in INHERITED if name in os.environ},
            **{"PATH": os.pathsep.join(filter(None, path)), "LANG": LOCALE, "LC_ALL": LOCALE},
            **{"HOME": "/home/", "PWD": str(Path.cwd())},
            **self.properties.as_environment(own),
            **self.cmdenv,
            "TMPDIR": str(Path.cwd()),
        }


def _while_there_is_room(who: str, printed: Iterable[bytes]) -> Iterator[bytes]:
    """A script that prints for ever would fill the disk long before the deadline."""
    total = checked = unended = 0
    for piece in printed:
        total += len(piece)
        unended = 0 if b"\n" in piece or b"\r" in piece else unended + len(piece)
        if unended > LONGEST_LINE_BYTES:
            raise JobFailed(
                f"{who} printed a line of over {size_text(LONGEST_LINE_BYTES)}.",
                remedy="end each record with a newline",
            )
        if total - checked > LEAST_FREE_BYTES // 8:
            checked = total
            if shutil.disk_usage(".").free < LEAST_FREE_BYTES:
                raise JobFailed(
                    f"{who} was stopped after printing {size_text(total)}, because the disk is nearly full.",
                    remedy="look for a loop that never ends; or set TMPDIR to a folder with more room",
                )
        yield piece


def _with_plain_ends(text: bytes) -> bytes:
    """Hadoop reads a script's output as it reads a file, so a CR ends a line here too."""
    if b"\r" in text:
        text = text.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    return text if text.endswith(b"\n") else text + b"\n"


def _failure(
    task: SimulatedTask, role: str, script: Script, exit_code: int | None, stderr: str, recent: RecentInput
) -> JobFailed:
    start = record = place = None
    if (program := script.program()) and program.is_relative_to(script.folder):  # not an interpreter
        with suppress(OSError), program.open("rb") as file:
            start = file.read(200)
    if exit_code is not None and (fatal := recent.fatal_line(script, exit_code, stderr)):
        index, record = fatal
        place = f"line {index + 1:,} of its sorted input, in {task.name}"
        if role == "mapper" and isinstance(split := task.source, Split):
            place = Place.of(split).of_record(index + 1)
    return script_failed(role, script.command, exit_code, stderr, record=record, place=place, script=start)
