"""Running a Java program on Hadoop's local runner: one JVM, local files, no cluster and no network."""

import re
import shlex
import subprocess
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from course_lib.errors import RAISE_TIMEOUT, JobFailed, JobTimedOut
from course_lib.hadoop import config
from course_lib.hadoop.java.failures import LOG_LINE, java_cause, java_remedy, main_failed
from course_lib.hadoop.java.launch import Launch, end
from course_lib.hadoop.layout import Layout, Shape
from course_lib.hadoop.processes import Service
from course_lib.hadoop.settings import CODECS
from course_lib.hadoop.site_xml import copy_conf
from course_lib.mapreduce import job_conf
from course_lib.mapreduce.counters import Counters
from course_lib.mapreduce.details import TaskSummary
from course_lib.mapreduce.output import Output
from course_lib.mapreduce.run import Run
from course_lib.mapreduce.simulator.inputs import gather
from course_lib.mapreduce.simulator.pipeline import SimulatedDetails, commit
from course_lib.mapreduce.simulator.plan import Settings
from course_lib.mapreduce.splits import input_files
from course_lib.toolchain.install import prepare
lazy from course_lib.hadoop.java.job import JarJob

PROPERTIES = {
    "io.compression.codecs": CODECS,
    "hadoop.security.group.mapping": "org.apache.hadoop.security.NullGroupsMapping",
    "mapreduce.client.completion.pollinterval": "10",
    "mapreduce.client.progressmonitor.pollinterval": "10",
    "mapreduce.task.io.sort.mb": "16",
}
# In a sandbox with a cgroup namespace of its own, Java's search for its container's limits throws.
JVM_FLAGS = ["-XX:-UseContainerSupport", "-XX:-UsePerfData", "-Xmx512m"]


class LocalRun(Run):
    def __repr__(self) -> str:
        return super().__repr__().replace("ran in the simulator", "ran on Hadoop's local runner", 1)


def run_locally(job: JarJob, inputs: Any, settings: Settings) -> Run:
    started = time.perf_counter()
    with TemporaryDirectory(prefix="course-") as name:
        layout = Layout(Path(name).resolve())
        launch = _launch(job, inputs, settings, layout)
        process = launch.start()
        try:
            exit_code = process.wait(settings.timeout_s)
        except subprocess.TimeoutExpired:
            exit_code = None
        finally:
            end(process)
        log, printed = launch.logged(), launch.printed()
        if failure := _failure(job.name, exit_code, log, settings.timeout_s):
            failure.printed = printed
            raise failure
        (layout.folder / "output").mkdir(exist_ok=True)
        for checksum in (layout.folder / "output").glob(".*.crc"):
            checksum.unlink()
        folder = commit(layout.folder / "output", settings.output)
    tasks = tasks_in(log)
    return LocalRun(
        name=job.name,
        output=Output(folder, typed=False),
        counters=Counters.total(task.counters for task in tasks),
        seconds=time.perf_counter() - started,
        maps=sum(task.kind == "map" for task in tasks),
        reducers=sum(task.kind == "reduce" for task in tasks),
        details=SimulatedDetails(tasks, {"local runner": log}),
        printed=printed,
    )


def tasks_in(log: str) -> tuple[TaskSummary, ...]:
    """The last job's tasks. Each logs its counters, whether or not the program prints the totals."""
    last_job = log.rpartition("Submitting tokens for job: ")[2]
    tasks = []
    for kind, number, text in re.findall(
        r"Final Counters for \w+_([mr])_(\d+)_\d+: .*\n((?:\t.*\n)*)", last_job
    ):
        counters = {
            (group.strip(), name.strip()): int(value)
            for group, lines in re.findall(r"^\t([^\t].*)\n((?:\t\t.*\n)*)", text, re.MULTILINE)
            for name, value in re.findall(r"\t\t(.*)=(-?\d+)\n", lines)
        }
        tasks.append(TaskSummary("map" if kind == "m" else "reduce", int(number), Counters(counters)))
    return tuple(tasks)


def _launch(job: JarJob, inputs: Any, settings: Settings, layout: Layout) -> Launch:
    tools, scratch = prepare(), layout.plain
    folders = [] if inputs is None else _input_folders(inputs, scratch)
    words = job.words(scratch, tools, folders, str(scratch / "output"))
    chosen = {job_conf.REDUCERS: settings.reducers}
    chosen |= dict.fromkeys([job_conf.MIN_SPLIT, job_conf.MAX_SPLIT], settings.split_bytes)
    properties = PROPERTIES | job_conf.as_properties({**job.conf, **settings.conf})
    properties |= {name: str(value) for name, value in chosen.items() if value is not None}
    properties |= dict.fromkeys(["hadoop.tmp.dir", "mapreduce.jobtracker.staging.root.dir"], str(scratch))
    conf_dir = copy_conf(tools.hadoop_home / "etc" / "hadoop", layout.conf_dir, properties)
    (conf_dir / "hosts").write_text(config.hosts_file())
    flags = [*config.jvm_flags(layout, Shape(), tools), *JVM_FLAGS, f"-Djava.io.tmpdir={scratch}"]
    environment = tools.environment(conf_dir) | {"HADOOP_OPTS": shlex.join(flags)}
    (scratch / "work").mkdir()
    return Launch(["hadoop", *words], environment, scratch, scratch / "work", Service(scratch, "main"))


def _input_folders(inputs: Any, scratch: Path) -> list[str]:
    """A folder of links for each Path, or one for all the lines: most programs take a single input."""
    items = list(inputs) if isinstance(inputs, list | tuple) else [inputs]
    (scratch / "lines").mkdir()
    paths = gather(inputs, scratch / "lines").paths
    groups = (
        [[path] for path in paths] if items and all(isinstance(each, Path) for each in items) else [paths]
    )
    folders = [scratch / f"input-{number}" for number in range(len(groups))]
    for folder, group in zip(folders, groups, strict=True):
        folder.mkdir()
        for number, file in enumerate(input_files(group)):
            link = folder / file.name.replace(":", "_")  # Hadoop reads a colon as the end of a URI's scheme
            (link.with_name(f"{number}-{link.name}") if link.exists() else link).symlink_to(file)
    return list(map(str, folders))


def _failure(name: str, exit_code: int | None, log: str, timeout_s: float) -> JobFailed | None:
    if exit_code is None:
        return JobTimedOut(
            f"the job was stopped after {timeout_s:g} s.",
            remedy=RAISE_TIMEOUT,
        )
    if thrown := re.search(rf"LocalJobRunner: job_local\w+\n(.*?)(?=^{LOG_LINE}|\Z)", log, re.S | re.M):
        who = (
            "a reduce task" if "ReduceTask" in thrown[1] else "a map task" if "MapTask" in thrown[1] else name
        )
        return JobFailed(f"{who} failed.", cause=java_cause(thrown[1]), remedy=java_remedy(thrown[1]))
    return main_failed(name, exit_code, log) if exit_code or "job_local" not in log else None
