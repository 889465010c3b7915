import importlib
import os
import re
import subprocess
import sys
from collections import Counter, defaultdict
from dataclasses import dataclass

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from course_lib import CourseError, Job
from course_lib.mapreduce.task import loop
from course_lib.mapreduce.task.context import Task


def words(line):
    for word in line.split():
        yield word, 1


def total(word, counts):
    yield word, sum(counts)


def collect(key, values):
    yield key, list(values)


def quickly(job, inputs, **options):
    return job.simulate(inputs, in_process=True, **options)


COUNT = Job(words, total, combiner=total)


@settings(max_examples=40)
@given(
    st.lists(st.text("ab é\t9", max_size=8), max_size=10),
    st.integers(1, 4),
    st.integers(1, 3),
    st.integers(0, 3),
    st.none() | st.integers(0, 5),
)
def test_the_result_is_the_same_however_hadoop_arranges_the_work(
    lines, splits, reducers, combiner_runs, seed
):
    run = quickly(COUNT, lines, splits=splits, reducers=reducers, combiner_runs=combiner_runs, seed=seed)
    expected = Counter(" ".join(lines).split())
    assert sorted(run.output) == sorted(expected.items())
    assert run.counters["Map input records"] == len(lines)
    assert run.counters["Map output records"] == expected.total()
    assert run.counters["Reduce input groups"] == len(expected)


@pytest.mark.parametrize("combiner", [None, total])
@pytest.mark.parametrize("limit", ["MOST_PAIRS", "MOST_KEYS", "MOST_BYTES"])
def test_a_full_buffer_loses_nothing(monkeypatch, limit, combiner):
    monkeypatch.setattr(loop, limit, 20)
    monkeypatch.setattr(loop, "PAIRS_PER_LOOK", 7)
    lines = [f"hot w{number % 31} hot" for number in range(300)]
    run = quickly(Job(words, total, combiner=combiner), lines)
    assert dict(run.output) == Counter(" ".join(lines).split())


@pytest.mark.parametrize("wrapped", [str, lambda text: (1, text), lambda text: {"texts": [text]}])
def test_large_values_are_sent_on_before_they_pile_up(monkeypatch, wrapped):
    def large(line):
        made.append(line)
        yield line, wrapped(line * 1000)

    monkeypatch.setattr(loop, "MOST_BYTES", 10_000)
    made, code = [], dict.fromkeys(COUNT.code) | {"mapper": large}
    records = loop.TaskLoop(code, Task()).map([(0, [b"%d" % number for number in range(100)])], None)
    next(records)
    assert len(made) <= 10 and len(list(records)) == 99


def test_a_job_without_a_combiner_is_not_combined():
    assert list(quickly(Job(words, collect), ["a a", "a"]).output) == [("a", [1, 1, 1])]


def test_a_mean_is_no_combiner():
    def mean(key, numbers):
        numbers = list(numbers)
        yield key, sum(numbers) / len(numbers)

    job = Job(lambda line: [("k", int(line))], mean, combiner=mean)
    results = [quickly(job, ["1", "2", "9"], combiner_runs=runs).output[0][1] for runs in (0, 1, 2)]
    assert results[:2] == [4, 4] and results[2] != 4


@pytest.mark.parametrize("count", [2, 3, 20, 100])
def test_values_arrive_mixed_by_the_seed(count):
    def arrival(seed):
        return quickly(
            Job(lambda line: [("k", int(line))], collect), map(str, range(count)), seed=seed
        ).output[0][1]

    assert arrival(None) == sorted(arrival(0)) == list(range(count))
    assert arrival(0) == arrival(0) != arrival(None)


def test_no_reducer_sorts_and_no_reducers_does_not():
    job = Job(lambda line: [(int(line), line)])
    assert list(quickly(job, ["10", "9"]).output) == [(9, "9"), (10, "10")]
    map_only = quickly(job, ["10", "9"], reducers=0)
    assert list(map_only.output) == [(10, "10"), (9, "9")]
    assert map_only.output.part_names() == ["part-m-00000"]


