"""Keeps logs, and job output that the user did not name, from filling the disk.

Only a folder that the kit named and noted down here can expire. Its name alone proves nothing.
"""

import os
import time
from contextlib import suppress
from functools import partial
from pathlib import Path, PurePosixPath

from course_lib.hadoop.gateway.client import Gateway
from course_lib.hadoop.hdfs import calls as hdfs_calls
from course_lib.hadoop.hdfs.results import Entry
from course_lib.hadoop.layout import Layout
from course_lib.hadoop.settings import Settings
from course_lib.limits import DAY_S, MB, limits

RUNS = "runs"
LOG_BYTES = 5 * MB
CENTURY_S = 36500 * DAY_S


def choose_output(cluster_folder: Path, named: str | None, label: str) -> str:
    """The folder that the user named, which is theirs to keep, or else a new one that will expire."""
    notes = cluster_folder / "unnamed-output"
    if named:
        with suppress(OSError):
            (notes / PurePosixPath(named).name).unlink()
        return named
    with suppress(OSError):  # without a note the output merely stays
        notes.mkdir(exist_ok=True)
        (notes / label).touch()
    return f"{RUNS}/{label}"


def expire_output(cluster_folder: Path, gateway: Gateway) -> None:
    """Remove what is too old and, past the budget, the oldest of what is over a day old."""
    allowed = limits()
    ages_s = {note: time.time() - note.stat().st_mtime for note in cluster_folder.glob("unnamed-output/*")}
    if max(ages_s.values(), default=0) < min(allowed.keep_s, DAY_S):
        return
    total_bytes = 0
    for note in sorted(ages_s, key=ages_s.__getitem__):
        folder = f"{RUNS}/{note.name}"
        size_bytes = gateway.call(disposable_bytes, folder)
        total_bytes += size_bytes or 0
        if ages_s[note] > (
            min(allowed.keep_s, DAY_S) if total_bytes > allowed.output_bytes else allowed.keep_s
        ):
            if size_bytes is not None:
                gateway.call(
                    partial(hdfs_calls.rm, recursive=True, missing_ok=True, owns_cluster=True), folder
                )
            note.unlink(missing_ok=True)


def disposable_bytes(folder: str) -> int | None:
    """In the gateway: the disk that a job's output takes. None if it is gone, or the user has added to it."""
    if not hdfs_calls.exists(folder) or not (top := hdfs_calls.stat(folder)).is_folder:
        return None
    inside = hdfs_calls.tree(folder)
    if not _is_only_the_jobs(top, inside):
        return None
    return sum(entry.size_bytes * entry.replication for entry in inside.values())


def _is_only_the_jobs(top: Entry, inside: dict[str, Entry]) -> bool:
    if success := inside.get("_SUCCESS"):  # the last thing that a job writes
        return all(entry.modified <= success.modified for entry in (top, *inside.values()))
    return all(name.startswith("_temporary") for name in inside)


def trim_logs(layout: Layout) -> None:
    """Move the end of each long log to its `.previous.log`. The daemons go on appending."""
    for log in layout.folder.glob("logs/*.log"):
        if log.stat().st_size > LOG_BYTES and not log.name.endswith(".previous.log"):
            with log.open("r+b") as file:
                file.seek(-LOG_BYTES, os.SEEK_END)
                ending = file.read(LOG_BYTES)
                file.truncate(0)
            log.with_suffix(".previous.log").write_bytes(ending)


def site_files() -> dict[str, Settings]:
    """Hadoop itself removes old job history and the tasks' logs."""
    keep_s = int(min(limits().keep_s, CENTURY_S))
    return {
        "yarn-site.xml": {"yarn.log-aggregation.retain-seconds": min(keep_s, 2**31 - 1)},
        "mapred-site.xml": {"mapreduce.jobhistory.max-age-ms": keep_s * 1000},
    }
