"""Following a job to its end, as that runs inside the gateway.

A job's ApplicationMaster answers for it while it lives, and the history server afterwards. One that
exits early may leave no history, and then only YARN knows how the job ended. In uber mode a failing map
often makes it do that: Hadoop starts the reducer all the same, which takes itself for an orphan and exits.
"""

import time
from collections.abc import Generator, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from typing import Any

from course_lib.errors import RESTART, ClusterError
from course_lib.hadoop.gateway.jvm import java
from course_lib.hadoop.jobs.ids import application_of
from course_lib.hadoop.jobs.reports import Outcome, Progress

POLL_S = 0.02
# How long nobody may answer for a job. Only a success needs the history: a failure's logs say as much.
FAILURE_PATIENCE_S = 2
SUCCESS_PATIENCE_S = 15


def follow(job_id: str) -> Generator[Progress, None, Outcome]:
    """Yields the job's progress until it ends."""
    with job_client() as client:
        progress = Progress("WAITING")
        started = heard = time.monotonic()
        while not isinstance(news := _news(client, java_id(job_id)), Outcome):
            if news:
                progress, heard = news, time.monotonic()
            elif outcome := _yarns_word(job_id, silent_s=time.monotonic() - heard):
                return outcome
            yield progress
            time.sleep(min(0.5, POLL_S + (time.monotonic() - started) / 200))  # a long job can wait longer
        return news


def _news(client: Any, job: Any) -> Progress | Outcome | None:
    """None if nobody answers for the job, which may begin between any two of these requests."""
    with suppress(java("java.io.IOException")):
        if (status := client.getJobStatus(job)) is None:
            return None
        state = str(status.getState())
        if not status.isJobComplete():
            state = "RUNNING" if state == "RUNNING" else "WAITING"
            return Progress(state, float(status.getMapProgress()), float(status.getReduceProgress()))
        return _success(client, job, status) if state == "SUCCEEDED" else _failure(client, job, status)
    return None


def _success(client: Any, job: Any, status: Any) -> Outcome | None:
    counters = [
        (
            str(group.getName()),
            str(each.getName()),
            str(group.getDisplayName()).strip(),
            str(each.getDisplayName()).strip(),
            int(each.getValue()),
        )
        for group in client.getJobCounters(job) or ()
        for each in group
    ]
    kinds = java("org.apache.hadoop.mapreduce.TaskType")
    maps, reducers = (len(client.getTaskReports(job, kind)) for kind in (kinds.MAP, kinds.REDUCE))
    if not (counters or maps or reducers):  # Hadoop's client makes up empty answers when nobody has any
        return None
    return Outcome("SUCCEEDED", counters=counters, maps=maps, reducers=reducers, uber=bool(status.isUber()))


def _failure(client: Any, job: Any, status: Any) -> Outcome:
    events = client.getTaskCompletionEvents(job, 0, 10_000)
    failed = [event.getTaskAttemptId() for event in events if str(event.getStatus()).endswith("FAILED")]
    reasons = {str(each): "\n".join(map(str, client.getTaskDiagnostics(each))) for each in failed[-20:]}
    return Outcome(str(status.getState()), reason=str(status.getFailureInfo()), failed_attempts=reasons)


def _yarns_word(job_id: str, silent_s: float) -> Outcome | None:
    if silent_s < FAILURE_PATIENCE_S:
        return None
    try:
        with yarn_client() as yarn:
            report = yarn.getApplicationReport(application_id(job_id))
    except java("org.apache.hadoop.yarn.exceptions.ApplicationNotFoundException"):
        raise ClusterError(
            f"{job_id} is lost: neither YARN nor the job history server answers for it.",
            cause="the ResourceManager forgets its jobs when it restarts",
            remedy=f"{RESTART}.\nThen run the job again",
        ) from None
    state = str(report.getFinalApplicationStatus())
    if state == "SUCCEEDED" and silent_s > SUCCESS_PATIENCE_S:
        raise ClusterError(
            f"{job_id} succeeded, but the job history server does not answer for it.",
            remedy=f"{RESTART}.\nThen cluster.job({job_id!r}).wait()",
        )
    if state == "SUCCEEDED" or str(report.getYarnApplicationState()) not in ("FINISHED", "FAILED", "KILLED"):
        return None
    # An ApplicationMaster that exits in the middle of failing leaves the state UNDEFINED.
    return Outcome("KILLED" if state == "KILLED" else "FAILED", reason=str(report.getDiagnostics()))


@contextmanager
def job_client() -> Iterator[Any]:
    client = java("org.apache.hadoop.mapred.YARNRunner")(java("org.apache.hadoop.mapred.JobConf")(_site()))
    try:
        yield client
    finally:
        client.close()


@contextmanager
def yarn_client() -> Iterator[Any]:
    with java("org.apache.hadoop.yarn.client.api.YarnClient").createYarnClient() as yarn:
        yarn.init(_site())
        yarn.start()
        yield yarn


@cache
def _site() -> Any:
    conf = java("org.apache.hadoop.yarn.conf.YarnConfiguration")(java("org.apache.hadoop.mapred.JobConf")())
    conf.size()  # reads the XML files now, so that copies need not
    return conf


def java_id(job_id: str) -> Any:
    return java("org.apache.hadoop.mapreduce.JobID").forName(job_id)


def application_id(job_id: str) -> Any:
    ids = java("org.apache.hadoop.yarn.api.records.ApplicationId")
    return ids.fromString(application_of(job_id))
