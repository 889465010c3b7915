"""`course doctor` and `course exec`."""

import os
import signal
import sys
from collections.abc import Iterator

import click

from course_lib.errors import CourseError
lazy from course_lib.hadoop.cluster import Cluster, cluster_environment
lazy from course_lib.hadoop.layout import Layout
lazy from course_lib.toolchain.doctor import Finding, Verdict, examine, fault, report


@click.command()
def doctor() -> None:
    """Check that this machine has what Hadoop needs. Says how to fix what it lacks."""
    findings = [*examine(), *_clusters()]
    print(report(findings))
    if any(finding.verdict is Verdict.FIX for finding in findings):
        sys.exit(1)


def _clusters() -> Iterator[Finding]:
    try:
        for layout in Layout.all():
            status = Cluster(layout.folder.name).status()
            if status.state == "degraded" or status.health_reports:
                yield Finding(Verdict.NOTE, "Cluster", str(status), layout.command("start"))
            else:
                yield Finding(Verdict.OK, "Cluster", f"{status.name!r} is {status.state}")
    except CourseError as error:
        yield fault("Cluster", error)
    except OSError:
        pass  # reported under "Cluster data"


@click.command("exec", context_settings={"allow_interspersed_args": False})
@click.argument("command", nargs=-1, required=True, help="For example: hdfs dfs -ls /")
@click.option("--name", default="default", help="The cluster that the command talks to.")
def execute(command: tuple[str, ...], name: str) -> None:
    """Run a command with the kit's tools on PATH. They are python, hadoop, hdfs, yarn, mapred and pydoop."""
    environment = cluster_environment(name)
    # Python ignores this signal, and the command would inherit that: `... | head` would then complain.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    try:
        os.execvpe(command[0], command, environment)
    except (OSError, ValueError) as error:
        absent = not isinstance(error, OSError) or isinstance(error, FileNotFoundError)
        reason = "there is no such command" if absent else str(error)
        print(f"course exec: cannot run {command[0]!r}: {reason}.", file=sys.stderr)
        if " " in command[0]:
            print("Leave out the quotes or, for a pipeline, use: course exec bash -c '...'", file=sys.stderr)
        sys.exit(127 if absent else 126)
