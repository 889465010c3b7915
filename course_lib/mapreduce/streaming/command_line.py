"""Simulating a raw `mapred streaming` command. Nothing is put right here: what fails on Hadoop fails."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from course_lib.display import count_text
from course_lib.errors import InvalidJob
from course_lib.mapreduce.properties import Properties
from course_lib.mapreduce.run import Run
from course_lib.mapreduce.simulator.pipeline import simulate
from course_lib.mapreduce.simulator.plan import Settings
from course_lib.mapreduce.streaming.options import parse_options
from course_lib.mapreduce.streaming.planning import plan_streaming

OWN_PROPERTIES = {"simulator.seed": "0", "simulator.combiner.runs": "1", "simulator.timeout.s": "3600"}
LOG_LINES_SHOWN = 10


def run_command(arguments: Sequence[str]) -> Run:
    options = parse_options(arguments)
    if not options.inputs or options.output is None:
        missing = "-output" if options.inputs else "-input"
        raise InvalidJob(f"{missing} is required.", remedy="see `course simulate --help`")
    own = Properties(OWN_PROPERTIES | options.conf)
    settings = Settings(
        output=_local(options.output),
        seed=own.number("simulator.seed"),
        combiner_runs=own.number("simulator.combiner.runs"),
        timeout_s=own.number("simulator.timeout.s"),
    )
    return simulate(partial(plan_streaming, options), [_local(path) for path in options.inputs], settings)


def report(run: Run) -> str:
    """What the scripts wrote to stderr, then the counters, laid out as Hadoop prints them."""
    logged = [f"{task}: {line}" for task, log in run.logs.items() for line in log.splitlines()]
    lines = logged[:LOG_LINES_SHOWN]
    if len(logged) > LOG_LINES_SHOWN:
        lines.append(f"... and {len(logged) - LOG_LINES_SHOWN:,} more lines on stderr")
    lines.append(
        f"Simulated {count_text(run.maps, 'map task')} and {count_text(run.reducers, 'reduce task')}."
    )
    lines.append(f"Counters: {len(run.counters)}")
    for group, counters in run.counters.groups().items():
        lines += [f"\t{group}", *(f"\t\t{name}={value}" for name, value in counters.items())]
    return "\n".join([*lines, f"Output directory: {run.path}"])


def _local(path: str) -> Path:
    if not path or ("://" in path and not path.startswith("file://")):
        raise InvalidJob(
            f"the simulator uses local files, and {path!r} is not one.", remedy="give a local path"
        )
    return Path(path.removeprefix("file://"))
