"""A MapReduce job made of scripts, in any language."""

import os
import re
import sys
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import KW_ONLY, dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from course_lib.errors import InvalidJob, JobFailed
from course_lib.mapreduce import job_conf, side_files
from course_lib.mapreduce.properties import COMPARATOR
from course_lib.mapreduce.simulator.inputs import LocalInput
from course_lib.mapreduce.simulator.pipeline import simulate
from course_lib.mapreduce.simulator.plan import Plan, Settings, check_reducers
from course_lib.mapreduce.simulator.simulable import Simulable
from course_lib.mapreduce.splits import Split
from course_lib.mapreduce.streaming.diagnosis import script_failed
from course_lib.mapreduce.streaming.options import parse_options
from course_lib.mapreduce.streaming.planning import (
    BY_FIELDS,
    COMPARATORS,
    HASH,
    N_LINES,
    job_name,
    plan_streaming,
)
from course_lib.mapreduce.streaming.scripts import Scripts
from course_lib.mapreduce.streaming.shipping import shipping_options, stage

FULL_NAMES = {name.rpartition(".")[2]: name for name in (HASH, BY_FIELDS, COMPARATORS[0], N_LINES)}
# Python then finds shipped modules, and passes bytes that are not UTF-8 through unchanged.
PYTHON_ENV = {"PYTHONPATH": ".", "PYTHONIOENCODING": "utf-8:surrogateescape"}
REPLAY_S = 60


@dataclass(frozen=True, repr=False, eq=False)
class StreamingJob(Simulable):
    """Scripts that read lines and print `key TAB value` lines. The job ships them itself.

    job = StreamingJob(mapper="words.py", reducer="total.py", files=["stop.txt"])
    job = StreamingJob(mapper="cut -f2", reducer="uniq -c")

    With no reducer the lines pass through sorted; `reducers=0` skips the shuffle too.
    """

    mapper: str | Path  # the path of a script, or a command as you would type it
    reducer: str | Path | None = None
    _: KW_ONLY
    combiner: str | Path | None = None
    files: side_files.Files = ()
    archives: side_files.Files = ()  # unpacked into a folder named by the alias
    conf: Mapping[str, Any] = field(default_factory=dict)
    env: Mapping[str, Any] = field(default_factory=dict)
    partitioner: str | None = None  # a Java class, such as "KeyFieldBasedPartitioner"
    input_format: str | None = None
    reducers: int | None = None  # 1, unless `conf` says otherwise
    name: str = ""

    def __post_init__(self) -> None:
        for role, given in self._roles.items():
            if not isinstance(given, str | Path):
                raise InvalidJob(
                    f"the {role} of a StreamingJob must be a script or a command, not {given!r}.",
                    remedy="functions go in a Job" if callable(given) else None,
                )
        conf = job_conf.as_properties(self.conf)
        reducers = 0 if self.reducer == "NONE" else job_conf.reducers_in(conf, self.reducers, 1)
        check_reducers(reducers)
        conf.pop(job_conf.REDUCERS, None)
        if COMPARATOR in conf:
            conf[COMPARATOR] = FULL_NAMES.get(conf[COMPARATOR], conf[COMPARATOR])
        settled = {
            "conf": conf,
            "reducers": reducers,
            "env": {name: str(value) for name, value in self.env.items()},
            "files": side_files.by_alias(self.files),
            "archives": side_files.by_alias(self.archives),
            "name": self.name
            or job_name(*(_as_command(given) for given in (self.mapper, self.reducer) if given)),
        }
        for name, value in settled.items():
            object.__setattr__(self, name, value)

    def arguments(self, staging_folder: Path, *, python: str = sys.executable) -> tuple[list[str], list[str]]:
        """The generic options and the Streaming options, less -input, -output and the number of reducers.

        They name copies of the scripts and side files, which are put into `staging_folder`.
        """
        own_files, own_archives = side_files.by_alias(self.files), side_files.by_alias(self.archives)
        files = stage(own_files, staging_folder / "files")
        archives = stage(own_archives, staging_folder / "archives")
        scripts = Scripts(staging_folder.absolute() / "scripts", own_files | own_archives, python)
        env = PYTHON_ENV | dict(self.env)
        # -cmdenv would cut these short, so they are set by the command itself.
        awkward = {name: value for name, value in env.items() if re.search(r'[\s"]|\$\{', value)}
        generic = [word for name, value in self.conf.items() for word in ("-D", f"{name}={value}")]
        streaming = []
        for role, given in self._roles.items():
            streaming += [f"-{role}", scripts.command(role, given, awkward)]
        generic += shipping_options("files", files | scripts.saved) + shipping_options("archives", archives)
        for option, name in {"-partitioner": self.partitioner, "-inputformat": self.input_format}.items():
            streaming += [option, FULL_NAMES.get(name, name)] if name else []
        for name in sorted(env.keys() - awkward.keys()):
            streaming += ["-cmdenv", f"{name}={env[name]}"]
        return generic, streaming

    def plan(self, inputs: LocalInput, settings: Settings, shipped: Path) -> Plan:
        generic, streaming = self.arguments(shipped.parent / "staging")
        options = parse_options([*generic, *streaming, "-numReduceTasks", str(self.reducers)])
        return replace(plan_streaming(options, inputs, settings, shipped), name=self.name)

    def explain(
        self,
        role: str,
        exit_code: int | None,
        stderr: str,
        *,
        split: Split | None = None,
        conf: Mapping[str, Any] | None = None,
        log: object = None,
    ) -> JobFailed:
        """The error for a script that failed on the cluster.

        Given the failed map task's `split`, in a local copy of its file, this replays it to find the line.
        """
        with TemporaryDirectory(prefix="course-") as folder:
            command = getattr(parse_options(self.arguments(Path(folder))[1]), role)
        failure = script_failed(role, command, exit_code, stderr, log=log)

        def just_that_split(inputs: LocalInput, settings: Settings, shipped: Path) -> Plan:
            return replace(self.plan(inputs, settings, shipped), splits=[split] if split else [])

        with suppress(InvalidJob):  # the cluster can run more than the simulator can
            try:
                if split and role == "mapper":
                    simulate(just_that_split, split.path, Settings(0, conf=conf or {}, timeout_s=REPLAY_S))
            except JobFailed as again:
                if again.record and _last_line(again) == _last_line(failure):
                    failure.summary, failure.record = again.summary, again.record
        return failure

    @property
    def _roles(self) -> dict[str, str | Path]:
        others = {"combiner": self.combiner, "reducer": self.reducer}
        return {"mapper": self.mapper} | {role: given for role, given in others.items() if given is not None}

    def __repr__(self) -> str:
        roles = [f"{role}={str(given)!r}" for role, given in self._roles.items()]
        return f"StreamingJob({', '.join([*roles, *[f'reducers={self.reducers}'] * (self.reducers != 1)])})"


def _as_command(given: str | Path) -> str:
    return f'"{given}"' if os.path.isfile(given) else str(given)  # noqa: PTH113 - never raises


def _last_line(failure: JobFailed) -> str:
    return (failure.cause or "").rpartition("\n")[2]
