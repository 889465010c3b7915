"""A race's results: the table, the plot, and sliders for a model of more machines."""

from dataclasses import asdict
from functools import cached_property
from typing import Any

import ipywidgets
lazy import pandas

from course_lib.display import size_text
from course_lib.timing.inputs import parse_size
from course_lib.timing.model import Projection, can_project, project
from course_lib.timing.race import run_race
from course_lib.timing.results import Results
from course_lib.views import render
from course_lib.widgets.chart import Chart
from course_lib.widgets.panel import Panel, display, heading, html, labelled
from course_lib.widgets.race_plot import race_plot

MACHINES = (1, 2, 3, 5, 10, 20, 50, 100, 200, 500, 1000)
DATA_BYTES = tuple(step * 1024**power for power in (2, 3, 4) for step in (1, 10, 100))


class Scaling(Panel):
    def __init__(self, results: Results) -> None:
        self._results = results
        self._input_bytes = next(
            (size for size in DATA_BYTES if size > 100 * results.sizes[-1]), DATA_BYTES[-1]
        )

    def _controls(self) -> list[Any]:
        machines = ipywidgets.SelectionSlider(options=MACHINES, value=10, **labelled("Machines", "340px"))
        sizes = [(size_text(size), size) for size in DATA_BYTES]
        data = ipywidgets.SelectionSlider(
            options=sizes, value=self._input_bytes, **labelled("Input", "340px")
        )
        picture = ipywidgets.HTML()

        def draw(_: object = None) -> None:
            picture.value = html("projection", model=project(self._results, machines.value, data.value))

        machines.observe(draw, "value")
        data.observe(draw, "value")
        draw()
        return [heading("What if there were more machines?"), ipywidgets.HBox([machines, data]), picture]

    def _repr_html_(self) -> str:
        return render("projection", model=project(self._results, 10, self._input_bytes))

    def __repr__(self) -> str:
        return "A model of Hadoop on more machines, from the measured costs."


class Race:
    """`rows` has a row for each contestant at each size, and `results` the places and the notes."""

    def __init__(self, results: Results) -> None:
        self.results, self.rows = results, results.rows

    @cached_property
    def plot(self) -> Chart:
        """Time against size."""
        return race_plot(self.results)

    def seconds(self, contestant: str) -> float | None:
        """A contestant's time on the largest input, or None if it did not finish."""
        return {row.contestant: row.seconds for row in self.rows}[contestant]

    def project(self, machines: int, size: int | str | None = None) -> Projection:
        """The model behind the sliders: `result.project(100, "500GB").hadoop_s`."""
        return project(self.results, machines, parse_size(size or self.results.sizes[-1]))

    def to_pandas(self) -> pandas.DataFrame:
        return pandas.DataFrame(map(asdict, self.rows))

    def _ipython_display_(self) -> None:
        display({"text/html": render("race", race=self.results), "text/plain": repr(self)}, raw=True)
        if self.results.agree() and len(self.results.sizes) > 1:
            display(self.plot)
        if can_project(self.results):
            display(Scaling(self.results))

    def __repr__(self) -> str:
        return repr(self.results)


def race(job: Any = "word-count", data: Any = None, **options: Any) -> Race:
    """Time Hadoop against this PC: `race(job, dataset("speeches"), sizes=["1MB", "8MB"])`.

    job          a Job, or "word-count", "heavy-mapper" or "many-keys", which bring their own data
    data         local files or folders, a data set's name, or what `hdfs.put` returned
    sizes        the input is cut or repeated to each; by default a sixteenth, a quarter and all of it
    repeats      runs of each contestant at each size: 3, or 1 for "heavy-mapper" and "many-keys"
    contestants  your own: {"name": function}. It takes a Path and gives pairs or a dict
    memory_cap   the most that any one process may hold, on every side: "256MB"
    splits       Hadoop's map tasks; by default one for each block
    cluster      by default `Cluster.start()`; `hadoop=False` leaves it out
    timeout_s    a contestant that takes longer is out (600)
    """
    return Race(run_race(job, data, **options))
