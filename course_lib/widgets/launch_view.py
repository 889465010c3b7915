"""The lower half of the launcher: progress, and then the output, logs and charts."""

from collections.abc import Callable

import ipywidgets

from course_lib.mapreduce.run import Run
from course_lib.widgets.launch import Launch
from course_lib.widgets.panel import error_html, html, or_error
lazy from course_lib.widgets.reducer_load import reducer_load
lazy from course_lib.widgets.timeline import timeline


def _logs(run: Run) -> str:
    return html("logs", logs={task: text for task, text in run.logs.items() if text.strip()})


def _timeline(run: Run) -> str:
    return timeline(run).tag


def _load(run: Run) -> str:
    return reducer_load(run).tag


PAGES: dict[str, Callable[[Run], str]] = {
    "Output": lambda run: html("run", run=run),
    "Logs": _logs,
    "Timeline": _timeline,
    "Reducer load": _load,
}


class LaunchView:
    """A page is drawn when it is chosen, so the output never waits for the job's history."""

    def __init__(self) -> None:
        self._run: Run | None = None
        self._page = ipywidgets.HTML()
        self._tabs = ipywidgets.ToggleButtons(options=["Output"], layout={"display": "none"})
        self._tabs.observe(lambda _: self._turn(), "value")
        self.widget = ipywidgets.VBox([self._tabs, self._page], layout={"margin": "8px 0 0"})

    def show(self, launch: Launch) -> None:
        if run := launch.run:
            self._run = None
            absent = {"Timeline": run.simulated, "Reducer load": not run.reducers}
            self._tabs.options = [name for name in PAGES if not absent.get(name)]
            self._tabs.index, self._tabs.layout.display = 0, None
            self._run = run
            self._turn()
        elif launch.error:
            printed = "\n".join(getattr(launch.error, "printed", ()))
            self.say(error_html(launch.error) + (html("logs", logs={"Printed": printed}) if printed else ""))
        else:
            now = {"now": launch.progress, "seconds": int(launch.seconds), "command": launch.command}
            self.say(html("progress", name=launch.job.name, **now))

    def say(self, page: str) -> None:
        self._tabs.layout.display, self._page.value = "none", page

    def _turn(self) -> None:
        if run := self._run:
            self._page.value = or_error(lambda: PAGES[self._tabs.value](run))
