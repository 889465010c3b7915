"""What you can do with any cluster, whoever runs it: store files, and run jobs."""

from abc import ABC, abstractmethod
from functools import cached_property
from pathlib import Path
from typing import Any

from course_lib.display import Rows
from course_lib.hadoop.gateway.client import Gateway
from course_lib.hadoop.hdfs.client import Hdfs
from course_lib.hadoop.shell import run_shell
from course_lib.hadoop.status import Status
from course_lib.hadoop.watchdog import Watchdog
from course_lib.toolchain.install import Toolchain, prepare
lazy from course_lib.hadoop.jobs.history import History
lazy from course_lib.hadoop.jobs.reports import JobSummary
lazy from course_lib.hadoop.jobs.submit import RunOptions, find, submit
lazy from course_lib.hadoop.jobs.submitted import Submitted
lazy from course_lib.hadoop.jobs.task_logs import Log
lazy from course_lib.hadoop.jobs.watching import watch
lazy from course_lib.hadoop.jobs.workers import Workers
lazy from course_lib.mapreduce.explain import showing_prints
lazy from course_lib.mapreduce.run import Run


class AnyCluster(ABC):
    """The client's side of HDFS and YARN. `Cluster` adds what only the owner of the daemons can do."""

    name: str
    watchdog = Watchdog()

    def shell(self, command: str, *, timeout_s: float = 600) -> None:
        """Run a command, show its output, and raise if it fails: `cluster.shell("hdfs dfs -ls")`."""
        self._wake()
        run_shell(command, self.environment, timeout_s)

    def run(self, job: Any, inputs: Any = None, **options: Any) -> Run:
        """Run a job on YARN and wait for it: `cluster.run(job, books, reducers=2)`.

        inputs       what `hdfs.put` returned, an HDFS path or pattern, an earlier run, or a list of those
        reducers     how many reduce tasks; by default the job's own number
        split_bytes  the size of each map task's input; by default one block
        output       a new HDFS folder; by default a fresh one under runs/
        conf         Hadoop's own properties
        engine       "pydoop" or "streaming"; by default pydoop, where the workers have it
        uber         run the tasks inside the ApplicationMaster; by default for one split, or many small files
        attempts     how often a task is tried before the job fails (1)
        trial        first try a function job on a few lines; by default unless tasks may be retried
        timeout_s    kill the job after this long (600)
        """
        return showing_prints(lambda: watch(submit(self, job, inputs, RunOptions(**options), attached=True)))

    def submit(self, job: Any, inputs: Any = None, **options: Any) -> Submitted:
        """Start a job and return a handle at once, with `progress`, `wait()` and `kill()`. Options: `run`."""
        return submit(self, job, inputs, RunOptions(**options), attached=False)

    def jobs(self) -> list[JobSummary]:
        """Running and past jobs, oldest first."""
        self._require_running()
        return Rows(History(self.web).jobs(self.user))

    def job(self, job_id: str) -> Submitted:
        """A handle on any job in `jobs()`, also after a kernel restart: `cluster.job(id).wait()`."""
        self._require_running()
        return find(self, job_id)

    @cached_property
    def hdfs(self) -> Hdfs:
        return Hdfs(self.gateway, self.node_name, self.watchdog)

    @cached_property
    def gateway(self) -> Gateway:
        return Gateway(self.folder, self.environment, self._require_running)

    @cached_property
    def tools(self) -> Toolchain:
        return prepare()

    def _repr_html_(self) -> str:
        return self.status()._repr_html_()

    @abstractmethod
    def status(self) -> Status:
        """The state of the masters and of each node."""

    @abstractmethod
    def node_name(self, address: str) -> str:
        """What to call the node that HDFS or YARN reports as this host:port."""

    @property
    @abstractmethod
    def nodes(self) -> int: ...

    @property
    @abstractmethod
    def profile(self) -> str: ...

    @property
    @abstractmethod
    def folder(self) -> Path:
        """Where the kit keeps its files about this cluster, on this computer."""

    @property
    @abstractmethod
    def conf_dir(self) -> Path: ...

    @property
    @abstractmethod
    def environment(self) -> dict[str, str]:
        """Environment variables under which `hadoop`, `hdfs`, `yarn` and `mapred` use this cluster."""

    @property
    @abstractmethod
    def web(self) -> dict[str, str]:
        """The web pages of the namenode, the resourcemanager and the job history."""

    @property
    @abstractmethod
    def workers(self) -> Workers:
        """What a task finds on the machine that runs it."""

    @property
    def user(self) -> str | None:
        """Whose jobs `jobs()` lists, on a cluster that has several users."""
        return None

    @abstractmethod
    def task_logs(self, job_id: str) -> list[Log]:
        """The logs of the containers of a job that has ended."""

    def _wake(self) -> None:  # noqa: B027
        """Start the cluster again if it stopped itself for want of use."""

    @abstractmethod
    def _require_running(self) -> None:
        """Raise if a request would only wait in vain."""
