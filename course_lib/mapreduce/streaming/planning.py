"""From the options of `mapred streaming` to the simulator's plan. What it cannot honour is refused here."""

import re
from functools import partial
from pathlib import Path

from course_lib.errors import InvalidJob
from course_lib.mapreduce import job_conf
from course_lib.mapreduce.compression import codec_suffix
from course_lib.mapreduce.partitioners import hash_partition
from course_lib.mapreduce.properties import COMPARATOR, Properties
from course_lib.mapreduce.simulator.inputs import LocalInput
from course_lib.mapreduce.simulator.plan import Plan, Settings, check_reducers
from course_lib.mapreduce.splits import Split, input_files, split_size
from course_lib.mapreduce.streaming.diagnosis import script_name
from course_lib.mapreduce.streaming.formats import InputFormat, KeyValueRule, splits_of_lines
from course_lib.mapreduce.streaming.key_fields import KeyFields, parse_ranges
from course_lib.mapreduce.streaming.launch import Launcher
from course_lib.mapreduce.streaming.options import Options
from course_lib.mapreduce.streaming.reporter import check_counters
from course_lib.mapreduce.streaming.shipping import localize
from course_lib.mapreduce.streaming.sorting import Sorting
from course_lib.mapreduce.streaming.tasks import StreamingProgram

MAPRED, LIB = "org.apache.hadoop.mapred.", "org.apache.hadoop.mapred.lib."
TEXT, KEY_VALUE, N_LINES = (
    f"{MAPRED}TextInputFormat",
    f"{MAPRED}KeyValueTextInputFormat",
    f"{LIB}NLineInputFormat",
)
HASH, BY_FIELDS = f"{LIB}HashPartitioner", f"{LIB}KeyFieldBasedPartitioner"
COMPARATORS = [
    f"{LIB}KeyFieldBasedComparator",
    "org.apache.hadoop.mapreduce.lib.partition.KeyFieldBasedComparator",
]
INPUT = "mapreduce.input.fileinputformat."


def plan_streaming(options: Options, inputs: LocalInput, settings: Settings, shipped: Path) -> Plan:
    conf = options.conf | job_conf.as_properties(settings.conf)
    reducers = job_conf.reducers_in(conf, settings.reducers, 1)
    check_reducers(reducers)
    properties = Properties(conf | {job_conf.REDUCERS: str(reducers)})
    if options.mapper is None:
        raise InvalidJob("the simulator needs a -mapper.", remedy="-mapper cat passes each line on as it is")
    _known("-outputformat", options.output_format, [f"{MAPRED}TextOutputFormat"])
    short_name = options.input_format in ("TextInputFormat", "KeyValueTextInputFormat")
    kind = _known(
        "-inputformat", MAPRED * short_name + (options.input_format or TEXT), [TEXT, KEY_VALUE, N_LINES]
    )
    codec_suffix(properties.output_codec)  # refuses one that needs Java
    localize(
        options.files or filter(None, properties.text("tmpfiles").split(",")),
        options.archives or filter(None, properties.text("tmparchives").split(",")),
        shipped,
    )
    splits = _splits(kind, properties, inputs, settings)
    properties.values["mapreduce.job.maps"] = str(len(splits))  # the hint gives way to the fact
    reducer = None if options.reducer in ("NONE", f"{LIB}IdentityReducer") else options.reducer
    aggregates = (reducer or "").lower() == "aggregate"
    program = StreamingProgram(
        mapper=_command("-mapper", options.mapper),
        combiner=_command("-combiner", options.combiner) if options.combiner and not aggregates else None,
        reducer="aggregate" if aggregates else reducer and _command("-reducer", reducer),
        launcher=Launcher(properties, options.env),
        input_format=_input_format(kind, properties),
        sorting=_sorting(options.partitioner, properties, reducers),
        reducer_separator=properties.data("stream.reduce.input.field.separator"),
        reducer_rule=_rule("reduce", properties),
        part_separator=properties.data("mapreduce.output.textoutputformat.separator"),
        codec=properties.output_codec,
        lazy_output=options.lazy_output,
        combiner_runs=settings.combiner_runs,
        seed=settings.seed,
        trace=settings.trace,
    )
    name = properties.text("mapreduce.job.name") or job_name(options.mapper, reducer)
    return Plan(name, program, splits, reducers, check_counters=partial(check_counters, reducers=reducers))


