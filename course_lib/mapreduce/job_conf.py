"""What Hadoop's properties mean for a function job. The simulator and both engines read them here."""

from collections.abc import Mapping
from typing import Any

from course_lib.errors import InvalidJob
from course_lib.mapreduce.properties import current_name, whole_number
from course_lib.mapreduce.splits import BLOCK_BYTES

REDUCERS = "mapreduce.job.reduces"
MIN_SPLIT = "mapreduce.input.fileinputformat.split.minsize"
MAX_SPLIT = "mapreduce.input.fileinputformat.split.maxsize"
# The task loop makes its own records, so these would garble them or have no effect.
DONE_IN_PYTHON = (
    *("stream.", "mapreduce.partition.", "mapreduce.pipes.", "mapreduce.map.output.key."),
    *("mapreduce.job.output.", "mapreduce.output.textoutputformat.", "mapreduce.output.basename"),
    *("mapreduce.input.keyvalue", "mapreduce.input.lineinputformat.", "textinputformat."),
    *("mapred.partitioner.", "num.key.fields.", "mapreduce.job.maps"),
)


def as_properties(conf: Mapping[str, Any]) -> dict[str, str]:
    """`{"mapred.output.compress": True}` under today's name, and spelled as Hadoop spells it."""
    return {
        current_name(name): str(value).lower() if isinstance(value, bool) else str(value)
        for name, value in conf.items()
    }


def refuse_record_properties(conf: Mapping[str, str]) -> None:
    for name in conf:
        if name.startswith(DONE_IN_PYTHON):
            raise InvalidJob(
                f"a job made of functions cannot honour {name}.",
                remedy="use split_bytes=, Job(partitioner=...), Job(group_by=...) or tuple keys; "
                "or write a StreamingJob",
            )


def reducers_in(conf: Mapping[str, str], asked: int | None, default: int) -> int:
    """The run's own choice comes first, then its properties, then the job's choice."""
    return _number(conf, REDUCERS, default) if asked is None else asked


def split_bytes_in(conf: Mapping[str, str], asked: int | None) -> int | None:
    """None means one split for each block."""
    if asked is not None or not conf.keys() & {MIN_SPLIT, MAX_SPLIT}:
        return asked
    return max(1, _number(conf, MIN_SPLIT, 1), min(_number(conf, MAX_SPLIT, BLOCK_BYTES), BLOCK_BYTES))


def _number(conf: Mapping[str, str], name: str, default: int) -> int:
    return whole_number(name, conf.get(name, str(default)))
