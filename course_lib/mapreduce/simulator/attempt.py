"""One simulated task: its clean folder, its log, and the places that its records go to."""

import os
import shutil
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import chdir, contextmanager, redirect_stderr
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Protocol

from course_lib.mapreduce.compression import open_output
from course_lib.mapreduce.counters import Name
from course_lib.mapreduce.details import Event, Kind
from course_lib.mapreduce.simulator import shuffle
from course_lib.mapreduce.splits import Split

LINES_PER_WRITE = 50  # few, because each may be long


class Program(Protocol):
    """What one kind of job does inside its tasks. It is pickled and sent to worker processes."""

    def map(self, task: SimulatedTask, split: Split) -> None:
        """Read the split, and call `task.spill` or, with no reducers, `task.write_part`."""

    def reduce(self, task: SimulatedTask, records: Iterator[shuffle.Record]) -> None:
        """Take the sorted records, and call `task.write_part`."""


@dataclass
class SimulatedTask:
    kind: Kind
    number: int
    reducers: int
    scratch: Path  # the whole job's
    source: Split | list[Path]  # a map task's split, or a reduce task's spills

    # What the task leaves behind.
    counters: Counter[Name] = field(default_factory=Counter)
    trace: list[Event] = field(default_factory=list)
    spills: dict[int, list[Path]] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return f"{self.kind} {self.number}"

    @property
    def log(self) -> Path:
        return self.scratch / "logs" / f"{self.kind}-{self.number}.log"

    @property
    def output(self) -> Path:
        return self.scratch / "output"

    @property
    def part_name(self) -> str:
        return f"part-{self.kind[0]}-{self.number:05}"

    def spill(self, records: Iterable[tuple[int, bytes, bytes]]) -> None:
        """Each record is its reducer, the bytes to sort it by, and anything else as bytes."""
        self.spill_sorted(shuffle.in_sorted_runs(records))

    def spill_sorted(self, runs: Iterable[tuple[int, list[shuffle.Record]]]) -> None:
        """For a program that sorts its own records: each run is a reducer and some records for it."""
        self.spills = shuffle.spill(runs, self.scratch / "spills" / str(self.number))

    def write_part(self, lines: Iterator[bytes], codec: str | None) -> None:
        with open_output(self.output / self.part_name, codec) as part:
            while some := list(islice(lines, LINES_PER_WRITE)):
                part.write(b"\n".join([*some, b""]))

    def run(self, program: Program) -> SimulatedTask:
        with self._own_folder(), self._own_log():
            if isinstance(self.source, Split):
                program.map(self, self.source)
            else:
                program.reduce(self, shuffle.merge(self.source))
        return self

    @contextmanager
    def _own_folder(self) -> Iterator[None]:
        """As in a container, the task sees links to the shipped files and nothing of the student's folder."""
        folder = self.scratch / "tasks" / f"{self.kind}-{self.number}"
        folder.mkdir()
        for shipped in (self.scratch / "shipped").iterdir():
            (folder / shipped.name).symlink_to(shipped)
        sys.path.insert(0, os.fspath(folder))
        imported_before = set(sys.modules)
        try:
            with chdir(folder):
                yield
        finally:
            sys.path.remove(os.fspath(folder))
            for name in sys.modules.keys() - imported_before:  # the next task imports shipped modules afresh
                file = getattr(sys.modules[name], "__dict__", {}).get("__file__") or ""
                if file.startswith(f"{folder}/"):
                    del sys.modules[name]
            shutil.rmtree(folder, ignore_errors=True)

    @contextmanager
    def _own_log(self) -> Iterator[None]:
        with self.log.open("a", buffering=1, errors="backslashreplace") as log, redirect_stderr(log):
            yield
