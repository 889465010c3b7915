"""Checking a run's options, and handing its job to the cluster."""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from numbers import Real
from pathlib import Path
from typing import Any

from course_lib.errors import InvalidJob
from course_lib.hadoop.java import driver
from course_lib.hadoop.java.job import OUTPUT, JarJob
from course_lib.hadoop.java.launch import Launch
from course_lib.hadoop.jobs import calls, following, lzo, records
from course_lib.hadoop.jobs.commands import (
    Request,
    command_text,
    function_command,
    jar_command,
    pydoop_command,
    streaming_command,
)
from course_lib.hadoop.jobs.history import History
from course_lib.hadoop.jobs.ids import job_of
from course_lib.hadoop.jobs.inputs import HdfsInput, find_inputs
from course_lib.hadoop.jobs.reports import Outcome, Progress
from course_lib.hadoop.jobs.submitted import Submitted
from course_lib.hadoop.jobs.trial import try_first
from course_lib.hadoop.jobs.uber import maps_worth_uber, uber_properties
from course_lib.hadoop.processes import Service
from course_lib.hadoop.property_names import check_property_names
from course_lib.hadoop.sharing.expiry import choose_output
from course_lib.mapreduce import job_conf
from course_lib.mapreduce.job import Job
from course_lib.mapreduce.pydoop.job import PydoopJob
from course_lib.mapreduce.simulator.plan import MOST_SPLITS, Settings, output_exists, too_many_splits
from course_lib.mapreduce.streaming.job import StreamingJob
lazy from course_lib.hadoop.any_cluster import AnyCluster

RECURSIVE = "mapreduce.input.fileinputformat.input.dir.recursive"


@dataclass(frozen=True)
class RunOptions:
    """The keywords of `cluster.run` and `cluster.submit`. See `Cluster.run`."""

    reducers: int | None = None
    split_bytes: int | None = None
    output: str | None = None
    conf: Mapping[str, Any] = field(default_factory=dict)
    engine: str | None = None
    uber: bool | None = None
    attempts: int = 1
    trial: bool | None = None
    timeout_s: float = 600

    def __post_init__(self) -> None:
        Settings(reducers=self.reducers, split_bytes=self.split_bytes)  # the simulator's limits hold here too
        check_property_names(self.conf)
        if self.engine not in (None, "pydoop", "streaming"):
            raise InvalidJob(f"there is no engine {self.engine!r}.", remedy='"pydoop" or "streaming"')
        if type(self.attempts) is not int or self.attempts < 1:
            raise InvalidJob(f"attempts must be a whole number from 1 up, not {self.attempts!r}.")
        if not isinstance(self.timeout_s, Real) or not 0 < float(self.timeout_s) < 10**9:
            raise InvalidJob(f"timeout_s must be a number of seconds, not {self.timeout_s!r}.")
        if self.output is not None and (not isinstance(self.output, str) or not self.output):
            raise InvalidJob(
                f"output names a new folder in HDFS, as a string, not {self.output!r}.",
                remedy="for a local copy, use run.save(folder)",
            )
        if self.uber and self.attempts > 1:
            raise InvalidJob("in uber mode Hadoop tries each task only once.", remedy="leave out uber=True")

    def controls(self, job_name: str, *, uber_maps: int) -> dict[str, str]:
        """Unless told otherwise, a job with at most `uber_maps` map tasks runs in uber mode."""
        controls: dict[str, object] = {"mapreduce.job.name": job_name}
        controls |= {f"mapreduce.{kind}.maxattempts": self.attempts for kind in ("map", "reduce")}
        if self.uber:
            controls |= uber_properties(MOST_SPLITS)
        elif self.uber is None and uber_maps and self.attempts == 1:
            controls |= uber_properties(uber_maps)
        return job_conf.as_properties(controls)


