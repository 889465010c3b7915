"""The jobs that are run both ways. Each is a command line and the files that it needs.

A job costs seconds on the cluster, so most cases cover several corners at once. `-input IN` and
`-output` are added unless a case names its own input; `HERE/` is the case's own folder.
"""

import bz2
import gzip
import io
import random
import shlex
import tarfile
import zipfile
import zlib
from dataclasses import dataclass, field

BOM = b"\xef\xbb\xbf"
LIB = "org.apache.hadoop.mapred.lib"
BY_FIELDS = f"-partitioner {LIB}.KeyFieldBasedPartitioner"
COMPRESS = "-D mapreduce.output.fileoutputformat.compress=true"
CODEC = "-D mapreduce.output.fileoutputformat.compress.codec=org.apache.hadoop.io.compress"
LOSES_ITS_COUNTERS = "completed successfully"  # but only in name: the sum of its counters is too many
OFFSETS = "-D stream.map.input.ignoreKey=false"


@dataclass(frozen=True)
class Case:
    options: str
    inputs: bytes | dict[str, bytes] = b"a\n"
    files: dict[str, bytes] = field(default_factory=dict)
    values_in_any_order: bool = False  # the reducer shows their order, which Hadoop does not promise
    containers: bool = False  # a container for each task; the others run in uber mode, which is cheaper
    fails: tuple[str, str] | None = None  # what Hadoop says or logs, and what the simulator says


def python(source):
    return b"#!/usr/bin/env python3\nimport os, sys\n" + source.encode() + b"\n"


SCRIPTS = {
    "words.py": python(
        "for line in sys.stdin.buffer:\n"
        "    sys.stdout.buffer.write(b''.join(word + b'\\t1\\n' for word in line.split()))"
    ),
    "total.py": python(
        "from itertools import groupby\n"
        "pairs = (line.rsplit(b'\\t', 1) for line in sys.stdin.buffer)\n"
        "for word, same in groupby(pairs, lambda pair: pair[0]):\n"
        "    sys.stdout.buffer.write(b'%s\\t%d\\n' % (word, sum(int(pair[1]) for pair in same)))"
    ),
    # Shows exactly what a script is given.
    "show.py": python("for line in sys.stdin.buffer: print(line)"),
    "split.sh": b"#!/bin/sh\necho ${map_input_file##*/} $mapreduce_map_input_start $map_input_length\ncat\n",
}
WORD_COUNT = "-files HERE/words.py,HERE/total.py -mapper words.py -reducer total.py"
SHOW_MAP = "-files HERE/show.py -mapper show.py -numReduceTasks 0"
SHOW_REDUCE = "-files HERE/show.py -mapper cat -reducer show.py"
SHOW_SPLITS = "-files HERE/split.sh -mapper split.sh -reducer NONE"


def sorted_by(options, key_fields):
    return (
        f"-D stream.num.map.output.key.fields={key_fields} "
        f"-D mapreduce.job.output.key.comparator.class={LIB}.KeyFieldBasedComparator "
        f"-D mapreduce.partition.keycomparator.options={shlex.quote(options)}"
    )


def lines(*texts):
    return "".join(text + "\n" for text in texts).encode()


def zipped(members):
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return packed.getvalue()


def tarred(members):
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w:gz") as archive:
        for name, content in members.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return packed.getvalue()


def noise(seed, count):
    rng = random.Random(seed)
    ends = (b"\n", b"\r", b"\r\n")
    return b"".join(rng.randbytes(rng.randrange(300)).hex().encode() + rng.choice(ends) for _ in range(count))


FISH = lines("one fish two fish", "red fish blue fish", "", "é ü 😀 Fish fish. black fish")
READINGS = lines(
    *(f"{city}\t{(7 * n) % 23 - 9}\tv{n}" for n, city in enumerate(["oslo", "lima", "é", "rome"] * 5))
)
NUMBERS = ["10", "9", "-3", "-20", "0", "1.5", "1.25", "-1.5", "-1.25", ".75", "007", "7", "1e3", "+4", "x"]
TREE = {"a": b"a\n", "sub/b": b"bb\n", "sub/deep/c": b"ccc\n", "sub/_d": b"no\n", "_e/f": b"no\n"}

