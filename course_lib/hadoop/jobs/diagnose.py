"""Why a job failed on the cluster: the one likely cause, out of Hadoop's messages and the tasks' logs."""

import json
import re
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

from course_lib.errors import RAISE_TIMEOUT, RESTART, JobFailed, JobKilled, JobTimedOut
from course_lib.hadoop.java.failures import java_cause, java_remedy
from course_lib.hadoop.jobs.ids import application_of, task_of
from course_lib.hadoop.jobs.reports import Outcome, Progress
from course_lib.hadoop.jobs.task_logs import Log
from course_lib.mapreduce.explain import Place, explain, too_many_counters_error
from course_lib.mapreduce.splits import Split
from course_lib.mapreduce.streaming.diagnosis import own_words
from course_lib.mapreduce.streaming.job import StreamingJob
from course_lib.mapreduce.task.container import hdfs_path
from course_lib.mapreduce.task.failure import FAILURE_MARK
lazy from course_lib.hadoop.any_cluster import AnyCluster

MOST_REPLAYED_BYTES = 256 * 2**20
LOG_LINES_SHOWN = 12
# What Hadoop says, and what that means to a student. The text that matches is shown as the cause.
KNOWN_TROUBLE = {
    r"The required \w+ capability is more than the supported max.*?maxContainerCapability:<[^>]*>": (
        "the job asks for a container that is larger than YARN allows.",
        "lower mapreduce.map.memory.mb or mapreduce.reduce.memory.mb",
    ),
    r"(?<=beyond the 'PHYSICAL' memory limit\. )Current usage: [^;]*": (
        "YARN killed a task for using too much memory.",
        "keep less in memory, such as a running total in place of a list; "
        "or ask for more: conf={'mapreduce.map.memory.mb': 2048, 'mapreduce.reduce.memory.mb': 2048}",
    ),
    r"Timed out after \d+ secs": (
        "a task showed no sign of life, so Hadoop killed it.",
        "look for a loop that never ends; if it is just slow, raise mapreduce.task.timeout",
    ),
    r"Could not obtain block: \S+ file=\S+": (
        "no live node has one of the input's blocks.",
        RESTART,
    ),
    r"Application \w+ failed \d+ times.*?(?:timed out|lost\* node)": (
        "the nodes that ran the job's ApplicationMaster stopped.",
        f"{RESTART}.\nThen run the job again",
    ),
    r"No space left on device|Could not find any valid local directory": (
        "the disk that holds the cluster is full.",
        "remove what you no longer need: cluster.hdfs.rm('runs', recursive=True)",
    ),
    r"not a gzip file|incorrect header check|Unexpected end of input stream|unexpected end of stream": (
        "a compressed input file is damaged, or is not what its name says.",
        "Hadoop picks the codec by the end of the name: check the file with `hdfs dfs -text`",
    ),
}


def diagnose(cluster: AnyCluster, job: object, job_id: str, outcome: Outcome, logs: list[Log]) -> JobFailed:
    # The attempts of the task that brought the job down, as opposed to those that a retry made good.
    culprit = re.search(r"Task failed task(_\w+)", outcome.reason) or re.search(
        r"task(_\w+) Task Transitioned from \w+ to FAILED", _masters_log(logs)
    )
    failed = failed_attempts_in(_masters_log(logs)) | outcome.failed_attempts
    attempts = {id: text for id, text in failed.items() if not culprit or culprit[1] in id}
    attempt = max(attempts, default="")
    own_logs = _logs_of(attempt, logs)
    stderr = next((log for log in own_logs if log.name == "stderr"), Log("", "stderr", ""))
    where = stderr.path or f"yarn logs -applicationId {application_of(job_id)}"
    hadoop_says = "\n".join([attempts.get(attempt, ""), outcome.reason])

    if failure := cluster.workers.explain(stderr.text, where) or _function_failure(
        cluster, stderr.text, where
    ):
        return failure
    if "LimitExceededException" in hadoop_says + "".join(log.text for log in logs if log.name == "syslog"):
        return too_many_counters_error()
    for sign, (summary, remedy) in KNOWN_TROUBLE.items():
        if found := re.search(sign, hadoop_says):
            return JobFailed(summary, cause=found[0], remedy=remedy, log=stderr.path)
    if outcome.state == "KILLED":
        return JobKilled(f"{job_id} was killed.", cause=outcome.reason.strip().partition("\n")[0])
    if isinstance(job, StreamingJob) and (
        failure := _script_failure(cluster, job, attempt, hadoop_says, own_logs, where)
    ):
        return failure
    task = "{} task {}".format(*task_of(attempt)) if attempt else "the job"
    cause = _last_words(stderr.text) or java_cause(hadoop_says)
    return JobFailed(f"{task} failed.", cause=cause, remedy=java_remedy(hadoop_says), log=where)


