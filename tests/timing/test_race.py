import json
import time
from collections import Counter

import pytest
from click.testing import CliRunner

from course_lib import CourseError, Job
from course_lib.cli import app
from course_lib.timing import contestants
from course_lib.timing.race import run_race
from course_lib.timing.ready_made import RACES

pytestmark = pytest.mark.slow
QUICK = {"hadoop": False, "repeats": 1}


@pytest.fixture
def text(tmp_path):
    path = tmp_path / "my book.txt"
    path.write_bytes("\ufeff  red\u00a0fish\r\nblue\x1ffish é\n\n".encode() + b"caf\xe9 red\n")
    return path


def test_the_command_and_the_shell_agree_with_python_on_awkward_text(text):
    done = CliRunner().invoke(app, ["race", str(text), "--json", "--no-hadoop", "--repeats=1", "--sizes=1k"])
    rows = json.loads(done.stdout)
    assert done.exit_code == 0
    assert [row["contestant"] for row in rows] == [
        "one process",
        "all cores",
        "spill to disk",
        "shell pipeline",
    ]
    assert all(row["seconds"] > 0 and row["input_bytes"] >= 1024 for row in rows)
    assert {output.split(":")[0] for row in rows for output in row["outputs"]} == {"5"}


def test_own_contestants_that_are_wrong_broken_or_greedy(text):
    def greedy(path):
        held = b"x" * 150 * 2**20
        time.sleep(600)
        return held

    own = {"wrong": lambda path: Counter(["fish"]), "broken": lambda path: 1 / 0, "greedy": greedy}
    race = run_race("word count", text, sizes=100, contestants=own, memory_cap="100MB", **QUICK)
    assert {row.contestant: row.failure for row in race.rows if row.failure} == {
        "broken": "ZeroDivisionError: division by zero",
        "greedy": "a process passed the memory cap of 100.0 MB",
    }
    assert not race.agree() and "1 pairs from wrong" in repr(race)


def test_classes_side_files_and_a_secondary_sort(text, tmp_path):
    class Lengths:
        def __init__(self, task):
            self.stop = task.open("stop.txt").read().split()

        def map(self, line):
            return [((len(word), word), word) for word in line.split() if word not in self.stop]

    (tmp_path / "stop.txt").write_text("blue")
    job = Job(
        Lengths,
        lambda size, words: [(size, list(words))],
        group_by=lambda key: key[0],
        files=[tmp_path / "stop.txt"],
    )
    race = run_race(job, text, sizes=100, **QUICK)
    assert [row.failure for row in race.rows] == [None] * 3
    assert race.agree()


def test_a_job_that_fails_everywhere_raises(text):
    with pytest.raises(CourseError, match="ZeroDivisionError"):
        run_race(Job(lambda line: 1 / 0), text, sizes=10, **QUICK)


def test_the_ready_made_jobs():
    def output(name, lines):
        return dict(RACES[name].job.simulate(lines, in_process=True).output)

    assert output("heavy-mapper", ["1", "9", "13", "23", "49"]) == {"primes that end in 3": 2}
    assert output("many-keys", ["7", "8", "7"]) == {"7": 2}


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"job": "sort"}, "no race called"),
        ({"job": len}, "needs a Job"),
        ({"repeats": 0}, "repeats must be"),
        ({"data": "nowhere.txt"}, "no data set or file"),
        ({"contestants": {"Hadoop": len}}, "already a contestant"),
    ],
)
def test_mistakes_are_refused_before_anything_runs(arguments, words):
    with pytest.raises(CourseError, match=words):
        run_race(**QUICK | arguments)


def test_combining_on_the_way_loses_nothing(tmp_path, monkeypatch):
    monkeypatch.setattr(contestants, "BATCHES_BETWEEN_COMBINES", 1)
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")
    (tmp_path / "in").write_text("red fish blue fish\n" * 40_000)
    packed = RACES["word-count"].job.packed(pairs_in=False, reducers=1)
    assert dict(contestants.one_process(packed, tmp_path / "in")) == {
        "blue": 40_000,
        "fish": 80_000,
        "red": 40_000,
    }
