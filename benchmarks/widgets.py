"""The widgets, from the call until the kernel has their picture. The browser's drawing is not in it."""

import re
import subprocess
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.harness import Row, Side, alone, compare, lines_in
from benchmarks.material import WORD_COUNT, books, small_files
from benchmarks.on_cluster import through_kit, warm
from course_lib import cluster_card, dataset, hdfs_browser, launcher, race, reducer_load, stepper, timeline


def widgets(repeats: int) -> list[Row]:
    cluster, inputs = warm("fast"), {"Ulysses": dataset("ulysses"), "the large input": books(10)}
    rows = []
    for name, file in inputs.items():
        direct = {"`cluster.run`": through_kit(WORD_COUNT, file)}
        rows += compare(f"Launcher, {name}", _launching(cluster.hdfs.put(file)), direct, repeats)
    with TemporaryDirectory() as scratch:
        fifty, thousand = (cluster.hdfs.put(small_files(Path(scratch), count)) for count in (50, 1000))
    ulysses = cluster.hdfs.put(inputs["Ulysses"])
    for name, stored in {"one file": ulysses, "1,000 files": thousand}.items():
        rows += compare(f"HDFS browser, {name}", _browsing(stored), {"`hdfs fsck`": _fsck(stored)}, repeats)
    for name, stored in {"2 tasks": ulysses, "51 tasks": fifty}.items():
        rows += _charts(name, [cluster.run(WORD_COUNT, stored) for _ in range(repeats)])
    lines = inputs["Ulysses"].read_text().splitlines()
    return [
        *rows,
        alone("Stepper, 4 lines", lambda: stepper(WORD_COUNT, lines[:4]).widget, repeats),
        alone("Stepper, 5,000 lines", lambda: stepper(WORD_COUNT, lines[:5000]).widget, repeats),
        alone("Cluster card", lambda: cluster_card(cluster).widget, repeats),
        *(_racing(name, file) for name, file in inputs.items()),
    ]


def _launching(stored: object) -> Side:
    def side(folder: Path):
        run = launcher(warm("fast")).launch(WORD_COUNT, stored).wait()
        return lambda: lines_in(run.save(folder))

    return side


def _browsing(stored: object) -> Side:
    def side(_: Path):
        browser = hdfs_browser(warm("fast"), stored)
        assert browser.widget and browser._repr_html_()
        return lambda: len(browser.blocks)

    return side


def _fsck(stored: object) -> Side:
    def side(_: Path):
        command = ["hdfs", "fsck", str(stored), "-files", "-blocks", "-locations"]
        done = subprocess.run(command, env=warm("fast").environment, capture_output=True, timeout=300)
        return lambda: len(re.findall(rb":blk_\d+", done.stdout))

    return side


def _charts(name: str, runs: list[object]) -> list[Row]:
    """Each repeat gets a run of its own, because a run remembers its history."""
    for_timeline, for_load = iter(runs), iter(runs)
    return [
        alone(f"Timeline, {name}", lambda: timeline(next(for_timeline)), len(runs)),
        alone(f"Reducer load, {name}", lambda: reducer_load(next(for_load)), len(runs)),
    ]


def _racing(name: str, file: Path) -> Row:
    started = time.perf_counter()
    result = race(WORD_COUNT, file, cluster=warm("fast"), repeats=1)
    assert result.plot and result.results.agree()
    seconds, raced = time.perf_counter() - started, sum(row.seconds + row.upload_s for row in result.rows)
    return Row(f"Race, {name}, one run at three sizes", f"{seconds:.1f} s", f"Its contestants: {raced:.1f} s")