def job_name(*commands: str | None) -> str:
    return " + ".join(script_name(command) for command in commands if command)


def _splits(kind: str | None, properties: Properties, inputs: LocalInput, settings: Settings) -> list[Split]:
    files = input_files(
        inputs.paths,
        recursive=properties.reads_subfolders,
        skip_folders=properties.is_true(f"{INPUT}input.dir.nonrecursive.ignore.subdirs"),
    )
    if kind == N_LINES:
        if settings.splits or settings.split_bytes:
            raise InvalidJob(
                "NLineInputFormat makes its own splits.", remedy="leave out splits and split_bytes"
            )
        lines_each = max(1, properties.number("mapreduce.input.lineinputformat.linespermap"))
        splits = [split for file in files for split in splits_of_lines(file, lines_each)]
        return sorted(splits, key=lambda split: -split.length)
    size = split_size(
        sum(file.stat().st_size for file in files),
        properties.number("mapreduce.job.maps"),
        min_bytes=properties.number(f"{INPUT}split.minsize"),
    )
    return inputs.splits(files, settings.split_bytes or size, settings.splits)


def _input_format(kind: str | None, properties: Properties) -> InputFormat:
    name = "stream.map.input.ignoreKey"
    ignore_key = properties.is_true(name) if properties.text(name) else kind == TEXT
    key_ends_at = _separator("mapreduce.input.keyvaluelinerecordreader.key.value.separator", properties)
    return InputFormat(
        delimiter=properties.data("textinputformat.record.delimiter") or None if kind == TEXT else None,
        # Hadoop takes the first character's lowest byte, and drops the rest.
        key_ends_at=key_ends_at.decode().encode("utf-16-le")[:1] if kind == KEY_VALUE else None,
        separator=None if ignore_key else properties.data("stream.map.input.field.separator"),
    )


def _sorting(partitioner: str | None, properties: Properties, reducers: int) -> Sorting:
    separator = _separator("mapreduce.map.output.key.field.separator", properties)
    partition, sort_key = hash_partition, None
    partitioner = partitioner or properties.text("mapred.partitioner.class")
    if _known("-partitioner", partitioner, [HASH, BY_FIELDS]) == BY_FIELDS:
        ranges = properties.text("mapreduce.partition.keypartitioner.options")
        if properties.text("num.key.fields.for.partition"):
            fields = properties.number("num.key.fields.for.partition")
            ranges = f"-k1,{fields}" if fields else ""
        partition = KeyFields(parse_ranges(ranges), separator).partition
    ranges = properties.text("mapreduce.partition.keycomparator.options")
    if _known(COMPARATOR, properties.text(COMPARATOR).strip(), COMPARATORS) and ranges:
        sort_key = KeyFields(parse_ranges(ranges), separator).sort_key
    return Sorting(_rule("map", properties), reducers, partition, sort_key)


def _rule(side: str, properties: Properties) -> KeyValueRule:
    separator = _separator(f"stream.{side}.output.field.separator", properties)
    return KeyValueRule(separator, properties.number(f"stream.num.{side}.output.key.fields"))


def _separator(name: str, properties: Properties) -> bytes:
    if not (separator := properties.data(name)):
        raise InvalidJob(f"{name} is empty.", remedy="give it a character, in quotes if it is a space")
    return separator


def _known(option: str, name: str | None, known: list[str]) -> str | None:
    if name and name not in known:
        raise InvalidJob(
            f"the simulator cannot honour {option} {name}.",
            remedy="run the job on the cluster, or use one of\n" + "\n".join(known),
        )
    return name


def _command(option: str, command: str) -> str:
    if re.fullmatch(r"([a-z]\w*\.){2,}[A-Z][\w$]+", command):
        raise InvalidJob(
            f"the simulator cannot honour {option} {command}, which is a Java class.",
            remedy="run the job on the cluster; `cat` does the work of an identity class",
        )
    return command