INPUT_FILES = {
    "hidden names and an empty file": Case(
        SHOW_SPLITS,
        {
            "b": b"1\n",
            "a": b"2\n",
            "B": b"3\n",
            "empty": b"",
            "_notes": b"no\n",
            ".ipynb_checkpoints/a": b"no\n",
        },
    ),
    "globs, commas and a repeated input": Case(
        f"{SHOW_SPLITS} -input 'IN/*.tx?,IN/{{x,y}}[0-4]' IN/x1 -input 'IN/d*/[^a]'",
        {name: name.encode() for name in ("a.txt", "_b.txt", "c.csv", "x1", "x7", "y2", "dir/a", "dir/b")},
    ),
    "recursive input": Case(f"-D mapred.input.dir.recursive=true {SHOW_SPLITS}", TREE),
    "subfolders skipped": Case(
        f"-D mapreduce.input.fileinputformat.input.dir.nonrecursive.ignore.subdirs=true {SHOW_SPLITS}", TREE
    ),
    "a subfolder": Case("-mapper cat", TREE, fails=("Not a file", "has a folder inside it")),
    "a hidden file by name": Case(
        "-mapper cat -input IN/_a", {"_a": b"a\n"}, fails=("Input path does not exist", "starts with _")
    ),
    "no input files": Case("-mapper cat -reducer 'wc -l' -numReduceTasks 2", {"_SUCCESS": b""}),
}
SPLITS_AND_LINES = {
    "two splits by default": Case(SHOW_SPLITS, FISH),
    "splits that cut line ends": Case(
        f"-D mapreduce.job.maps=8 {OFFSETS} {SHOW_SPLITS}", b"abc\nde\r\r\nf\r\ra line over splits\n\nz"
    ),
    "the last split's slop": Case(
        f"-D mapred.map.tasks=99 -D mapred.min.split.size=20 -D mapred.max.split.size=5 {SHOW_SPLITS}",
        {"within": b"123456\n" * 6, "beyond": b"123456\n" * 6 + b"7"},
    ),
    "line ends and byte order marks": Case(
        f"{OFFSETS} -D stream.map.input.field.separator=:: {SHOW_MAP}",
        {
            "a": BOM + b"a\r\n" + BOM + b"b\rc\x0b\x0c\x1c\xc2\x85\xe2\x80\xa8d\n\r",
            "only": BOM,
            "c": BOM + b"\n",
        },
    ),
    "a record delimiter": Case(
        f"-D textinputformat.record.delimiter='\n\n' -D mapreduce.job.maps=5 {OFFSETS} {SHOW_SPLITS}",
        b"one\ntwo\n\nthree\r\n\n\nfour\n\n\n\nfive\n",
    ),
    "key-value input": Case(
        "-D mapreduce.input.keyvaluelinerecordreader.key.value.separator=,; "
        f"{SHOW_MAP} -inputformat KeyValueTextInputFormat",
        lines("a,b,c", "none", ",x", "t\tu;v", ""),
    ),
    "key-value input without its keys": Case(
        f"-D stream.map.input.ignoreKey=true {SHOW_MAP} "
        "-inputformat org.apache.hadoop.mapred.KeyValueTextInputFormat",
        lines("a\tb\tc", "none"),
    ),
    "n lines a map adds an offset column": Case(
        f"-D mapreduce.input.lineinputformat.linespermap=2 {SHOW_SPLITS} -inputformat {LIB}.NLineInputFormat",
        {"a": BOM + b"a\nbb\r\nccc\rd\n\nf\ng", "empty": b""},
    ),
}
COMPRESSION = {
    "gzip and deflate are never split": Case(
        f"-D mapreduce.job.maps=9 {OFFSETS} {SHOW_SPLITS}",
        {
            "a.gz": gzip.compress(BOM + FISH) + gzip.compress(b"second\rmember"),
            "b.GZ": gzip.compress(b"capitals\n"),
            "c.deflate": zlib.compress(FISH),
            "nothing.gz": gzip.compress(b""),
        },
    ),
    "bzip2 is split at its blocks": Case(
        f"-D mapreduce.job.maps=7 {OFFSETS} {SHOW_SPLITS}",
        {"a.bz2": bz2.compress(noise(1, 1100), 1) + bz2.compress(b"second stream\n")},
    ),
    "gzip output": Case(f"{COMPRESS} {CODEC}.GzipCodec {WORD_COUNT} -numReduceTasks 2", FISH),
    "bzip2 output with no reducers": Case(f"{COMPRESS} {CODEC}.BZip2Codec -mapper cat -reducer NONE", FISH),
    "the default codec": Case(
        f"-D mapred.output.compress=TRUE -D mapred.compress.map.output=true {WORD_COUNT}", FISH
    ),
}
KEYS_AND_VALUES = {
    "byte order through the identity reducer": Case(
        "-mapper cat",
        lines("a", "A", "B", "a-b", "é", "a b", "a\x01", "a\x00\tv", "", "😀", "\uffff", "10", "9")
        + b"\xe9\n",
    ),
    "lines with no tab, or many": Case(SHOW_REDUCE, lines("a", "b\t", "\tc", "d\te\tf", "g\t\t", " h ")),
    "a script's own line ends": Case(
        "-files HERE/ends.sh -mapper ends.sh -reducer ends.sh",
        files={"ends.sh": b"#!/bin/sh\nsed 's/^/>/'\nprintf '\\357\\273\\277x\\ry\\r\\nz'\n"},
    ),
    "separators at every step": Case(
        "-D stream.map.output.field.separator=. -D stream.num.map.output.key.fields=2 "
        "-D stream.reduce.input.field.separator='<>' -D stream.reduce.output.field.separator=.. "
        "-D stream.num.reduce.output.key.fields=2 -D mapreduce.output.textoutputformat.separator=' = ' "
        "-mapper cat -reducer cat -numReduceTasks 2",
        lines("1.2.3.4", "1.3", "5", "a.b.c...d....e", "t\tu.v.w", "..."),
    ),
    "the identity reducer reads no reducer separators": Case(
        "-D stream.map.output.field.separator=, -D stream.reduce.input.field.separator=X "
        f"-D mapred.textoutputformat.separator=';' -mapper cat -reducer {LIB}.IdentityReducer",
        lines("b,1,2", "a\t3", "c,"),
    ),
    "map-only output is split and joined again": Case(
        "-D stream.map.output.field.separator=' ' -D stream.num.map.output.key.fields=2 "
        "-D mapreduce.job.reduces=0 -mapper cat -combiner false -reducer false",
        FISH,
    ),
    "values in any order": Case("-mapper cat -numReduceTasks 2", READINGS, values_in_any_order=True),
}
PARTITIONS_AND_ORDER = {
    "the hash partitioner": Case(f"{WORD_COUNT} -numReduceTasks 3", FISH + b"caf\xe9\n", containers=True),
    "output of a reducer with no input is lost": Case("-mapper cat -reducer 'wc -l' -numReduceTasks 3"),
    "lazy output": Case("-mapper cat -numReduceTasks 4 -lazyOutput"),
    "secondary sort": Case(
        f"{sorted_by('-k1,1 -k2,2nr', 2)} -D mapreduce.partition.keypartitioner.options=-k1,1 "
        f"-mapper cat -reducer cat {BY_FIELDS} -numReduceTasks 2",
        READINGS,
        containers=True,
    ),
    "secondary sort with no partitioner": Case(
        f"{sorted_by('-k1,1 -k2,2n', 2)} -D mapreduce.partition.keypartitioner.options=-k1,1 "
        "-mapper cat -numReduceTasks 3",
        READINGS,
    ),
    "numbers as Hadoop reads them": Case(f"{sorted_by('-n', 1)} -mapper cat", lines(*NUMBERS)),
    "keys that tie stay different keys": Case(
        f"{sorted_by('-k1,1', 2)} -mapper cat -reducer \"sh -c 'cut -f1,2 | uniq | cut -f1'\"", READINGS
    ),
    "characters of fields, and a missing field": Case(
        f"{sorted_by('-r -k 2.2,2.3 -k1,1n', 9)} -D map.output.key.field.separator=. "
        f"-D mapred.text.key.partitioner.options='-k1.1,1.1 -k3' -mapper cat {BY_FIELDS} -numReduceTasks 3",
        lines("1.abc.x", "2.zbc", "10.abd.y", "3.a.zz", "11.qaa.é", "12.zbc.x", "4", "13.é.x"),
    ),
    "a long key field separator": Case(
        "-D mapreduce.map.output.key.field.separator=:: -D num.key.fields.for.partition=2 "
        f"-mapper cat {BY_FIELDS} -numReduceTasks 3",
        lines(*(f"k{n % 2}::{n % 3}::{n}" for n in range(14))),
    ),
    "the key field partitioner with no options": Case(
        f"-mapper cat {BY_FIELDS} -numReduceTasks 3",
        lines("a", "é", "😀", "fish", "", "ü") + b"\xe9\n\xed\xa0\x80\n",
    ),
}
COMBINERS = {
    "a combiner": Case(f"{WORD_COUNT} -combiner total.py -numReduceTasks 2", FISH * 3),
    "a combiner's output is not sorted or partitioned again": Case(
        "-D mapreduce.job.maps=1 -mapper cat -combiner 'tr a-f fedcba' -numReduceTasks 2",
        lines(*"abcdef"),
    ),
    "a combiner uses the reducer's separators": Case(
        "-D stream.num.map.output.key.fields=2 -D stream.reduce.input.field.separator=, "
        f"-D mapreduce.job.maps=1 {SHOW_REDUCE} -combiner cat",
        lines("a\tb\tc", "d\te\tf", "g"),
    ),
    "aggregate": Case(
        "-mapper cat -reducer aggregate -numReduceTasks 2",
        lines(
            *(
                f"{kind}:{name}\t{value}"
                for kind in (
                    "LongValueSum",
                    "LongValueMax",
                    "LongValueMin",
                    "UniqValueCount",
                    "StringValueMax",
                    "StringValueMin",
                )
                for name, value in [("a:b", "9"), ("a:b", "10"), ("a:b", "9"), ("é", "-1")]
            )
        ),
    ),
}
COUNTERS = {
    "counters, well and badly formed": Case(
        "-files HERE/count.sh -mapper count.sh -reducer count.sh",
        lines(
            *("g,a,1", "g,a,+2", "g,b,-5", " g, c ,3 ", "g,d, 4", "g,e,1.5", "g,f", "g,h,i,1", "g,j,6,,"),
            *("g,zero,0", "g," + "n" * 64 + ",1", "g," + "m" * 65 + ",1", "G" * 129 + ",a,1", "é,ü,1"),
        ),
        {
            "count.sh": b"#!/bin/sh\nsed 's/^/reporter:counter:/' >&2\n"
            b"echo reporter:status:ok >&2\necho g,r,1\n"
        },
    ),
    "another reporter prefix": Case(
        "-D stream.stderr.reporter.prefix=say: -mapper \"sh -c 'cat >&2'\"",
        lines("say:counter:g,a,1", "reporter:counter:g,b,1"),
    ),
    "as many counters as fit": Case(
        "-mapper \"sh -c 'cat >&2'\"", lines(*(f"reporter:counter:g,c{n},1" for n in range(112)))
    ),
    "one counter too many": Case(
        "-mapper \"sh -c 'cat >&2'\"",
        lines(*(f"reporter:counter:g,c{n},1" for n in range(113))),
        fails=(LOSES_ITS_COUNTERS, "Hadoop allows 120"),
    ),
    "a counter per word": Case(
        "-D mapreduce.job.maps=1 -mapper \"sh -c 'cat >&2'\"",
        lines(*(f"reporter:counter:g,c{n},1" for n in range(150))),
        fails=("Too many counters", "Hadoop allows 120"),
    ),
    "too many counter groups": Case(
        "-D mapreduce.job.maps=1 -mapper \"sh -c 'cat >&2'\"",
        lines(*(f"reporter:counter:g{n},c,1" for n in range(60))),
        fails=("Too many counter groups", "50 groups"),
    ),
}
SURROUNDINGS = {
    "side files and archives": Case(
        "-files HERE/stop.txt#alias,HERE/folder -archives HERE/a.zip#z,HERE/b.tar.gz,HERE/c.jar "
        "-mapper 'cat - alias folder/x z/in/y b.tar.gz/z c.jar/j old.txt' -file HERE/old.txt",
        files={
            "stop.txt": b"stop\n",
            "old.txt": b"old\n",
            "folder/x": b"folder\n",
            "a.zip": zipped({"in/y": "zip\n"}),
            "b.tar.gz": tarred({"z": b"tar\n"}),
            "c.jar": zipped({"j": "jar\n"}),
        },
        containers=True,
    ),
    "the environment": Case(
        "-conf HERE/conf.xml -Dmy.own-name=a=b -D 'my.copy=${my.xml}/${mapred.reduce.tasks}/${unset}' "
        "-D mapred.job.name=named -D mapreduce.job.maps=1 -files HERE/env.py -mapper env.py -reducer env.py "
        "-cmdenv A=1 -cmdenv 'B=two words C=3' -cmdenv my_xml=wins -jobconf my.old=way -mapper ignored",
        files={
            "conf.xml": b"<configuration><property><name>my.xml</name><value>x</value></property>"
            b"</configuration>",
            "env.py": python(
                "print(sys.stdin.read())\n"
                "for name in '''A B C my_own_name my_copy my_xml my_old mapreduce_job_name mapred_job_name\n"
                "    mapreduce_job_reduces mapred_reduce_tasks mapreduce_job_maps mapreduce_task_partition\n"
                "    mapreduce_task_ismap mapred_task_is_map COURSE_HOME'''.split():\n"
                "    print(os.environ['mapreduce_task_attempt_id'][-10:], name, os.environ.get(name))"
            ),
        },
        containers=True,
    ),
    "quotes in a command, and no shell": Case(
        """-mapper "awk -F',' -v 'q=a \\"b' '{ print $2, q }'" -reducer 'echo $HOME * | x"y z"'""",
        lines("a,b", "c,d"),
    ),
    "a script with no #! line runs in sh": Case("-files HERE/up -mapper ./up", files={"up": b"tr a A\n"}),
    "exit codes that are let pass": Case(
        "-D stream.non.zero.exit.is.failure=false -mapper 'grep red' -reducer 'head -1'", FISH
    ),
}
FAILURES = {
    "a script that stops reading": Case(
        "-mapper 'head -1'", FISH * 20_000, fails=("IOException", "stopped reading")
    ),
    "a helper module is not beside the script": Case(
        "-files HERE/main.py,HERE/helper.py -mapper main.py",
        files={"main.py": python("import helper"), "helper.py": b""},
        fails=("failed with code 1", "PYTHONPATH"),
    ),
    "Windows line ends in a script": Case(
        "-files HERE/crlf.py -mapper crlf.py",
        files={"crlf.py": python("").replace(b"\n", b"\r\n")},
        fails=("failed with code 127", "Windows line ends"),
    ),
    "a script that is not shipped": Case(
        "-mapper HERE/words.py", fails=("Cannot run program", "not in the task's folder")
    ),
    "a control character in a property": Case(
        "-D stream.map.output.field.separator=\x01 -mapper cat",
        fails=("An invalid XML character", "which cannot hold one"),
    ),
    "-D after -mapper": Case("-mapper cat -D a=b", fails=("Unrecognized option: -D", "move -D")),
}


