"""Timing several ways to do one piece of work, in turns, and checking that they agree."""

import hashlib
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

# Does the work, which is timed. What it returns is then called, untimed, to describe the result.
Side = Callable[[Path], Callable[[], object]]


@dataclass(frozen=True)
class Row:
    work: str
    kit: str
    against: str = ""
    ratio: str = ""

    def __str__(self) -> str:
        return f"| {self.work} | {self.kit} | {self.against} | {self.ratio} |"


def in_turns(sides: dict[str, Side], repeats: int) -> dict[str, list[float]]:
    """Each side's times. It gets a new, empty folder for each run."""
    times: dict[str, list[float]] = {name: [] for name in sides}
    results = {}
    for _ in range(repeats):
        for name, side in sides.items():
            with TemporaryDirectory(prefix="benchmark-") as folder:
                _await_quiet()
                started = time.perf_counter()
                describe = side(Path(folder))
                times[name].append(time.perf_counter() - started)
                results[name] = describe()
            print(f"{times[name][-1]:8.2f} s  {name}", file=sys.stderr)
            if results[name] != next(iter(results.values())):
                raise SystemExit(f"The outputs differ: {results}")
    return times


def _await_quiet() -> None:
    """A job's JVMs go on working after it has returned, and the next side must not pay for that."""
    deadline = time.monotonic() + 10
    while psutil.cpu_percent(0.5) > 15 and time.monotonic() < deadline:
        pass


def compare(work: str, kit: Side, peers: dict[str, Side], repeats: int) -> list[Row]:
    ours, *theirs = in_turns({work: kit, **peers}, repeats).values()
    return [against(work, ours, peer, times) for peer, times in zip(peers, theirs, strict=True)]


def alone(work: str, do: Callable[[], object], repeats: int) -> Row:
    """For work that has no peer."""

    def side(_: Path) -> Callable[[], object]:
        do()
        return lambda: None

    return Row(work, spread(in_turns({work: side}, repeats)[work]))


def against(work: str, ours: list[float], peer: str, theirs: list[float]) -> Row:
    ratio = statistics.median(theirs) / statistics.median(ours)
    return Row(work, spread(ours), f"{peer}: {spread(theirs)}", f"{ratio:.1f}x")


def spread(times: list[float]) -> str:
    return f"{statistics.median(times):.2f} s" + (
        f" ({min(times):.2f}-{max(times):.2f})" if len(times) > 1 else ""
    )


def lines_in(folder: Path) -> str:
    """A fingerprint of the lines of some part files, in whatever order they come."""
    lines = sorted(line for part in folder.glob("part-*") for line in part.read_bytes().splitlines())
    assert lines, f"no output in {folder}"
    return hashlib.sha256(b"\n".join(lines)).hexdigest()[:12]


def quietly(*command: object, **options: object) -> None:
    ended = subprocess.run(list(map(str, command)), capture_output=True, timeout=1800, check=False, **options)  # type: ignore[call-overload]
    if ended.returncode:
        raise SystemExit(f"{command} failed:\n{ended.stderr.decode(errors='replace')[-3000:]}")
