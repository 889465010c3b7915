"""Submitting and killing a job, as that runs inside the gateway, where the JVM is already warm."""

from collections.abc import Generator
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from course_lib.errors import InvalidJob
from course_lib.hadoop.gateway.jvm import java
from course_lib.hadoop.jobs.following import application_id, follow, java_id, job_client, yarn_client
from course_lib.hadoop.jobs.reports import Outcome

PIPES = "it.crs4.pydoop.mapreduce.pipes.Submitter"
GRACE_S = 30


def submit(words: list[str], timeout_s: float) -> str:
    """Submit what `mapred streaming ...` or `hadoop PIPES ...` would, by the same classes. Returns its id."""
    try:
        job = _pydoop_job(words[2:]) if words[1] == PIPES else _streaming_job(words[2:])
        try:
            job.submit()
        finally:
            _tidy(job)
    except (java("java.io.IOException"), java("java.lang.IllegalArgumentException")) as error:
        if "Connect" in type(error).__name__:
            raise
        reason = str(error.getMessage()).partition("\n")[0].rpartition("Exception: ")[2]
        raise InvalidJob("Hadoop refused the job.", cause=reason) from None
    _limit_lifetime(job_id := str(job.getJobID()), timeout_s + GRACE_S)
    return job_id


def submit_and_follow(words: list[str], timeout_s: float, attached: bool) -> Generator[Any, None, Outcome]:
    """Yields the id, then progress. An `attached` job is killed if its caller goes away, as a kernel may."""
    job_id = submit(words, timeout_s)
    try:
        yield job_id
        return (yield from follow(job_id))
    except GeneratorExit:
        if attached:
            kill(job_id)
        raise


def kill(job_id: str) -> None:
    with job_client() as client:
        client.killJob(java_id(job_id))


def kill_at_once(job_id: str) -> None:
    """Through YARN alone: an ApplicationMaster that is asked first tidies up, and that needs HDFS."""
    with yarn_client() as yarn:
        yarn.killApplication(application_id(job_id))


def _pydoop_job(arguments: list[str]) -> Any:
    submitter = java(PIPES)()
    submitter.onlyPrepare = True
    submitter.run(arguments)
    return submitter.prepared


def _streaming_job(arguments: list[str]) -> Any:
    """StreamJob's own steps, less the last: that one hides the reason for a refusal in a log."""
    conf = java("org.apache.hadoop.conf.Configuration")()
    rest = java("org.apache.hadoop.util.GenericOptionsParser")(conf, arguments).getRemainingArgs()
    kind = java("org.apache.hadoop.streaming.StreamJob")
    tool = kind()
    tool.setConf(conf)
    _opened(kind.class_.getDeclaredField("argv_")).set(tool, rest)
    for step in ("init", "preProcessArgs", "parseArgv", "postProcessArgs", "setJobConf"):
        try:
            _opened(kind.class_.getDeclaredMethod(step)).invoke(tool)
        except java("java.lang.reflect.InvocationTargetException") as wrapped:
            raise wrapped.getCause() from None
    job_conf = _opened(kind.class_.getDeclaredField("jobConf_")).get(tool)
    for side in ("mapper", "reducer"):
        job_conf.setBooleanIfUnset(f"mapred.{side}.new-api", False)
    return java("org.apache.hadoop.mapreduce.Job").getInstance(job_conf)


def _opened(member: Any) -> Any:
    member.setAccessible(True)
    return member


def _tidy(job: Any) -> None:
    if (jar := job.getJar()) and Path(jar).name.startswith("streamjob"):
        Path(jar).unlink(missing_ok=True)  # Streaming would delete it when the JVM ends, and ours stays
    job.close()


def _limit_lifetime(job_id: str, seconds: float) -> None:
    """YARN itself ends the job soon after its deadline, in case nobody is left to."""
    records = "org.apache.hadoop.yarn.api"
    deadline = (datetime.now(UTC) + timedelta(seconds=seconds)).strftime("%Y-%m-%dT%H:%M:%S.000+0000")
    request = java(f"{records}.protocolrecords.UpdateApplicationTimeoutsRequest").newInstance(
        application_id(job_id),
        java("java.util.Map").of(java(f"{records}.records.ApplicationTimeoutType").LIFETIME, deadline),
    )
    has_ended = java("org.apache.hadoop.yarn.exceptions.YarnException")
    with yarn_client() as yarn, suppress(has_ended):
        yarn.updateApplicationTimeouts(request)
