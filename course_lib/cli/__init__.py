"""The `course` command. Each module holds one group of commands and imports its work lazily."""

import sys

import click

from course_lib.cli import cluster, exercises, grade, lessons, race, simulate, testing, toolchain
from course_lib.errors import CourseError

app = click.Group(
    help="Learn Hadoop and MapReduce on a real cluster.",
    commands=[
        *(cluster.setup, cluster.start, cluster.stop, cluster.status, cluster.reset),
        *(exercises.release, exercises.handin, exercises.update),
        *(lessons.lab, lessons.run, lessons.init),
        *(toolchain.doctor, toolchain.execute),
        *(grade.grade, race.race, simulate.simulate, testing.run_checks),
    ],
)


def main() -> None:
    try:
        app(prog_name="course")
    except CourseError as error:
        sys.exit(f"{type(error).__name__}: {error}")
