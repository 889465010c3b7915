"""The command line of `mapred streaming`, which Hadoop reads in two passes.

First come the generic options, which every Hadoop program takes. That pass stops at the first word
that it does not know, and the rest goes to Streaming. This is why `-D` must stand before `-mapper`.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches
from xml.etree import ElementTree

from course_lib.errors import InvalidJob
from course_lib.mapreduce.properties import current_name

GENERIC = {"-D", "-conf", "-files", "-archives", "-libjars", "-fs", "-jt", "-tokenCacheFile"}
SWITCHES = {"-lazyOutput", "-verbose", "-background", "-debug", "-help", "-info"}
MANY_VALUES = {"-input", "-file", "-cacheFile", "-cacheArchive"}
ONE_VALUE = {
    *("-output", "-mapper", "-combiner", "-reducer", "-numReduceTasks", "-partitioner", "-cmdenv"),
    *("-inputformat", "-outputformat", "-inputreader", "-io", "-jobconf", "-additionalconfspec"),
    *("-dfs", "-mapdebug", "-reducedebug"),
}
STREAMING = SWITCHES | MANY_VALUES | ONE_VALUE
NEED_A_CLUSTER = {
    *("-libjars", "-fs", "-jt", "-tokenCacheFile", "-dfs", "-cacheFile", "-cacheArchive", "-inputreader"),
    *("-mapdebug", "-reducedebug", "-background", "-verbose", "-debug"),
}


@dataclass(frozen=True)
class Options:
    """What a `mapred streaming` command asks for."""

    inputs: tuple[str, ...] = ()
    output: str | None = None
    mapper: str | None = None
    combiner: str | None = None
    reducer: str | None = None
    input_format: str | None = None
    output_format: str | None = None
    partitioner: str | None = None
    lazy_output: bool = False
    files: tuple[str, ...] = ()
    archives: tuple[str, ...] = ()
    env: dict[str, str] = field(default_factory=dict)
    conf: dict[str, str] = field(default_factory=dict)


def parse_options(arguments: Sequence[str]) -> Options:
    """Read the words that follow `mapred streaming`, and refuse what the simulator cannot honour."""
    words = list(arguments)
    given = _take_generic(words) | _take_streaming(words)
    if refused := sorted(given.keys() & NEED_A_CLUSTER):
        raise InvalidJob(
            f"the simulator cannot honour {refused[0]}.",
            remedy="leave it out, or run the job on the cluster with `course exec mapred streaming`",
        )
    given = defaultdict(list, given)
    for option in ("-files", "-archives"):
        if len(given[option]) > 1:
            raise InvalidJob(
                f"{option} is given twice, and Hadoop would use only the first.",
                remedy=f"write {option} {','.join(given[option])}",
            )
    first = {option: values[0] for option, values in given.items() if values}  # Hadoop drops repeats
    conf = _properties(given)
    return Options(
        inputs=tuple(path for paths in given["-input"] for path in re.split(r",(?![^{]*\})", paths)),
        output=first.get("-output"),
        mapper=first.get("-mapper"),
        combiner=first.get("-combiner"),
        reducer=first.get("-reducer"),
        input_format=first.get("-inputformat"),
        output_format=first.get("-outputformat"),
        partitioner=first.get("-partitioner"),
        lazy_output="-lazyOutput" in given,
        files=(*(first["-files"].split(",") if "-files" in first else ()), *given["-file"]),
        archives=tuple(first["-archives"].split(",") if "-archives" in first else ()),
        # Hadoop joins these with spaces and splits them again, so a value ends at its first space.
        env=dict(pair.split("=", 1) for pair in " ".join(given["-cmdenv"]).split(" ") if "=" in pair),
        conf=conf,
    )


def _take_generic(words: list[str]) -> dict[str, list[str]]:
    given = defaultdict(list)
    while words and (option := _generic_name(words[0])):
        joined = words.pop(0).lstrip("-")[len(option) - 1 :]  # as in -Dname=value or -files=a.py
        given[option].append(joined.removeprefix("=") or _take_value(option, words))
    return given


def _generic_name(word: str) -> str | None:
    option = "-D" if word.startswith("-D") else _one_dash(word).partition("=")[0]
    return option if option in GENERIC else None


def _take_streaming(words: list[str]) -> dict[str, list[str]]:
    given: dict[str, list[str]] = {}
    while words:
        word = words.pop(0)
        if (option := _one_dash(word)) not in STREAMING:
            raise _unknown(word, after=next(iter(given), None))
        values = given.setdefault(option, [])
        if option not in SWITCHES:
            values.append(_take_value(option, words))
        while option in MANY_VALUES and words and not words[0].startswith("-"):
            values.append(words.pop(0))
    return given


def _take_value(option: str, words: list[str]) -> str:
    if not words or not words[0] or _one_dash(words[0]) in STREAMING:
        raise InvalidJob(f"{option} needs a value after it.", remedy="see `course simulate --help`")
    value = words.pop(0)
    return value[1:-1] if re.fullmatch(r'"[^"]*"', value) else value


def _one_dash(word: str) -> str:
    return word[1:] if word.startswith("--") else word


def _unknown(word: str, after: str | None) -> InvalidJob:
    if (generic := _generic_name(word)) and after:
        return InvalidJob(
            f"{generic} comes after {after}, where Hadoop no longer accepts it.",
            cause="generic options (-D, -files, -archives, -conf) must come before all Streaming options",
            remedy=f"move {generic} and its value in front of {after}",
        )
    if not word.startswith("-"):
        return InvalidJob(
            f"{word!r} does not belong to any option.",
            remedy="put quotes around a command of several words, as in -mapper 'python3 mapper.py'; "
            "separate the names after -files with commas",
        )
    near = get_close_matches(word, sorted(GENERIC | STREAMING), n=1)
    return InvalidJob(
        f"Streaming has no option {word}.",
        remedy=f"did you mean {near[0]}?" if near else "see `course simulate --help`",
    )


def _properties(given: dict[str, list[str]]) -> dict[str, str]:
    """All the ways to set a property, from the weakest to the strongest."""
    pairs = [pair for file in given["-conf"] + given["-additionalconfspec"] for pair in _read_xml(file)]
    for setting in given["-D"] + given["-jobconf"]:
        name, equals, value = setting.partition("=")
        if not (name and equals):
            raise InvalidJob(
                f"the property {setting} has no value.", remedy="write -D name=value, with no spaces around ="
            )
        pairs.append((name, value))
    pairs += [("stream.map.input", kind) for kind in given["-io"][:1]]
    pairs += [("mapreduce.job.reduces", number) for number in given["-numReduceTasks"][:1]]
    if given["-reducer"][:1] == ["NONE"]:
        pairs.append(("mapreduce.job.reduces", "0"))
    return {current_name(name.strip()): value for name, value in pairs}


def _read_xml(file: str) -> list[tuple[str, str]]:
    try:
        properties = ElementTree.parse(file).iter("property")
    except (OSError, ValueError, LookupError, ElementTree.ParseError) as error:
        raise InvalidJob(f"the configuration file {file} could not be read.", cause=str(error)) from error
    pairs = ((entry.findtext("name"), entry.findtext("value")) for entry in properties)
    return [(name, value) for name, value in pairs if name and value]