def submit(cluster: AnyCluster, job: Any, inputs: Any, options: RunOptions, *, attached: bool) -> Submitted:
    """An `attached` job is killed if this process ends first."""
    started = time.monotonic()
    if not isinstance(job, Job | StreamingJob | PydoopJob | JarJob):
        raise InvalidJob(f"{job!r} is not a job.", remedy="cluster.run(Job(mapper=..., reducer=...), input)")
    engine = cluster.workers.engine("pydoop" if isinstance(job, PydoopJob) else options.engine)
    request = _request(cluster, job, inputs, options)
    if isinstance(job, Job):
        job_conf.refuse_record_properties(request.conf)
        packed = job.packed(pairs_in=request.inputs.types is not None, reducers=request.reducers or 0)
        if options.trial or (options.trial is None and options.attempts == 1):  # retries expect failures
            try_first(job, cluster.hdfs, request)
        words = function_command(job, request, packed, engine)
    elif isinstance(job, StreamingJob):
        words = streaming_command(job, request)
    elif isinstance(job, PydoopJob):
        words = pydoop_command(job, request)
    else:
        if options.output and not job.uses(OUTPUT):
            raise InvalidJob(f"the args of {job.name} have no {OUTPUT}, so output= would have no effect.")
        words = jar_command(job, request, cluster.tools, cluster.conf_dir)
    main = None
    if isinstance(job, JarJob):
        service = Service(cluster.folder, f"main.{request.folder.name}")
        main = Launch(words, cluster.environment, request.folder, Path.cwd(), service)

    def follow(hear: Callable[[str | Progress], None]) -> Outcome:
        start = partial(driver.run_main, main, job.name) if main else partial(calls.submit_and_follow, words)
        outcome: Outcome = cluster.gateway.call(start, options.timeout_s, attached, on_progress=hear)
        if main and outcome.state == "SUCCEEDED":
            cluster.hdfs.mkdir(request.output)  # a program such as pi leaves no folder to read
        return outcome

    return Submitted(
        cluster,
        follow,
        name=job.name,
        job=job,
        output=request.output,
        command=command_text(words),
        timeout_s=options.timeout_s,
        started=started,
        stop_main=main.stop if main else None,
    )


def find(cluster: AnyCluster, job_id: str) -> Submitted:
    """A handle on a job that is running or has ended, whoever submitted it."""
    job_id = job_of(str(job_id))
    summary = next((each for each in History(cluster.web).jobs(cluster.user) if each.id == job_id), None)
    if summary is None:
        raise InvalidJob(f"this cluster knows of no job {job_id!r}.", remedy="cluster.jobs() lists them")

    def follow(hear: Callable[[str | Progress], None]) -> Outcome:
        hear(job_id)
        outcome: Outcome = cluster.gateway.call(following.follow, job_id, on_progress=hear)
        return outcome

    return Submitted(
        cluster, follow, name=summary.name, command=records.recall_command(cluster.folder, job_id)
    )


def _request(cluster: AnyCluster, job: Any, inputs: Any, options: RunOptions) -> Request:
    conf = job_conf.as_properties({**getattr(job, "conf", {}), **options.conf})
    is_java, found = isinstance(job, JarJob), HdfsInput([], {}, None)
    if inputs is not None or not is_java:
        recursive = conf.get(RECURSIVE, "").strip().lower() == "true"
        found = find_inputs(cluster.gateway, inputs, recursive=recursive)
    if not is_java:  # which may bring its own
        cluster.workers.require_codecs(found.files)
    split_bytes = (
        job_conf.split_bytes_in(conf, options.split_bytes) if isinstance(job, Job) else options.split_bytes
    )
    splits = sum(max(1, size // split_bytes if split_bytes else 1) for size in found.files.values())
    if splits > MOST_SPLITS:
        raise too_many_splits(splits)
    cluster.watchdog.check_jobs("the job")
    label = records.new_label(job.name)
    if options.output and cluster.hdfs.exists(options.output):
        raise output_exists(options.output)
    reducers = options.reducers if is_java else job_conf.reducers_in(conf, options.reducers, job.reducers)
    may_be_uber = (reducers or 0) <= 1 and cluster.profile != "stock"
    uber_maps = maps_worth_uber(found.files.values(), splits) if may_be_uber else 0
    return Request(
        inputs=found if is_java else lzo.without_indexes(found),
        output=choose_output(cluster.folder, options.output, label),
        reducers=reducers,
        split_bytes=split_bytes,
        conf=conf,
        controls=options.controls(job.name, uber_maps=uber_maps),
        folder=records.new_folder(cluster.folder, label),
        python=cluster.workers.python,
        glue_jar=None if cluster.workers.have_kit else cluster.tools.glue_jar,
    )
