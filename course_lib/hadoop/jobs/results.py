"""From a job that succeeded to its `Run`."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from tempfile import NamedTemporaryFile
from typing import BinaryIO, cast

from course_lib.hadoop.gateway.client import Gateway
from course_lib.hadoop.hdfs.client import Hdfs
from course_lib.hadoop.jobs.history import History
from course_lib.hadoop.jobs.ids import task_of
from course_lib.hadoop.jobs.java_codecs import decompress
from course_lib.hadoop.jobs.reports import Outcome
from course_lib.hadoop.jobs.task_logs import Log
from course_lib.mapreduce.compression import NEED_JAVA, open_decompressed, suffix_of
from course_lib.mapreduce.counters import FRAMEWORK, Counters
from course_lib.mapreduce.details import Attempt, TaskSummary
from course_lib.mapreduce.explain import printed_lines, too_many_counters_error
from course_lib.mapreduce.output import Output
from course_lib.mapreduce.run import Run
from course_lib.mapreduce.task.container import KIT_GROUP, KIT_PREFIX, PRINTED
lazy from course_lib.hadoop.any_cluster import AnyCluster


@dataclass(frozen=True)
class HdfsFolder:
    hdfs: Hdfs
    path: str
    gateway: Gateway

    def names(self) -> list[str]:
        return [entry.name for entry in self.hdfs.ls(self.path) if not entry.is_folder]

    def open(self, name: str) -> BinaryIO:
        return self.hdfs.open(f"{self.path}/{name}")

    @contextmanager
    def open_plain(self, name: str) -> Iterator[BinaryIO]:
        if suffix_of(name) in NEED_JAVA:
            with NamedTemporaryFile(prefix="course-") as copy:
                self.gateway.call(decompress, f"{self.path}/{name}", copy.name, timeout_s=3600)
                yield cast(BinaryIO, copy)
        else:
            with self.open(name) as file:
                yield open_decompressed(name, file)


class ClusterDetails:
    def __init__(self, cluster: AnyCluster, job_id: str, outcome: Outcome) -> None:
        self._cluster, self._job_id = cluster, job_id
        self._displayed = {(row[0], row[1]): (row[2], row[3]) for row in outcome.counters}

    @cached_property
    def tasks(self) -> tuple[TaskSummary, ...]:
        history, tasks = History(self._cluster.web), []
        for task_id in history.task_ids(self._job_id):
            internal = history.task_counters(self._job_id, task_id)
            counters = Counters({self._displayed.get(name, name): value for name, value in internal.items()})
            tasks.append(TaskSummary(*task_of(task_id), students_view(counters)))
        return tuple(tasks)

    @cached_property
    def attempts(self) -> tuple[Attempt, ...]:
        attempts = History(self._cluster.web).attempts(self._job_id)
        return tuple(replace(each, node=self._cluster.node_name(each.node)) for each in attempts)

    @cached_property
    def logs(self) -> dict[str, str]:
        """What tasks wrote to stdout and stderr. In uber mode they share one container, and so one log."""
        tasks: dict[str, list[str]] = {}
        for each in self.attempts:
            retry = f", attempt {each.number}" if each.number else ""
            tasks.setdefault(each.container, []).append(f"{each.kind} {each.task}{retry}")
        texts = dict.fromkeys(tasks, "")
        for log in self._cluster.task_logs(self._job_id):
            if log.container in texts and log.name.startswith("std"):
                texts[log.container] += log.text
        return {" and ".join(tasks[container]): text for container, text in texts.items()}


def printed_by(logs: list[Log]) -> tuple[str, ...]:
    return printed_lines([log.text for log in logs if log.name == "stderr"])


def students_view(hadoop: Counters) -> Counters:
    """Hadoop's counters, with the task loop's count of records in place of Hadoop's count of batches."""
    values = {name: value for name, value in hadoop.items() if name[0] != KIT_GROUP}
    for name, value in hadoop.groups().get(KIT_GROUP, {}).items():
        if name != KIT_PREFIX + PRINTED:
            values[FRAMEWORK, name.removeprefix(KIT_PREFIX)] = value
    return Counters(values)


def make_run(
    cluster: AnyCluster,
    job_id: str,
    outcome: Outcome,
    *,
    name: str,
    output: str,
    seconds: float,
    command: str | None,
    may_have_printed: bool = False,
) -> Run:
    if not outcome.counters:  # Hadoop drops them all if their sum over the tasks passes its limit
        raise too_many_counters_error()
    hadoop = Counters({(group, counter): value for _, _, group, counter, value in outcome.counters})
    counters = students_view(hadoop)
    typed = KIT_GROUP in hadoop.groups()
    written = counters.get((FRAMEWORK, "Reduce output records" if outcome.reducers else "Map output records"))
    has_printed = may_have_printed or hadoop.get((KIT_GROUP, KIT_PREFIX + PRINTED))
    folder = HdfsFolder(cluster.hdfs, output, cluster.gateway)
    return Run(
        name=name,
        # Another kind of job may write several lines for one record, so its lines have to be counted.
        output=Output(folder, typed=typed, count=written if typed else None),
        counters=counters,
        seconds=seconds,
        maps=outcome.maps,
        reducers=outcome.reducers,
        details=ClusterDetails(cluster, job_id, outcome),
        printed=printed_by(cluster.task_logs(job_id)) if has_printed else outcome.printed,
        id=job_id,
        command=command,
        hadoop_counters=hadoop,
        uber=outcome.uber,
    )
