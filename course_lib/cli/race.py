"""`course race`: Hadoop against this PC."""

import json
import sys
from dataclasses import asdict
from pathlib import Path

import click

from course_lib.display import size_text
from course_lib.errors import CourseError
lazy from course_lib.timing.race import run_race
lazy from course_lib.timing.results import Results


@click.command()
@click.argument("files", nargs=-1, type=Path, help="Input; by default the job's own.")
@click.option("--job", default="word-count", help="word-count, heavy-mapper or many-keys.", show_default=True)
@click.option("--sizes", help="Cut or repeat the input to these: 1MB,8MB.")
@click.option("--repeats", type=int, help="Runs of each contestant: 3, or 1 in the long races.")
@click.option("--memory-cap", help="For each process, on every side: 256MB.")
@click.option("--splits", type=int, help="Hadoop's map tasks; by default one a block.")
@click.option("--hadoop/--no-hadoop", default=True, help="Without Hadoop the race needs no Java.")
@click.option("--json", "as_json", is_flag=True, help="Print a list of rows.")
def race(
    files: tuple[Path, ...],
    job: str,
    sizes: str | None,
    repeats: int | None,
    memory_cap: str | None,
    splits: int | None,
    hadoop: bool,
    as_json: bool,
) -> None:
    """Time the same job on Hadoop and on this PC. Checks that the answers agree."""
    results = run_race(
        job,
        list(files) or None,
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
