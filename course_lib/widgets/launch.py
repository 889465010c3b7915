"""One job running in the background, in the simulator or on the cluster. The launcher is a form for this."""

import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from course_lib.datasets import CATALOG, dataset
from course_lib.errors import InvalidJob, JobKilled
from course_lib.hadoop.any_cluster import AnyCluster
from course_lib.hadoop.hdfs.client import HdfsPath
from course_lib.hadoop.jobs.reports import Progress
from course_lib.mapreduce.run import Run
from course_lib.widgets.panel import in_background


class DataSet(str):
    """The name of a data set. A plain string is a path in HDFS."""


DATA_SETS = {name: DataSet(name) for name in CATALOG}


class Launch:
    """Has `progress`, `command`, `kill()` and `wait()`, and in the end a `run` or an `error`."""

    def __init__(
        self,
        job: Any,
        source: Any,
        input_name: str,
        where: str,
        cluster: AnyCluster | None,
        options: dict[str, Any],
    ) -> None:
        self.job, self.input_name, self.where = job, input_name, where
        self.progress = Progress()
        self.command: str | None = None
        self.run: Run | None = None
        self.error: Exception | None = None
        self._source, self._cluster, self._options = source, cluster, options
        self._started, self._killed = time.monotonic(), False
        self._ended: Future[None] = Future()

    def start(self, on_change: Callable[[], None]) -> None:
        self._on_change = on_change
        in_background(self._see_through)

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._started

    @property
    def done(self) -> bool:
        return bool(self.run or self.error)

    def kill(self) -> None:
        """Ask the job to stop, without waiting for that."""
        self._killed = True

    def wait(self) -> Run:
        """The job's `Run`. Its error is raised here, in your cell. Interrupting this kills the job."""
        try:
            wait([self._ended])
        except KeyboardInterrupt:
            self.kill()
            raise
        if self.error:
            raise self.error
        assert self.run
        return self.run

    def __repr__(self) -> str:
        return f"{self.job.name} on {self.input_name}, {self.where}: {self.progress.state.lower()}"

    def _see_through(self) -> None:
        try:
            with TemporaryDirectory(prefix="course-") as scratch:
                source = dataset(self._source) if isinstance(self._source, DataSet) else self._source
                run = (self._submit if self.where == "cluster" else self._simulate)(source, Path(scratch))
            self.progress, self.run = Progress("SUCCEEDED", 1, 1), run
        except Exception as error:
            self.progress = replace(
                self.progress, state="KILLED" if isinstance(error, JobKilled) else "FAILED"
            )
            self.error = error
        try:
            self._on_change()
        finally:
            self._ended.set_result(None)

    def _simulate(self, source: Any, scratch: Path) -> Run:
        def hear(kind: str, done: float) -> None:
            self._stop_if_asked()
            self.progress = Progress("RUNNING", done, 0) if kind == "map" else Progress("RUNNING", 1, done)
            self._on_change()

        if not hasattr(self.job, "simulate"):
            raise InvalidJob(f"{self.job.name} cannot be simulated.", remedy="choose Cluster")
        if isinstance(source, HdfsPath) and not isinstance(source, Path):
            hdfs = self._needed_cluster().hdfs
            paths: list[HdfsPath] = [] if hdfs.exists(source) else [*hdfs.glob(source)]
            source = [hdfs.get(path, f"{scratch}/{number}/") for number, path in enumerate(paths or [source])]
        chosen = "".join(f", {name}={value}" for name, value in self._options.items() if value is not None)
        given = f"dataset({self.input_name!r})" if isinstance(self._source, DataSet) else "..."
        self.command = f"job.simulate({given}{chosen})"
        run: Run = self.job.simulate(source, quiet=True, on_progress=hear, **self._options)
        return run

    def _submit(self, source: Any, scratch: Path) -> Run:
        def hear(now: Progress) -> None:
            if self._killed:
                handle.kill()
            self.progress = now
            self._on_change()

        cluster = self._needed_cluster()
        source = cluster.hdfs.put(source) if isinstance(source, Path) else source
        self._stop_if_asked()
        handle = cluster.submit(self.job, source, **self._options)
        self.command = handle.command
        return handle.wait(hear)

    def _stop_if_asked(self) -> None:
        if self._killed:
            raise JobKilled(f"{self.job.name} was killed, as you asked.")

    def _needed_cluster(self) -> AnyCluster:
        if self._cluster is None:
            raise InvalidJob("this launcher has no cluster.", remedy="launcher(Cluster.start())")
        return self._cluster
