"""A form that runs the notebook's jobs, while the notebook stays usable."""

import sys
from collections.abc import Mapping
from pathlib import Path, PurePosixPath
from typing import Any

import ipywidgets

from course_lib.display import size_text
from course_lib.errors import InvalidJob
from course_lib.hadoop.any_cluster import AnyCluster
from course_lib.hadoop.hdfs.results import Stored
from course_lib.mapreduce.run import Run
from course_lib.views import render
from course_lib.widgets.launch import DATA_SETS, Launch
from course_lib.widgets.launch_view import LaunchView
from course_lib.widgets.panel import Panel, button, error_html, heading, html, labelled

HDFS_PATH = "an HDFS path…"
SPLIT_SIZES = [
    ("one block", None),
    *((size_text(size), size) for size in (2**16, 2**18, 2**20, 2**22, 2**24)),
]


class Launcher(Panel):
    """`runs` holds each run that succeeded, and `launches` every try."""

    def __init__(self, cluster: AnyCluster | None, variables: Mapping[str, Any]) -> None:
        self._cluster, self._variables = cluster, variables
        self.launches: list[Launch] = []
        self._view = LaunchView()
        self._history = ipywidgets.HTML()
        self._run = button("Run", self._submit_form, primary=True)
        self._kill = button("Kill", self.kill)
        self._kill.disabled = True

    @property
    def runs(self) -> list[Run]:
        return [launch.run for launch in self.launches if launch.run]

    def launch(self, job: Any, source: Any, *, simulate: bool = False, **options: Any) -> Launch:
        """What Run does. `source` is a name from the Input list, a local Path, or something in HDFS."""
        if not _is_job(job):
            raise InvalidJob("there is no job to run.", remedy="run a cell with job = Job(mapper=..., ...)")
        if self.launches and not self.launches[-1].done:
            raise InvalidJob("this launcher's last job is still running.", remedy="wait for it, or kill it")
        name = source.name if isinstance(source, Path) else str(source)
        source = self._inputs().get(source, source) if isinstance(source, str) else source
        where = "simulator" if simulate or self._cluster is None else "cluster"
        launch = Launch(job, source, name, where, self._cluster, options)
        self.launches.append(launch)
        self._run.disabled, self._kill.disabled = True, False
        self._show(launch)
        launch.start(lambda: self._show(launch))
        return launch

    def kill(self) -> None:
        """What Kill does."""
        for launch in self.launches[-1:]:
            launch.kill()

    def _show(self, launch: Launch) -> None:
        self._history.value = html("launches", launches=self.launches)
        if launch.done:
            self._run.disabled, self._kill.disabled = False, True
            self._save()
        self._view.show(launch)

    def _jobs(self) -> dict[str, Any]:
        return {name: thing for name, thing in self._named().items() if _is_job(thing)}

    def _inputs(self) -> dict[str, Any]:
        own = {name: thing for name, thing in self._named().items() if isinstance(thing, Path | Stored)}
        return own | {name: source for name, source in DATA_SETS.items() if name not in own}

    def _named(self) -> dict[str, Any]:
        return {name: thing for name, thing in dict(self._variables).items() if not name.startswith("_")}

    def _controls(self) -> list[Any]:
        self._job = ipywidgets.Dropdown(**labelled("Job", "220px"))
        self._input = ipywidgets.Dropdown(**labelled("Input", "220px"))
        self._path = ipywidgets.Text(**labelled("Path", "260px"))
        self._reducers = ipywidgets.BoundedIntText(1, min=0, max=64, **labelled("Reducers", "130px"))
        self._split = ipywidgets.Dropdown(options=SPLIT_SIZES, **labelled("Split size", "180px"))
        self._where = ipywidgets.ToggleButtons(options=["Simulator", "Cluster"][: 2 if self._cluster else 1])
        self._where.index = len(self._where.options) - 1
        self._job.observe(lambda _: self._take_reducers(), "value")
        self._input.observe(lambda _: self._offer_path(), "value")
        self._look_around()
        if shell := _shell():
            shell.events.register("post_run_cell", lambda _: self._look_around())
        return [
            heading("Launch a job", "The notebook stays usable while it runs."),
            ipywidgets.HBox([self._job, self._input, self._path]),
            ipywidgets.HBox([self._reducers, self._split, self._where, self._run, self._kill]),
            self._view.widget,
            self._history,
        ]

    def _look_around(self) -> None:
        """Offer the jobs and inputs that the notebook has by now, and keep what was chosen."""
        inputs = [*self._inputs(), *[HDFS_PATH] * bool(self._cluster)]
        for menu, names in ((self._job, list(self._jobs())), (self._input, inputs)):
            if list(menu.options) != names:
                chosen = menu.value
                with menu.hold_trait_notifications():
                    menu.options = names
                menu.value = chosen if chosen in names else next(iter(names), None)

    def _take_reducers(self) -> None:
        reducers = getattr(self._jobs().get(self._job.value), "reducers", None)
        self._reducers.value = 1 if reducers is None else reducers

    def _offer_path(self) -> None:
        self._path.layout.display = None if self._input.value == HDFS_PATH else "none"

    def _submit_form(self) -> None:
        try:
            if self._input.value == HDFS_PATH and not self._path.value.strip():
                raise InvalidJob("the path is empty.", remedy="type one that cluster.hdfs.ls() shows")
            self.launch(
                self._jobs().get(self._job.value),
                PurePosixPath(self._path.value.strip())
                if self._input.value == HDFS_PATH
                else self._input.value,
                simulate=self._where.value == "Simulator",
                reducers=self._reducers.value,
                split_bytes=self._split.value,
            )
        except InvalidJob as error:
            self._view.say(error_html(error))

    def _repr_html_(self) -> str:
        return render("launcher", jobs=list(self._jobs()), launches=self.launches, runs=self.runs)

    def __repr__(self) -> str:
        return f"Launcher for: {', '.join(self._jobs()) or 'no jobs yet'}"


def launcher(cluster: AnyCluster | None = None, *, jobs: Mapping[str, Any] | None = None) -> Launcher:
    """Run the notebook's jobs from a form: `panel = launcher(cluster)`, and later `panel.runs`."""
    shell = _shell()
    return Launcher(cluster, jobs or (shell.user_ns if shell else {}))


def _shell() -> Any:
    return sys.modules["IPython"].get_ipython()


def _is_job(thing: object) -> bool:
    kinds = [kind for kind in type(thing).__mro__ if kind.__module__.startswith("course_lib.")]
    return not isinstance(thing, Exception) and any(kind.__name__.endswith("Job") for kind in kinds)