def test_a_run_is_the_next_jobs_input_with_its_types():
    pairs = [(9, "9"), ("9", 9), ("a\tb\nc", (1.5, None)), ((1, "x"), {"k": [1]})]
    same = Job(lambda key, value: [(key, value)])
    first = quickly(same, pairs, reducers=2)
    second = quickly(same, first, split_bytes=5)
    assert second.maps > 4 and list(second.output) == pairs


def test_secondary_sort():
    def readings(line):
        station, hour = line.split()
        yield (station, -int(hour)), int(hour)

    job = Job(readings, collect, group_by=lambda key: key[0])
    run = quickly(job, ["b 9", "a 1", "b 10", "a 30", "b 2", "a 4"], splits=3, reducers=3)
    assert dict(run.output) == {"a": [30, 4, 1], "b": [10, 9, 2]}


def test_a_partitioner_picks_the_part():
    run = quickly(
        Job(words, total, partitioner=lambda word, reducers: len(word) % reducers), ["a bb c"], reducers=2
    )
    assert list(run.output.part("part-r-00000")) == [("bb", 1)]


def test_a_class_keeps_state_for_one_split():
    class Longest:
        def __init__(self, task):
            self.best, self.file = "", task.file

        def map(self, line):
            self.best = max(self.best, line, key=len)

        def close(self, task):
            task.count("splits closed")
            yield self.file, self.best

    run = quickly(Job(Longest, collect), {"a.txt": ["x", "xxx"], "b.txt": ["yy"]})
    assert dict(run.output) == {"a.txt": ["xxx"], "b.txt": ["yy"]}
    assert run.counters["splits closed"] == run.counters["Your counters", "splits closed"] == 2


@pytest.mark.parametrize("in_process", [True, False])
def test_each_task_gets_fresh_globals_and_the_notebook_keeps_its_own(in_process):
    seen = []

    class Numbered:
        def map(self, line):
            seen.append(line)
            yield line, len(seen)

    method = Numbered.map
    run = Job(Numbered).simulate(["a", "b", "c", "d"], splits=2, in_process=in_process)
    assert [number for _, number in run.output] == [1, 2, 1, 2]
    assert seen == [] and Numbered.map is method


def test_a_value_is_sent_as_it_was_when_yielded():
    @dataclass
    class Box:
        items: list

    def windows(line):
        so_far, nested = [], defaultdict(list)
        for word in line.split():
            so_far.append(word)
            nested["all"].append(word)
            yield word, (so_far, nested, Box(so_far), {"all": so_far})

    def sizes(word, values):
        for so_far, nested, box, record in values:
            yield word, (len(so_far), len(nested["all"]), len(box.items), len(record["all"]))

    assert dict(Job(windows, sizes).simulate(["a b"]).output) == {"a": (1, 1, 1, 1), "b": (2, 2, 2, 2)}


def test_a_students_own_module_travels_with_the_job(tmp_path, monkeypatch):
    (tmp_path / "my_tokens.py").write_text(
        "import re\nWORD = re.compile('[a-z]+')\ndef tokens(text): return WORD.findall(text)"
    )
    monkeypatch.syspath_prepend(tmp_path)
    module = importlib.import_module("my_tokens")
    try:
        run = Job(lambda line: ((word, 1) for word in module.tokens(line)), total).simulate(["a,b;a"])
    finally:
        del sys.modules["my_tokens"]
    assert dict(run.output) == {"a": 2, "b": 1}


def test_a_python_that_was_named_by_a_relative_path_packs_jobs(tmp_path):
    python = os.path.relpath(sys.executable, tmp_path)
    script = "from course_lib import Job; print(dict(Job(lambda line: [(line, 1)]).simulate(['a']).output))"
    assert subprocess.check_output([python, "-c", script], cwd=tmp_path, text=True) == "{'a': 1}\n"


def test_a_submodule_that_only_a_generator_uses_travels_with_the_job():
    import xml.sax.saxutils

    job = Job(lambda line: ((xml.sax.saxutils.escape(word), 1) for word in line.split()))
    assert list(job.simulate(["a<b"]).output) == [("a&lt;b", 1)]


def test_a_lazy_import_that_only_the_mapper_uses_travels_with_the_job():
    cell = {"__name__": "__main__"}
    exec("lazy from html import escape\nmapper = lambda line: [(escape(line), 1)]", cell)
    assert list(Job(cell["mapper"]).simulate(["a<b"]).output) == [("a&lt;b", 1)]


