"""`course simulate` puts nothing right: what fails on Hadoop fails here, and the cause is named."""

import shlex
from pathlib import Path

import pytest
from click.testing import CliRunner

from course_lib.cli import app

ECHO = "import sys\nsys.stdout.writelines(sys.stdin)\n"
SHEBANG = "#!/usr/bin/env python3\n"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("in").write_text("b\na\n")


def simulate(options):
    return CliRunner().invoke(app, ["simulate", *shlex.split(options), "-input", "in", "-output", "out"])


def test_it_writes_parts_and_prints_counters_and_needs_no_execute_bit():
    Path("map.py").write_text(SHEBANG + ECHO + "print('a note', file=sys.stderr)")
    result = simulate("-D mapreduce.job.maps=1 -files map.py -mapper map.py")
    assert {file.name: file.read_text() for file in Path("out").iterdir()} == {
        "_SUCCESS": "",
        "part-00000": "a\t\nb\t\n",
    }
    assert "map 0: a note" in result.stderr and "\t\tMap input records=2\n" in result.stderr


def test_an_output_folder_that_exists_is_left_alone():
    Path("out").mkdir()
    Path("out/mine").touch()
    assert "the output folder out already exists" in str(simulate("-mapper false").exception)
    assert [file.name for file in Path("out").iterdir()] == ["mine"]


@pytest.mark.parametrize(
    ("script", "words"),
    [
        ((SHEBANG + ECHO).replace("\n", "\r\n"), "map.py has Windows line ends (CRLF)"),
        ("#!/bin/sh\r\ncat\r\n", "map.py has Windows line ends (CRLF)"),
        ("\ufeff" + SHEBANG + "print(1)", "map.py begins with a byte order mark"),
        ("#!/usr/bin/env python1\n", "asks for the interpreter python1, which is not installed"),
        ("#!/opt/python1\n", "asks for the interpreter /opt/python1, which is not installed"),
        ("print(1)", "map.py has no #! line, so it ran as a shell script"),
        (SHEBANG + "import helper", "-cmdenv PYTHONPATH=."),
        (SHEBANG + "open('data/stop.txt')", "-files data/stop.txt, and then call it just stop.txt"),
        (SHEBANG + "import os; os.kill(os.getpid(), 9)", "it was killed by SIGKILL"),
    ],
)
def test_a_script_that_cannot_run_has_its_cause_named(script, words):
    Path("map.py").write_bytes(script.encode())
    Path("helper.py").touch()
    assert words in str(simulate("-files map.py,helper.py -mapper map.py").exception)
    assert not Path("out").exists()


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("-mapper map.py", "map.py is not in the task's folder"),
        ("-mapper 'python3 map.py'", "or with -files map.py"),
        ("-mapper pyton", "there is no program pyton"),
        ("-mapper 'cat | sort'", "Hadoop starts no shell, so | is only an argument"),
        ("-mapper 'grep z'", "grep exits with 1 when no line matches"),
        ("-mapper cat -D a=b", "move -D and its value in front of -mapper"),
        ("-files 'word map.py' -mapper cat", "Hadoop cannot ship 'word map.py'"),
        ("-files hdfs:///a -mapper cat", "cannot fetch hdfs:///a"),
        ("-files nothing -mapper cat", "nothing to ship"),
        ("-mapper cat -io typedbytes", "cannot honour stream.map.input=typedbytes"),
        ("-mapper cat -outputformat SequenceFileOutputFormat", "cannot honour -outputformat SequenceFile"),
        ("-mapper cat -partitioner KeyFieldBasedPartitioner", "org.apache.hadoop.mapred.lib.KeyFieldBased"),
        ("-mapper org.example.MyMapper", "org.example.MyMapper, which is a Java class"),
        ("-mapper cat -reducer aggregate", "cannot aggregate the key 'a'"),
        ("-mapper cat -numReduceTasks two", "must be a whole number"),
        (
            "-D mapred.output.compress=true -D mapred.output.compression.codec=Lzo -mapper cat",
            "the codec Lzo",
        ),
        ("-mapper cat -output in/out", "the output folder in/out cannot be made"),
        ("-reducer cat", "needs a -mapper"),
    ],
)
def test_a_command_that_cannot_run_has_its_cause_named(options, words):
    Path("map.py").write_text(SHEBANG + ECHO)
    assert words in str(simulate(options).exception)