def generated(seed):
    """Random lines through random options. Every range of the comparator exists in every key."""
    rng = random.Random(seed)
    separator = rng.choice(["\t", ",", " "])
    words = ["a", "A", "ab", "a-b", "é", "😀", "\udce9", "\x01", "z" * 130]

    def line():
        number = f"{rng.randint(-30, 30) / rng.choice([1, 1, 4]):g}"
        fields = [
            rng.choice(words),
            number,
            rng.choice(words),
            *rng.choices([*words, ""], k=rng.randrange(3)),
        ]
        return separator.join(fields) + rng.choice(["\n", "\n", "\r\n", "\r"])

    inputs = {}
    for number in range(rng.randint(1, 3)):
        suffix, pack = rng.choice([("", bytes), ("", bytes), (".gz", gzip.compress), (".bz2", bz2.compress)])
        text = "".join(line() for _ in range(rng.randrange(20, 400)))
        inputs[f"{number}{suffix}"] = pack(text.encode(errors="surrogateescape"))
    ranges = [
        f"-k1,1{rng.choice(['', 'r'])}",
        f"-k2,2{rng.choice(['n', 'nr', ''])}",
        f"-k3{rng.choice(['', 'r'])}",
    ]
    options = [
        f"-D mapreduce.job.maps={rng.randint(1, 6)}",
        f"-D 'stream.map.output.field.separator={separator}' -D 'map.output.key.field.separator={separator}'",
        sorted_by(" ".join(rng.sample(ranges, 3)), 9)
        if seed % 2
        else f"-D stream.num.map.output.key.fields={rng.randint(1, 4)}",
        f"-D mapreduce.partition.keypartitioner.options={rng.choice(['-k1,1', '-k2,3', '-k1.1,1.1'])}",
        f"-mapper cat -numReduceTasks {rng.randint(2, 4)}",
        rng.choice(["", BY_FIELDS]),
        rng.choice(["", "-reducer cat"]),
    ]
    return Case(" ".join(options), inputs, values_in_any_order=not seed % 2)


CASES = {
    **INPUT_FILES,
    **SPLITS_AND_LINES,
    **COMPRESSION,
    **KEYS_AND_VALUES,
    **PARTITIONS_AND_ORDER,
    **COMBINERS,
    **COUNTERS,
    **SURROUNDINGS,
    **FAILURES,
    **{f"generated from seed {seed}": generated(seed) for seed in range(4)},
}
