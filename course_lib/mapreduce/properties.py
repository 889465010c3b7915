"""The job's properties. Each is honoured, or cannot change a result, or is refused: none is ignored."""

import re
from collections.abc import Mapping
from difflib import get_close_matches
from fnmatch import fnmatchcase

from course_lib.errors import InvalidJob

TEXT = "org.apache.hadoop.io.Text"
COMPARATOR = "mapreduce.job.output.key.comparator.class"
DEFAULTS = {
    "mapreduce.job.maps": "2",
    "mapreduce.job.reduces": "1",
    "mapreduce.task.timeout": "600000",
    "mapreduce.input.fileinputformat.split.minsize": "0",
    "mapreduce.input.fileinputformat.input.dir.recursive": "false",
    "mapreduce.output.fileoutputformat.compress": "false",
    "mapreduce.output.fileoutputformat.compress.codec": "org.apache.hadoop.io.compress.DefaultCodec",
}
# Hadoop has no default on file for these, so a script sees them only if the job sets them.
FALLBACKS = {
    "mapreduce.input.fileinputformat.input.dir.nonrecursive.ignore.subdirs": "false",
    "mapreduce.input.keyvaluelinerecordreader.key.value.separator": "\t",
    "mapreduce.input.lineinputformat.linespermap": "1",
    COMPARATOR: "",
    "mapreduce.map.output.key.field.separator": "\t",
    "mapreduce.output.textoutputformat.separator": "\t",
    "mapreduce.partition.keycomparator.options": "",
    "mapreduce.partition.keypartitioner.options": "",
    "mapred.partitioner.class": "",
    "num.key.fields.for.partition": "",
    "stream.map.input.field.separator": "\t",
    "stream.map.input.ignoreKey": "",
    "stream.map.output.field.separator": "\t",
    "stream.non.zero.exit.is.failure": "true",
    "stream.num.map.output.key.fields": "1",
    "stream.num.reduce.output.key.fields": "1",
    "stream.reduce.input.field.separator": "\t",
    "stream.reduce.output.field.separator": "\t",
    "stream.stderr.reporter.prefix": "reporter:",
    "textinputformat.record.delimiter": "",
    "tmparchives": "",
    "tmpfiles": "",
}
# The simulator honours only this value of each.
FIXED = {
    **dict.fromkeys(("stream.map.input", "stream.map.output"), "text"),
    **dict.fromkeys(("stream.reduce.input", "stream.reduce.output"), "text"),
    **dict.fromkeys(("mapreduce.map.output.key.class", "mapreduce.map.output.value.class"), TEXT),
    "mapreduce.fileoutputcommitter.marksuccessfuljobs": "true",
    "mapreduce.job.counters.max": "120",
}
# These say where and how fast a job runs, not what it computes. Scripts still see them.
NO_EFFECT = (
    *("mapreduce.job.name", "mapreduce.job.queuename", "mapreduce.job.priority", "mapreduce.job.tags"),
    *("mapreduce.job.ubertask.*", "mapreduce.job.running.*", "mapreduce.job.reduce.slowstart.completedmaps"),
    *("mapreduce.*.memory.mb", "mapreduce.*.cpu.vcores", "mapreduce.*.java.opts", "mapreduce.*.log.level"),
    *("mapreduce.*.speculative", "mapreduce.*.maxattempts", "mapred.child.java.opts", "dfs.replication"),
    *("mapreduce.task.io.sort.*", "mapreduce.map.sort.spill.percent", "mapreduce.map.combine.minspills"),
    *("mapreduce.map.output.compress*", "mapreduce.reduce.shuffle.*", "mapreduce.client.*", "yarn.*"),
    "mapreduce.output.fileoutputformat.compress.type",
    "mapreduce.input.fileinputformat.split.maxsize",  # only the newer Java API reads it, and Streaming never
    "mapreduce.am.max-attempts",
    "dfs.blocksize",  # is for the files that a job writes: its input is in blocks already
)
HADOOPS_OWN = ("mapreduce.", "mapred.", "stream.", "dfs.", "fs.", "io.", "hadoop.", "aggregate.", "tmpjars")

