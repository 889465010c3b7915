"""What is settled before a simulated job starts, and the limits on it."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from numbers import Integral
from pathlib import Path
from typing import Any

from course_lib.display import size_text
from course_lib.errors import InvalidJob
from course_lib.mapreduce.counters import Counters
from course_lib.mapreduce.job_conf import split_bytes_in
from course_lib.mapreduce.properties import Properties
from course_lib.mapreduce.simulator.attempt import Program
from course_lib.mapreduce.simulator.inputs import LocalInput
from course_lib.mapreduce.splits import BLOCK_BYTES, Split, input_files

MOST_REDUCERS = 1000
MOST_SPLITS = 20_000
MOST_TRACED_BYTES = 2**20


@dataclass(frozen=True)
class Settings:
    """What the caller of `simulate` chose. See there."""

    reducers: int | None = None
    splits: int | None = None
    split_bytes: int | None = None
    combiner_runs: int = 1
    seed: int | None = 0
    trace: bool = False
    conf: Mapping[str, Any] = field(default_factory=dict)
    output: Path | str | None = None
    in_process: bool = False
    timeout_s: float = 600
    on_progress: Callable[[str, float], None] | None = None

    def __post_init__(self) -> None:
        if self.reducers is not None:
            check_reducers(self.reducers)
        for name, least in {"splits": 1, "split_bytes": 1, "combiner_runs": 0}.items():
            if (value := getattr(self, name)) is not None and not (
                isinstance(value, Integral) and int(value) >= least
            ):
                raise InvalidJob(f"{name} must be a whole number from {least} up, not {value!r}.")
        if self.output is not None and os.path.lexists(Path(self.output).expanduser()):
            raise output_exists(self.output)
        if self.output is not None:
            parent = next(filter(Path.exists, Path(self.output).expanduser().absolute().parents))
            if not (parent.is_dir() and os.access(parent, os.W_OK)):
                raise InvalidJob(
                    f"the output folder {self.output} cannot be made in {parent}.",
                    remedy="name a place in a folder that you can write to",
                )


@dataclass(frozen=True)
class Plan:
    """How one kind of job is to run on this input."""

    name: str
    program: Program
    splits: list[Split]
    reducers: int
    typed: bool = False  # its part files keep the types of keys and values
    check_counters: Callable[[Counters], None] = lambda counters: None  # raises if their sum passes a limit


# Given the input and the settings, puts what every task needs into a folder and decides on the tasks.
Planner = Callable[[LocalInput, Settings, Path], Plan]


def block_splits(inputs: LocalInput, properties: Properties, settings: Settings) -> list[Split]:
    """A split for each block, unless the run asks for others. Only Streaming has a rule of its own."""
    files = input_files(inputs.paths, recursive=properties.reads_subfolders)
    split_bytes = split_bytes_in(properties.values, settings.split_bytes) or BLOCK_BYTES
    return inputs.splits(files, split_bytes, settings.splits)


def check_reducers(reducers: object) -> None:
    if not isinstance(reducers, Integral) or not 0 <= int(reducers) <= MOST_REDUCERS:
        raise InvalidJob(
            f"reducers must be a whole number from 0 to {MOST_REDUCERS:,}, not {reducers!r}.",
            remedy="the function goes in reducer=, without the s" if callable(reducers) else None,
        )


def check_plan(plan: Plan, settings: Settings) -> None:
    if len(plan.splits) > MOST_SPLITS:
        raise too_many_splits(len(plan.splits))
    if settings.trace and sum(split.length for split in plan.splits) > MOST_TRACED_BYTES:
        raise InvalidJob(
            f"a trace keeps every record, so its input is limited to {size_text(MOST_TRACED_BYTES)}.",
            remedy="trace a few lines",
        )


def too_many_splits(count: int) -> InvalidJob:
    return InvalidJob(
        f"this input makes {count:,} splits, and the limit is {MOST_SPLITS:,}.",
        remedy="use larger splits, or join small files together",
    )


def output_exists(folder: object) -> InvalidJob:
    return InvalidJob(
        f"the output folder {folder} already exists.",
        cause="Hadoop never overwrites the result of an earlier job",
        remedy="name a new folder, or remove that one first",
    )
