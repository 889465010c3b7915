"""Trying a function job on a few real lines first, so that a typo fails at once and not in a container."""

import re
from contextlib import suppress
from pathlib import PurePosixPath

from course_lib.errors import InvalidJob, JobFailed
from course_lib.hadoop.hdfs.client import Hdfs
from course_lib.hadoop.jobs.commands import Request
from course_lib.mapreduce.compression import DAMAGE, is_compressed, open_decompressed
from course_lib.mapreduce.job import Job
from course_lib.mapreduce.properties import HADOOPS_OWN
from course_lib.mapreduce.task.parts import read_pairs

FILES = 3
LINES = 10
BYTES = 2**16
PATIENCE_S = 2
# A correct reducer may well fail on a sample, for want of the other half of a join. But never like this.
ALWAYS_A_MISTAKE = re.compile(r"NameError|ModuleNotFoundError|it (yielded|returned|went through)|.*'Values'")


def try_first(job: Job, hdfs: Hdfs, request: Request) -> None:
    """Raises only for a failure that the real run would have too."""
    sample = {}
    for path in [path for path, size in request.inputs.files.items() if size][:FILES]:
        with suppress(InvalidJob, *DAMAGE):  # a codec that only Hadoop has
            sample[PurePosixPath(path).name] = _first_records(hdfs, path, request)
    if not any(sample.values()):
        return
    own_conf = {name: value for name, value in request.conf.items() if not name.startswith(HADOOPS_OWN)}
    try:
        job.simulate(sample, reducers=request.reducers, conf=own_conf, timeout_s=PATIENCE_S, quiet=True)
    except JobFailed as failure:
        if failure.record is not None or ALWAYS_A_MISTAKE.match(failure.cause or ""):
            raise


def _first_records(hdfs: Hdfs, path: str, request: Request) -> list[object]:
    with hdfs.open(path) as file:
        text = open_decompressed(path, file if is_compressed(path) else file.raw).read(BYTES)  # type: ignore[attr-defined]
    whole = text.splitlines() if len(text) < BYTES else text.splitlines()[:-1]
    if request.inputs.types is None:
        return [line.decode("utf-8", "surrogateescape") for line in whole[:LINES]]
    return list(read_pairs([(0, whole[:LINES])], request.inputs.types[path]))