# Most tutorials still use Hadoop 1's names. Hadoop accepts them, and shows scripts a task's own under both.
OLD_NAMES = {
    "dfs.block.size": "dfs.blocksize",
    "io.sort.factor": "mapreduce.task.io.sort.factor",
    "io.sort.mb": "mapreduce.task.io.sort.mb",
    "key.value.separator.in.input.line": "mapreduce.input.keyvaluelinerecordreader.key.value.separator",
    "map.input.file": "mapreduce.map.input.file",
    "map.input.length": "mapreduce.map.input.length",
    "map.input.start": "mapreduce.map.input.start",
    "map.output.key.field.separator": "mapreduce.map.output.key.field.separator",
    "mapred.compress.map.output": "mapreduce.map.output.compress",
    "mapred.input.dir.recursive": "mapreduce.input.fileinputformat.input.dir.recursive",
    "mapred.job.id": "mapreduce.job.id",
    "mapred.job.name": "mapreduce.job.name",
    "mapred.job.priority": "mapreduce.job.priority",
    "mapred.job.queue.name": "mapreduce.job.queuename",
    "mapred.line.input.format.linespermap": "mapreduce.input.lineinputformat.linespermap",
    "mapred.map.max.attempts": "mapreduce.map.maxattempts",
    "mapred.map.output.compression.codec": "mapreduce.map.output.compress.codec",
    "mapred.map.tasks": "mapreduce.job.maps",
    "mapred.map.tasks.speculative.execution": "mapreduce.map.speculative",
    "mapred.max.split.size": "mapreduce.input.fileinputformat.split.maxsize",
    "mapred.min.split.size": "mapreduce.input.fileinputformat.split.minsize",
    "mapred.output.compress": "mapreduce.output.fileoutputformat.compress",
    "mapred.output.compression.codec": "mapreduce.output.fileoutputformat.compress.codec",
    "mapred.output.compression.type": "mapreduce.output.fileoutputformat.compress.type",
    "mapred.output.key.comparator.class": "mapreduce.job.output.key.comparator.class",
    "mapred.reduce.max.attempts": "mapreduce.reduce.maxattempts",
    "mapred.reduce.tasks": "mapreduce.job.reduces",
    "mapred.reduce.tasks.speculative.execution": "mapreduce.reduce.speculative",
    "mapred.task.id": "mapreduce.task.attempt.id",
    "mapred.task.is.map": "mapreduce.task.ismap",
    "mapred.task.partition": "mapreduce.task.partition",
    "mapred.task.timeout": "mapreduce.task.timeout",
    "mapred.text.key.comparator.options": "mapreduce.partition.keycomparator.options",
    "mapred.text.key.partitioner.options": "mapreduce.partition.keypartitioner.options",
    "mapred.textoutputformat.separator": "mapreduce.output.textoutputformat.separator",
    "mapred.tip.id": "mapreduce.task.id",
}


def current_name(name: str) -> str:
    return OLD_NAMES.get(name, name)


class Properties:
    """A job's properties over Hadoop's defaults. Names outside Hadoop's families are the job's own."""

    def __init__(self, conf: Mapping[str, str]) -> None:
        self.values = DEFAULTS | {current_name(name): value for name, value in conf.items()}
        for name, value in self.values.items():
            _check(name, value)

    def text(self, name: str) -> str:
        return _expanded(self.values.get(name, FALLBACKS.get(name, "")), self.values)

    def data(self, name: str) -> bytes:
        return self.text(name).encode(errors="replace")

    def number(self, name: str) -> int:
        return whole_number(name, self.text(name))

    def is_true(self, name: str) -> bool:
        if (word := self.text(name).strip().lower()) not in ("true", "false"):
            raise InvalidJob(f"{name} must be true or false, not {self.text(name)!r}.")
        return word == "true"

    @property
    def output_codec(self) -> str | None:
        """The name of a Java class, or None for plain text."""
        compress = "mapreduce.output.fileoutputformat.compress"
        return self.text(f"{compress}.codec").strip() if self.is_true(compress) else None

    @property
    def reads_subfolders(self) -> bool:
        return self.is_true("mapreduce.input.fileinputformat.input.dir.recursive")

    def as_environment(self, task_properties: Mapping[str, str]) -> dict[str, str]:
        """A script reads `mapreduce.map.input.file` from the variable `mapreduce_map_input_file`."""
        values = self.values | dict(task_properties)
        values |= {old: values[new] for old, new in OLD_NAMES.items() if new in task_properties}
        return {re.sub("[^0-9A-Za-z]", "_", name): _expanded(value, values) for name, value in values.items()}


def whole_number(name: str, text: str) -> int:
    if not re.fullmatch(r"\s*[0-9]{1,18}\s*", text):
        raise InvalidJob(f"{name} must be a whole number, 0 or more, not {text!r}.")
    return int(text)


def _expanded(value: str, values: Mapping[str, str]) -> str:
    """`${name}` stands for another property. Hadoop follows 20 such steps."""
    for _ in range(20):
        found = re.search(r"\$\{([^}$ ]+)\}", value)
        if not found or (name := current_name(found[1])) not in values:
            break
        value = value[: found.start()] + values[name] + value[found.end() :]
    return value


def refuse_control_characters(name: str, value: str) -> None:
    if control := re.search(r"[\0-\x08\x0b\x0c\x0e-\x1f]", value):
        raise InvalidJob(
            f"{name} has the control character {control[0]!r} in it.",
            cause="Hadoop sends a job's properties as XML, which cannot hold one",
            remedy="have the mapper print a tab in its place",
        )


def _check(name: str, value: str) -> None:
    refuse_control_characters(name, value)
    if name in DEFAULTS or name in FALLBACKS or not name.startswith(HADOOPS_OWN):
        return
    if FIXED.get(name) == value.strip() or any(fnmatchcase(name, pattern) for pattern in NO_EFFECT):
        return
    near = [] if name in FIXED else get_close_matches(name, [*DEFAULTS, *FALLBACKS, *OLD_NAMES], 1, 0.9)
    raise InvalidJob(
        f"the simulator cannot honour {name}={value}.",
        remedy=f"did you mean {near[0]}?" if near else "leave it out, or run the job on the cluster",
    )
