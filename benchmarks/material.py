"""The inputs, the jobs and the peers' environment."""

import sys
from functools import cache
from pathlib import Path

from benchmarks.harness import quietly
from benchmarks.programs.kit_words import total, words
from course_lib import Job, dataset
from course_lib.datasets.store import stored
from course_lib.folders import course_cache

PROGRAMS = Path(__file__).parent / "programs"
MAPPER, REDUCER = PROGRAMS / "mapper.py", PROGRAMS / "reducer.py"
BOOKS = (4300, 20417, 5000, 19699, 132)
PEERS = ("madoop==1.3.2", "mrjob==0.7.4", "nbgrader==0.9.6", "ipykernel", "setuptools<80", "standard-pipes")


def by_plane(line, task):
    fields = line.split(",")
    if task.file == "planes.csv":
        yield fields[0], ("plane", fields[4])
    else:
        yield fields[11], ("flight", f"{fields[9]}{fields[10]}")


def join(tail_number, records):
    records = list(records)
    for model in [text for kind, text in records if kind == "plane"]:
        for kind, text in records:
            if kind == "flight":
                yield tail_number, f"{text},{model}"


WORD_COUNT = Job(words, total, combiner=total)
UNCOMBINED = Job(words, total)
JOIN = Job(by_plane, join)


def books(times: int) -> Path:
    """Five Gutenberg books end to end, `times` times. Ten times is "the large input"."""
    text = b"".join(dataset(number).read_bytes() for number in BOOKS)
    return stored(f"books-{times}.txt", f"benchmark-{len(text)}", lambda path: path.write_bytes(text * times))


def small_files(parent: Path, count: int) -> Path:
    (folder := parent / f"files-{count}").mkdir()
    for number in range(count):
        (folder / f"{number}.txt").write_text(f"red fish {number}\n" * 100)
    return folder


@cache
def peer(command: str) -> Path:
    """One of the peers' commands. They live in an environment of their own, on the kit's Python."""
    folder = course_cache() / f"benchmark-peers-{sys.implementation.cache_tag}"
    if not (folder / "bin" / "nbgrader").exists():
        quietly(sys.executable, "-m", "venv", folder)
        quietly(folder / "bin" / "pip", "install", *PEERS)
    return folder / "bin" / command
