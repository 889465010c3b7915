"""A MapReduce job made of plain Python functions."""

from dataclasses import KW_ONLY, dataclass
from pathlib import Path
from typing import Any

from course_lib.errors import InvalidJob
from course_lib.mapreduce import job_conf, side_files
from course_lib.mapreduce.explain import check_counter_total
from course_lib.mapreduce.packing import pack
from course_lib.mapreduce.properties import Properties
from course_lib.mapreduce.signatures import SIGNATURES, accepts, check_signature
from course_lib.mapreduce.simulator.functions import FunctionProgram
from course_lib.mapreduce.simulator.inputs import LocalInput
from course_lib.mapreduce.simulator.plan import Plan, Settings, block_splits, check_reducers
from course_lib.mapreduce.simulator.simulable import Simulable
from course_lib.mapreduce.task.steps import name_of


@dataclass(frozen=True, repr=False, eq=False)
class Job(Simulable):
    """What to do with each line, and what to do with all the values of each key.

    def words(line):
        for word in line.split():
            yield word, 1

    def total(word, counts):
        yield word, sum(counts)

    job = Job(mapper=words, reducer=total, combiner=total)

    A mapper, combiner or reducer can also be a class, with a `map` or `reduce` method and perhaps `close`.
    Each may take a keyword `task`. With no reducer the pairs pass through sorted; `reducers=0` skips the
    shuffle too.
    """

    mapper: Any
    reducer: Any = None
    _: KW_ONLY
    combiner: Any = None
    partitioner: Any = None  # (key, reducers) -> the number of a reducer
    group_by: Any = None  # key -> the part of it that one call of the reducer gets, for a secondary sort
    files: side_files.Files = ()
    reducers: int = 1
    name: str = ""

    def __post_init__(self) -> None:
        for role, code in self.code.items():
            if code is not None or role == "mapper":
                check_signature(role, code)
        check_reducers(self.reducers)
        object.__setattr__(self, "files", side_files.by_alias(self.files))
        names = [name_of(code) for code in (self.mapper, self.reducer) if code]
        object.__setattr__(self, "name", self.name or " + ".join(names))

    @property
    def code(self) -> dict[str, Any]:
        return {role: getattr(self, role) for role in SIGNATURES}

    def packed(self, *, pairs_in: bool, reducers: int) -> bytes:
        """The job as bytes for its tasks, once it is clear that it fits this input and these reducers."""
        name = name_of(self.mapper)
        if pairs_in and not accepts("mapper", self.mapper, 2):
            raise InvalidJob(
                f"your mapper {name} takes a line, but the input is pairs, as from an earlier job.",
                remedy=f"write {name}(key, value), or pass run.path to read the part files as text",
            )
        if not pairs_in and not accepts("mapper", self.mapper, 1):
            raise InvalidJob(
                f"your mapper {name} takes a key and a value, but the input is lines of text.",
                remedy=f"write {name}(line), or pass an earlier job's run as the input",
            )
        if reducers == 0 and self.reducer:
            raise InvalidJob(
                f"with reducers=0 your reducer {name_of(self.reducer)} would never run.",
                remedy="use reducers=1 or more, or leave the reducer out of a map-only job",
            )
        return pack(self.code)

    def stage_files(self, folder: Path) -> list[Path]:
        return side_files.stage(side_files.by_alias(self.files), folder)

    def plan(self, inputs: LocalInput, settings: Settings, shipped: Path) -> Plan:
        self.stage_files(shipped)
        conf = job_conf.as_properties(settings.conf)
        job_conf.refuse_record_properties(conf)
        properties = Properties(conf)
        reducers = job_conf.reducers_in(conf, settings.reducers, self.reducers)
        empty = inputs.line_lengths and not any(inputs.line_lengths.values())  # [] is lines and pairs alike
        packed = self.packed(
            pairs_in=accepts("mapper", self.mapper, 2) if empty else inputs.pairs, reducers=reducers
        )
        codec, splits = properties.output_codec, block_splits(inputs, properties, settings)
        program = FunctionProgram(
            packed, inputs.types, conf, codec, settings.combiner_runs, settings.seed, settings.trace
        )
        return Plan(self.name, program, splits, reducers, typed=True, check_counters=check_counter_total)

    def __repr__(self) -> str:
        roles = [f"{role}={name_of(code)}" for role, code in self.code.items() if code]
        return f"Job({', '.join([*roles, *[f'reducers={self.reducers}'] * (self.reducers != 1)])})"
