"""A MapReduce job written with pydoop's own classes."""

import ast
from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, field
from pathlib import Path
from typing import Any

from course_lib.errors import InvalidJob
from course_lib.mapreduce import job_conf, side_files
from course_lib.mapreduce.explain import check_counter_total
from course_lib.mapreduce.properties import COMPARATOR, Properties
from course_lib.mapreduce.pydoop.program import PydoopProgram
from course_lib.mapreduce.pydoop.stand_in import refuse
from course_lib.mapreduce.run import Run
from course_lib.mapreduce.simulator.inputs import LocalInput
from course_lib.mapreduce.simulator.plan import Plan, Settings, block_splits, check_reducers
from course_lib.mapreduce.simulator.simulable import Simulable

PLACES_IN_FACTORY = {"writer": 4, "reader": 5}


@dataclass(frozen=True, repr=False, eq=False)
class PydoopJob(Simulable):
    """A module of pydoop's Mapper and Reducer classes, whose `__main__()` calls `pipes.run_task`.

    job = PydoopJob("wordcount.py", files=["stop.txt"], reducers=2)

    The file is read at each run, so an edit needs no new job.
    """

    module: str | Path
    _: KW_ONLY
    files: side_files.Files = ()
    conf: Mapping[str, Any] = field(default_factory=dict)
    reducers: int | None = None  # 1, unless `conf` says otherwise
    name: str = ""

    def __post_init__(self) -> None:
        if not isinstance(self.module, str | Path) or Path(self.module).suffix != ".py":
            raise InvalidJob(
                f"a PydoopJob is made from the path of a .py file, not from {self.module!r}.",
                remedy="begin the cell that has your classes with `%%writefile wordcount.py`",
            )
        conf = job_conf.as_properties(self.conf)
        check_reducers(reducers := job_conf.reducers_in(conf, self.reducers, 1))
        conf.pop(job_conf.REDUCERS, None)
        module = Path(self.module).expanduser().absolute()
        settled = {"module": module, "conf": conf, "reducers": reducers, "name": self.name or module.name}
        for name, value in (settled | {"files": side_files.by_alias(self.files)}).items():
            object.__setattr__(self, name, value)

    @property
    def file_name(self) -> str:
        return Path(self.module).name

    @property
    def shipped(self) -> dict[str, Path | Run]:
        return side_files.by_alias(self.files) | {self.file_name: Path(self.module)}

    def pipes_properties(self) -> dict[str, str]:
        """Hadoop must know before the job starts whether Python reads or writes the records itself."""
        nodes = list(ast.walk(self._syntax()))
        return {
            f"mapreduce.pipes.isjavarecord{kind}": str(not any(_sets(node, kind) for node in nodes)).lower()
            for kind in PLACES_IN_FACTORY
        }

    def plan(self, inputs: LocalInput, settings: Settings, shipped: Path) -> Plan:
        for name, value in self.pipes_properties().items():
            if value == "false":
                refuse(f"pydoop's Record{name.rpartition('record')[2].title()}")
        conf = job_conf.as_properties({**self.conf, **settings.conf})
        properties = Properties(conf)
        if settings.trace or COMPARATOR in conf:
            refuse(f"{'trace=True' if settings.trace else COMPARATOR} for a PydoopJob")
        side_files.stage(self.shipped, shipped)
        program = PydoopProgram(
            self.file_name,
            {"mapreduce.job.name": self.name} | properties.values,
            properties.data("textinputformat.record.delimiter") or None,
            properties.data("mapreduce.output.textoutputformat.separator"),
            properties.output_codec,
            settings.combiner_runs,
            settings.seed,
        )
        splits = block_splits(inputs, properties, settings)
        reducers = job_conf.reducers_in(conf, settings.reducers, self.reducers or 0)
        return Plan(self.name, program, splits, reducers, check_counters=check_counter_total)

    def _syntax(self) -> ast.Module:
        try:
            return ast.parse(Path(self.module).read_bytes(), self.file_name)
        except OSError as error:
            raise InvalidJob(
                f"the module {self.module} cannot be read.",
                cause=error.strerror,
                remedy="check the name, and run the %%writefile cell first",
            ) from None
        except SyntaxError as error:
            raise InvalidJob(
                f"line {error.lineno} of {self.file_name} is not valid Python.",
                cause=f"{error.msg} in `{(error.text or '').strip()}`",
            ) from None

    def __repr__(self) -> str:
        return f"PydoopJob({self.file_name!r}{f', reducers={self.reducers}' * (self.reducers != 1)})"


def _sets(node: ast.AST, kind: str) -> bool:
    """Does this piece of code give a Factory a record reader, or a record writer?"""
    match node:
        case ast.FunctionDef(name=name):
            return name == f"create_record_{kind}"
        case ast.Call(func=function, args=places, keywords=keywords):
            given = [each.value for each in keywords if each.arg == f"record_{kind}_class"]
            if ast.unparse(function).endswith("Factory"):
                given += places[PLACES_IN_FACTORY[kind] :][:1]
            return any(ast.unparse(value) != "None" for value in given)
    return False
