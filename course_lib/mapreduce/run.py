"""The result of a job, from the simulator or from the cluster."""

import re
import shutil
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

lazy import pandas

from course_lib.display import count_text
from course_lib.errors import CourseError
from course_lib.mapreduce.counters import FRAMEWORK, Counters
from course_lib.mapreduce.details import Attempt, Details, Event, TaskSummary
from course_lib.mapreduce.output import Output
lazy from course_lib.views import render


@dataclass(frozen=True, repr=False, eq=False)
class Run:
    """A finished job. Read `output`, or give the whole run to the next job as its input.

    dict(run.output)["the"]
    run.counters["Map input records"]
    """

    name: str
    output: Output
    counters: Counters  # the same on the cluster and in the simulator
    seconds: float
    maps: int
    reducers: int
    details: Details
    printed: tuple[str, ...] = ()  # the first lines that a function job printed
    trace: tuple[Event, ...] = ()  # from `simulate(..., trace=True)`

    # A simulated run has none of these.
    id: str | None = None
    command: str | None = None
    hadoop_counters: Counters | None = None  # exactly as the job's history has them
    uber: bool = False  # the tasks ran inside the ApplicationMaster, not in containers of their own

    @property
    def simulated(self) -> bool:
        return self.id is None

    @property
    def path(self) -> Path | str:
        """The output folder: a string in HDFS, or a local Path for a simulated run."""
        return self.output.folder.path

    @property
    def tasks(self) -> tuple[TaskSummary, ...]:
        """Each map and reduce task, with its own counters."""
        return self.details.tasks

    @property
    def attempts(self) -> tuple[Attempt, ...]:
        """Where and when each task ran. Empty for a simulated run."""
        return self.details.attempts

    @property
    def logs(self) -> dict[str, str]:
        """The text of each task's log."""
        return self.details.logs

    def save(self, folder: Path | str) -> Path:
        """Copy the output files into a local folder, which may hold an earlier output but nothing else."""
        folder = Path(folder).expanduser()
        source = self.output.folder
        earlier = list(folder.iterdir()) if folder.is_dir() else []
        if folder.is_file() or not all(_is_job_output(file) for file in earlier):
            raise CourseError(f"{folder} already holds other files.", remedy="save to a new or empty folder")
        folder.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=".saving-", dir=folder) as scratch:
            for name in source.names():
                with source.open(name) as original, Path(scratch, name).open("wb") as copy:
                    shutil.copyfileobj(original, copy)
            # _SUCCESS goes first and comes last, so that a folder which has it is whole.
            for file in sorted(earlier, key=lambda file: file.name != "_SUCCESS"):
                file.unlink()
            for file in sorted(Path(scratch).iterdir(), key=lambda file: file.name == "_SUCCESS"):
                file.rename(folder / file.name)
        return folder

    def to_pandas(self, key: str = "key", value: str = "value") -> pandas.DataFrame:
        """The output as a table: `run.to_pandas("word", "count")`."""
        return pandas.DataFrame(iter(self.output), columns=[key, value])

    def _repr_html_(self) -> str:
        return render("run", run=self)

    def __repr__(self) -> str:
        where = "in the simulator" if self.simulated else "on YARN, in uber mode" if self.uber else "on YARN"
        tasks = f"{count_text(self.maps, 'map task')} and {count_text(self.reducers, 'reduce task')}"
        flow = [
            f"{self.counters[FRAMEWORK, name]:,} {words}"
            for name, words in [("Map input records", "read"), ("Map output records", "mapped")]
            if (FRAMEWORK, name) in self.counters
        ]
        records = ", ".join([*flow, f"{len(self.output):,} written"])
        return f"{self.name} ran {where}, as {tasks}.\nRecords: {records}.\n{self.output!r}"


def _is_job_output(file: Path) -> bool:
    return file.is_file() and bool(re.fullmatch(r"_SUCCESS|(part|_types)(-[mr])?-\d{5}(\.\w+)?", file.name))
