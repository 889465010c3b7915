"""A MapReduce job written in Java."""

import shlex
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from pathlib import Path
from typing import Any

from course_lib.errors import InvalidJob
from course_lib.hadoop.java.build import jar_of
from course_lib.hadoop.java.launch import main_words
from course_lib.hadoop.java.local import run_locally
from course_lib.mapreduce.explain import showing_prints
from course_lib.mapreduce.run import Run
from course_lib.mapreduce.simulator.plan import Settings
from course_lib.mapreduce.streaming.shipping import plain_name
from course_lib.toolchain.install import Toolchain, prepare

INPUT, OUTPUT = "{input}", "{output}"


@dataclass(frozen=True, repr=False, eq=False)
class JarJob:
    """A jar, Java sources or a Maven project, whose main sets up jobs and runs them.

    job = JarJob("WordCount.java")
    job = JarJob("grep-project", "org.example.Grep", args=["{input}", "{output}", "whale"])

    Sources are built when the job first runs, and again after each edit.
    """

    source: str | Path | Sequence[str | Path]
    main_class: str | None = None  # needed only if several classes have a main
    args: str | Sequence[object] = (INPUT, OUTPUT)
    _: KW_ONLY
    conf: Mapping[str, Any] = field(default_factory=dict)
    name: str = ""

    def __post_init__(self) -> None:
        given: Any = self.source if isinstance(self.source, list | tuple) else [self.source]
        if not given or not all(isinstance(each, str | Path) and "\n" not in str(each) for each in given):
            raise InvalidJob(
                "a JarJob is made from the path of a jar, of .java files or of a Maven project.",
                remedy="begin the cell that has your Java with `%%writefile WordCount.java`",
            )
        sources = tuple(Path(each).expanduser().absolute() for each in given)
        args = tuple(shlex.split(self.args) if isinstance(self.args, str) else map(str, self.args))
        name = self.name or self.main_class or sources[0].stem
        for attribute, value in {"source": sources, "args": args, "name": name}.items():
            object.__setattr__(self, attribute, value)

    @classmethod
    def example(cls, program: str, *args: object, conf: Mapping[str, Any] | None = None) -> JarJob:
        """One of Hadoop's own examples: `JarJob.example("wordcount")`, `JarJob.example("pi", 4, 1000)`."""
        return cls(prepare().examples_jar, program, args or (INPUT, OUTPUT), conf=conf or {})

    def jar(self) -> Path:
        """Build the jar if need be, and say where it is. Compiler errors are raised from here."""
        return jar_of(self._sources, prepare())

    def run_locally(
        self,
        inputs: Any = None,
        *,
        reducers: int | None = None,
        split_bytes: int | None = None,
        conf: Mapping[str, Any] | None = None,
        output: Path | str | None = None,
        timeout_s: float = 600,
        quiet: bool = False,
    ) -> Run:
        """Run on Hadoop's local runner, with no cluster: `job.run_locally(["red fish", "blue fish"])`.

        `inputs` is lines, {"file name": lines}, or Paths. The rest is as for a simulation.
        """
        settings = Settings(reducers, None, split_bytes, conf=conf or {}, output=output, timeout_s=timeout_s)
        if quiet:
            return run_locally(self, inputs, settings)
        return showing_prints(lambda: run_locally(self, inputs, settings))

    def uses(self, placeholder: str) -> bool:
        return any(placeholder in str(word) for word in self.args)

    def words(self, folder: Path, tools: Toolchain, inputs: list[str], output: str) -> list[str]:
        """What follows `hadoop`. It names a copy of the jar in `folder`, where no later edit changes it."""
        if bool(inputs) != self.uses(INPUT):
            raise InvalidJob(
                f"{self.name} was given input, but its args have no {INPUT}."
                if inputs
                else "the job has no input.",
                remedy=f"put {INPUT} in args where the program expects it, or give neither",
            )
        jar = jar_of(self._sources, tools)
        main = main_words(jar, self.main_class)
        copy = shutil.copyfile(
            jar, folder / plain_name(jar.name if jar in self._sources else f"{self.name}.jar")
        )
        words = ["jar", str(copy), *main]
        for word in map(str, self.args):
            words += (
                inputs if word == INPUT else [word.replace(OUTPUT, output).replace(INPUT, ",".join(inputs))]
            )
        return words

    @property
    def _sources(self) -> list[Path]:
        assert isinstance(self.source, tuple)
        return list(self.source)

    def __repr__(self) -> str:
        main = f", {self.main_class!r}" if self.main_class else ""
        return f"JarJob({', '.join(source.name for source in self._sources)!r}{main}, args={list(self.args)})"
