"""Prints a Markdown table. It uses clusters of its own, which it erases afterwards."""

import argparse
import os

from benchmarks import awkward, classroom, commands, grading, growth, idle, on_cluster, on_laptop, widgets
from course_lib.cli.scratch_home import scratch_home

GROUPS = {
    "simulator": on_laptop.simulator,
    "small-jobs": on_cluster.small_jobs,
    "large-jobs": on_cluster.large_jobs,
    "awkward": awkward.awkward,
    "start": on_cluster.start,
    "grading": grading.grading,
    "widgets": widgets.widgets,
    "commands": commands.commands,
    "growth": growth.growth,
    "idle": idle.idle,
    "classroom": classroom.classroom,
}

parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
parser.add_argument("groups", nargs="*", help=f"any of {', '.join(GROUPS)}; by default, all")
parser.add_argument("--repeats", type=int, default=3)
arguments = parser.parse_args()
if unknown := set(arguments.groups) - GROUPS.keys():
    parser.error(f"there is no group {min(unknown)}")

# Unbuffered, a Streaming script makes a system call for each record, which would handicap the peers.
os.environ.pop("PYTHONUNBUFFERED", None)
print("| Work | The kit | Against | Ratio |\n|---|---|---|---|")
with scratch_home():
    for group in arguments.groups or GROUPS:
        print(*GROUPS[group](arguments.repeats), sep="\n", flush=True)
