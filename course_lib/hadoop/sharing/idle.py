"""Tells a cluster that is in use from a forgotten one, and stops that."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from course_lib.drafts import write_whole
from course_lib.hadoop import daemons
from course_lib.hadoop.layout import Layout, Shape
from course_lib.hadoop.web import ask, read_bean


@dataclass(frozen=True)
class Activity:
    """Two of these are equal if nothing has happened between them."""

    busy: bool
    done: tuple[object, ...]


def note_call(layout: Layout) -> bool:
    """Count as use of the cluster. Returns whether it has stopped itself, and must be started again."""
    with suppress(OSError):
        _last_call(layout).touch()
    return layout.idle_note.exists()


def activity(layout: Layout, shape: Shape) -> Activity:
    under_way: list[int | None] = []
    done: list[object] = []
    if daemons.running(layout, "resourcemanager"):
        yarn = ask(f"{shape.master_pages['resourcemanager']}/ws/v1/cluster/metrics").get("clusterMetrics", {})
        under_way += [yarn.get("appsRunning"), yarn.get("appsPending")]
        done.append(yarn.get("appsSubmitted"))
    if daemons.running(layout, "namenode"):

        def hdfs(bean: str, figure: str) -> Any:
            return read_bean(shape.master_pages["namenode"], f"NameNode,name={bean}").get(figure)

        # The count of open files may be ten seconds old, but the journal shows a new one at once.
        under_way.append(hdfs("FSNamesystem", "NumFilesUnderConstruction"))
        done += [
            hdfs("NameNodeInfo", "JournalTransactionInfo"),
            hdfs("NameNodeActivity", "GetBlockLocations"),
        ]
    with suppress(FileNotFoundError):
        done.append(_last_call(layout).stat().st_mtime_ns)
    # A master that gives no answer may well have work.
    return Activity(busy=any(count != 0 for count in under_way), done=tuple(done))


def stop_if_unchanged(layout: Layout, shape: Shape, before: Activity) -> bool:
    """Call this under the cluster's lock."""
    # The note comes first: a call either shows in the second look, or finds the note and waits for the lock.
    write_whole(
        layout.idle_note,
        "The cluster stopped itself because nobody was using it. HDFS has kept its data. "
        f"`{layout.command('start')}` brings it back.\n",
    )
    if activity(layout, shape) != before:
        layout.idle_note.unlink()
        return False
    daemons.stop_all(layout, idle=True)
    return True


def _last_call(layout: Layout) -> Path:
    return layout.folder / "run" / "last-call"