def test_side_files_go_by_alias_and_can_be_runs(tmp_path):
    (folder := tmp_path / "My Course #2").mkdir()
    (folder / "stop words.txt").write_text("\ufeffthe\n")

    def listing(line, task):
        yield line, task.open(line).read()

    assert quickly(Job(listing, files=[f"{folder}/stop words.txt#stop"]), ["stop"]).output[0] == (
        "stop",
        "the\n",
    )
    assert (
        quickly(Job(listing, files=[folder / "stop words.txt"]), ["stop words.txt"]).output[0][1] == "the\n"
    )
    counts = quickly(COUNT, ["a a"])
    assert quickly(Job(listing, files={"counts": counts}), ["counts"]).output[0][1] == "a\t2\n"


def test_bytes_that_are_not_utf8_pass_through(tmp_path):
    (tmp_path / "in.txt").write_bytes(b"\xef\xbb\xbfcaf\xe9 \xf0\x9f\x98\x80\r\ncaf\xe9\rZ a\xe2\x80\xa8")
    run = quickly(Job(lambda line: [(word, 1) for word in line.split(" ")], total), tmp_path / "in.txt")
    part = run.save(tmp_path / "out") / "part-r-00000"
    assert part.read_bytes() == b"Z\t1\na\xe2\x80\xa8\t1\ncaf\xe9\t2\n\xf0\x9f\x98\x80\t1\n"


def test_print_is_shown_and_is_not_data(capsys):
    def chatty(line):
        print("saw", line)
        yield line, 1

    run = Job(chatty).simulate(map(str, range(25)))
    assert len(run.output) == 25 and "saw 24" in run.logs["map 0"]
    shown = capsys.readouterr().out.splitlines()
    assert shown[0] == "saw 0" and shown[-1] == "... and 5 more in run.logs"


def test_a_trace_has_every_stage():
    run = quickly(COUNT, ["red fish", "blue fish"], trace=True)
    fish = [(event.stage, event.value) for event in run.trace if event.key == "fish"]
    assert fish == [("map", 1), ("map", 1), ("combine", 2), ("partition", 2), ("sort", 2), ("reduce", 2)]


def test_a_run_reads_like_a_list_and_invents_no_cluster():
    run = quickly(COUNT, ["b a b c"])
    assert (len(run.output), run.output[-1], run.output[:2]) == (3, ("c", 1), [("a", 1), ("b", 2)])
    assert run.to_pandas("word", "n").to_dict("list") == {"word": ["a", "b", "c"], "n": [1, 2, 1]}
    assert (run.attempts, run.id, run.command, run.hadoop_counters) == ((), None, None, None)
    with pytest.raises(KeyError, match="did you mean 'Map input records'"):
        run.counters["Map input record"]


def test_saving_replaces_an_earlier_output_and_nothing_else(tmp_path):
    quickly(COUNT, ["a b c"], reducers=3).save(tmp_path)
    quickly(COUNT, ["d"]).save(tmp_path)
    assert sorted(file.name for file in tmp_path.iterdir()) == ["_SUCCESS", "part-r-00000"]
    (tmp_path / "essay.txt").write_text("mine")
    with pytest.raises(CourseError, match="already holds other files"):
        quickly(COUNT, ["e"]).save(tmp_path)
    assert (tmp_path / "part-r-00000").read_text() == "d\t1\n"


@pytest.mark.slow
def test_the_books_count_correctly(book):
    books = sorted(book("4300.txt").parent.glob("*.txt"))
    texts = [file.read_bytes().removeprefix(b"\xef\xbb\xbf") for file in books]
    counts = Counter(re.findall(rb"[^ \t\r\n\f]+", b"\n".join(texts)))
    find_words = re.compile("[^ \t\f]+").findall
    job = Job(lambda line: [(word, 1) for word in find_words(line)], total, combiner=total)
    run = job.simulate(books, split_bytes=1_500_000)
    assert run.maps > len(books)
    part = (run.path / "part-r-00000").read_bytes()
    assert part == b"".join(b"%s\t%d\n" % pair for pair in sorted(counts.items()))
