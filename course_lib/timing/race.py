"""From what the student asked for to a race that is ready to run."""

import os
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from course_lib.datasets import dataset
from course_lib.errors import CourseError, InvalidJob
from course_lib.hadoop.any_cluster import AnyCluster
from course_lib.hadoop.cluster import Cluster
from course_lib.hadoop.hdfs.results import Stored
from course_lib.limits import usable_cores
from course_lib.mapreduce.job import Job
from course_lib.mapreduce.splits import input_files
from course_lib.timing.heats import Limits
from course_lib.timing.inputs import parse_size, write_input
from course_lib.timing.ready_made import REPEATS, ready_made
from course_lib.timing.referee import BUILT_IN, Referee
from course_lib.timing.results import Results
from course_lib.timing.word_count import is_word_count


def run_race(
    job: Job | str = "word-count",
    data: Any = None,
    *,
    cluster: AnyCluster | None = None,
    hadoop: bool = True,
    sizes: Iterable[int | str] | None = None,
    repeats: int | None = None,
    contestants: Mapping[str, Callable[[Path], object]] | None = None,
    memory_cap: int | str | None = None,
    splits: int | None = None,
    timeout_s: float = 600,
) -> Results:
    """Measure and return; show nothing but progress. `course_lib.race` describes the arguments."""
    preset = ready_made(job) if isinstance(job, str) else None
    if repeats is None:
        repeats = preset.repeats if preset else REPEATS
    if preset:
        job, memory_cap = preset.job, memory_cap or preset.memory_cap
        sizes = sizes or (preset.sizes if data is None else None)
        splits = splits or (usable_cores() if preset.split_per_core else None)
    if not isinstance(job, Job):
        raise InvalidJob(
            f"a race needs a Job of Python functions, not {job!r}.", remedy="race(Job(...), path)"
        )
    _check(repeats, splits, contestants or {})
    limits = Limits(None if memory_cap is None else parse_size(memory_cap), timeout_s)
    wanted = sorted(map(parse_size, [sizes] if isinstance(sizes, int | str) else sizes or ()))
    with TemporaryDirectory(prefix="course-race-") as name:
        scratch = Path(name).resolve()
        if data is None and preset:
            data = preset.data(scratch / "generated.txt", wanted[-1])
        inputs, repeated = _write_inputs(input_files(_local_paths(data)), wanted, scratch)
        shell = is_word_count(job)
        cluster = (cluster or Cluster.start()) if hadoop else None
        notes = ["The larger inputs repeat the same lines, so they have few keys for their size."] * repeated
        return Referee(job, cluster, contestants or {}, shell, splits, repeats, limits).run(inputs, notes)


def _check(repeats: int, splits: int | None, contestants: Mapping[str, object]) -> None:
    for name, count in {"repeats": repeats, "splits": 1 if splits is None else splits}.items():
        if type(count) is not int or count < 1:
            raise CourseError(f"{name} must be a whole number from 1 up, not {count!r}.")
    if not isinstance(contestants, Mapping) or not all(map(callable, contestants.values())):
        raise CourseError("contestants maps names to functions.", remedy='contestants={"mine": count_words}')
    if taken := sorted(set(contestants) & set(BUILT_IN)):
        raise CourseError(
            f"there is already a contestant called {taken[0]!r}.", remedy="give yours a new name"
        )


def _local_paths(data: Any) -> list[Path]:
    items = [
        item.source if isinstance(item, Stored) else item
        for item in (data if isinstance(data, list | tuple) else [data])
    ]
    if not all(isinstance(item, str | os.PathLike) for item in items):
        raise CourseError("a race needs local files to read.", remedy='race(job, dataset("speeches"))')
    return [dataset(item) for item in items]


def _write_inputs(files: list[Path], sizes: list[int], scratch: Path) -> tuple[list[Path], bool]:
    """By default a sixteenth of the data, a quarter, and all of it."""
    if not sizes:
        write_input(files, scratch / "all.txt")
        files, whole = [scratch / "all.txt"], (scratch / "all.txt").stat().st_size
        sizes = [whole // 16 + 1, whole // 4 + 1, whole]
    by_size, repeated = {}, False
    for size in dict.fromkeys(sizes):
        path = scratch / str(size) / "input.txt"
        path.parent.mkdir()
        repeated |= write_input(files, path, size)
        by_size[path.stat().st_size] = path  # whole lines can make two sizes the same
    return list(by_size.values()), repeated
