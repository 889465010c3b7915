"""What a student sees while `cluster.run` waits: a bar for the maps and a bar for the reducers."""

import sys
import time

from course_lib.display import in_notebook, passing_html, terminal_bars
from course_lib.hadoop.jobs.reports import Progress
from course_lib.hadoop.jobs.submitted import Submitted
from course_lib.mapreduce.run import Run
lazy from course_lib.views import render


def watch(job: Submitted) -> Run:
    if in_notebook():
        return _in_notebook(job)
    return _in_terminal(job) if sys.stderr.isatty() else job.wait()


def _in_notebook(job: Submitted) -> Run:
    started, shown = time.monotonic(), None

    def show(now: Progress) -> None:
        nonlocal shown
        seconds = int(time.monotonic() - started)
        if (now, seconds) != shown:
            shown = now, seconds
            draw(render("progress", name=job.name, now=now, seconds=seconds, command=None))

    with passing_html() as draw:
        return job.wait(show)


def _in_terminal(job: Submitted) -> Run:
    def show(now: Progress) -> None:
        bars.update(maps, completed=now.map, description=f"map     {now.state.lower():<10}")
        bars.update(reduces, completed=now.reduce)

    with terminal_bars() as bars:
        maps, reduces = bars.add_task("map", total=1), bars.add_task("reduce", total=1)
        return job.wait(show)
