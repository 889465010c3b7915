"""The real Hadoop command for a job. The kit runs it in a warm JVM, and a student can paste it."""

import shlex
import shutil
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from course_lib.errors import InvalidJob
from course_lib.hadoop.java.job import JarJob
from course_lib.hadoop.jobs import lzo
from course_lib.hadoop.jobs.calls import PIPES
from course_lib.hadoop.jobs.inputs import HdfsInput
from course_lib.hadoop.jobs.task_archive import ARCHIVE_NAME, write_archive
from course_lib.hadoop.site_xml import copy_conf
from course_lib.mapreduce import job_conf, side_files
from course_lib.mapreduce.compression import is_compressed
from course_lib.mapreduce.job import Job
from course_lib.mapreduce.properties import refuse_control_characters
from course_lib.mapreduce.pydoop.job import PydoopJob
from course_lib.mapreduce.run import Run
from course_lib.mapreduce.streaming.job import StreamingJob
from course_lib.mapreduce.streaming.shipping import shipping_options, stage
from course_lib.toolchain.install import Toolchain

RAW_STREAMING = {
    **dict.fromkeys(["stream.map.output", "stream.reduce.input", "stream.reduce.output"], "rawbytes"),
    "mapreduce.partition.binarypartitioner.left.offset": "-2",
    "mapreduce.job.maps": "1",  # Streaming would otherwise cut even a small input in two
}


@dataclass(frozen=True)
class Request:
    """One run's choices, whatever the kind of job."""

    inputs: HdfsInput
    output: str
    reducers: int | None  # None leaves it to a Java program
    split_bytes: int | None
    conf: dict[str, str]  # the student's own
    controls: dict[str, str]  # the name, uber mode and attempts, as properties
    folder: Path  # for the files that the command names
    python: str  # on the workers
    glue_jar: Path | None  # the kit's Java classes, if the workers lack them

    @property
    def properties(self) -> dict[str, str]:
        """What any command needs to be told."""
        chosen = {} if self.reducers is None else {job_conf.REDUCERS: str(self.reducers)}
        if self.split_bytes:
            chosen |= dict.fromkeys([job_conf.MIN_SPLIT, job_conf.MAX_SPLIT], str(self.split_bytes))
        return self.controls | self.conf | chosen

    @property
    def streaming_properties(self) -> dict[str, str]:
        """Streaming has no largest split. Asked for enough maps, it makes splits of the smallest size."""
        if not self.split_bytes:
            return self.properties
        maps = sum(self.inputs.files.values()) // self.split_bytes + 1
        return self.properties | {"mapreduce.job.maps": str(maps)}


def function_command(job: Job, request: Request, packed: bytes, engine: str) -> list[str]:
    types = request.inputs.types
    contents = {"packed": packed, "engine": engine, "types": types}
    archive = write_archive(
        request.folder, contents | {"reducers": request.reducers, "conf": request.conf}, request.python
    )
    shipped = _shipping(archive, side_files.by_alias(job.files))
    if request.glue_jar:
        shipped += ["-libjars", str(shutil.copy(request.glue_jar, request.folder))]
    properties = request.properties if engine == "pydoop" else request.streaming_properties
    if types and any(map(is_compressed, types)):  # types go by offsets in the plain text
        properties |= dict.fromkeys([job_conf.MIN_SPLIT, job_conf.MAX_SPLIT], str(2**62))
    paths = ["-input", ",".join(request.inputs.patterns), "-output", request.output]
    paths += lzo.input_format(request.inputs, engine)
    program = f"./{ARCHIVE_NAME}"
    if engine == "pydoop":
        generic = [*definitions(properties | {"mapreduce.pipes.isjavarecordreader": "true"}), *shipped]
        return ["hadoop", PIPES, *generic, *paths, "-program", program, "-writer", "course.PartFiles"]
    offsets = {"stream.map.input.ignoreKey": str(types is None).lower()}
    return [
        *("mapred", "streaming", *definitions(RAW_STREAMING | offsets | properties), *shipped, *paths),
        *("-mapper", program, "-reducer", program, "-outputformat", "course.StreamingPartFiles"),
        *("-partitioner", "org.apache.hadoop.mapred.lib.BinaryPartitioner"),
    ]


def streaming_command(job: StreamingJob, request: Request) -> list[str]:
    generic, streaming = job.arguments(request.folder, python=request.python)
    paths = [word for pattern in request.inputs.patterns for word in ("-input", pattern)]
    return [
        "mapred",
        "streaming",
        *generic,
        *definitions(request.streaming_properties),
        *paths,
        "-output",
        request.output,
        *streaming,
    ]


def pydoop_command(job: PydoopJob, request: Request) -> list[str]:
    """What `pydoop submit` runs in the end."""
    properties = job.pipes_properties() | request.properties
    contents = {"engine": "module", "module": job.file_name, "reducers": request.reducers}
    shipped = _shipping(write_archive(request.folder, contents, request.python), job.shipped)
    paths = ["-input", ",".join(request.inputs.patterns), "-output", request.output]
    return ["hadoop", PIPES, *definitions(properties), *shipped, *paths, "-program", f"./{ARCHIVE_NAME}"]


def jar_command(job: JarJob, request: Request, tools: Toolchain, conf_dir: Path) -> list[str]:
    words = job.words(request.folder, tools, request.inputs.patterns, request.output)
    own_conf = copy_conf(conf_dir, request.folder / "conf", request.properties)
    return ["hadoop", "--config", str(own_conf), *words]


def _shipping(archive: Path, files: Mapping[str, Path | Run]) -> list[str]:
    if ARCHIVE_NAME in files:
        raise InvalidJob(f"a side file cannot be called {ARCHIVE_NAME}.", remedy="give it another alias")
    return shipping_options("files", {ARCHIVE_NAME: archive} | stage(files, archive.parent / "files"))


def definitions(properties: Mapping[str, str]) -> list[str]:
    for name, value in properties.items():
        refuse_control_characters(name, value)
    return [word for name, value in properties.items() for word in ("-D", f"{name}={value}")]


def command_text(words: list[str]) -> str:
    """For a shell, with each option on a line of its own."""
    return "".join(
        (" \\\n    " if word.startswith("-") else " ") + shlex.quote(word) for word in words
    ).strip()
