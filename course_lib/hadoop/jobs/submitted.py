"""A handle on a job that has been handed to the cluster."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import Any

from course_lib.display import Rows
from course_lib.errors import ClusterError, JobFailed, JobKilled, JobTimedOut
from course_lib.hadoop.gateway.client import GatewayEnded
from course_lib.hadoop.jobs import calls, following
from course_lib.hadoop.jobs.diagnose import diagnose, too_slow
from course_lib.hadoop.jobs.history import History
from course_lib.hadoop.jobs.records import remember_command
from course_lib.hadoop.jobs.remains import abandon, remove_unfinished
from course_lib.hadoop.jobs.reports import Outcome, Progress
from course_lib.hadoop.jobs.results import make_run, printed_by
from course_lib.hadoop.jobs.running import RunningAttempt, RunningJob
from course_lib.hadoop.waiting import wait_until
from course_lib.hadoop.watchdog import Outage
from course_lib.mapreduce.pydoop.job import PydoopJob
from course_lib.mapreduce.run import Run
lazy from course_lib.hadoop.any_cluster import AnyCluster

# Starts the job or finds it, and follows it to its end. It reports the job's id, and then its progress.
Follow = Callable[[Callable[[str | Progress], None]], Outcome]
KILL_PATIENCE_S = 60


class Submitted:
    """What `cluster.submit` returns: `handle.progress`, `handle.wait()`, `handle.kill()`."""

    def __init__(
        self,
        cluster: AnyCluster,
        follow: Follow,
        *,
        name: str,
        job: Any = None,
        output: str | None = None,
        command: str | None = None,
        timeout_s: float = float("inf"),
        started: float | None = None,
        stop_main: Callable[[], None] | None = None,  # ends the Java program that submits the jobs
    ) -> None:
        self.name, self.command, self.progress = name, command, Progress()
        self._cluster, self._job, self._output, self._timeout_s = cluster, job, output, timeout_s
        self._started = started or time.monotonic()
        self._stop_main = stop_main
        self._id: str | None = None
        self._has_id = threading.Event()
        self._stop_as: type[JobFailed] | None = None  # set once we have a reason to kill it
        self._stopped: set[str] = set()
        self._result: Future[Run] = Future()
        self._checked_at = time.monotonic()
        self._ending = threading.RLock()
        threading.Thread(target=self._see_through, args=[follow], daemon=True).start()

    @property
    def id(self) -> str:
        """Hadoop's name for the job, which it gives a moment after `submit` returns."""
        self._has_id.wait()
        return self._id or self._result.result().id or ""

    @property
    def done(self) -> bool:
        return self._result.done()

    def wait(self, on_progress: Callable[[Progress], None] = lambda progress: None) -> Run:
        """The job's `Run`, or its error. Interrupting this kills the job."""
        try:
            while not self._ends_within(0.1):
                on_progress(self.progress)
        except KeyboardInterrupt:
            self.kill()
            raise
        return self._result.result()

    def running_attempts(self, at_least: int = 1) -> list[RunningAttempt]:
        """Wait until that many attempts are running at once, and return them."""

        def enough() -> list[RunningAttempt] | None:
            if self._ends_within(0):
                self._result.result()  # a job that failed has more to say
                raise ClusterError(f"{self.name} has ended, so none of its attempts is running.")
            found = self._running().attempts() if self.progress.state == "RUNNING" else []
            return found if len(found) >= at_least else None

        return Rows(wait_until(enough, f"{at_least} of the attempts of {self.name} to run at once"))

    @property
    def master_node(self) -> str | None:
        """Where the job's ApplicationMaster runs, once it has a container."""
        return self._running().master_node()

    def kill(self) -> None:
        """Stop the job, and return once it has ended."""
        self._stop_as = self._stop_as or JobKilled
        if not any(self._ends_within(1) for _ in range(KILL_PATIENCE_S)):
            raise ClusterError(f"{self.name} has not ended yet.", remedy="cluster.stop() ends every job")

    def __repr__(self) -> str:
        now = self.progress
        return f"{self.name}: {now.state}, map {now.map:.0%}, reduce {now.reduce:.0%}"

    def _running(self) -> RunningJob:
        return RunningJob(self._cluster.web, self.id, self._cluster.node_name)

    def _ends_within(self, seconds: float) -> bool:
        """Only a job that somebody waits for is given up in an outage. Another may outlast it."""
        if not wait([self._result], timeout=seconds).done and time.monotonic() - self._checked_at > 1:
            self._checked_at = time.monotonic()
            self._give_up_in_outage()
        return self.done

    def _give_up_in_outage(self) -> None:
        try:
            self._cluster.watchdog.check_jobs("the job")
        except Outage as outage:
            self._give_up(outage)

    def _give_up(self, error: BaseException) -> None:
        with self._ending:
            if not self.done:
                self._abandon()
                self._remove_output()
                self._finish(error)

    def _abandon(self) -> None:
        if self._stop_main:
            self._stop_main()
        if self._id:
            abandon(self._cluster, self._id)

    def _remove_output(self) -> None:
        if self._output and self._id and not self.done:  # later, the name may be another job's
            remove_unfinished(self._cluster.hdfs, self._output, keep_parts=bool(self._stop_main))

    def _finish(self, ending: Run | BaseException) -> None:
        with self._ending:
            if self.done:
                return
            if isinstance(ending, Run):
                self.progress = Progress("SUCCEEDED", 1.0, 1.0)
                self._result.set_result(ending)
            else:
                state = "KILLED" if isinstance(ending, JobKilled) else "FAILED"
                self.progress = Progress(state, self.progress.map, self.progress.reduce)
                self._result.set_exception(ending)
        self._has_id.set()

    def _see_through(self, follow: Follow) -> None:
        try:
            self._finish(self._ended(self._outcome(follow)))
        except BaseException as error:
            if not isinstance(error, JobKilled):
                self._give_up_in_outage()  # whatever Hadoop made of it, that is the cause
            self._finish(error)

    def _outcome(self, follow: Follow) -> Outcome:
        try:
            return follow(self._hear)
        except GatewayEnded as error:
            self._cluster.watchdog.check_jobs("the job")  # `course stop` ends the gateway too
            if self._stop_main or not self._id:
                self._give_up(error)
                raise
        outcome: Outcome = self._cluster.gateway.call(following.follow, self._id, on_progress=self._hear)
        return outcome

    def _hear(self, news: str | Progress) -> None:
        if isinstance(news, str):
            self._id = news
            self._has_id.set()
            if self.command:
                remember_command(self._cluster.folder, news, self.command)
        elif not self.done:
            self.progress = news
        if self.done:  # given up, perhaps before it had an id
            self._abandon()
            raise JobKilled(f"{self._id} was given up.")
        if time.monotonic() - self._started > self._timeout_s:
            self._stop_as = self._stop_as or JobTimedOut
        if self._stop_as and self._stop_main:
            self._stop_main()
        if self._stop_as and self._id and self._id not in self._stopped:
            self._stopped.add(self._id)
            self._cluster.gateway.call(calls.kill, self._id)

    def _ended(self, outcome: Outcome) -> Run:
        if self._id is None:
            why = "as you asked" if self._stop_as is JobKilled else f"after {self._timeout_s:g} s"
            raise (self._stop_as or JobKilled)(f"{self.name} was stopped {why}, before it had started a job.")
        if outcome.state == "SUCCEEDED":
            seconds, output = time.monotonic() - self._started, self._output
            if output is None:  # somebody else submitted it
                seconds, output = History(self._cluster.web).seconds_and_output(self._id)
            return make_run(
                self._cluster,
                self._id,
                outcome,
                name=self.name,
                output=output,
                seconds=seconds,
                command=self.command,
                may_have_printed=isinstance(self._job, PydoopJob),
            )
        self._remove_output()
        if self._stop_as is JobKilled:
            raise JobKilled(f"{self._id} was killed, as you asked.")
        logs = self._cluster.task_logs(self._id)
        failure = (
            too_slow(self._timeout_s, self.progress, logs)
            if self._stop_as
            else diagnose(self._cluster, self._job, self._id, outcome, logs)
        )
        failure.printed = outcome.printed or printed_by(logs)
        raise failure