def too_slow(timeout_s: float, progress: Progress, logs: list[Log]) -> JobTimedOut:
    summary = f"the job was killed after {timeout_s:g} s"
    if progress.state == "WAITING":
        return JobTimedOut(
            f"{summary}, before YARN had found room to start it.",
            remedy="cluster.jobs() shows what else is running, and cluster.status() shows the nodes",
        )
    return JobTimedOut(
        f"{summary}, at map {progress.map:.0%} and reduce {progress.reduce:.0%}.",
        cause=_log_ending(logs),
        remedy=RAISE_TIMEOUT,
    )


def _log_ending(logs: list[Log]) -> str | None:
    """The last things that a job's own code said, for a job that had to be stopped."""
    lines = [line for log in logs if log.name.startswith("std") for line in own_words(log.text)]
    return (
        "the logs end with\n" + "\n".join(line[:300] for line in lines[-LOG_LINES_SHOWN:]) if lines else None
    )


def failed_attempts_in(masters_log: str) -> dict[str, str]:
    """Hadoop's words on each attempt that failed, for a job that left no history."""
    failed = re.findall(r"(attempt_\w+) transitioned from state \w+ to FAILED", masters_log)
    reports = re.findall(r"(?s)Diagnostics report from (\w+): (.*?)(?=\n\d{4}-\d\d-|\Z)", masters_log)
    return {attempt: "\n".join(text for about, text in reports if about == attempt) for attempt in failed}


def _masters_log(logs: list[Log]) -> str:
    return "".join(log.text for log in logs if log.name == "syslog" and log.container.endswith("_000001"))


def _logs_of(attempt: str, logs: list[Log]) -> list[Log]:
    """An attempt has a container of its own, unless it ran in uber mode inside the ApplicationMaster's."""
    master = _masters_log(logs)
    assigned = (
        re.search(rf"Assigned container (\w+) to {attempt}$", master, re.MULTILINE) if attempt else None
    )
    return [log for log in logs if log.container.endswith(assigned[1] if assigned else "_000001")]


def _function_failure(cluster: AnyCluster, stderr: str, log: object) -> JobFailed | None:
    reports = re.findall(rf"^{FAILURE_MARK}(\{{.*\}})$", stderr, re.MULTILINE)
    if not reports:
        return None
    report = json.loads(reports[-1])
    path = hdfs_path(report["file"] or "")
    place = Place(PurePosixPath(path).name, report["start"], lambda: cluster.hdfs.open(path))
    return explain(report, place, log)


def _script_failure(
    cluster: AnyCluster, job: StreamingJob, attempt: str, hadoop_says: str, logs: list[Log], where: object
) -> JobFailed | None:
    exited = re.search(r"subprocess failed with code (\d+)", hadoop_says)
    if not exited and not re.search(r"Cannot run program|Broken pipe|Stream closed", hadoop_says):
        return None
    texts = {log.name: log.text for log in logs}
    combining = job.combiner and re.search(r"Combiner|Spill failed", hadoop_says)
    role = "combiner" if combining else "mapper" if "_m_" in attempt else "reducer"
    exit_code = int(exited[1]) if exited else None if "Cannot run program" in hadoop_says else 0
    read = re.findall(r"Processing split: (.+):(\d+)\+(\d+)$", texts.get("syslog", ""), re.MULTILINE)
    with TemporaryDirectory(prefix="course-") as folder:
        split = None
        if role == "mapper" and read and attempt:
            # In uber mode one log has every map in order, and the next may have begun before the job ended.
            uri, start, length = read[min(task_of(attempt)[1], len(read) - 1)]
            if cluster.hdfs.stat(hdfs_path(uri)).size_bytes <= MOST_REPLAYED_BYTES:
                split = Split(cluster.hdfs.get(hdfs_path(uri), Path(folder)), int(start), int(length))
        return job.explain(role, exit_code, texts.get("stderr", ""), split=split, log=where)


def _last_words(stderr: str) -> str:
    """The last Python traceback."""
    lines = own_words(stderr)
    starts = [number for number, line in enumerate(lines) if line.startswith("Traceback (most")]
    return "\n".join(lines[starts[-1] :][-LOG_LINES_SHOWN:]) if starts else ""
