"""`course race`: Hadoop against this PC."""

import json
import sys
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from course_lib.display import size_text
from course_lib.errors import CourseError
lazy from course_lib.timing.race import run_race
lazy from course_lib.timing.results import Results

commands = typer.Typer()


@commands.command()
def race(
    files: Annotated[list[Path] | None, typer.Argument(help="Input; by default the job's own.")] = None,
    job: Annotated[str, typer.Option(help="word-count, heavy-mapper or many-keys.")] = "word-count",
    sizes: Annotated[str | None, typer.Option(help="Cut or repeat the input to these: 1MB,8MB.")] = None,
    repeats: Annotated[
        int | None, typer.Option(help="Runs of each contestant: 3, or 1 in the long races.")
    ] = None,
    memory_cap: Annotated[str | None, typer.Option(help="For each process, on every side: 256MB.")] = None,
    splits: Annotated[int | None, typer.Option(help="Hadoop's map tasks; by default one a block.")] = None,
    hadoop: Annotated[bool, typer.Option(help="Without Hadoop the race needs no Java.")] = True,
    as_json: Annotated[bool, typer.Option("--json", help="Print a list of rows.")] = False,
) -> None:
    """Time the same job on Hadoop and on this PC, and check that the answers agree."""
    results = run_race(
        job,
        files or None,
        hadoop=hadoop,
        sizes=sizes.split(",") if sizes else None,
        repeats=repeats,
        memory_cap=memory_cap,
        splits=splits,
    )
    print(json.dumps([asdict(row) for row in results.rows], indent=2) if as_json else table(results))
    print("", *results.warnings, *results.notes, sep="\n", file=sys.stderr if as_json else sys.stdout)
    if differing := [size for size in results.sizes if not results.agree(size)]:
        raise CourseError("the contestants gave different answers.", cause=results.verdict(differing[0]))


def table(results: Results) -> str:
    lines = [f"Race: {results.name}. Seconds, as the median of {results.repeats}."]
    columns = "".join(f"{name:>10}" for name in ("time", "spread", "start-up", "work", "upload", "memory"))
    for size in results.sizes:
        lines += ["", f"{size_text(size)}. {results.verdict(size)}", " " * 19 + columns]
        for row in results.at(size):
            times = (row.seconds or 0, row.spread_s, row.startup_s, row.work_s, row.upload_s)
            measured = "".join(f"{each:10.2f}" for each in times) + f"{size_text(row.peak_bytes):>10}"
            outcome = f"  did not finish: {row.failure}" if row.failure else measured
            lines.append(f"{results.places(size).get(row.contestant, '-'):>2} {row.contestant:<16}{outcome}")
    return "\n".join(lines)
