"""Clearing away a job that did not succeed, as far as the state of the cluster allows."""

from contextlib import suppress

from course_lib.errors import CourseError
from course_lib.hadoop.hdfs.client import Hdfs
from course_lib.hadoop.jobs import calls
lazy from course_lib.hadoop.any_cluster import AnyCluster

KILL_PATIENCE_S = 10


def abandon(cluster: AnyCluster, job_id: str) -> None:
    """YARN is told first, or it would start the job anew."""
    if cluster.watchdog.has_resourcemanager():
        with suppress(CourseError):
            cluster.gateway.call_if_alive(calls.kill_at_once, job_id, timeout_s=KILL_PATIENCE_S)
    cluster.watchdog.end_tasks(job_id)


def remove_unfinished(hdfs: Hdfs, output: str, *, keep_parts: bool) -> None:
    """It would stand in the way of the next try, and some part files could be taken for all of them.

    `keep_parts` is for a Java program, whose earlier jobs may have written them.
    """
    unfinished = ("_temporary",) if keep_parts else ("_temporary", "part-")
    with suppress(CourseError):
        if all(entry.name.startswith(unfinished) for entry in hdfs.ls(output)):
            hdfs.rm(output, recursive=True)
