import shlex
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from course_lib.errors import InvalidJob
from course_lib.mapreduce.properties import Properties
from course_lib.mapreduce.streaming.commands import join_command, split_command
from course_lib.mapreduce.streaming.options import GENERIC, STREAMING, parse_options


def parsed(line):
    return parse_options(shlex.split(line))


def test_every_spelling_of_a_property_ends_under_its_current_name():
    options = parsed(
        "-Dmapred.job.name=a=b -D mapred.reduce.tasks=2 --mapper cat -jobconf mapred.map.tasks=3"
    )
    assert options.conf == {
        "mapreduce.job.name": "a=b",
        "mapreduce.job.reduces": "2",
        "mapreduce.job.maps": "3",
    }


def test_the_option_beats_the_property_and_none_beats_both():
    assert parsed("-D mapreduce.job.reduces=2 -numReduceTasks 3").conf["mapreduce.job.reduces"] == "3"
    assert parsed("-reducer NONE -numReduceTasks 3").conf["mapreduce.job.reduces"] == "0"


def test_inputs_and_files_add_up():
    options = parsed("-files=a,b#c -input x y,z -file d e -input '{p,q}.txt'")
    assert (options.inputs, options.files) == (("x", "y", "z", "{p,q}.txt"), ("a", "b#c", "d", "e"))


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("-mapper cat -D a=b", r"(?s)-D comes after -mapper.*move -D and its value in front of -mapper"),
        ("-input a -mapper cat -files x", "move -files and its value in front of -input"),
        ("-maper cat", "did you mean -mapper"),
        ("-mapper python3 map.py", "put quotes around a command of several words"),
        ("-mapper -reducer cat", "-mapper needs a value"),
        ("-D name -mapper cat", "write -D name=value"),
        ("-libjars a.jar", "cannot honour -libjars"),
        ("-inputreader StreamXmlRecordReader", "cannot honour -inputreader"),
        ("-conf nothing.xml", "nothing.xml could not be read"),
        ("-files a -files b", "Hadoop would use only the first.*a,b"),
    ],
)
def test_a_bad_command_line_gets_its_remedy(line, words):
    with pytest.raises(InvalidJob, match="(?s)" + words.removeprefix("(?s)")):
        parsed(line)


@pytest.mark.parametrize(
    ("name", "value", "words"),
    [
        ("mapreduce.job.reducers", "2", "did you mean mapreduce.job.reduces"),
        ("stream.num.map.output.key.field", "2", "did you mean stream.num.map.output.key.fields"),
        ("mapreduce.input.linerecordreader.line.maxlength", "9", "cannot honour mapreduce.input.linerecord"),
        ("stream.map.input", "typedbytes", "cannot honour stream.map.input=typedbytes"),
    ],
)
def test_a_property_that_would_have_no_effect_here_is_refused(name, value, words):
    with pytest.raises(InvalidJob, match=words):
        Properties({name: value})


def test_scripts_see_current_names_and_a_tasks_own_properties_under_old_names_too():
    variables = Properties({"mapred.job.name": "x", "my.own": "${mapreduce.job.name}!"}).as_environment(
        {"mapreduce.map.input.file": "f"}
    )
    assert (variables["map_input_file"], variables["mapreduce_job_name"], variables["my_own"]) == (
        "f",
        "x",
        "x!",
    )


@given(st.lists(st.sampled_from([*sorted(GENERIC | STREAMING), "a", "a=b", "", "-", "--", "-Dx=", '"'])))
def test_any_command_line_is_parsed_or_refused(words):
    with suppress(InvalidJob):
        assert all(isinstance(value, str) for value in parse_options(words).conf.values())


@given(st.lists(st.text("a '\\$", min_size=1), min_size=1))
def test_quoting_for_hadoop_is_undone_by_its_splitting(words):
    assert split_command(join_command(words)) == words
