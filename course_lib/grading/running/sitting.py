"""Rerun a notebook with papermill and observe its answers by name. This is all on the student's side.

    python -m course_lib.grading.running.sitting < task.json > result.json

It runs in the current folder. The task has `sources` (of the code cells), `requests` and `cell_limit_s`.
The result has `answers` (by question, for `judge`) and `notebook` (the executed copy). A batch can import
this module once, and fork before each `sit`. A task with a `job` and a `request` is for `lone_tasks.py`.
"""

import json
import os
import sys
from contextlib import closing
from tempfile import TemporaryDirectory
from typing import Any

import nbformat
import papermill
from papermill.engines import Engine, papermill_engines

import course_lib.mapreduce.job  # noqa: F401 - every notebook needs it, so load it before any fork
from course_lib.grading.plain import Json
from course_lib.grading.running.answers import GRADING, observe
from course_lib.grading.running.forked import Forked, NoReply
from course_lib.grading.running.shell import Shell
from course_lib.mapreduce.simulator.simulable import Simulable

GRACE_S = 2
MOST_RESTARTS = 5
EXHAUSTED = ("MemoryError", "BlockingIOError")  # the cell has left no memory, or no processes, for the rest


class Kernel:
    """A fresh IPython process. If a cell kills or freezes it, the next one replays the cells that ended."""

    def __init__(self, scratch: str, cell_limit_s: float) -> None:
        self.scratch, self.cell_limit_s = scratch, cell_limit_s
        self.shell: Shell | None = None  # only ever made in the other process
        self.process = Forked(self._serve)
        self.ended: list[str] = []
        self.restarts = 0

    def run(self, source: str) -> Json:
        try:
            try:
                result: Json = self.process.ask({"cell": source}, self.cell_limit_s)
                if result["error"] and result["error"][0] in EXHAUSTED:
                    self._restart()
                else:
                    self.ended.append(source)
                return result
            except TimeoutError:
                self.process.interrupt()
                error = ["TimeoutError", f"the cell was stopped after {self.cell_limit_s:g} s"]
                return {"printed": self.process.reply(GRACE_S)["printed"], "error": error}
        except TimeoutError, NoReply:
            self._restart()
            return {"printed": "", "error": ["DeadKernel", "the cell froze or ended its process"]}

    def observe(self, request: Json) -> Any:
        try:
            return self.process.ask({"request": request}, request["limit_s"] + 5 * GRACE_S)
        except TimeoutError, NoReply:
            self._restart()
            return {"problem": "crash"}

    def close(self) -> None:
        self.process.close()

    def _restart(self) -> None:
        self.process.close()
        self.process, self.restarts = Forked(self._serve), self.restarts + 1
        replay, self.ended = self.ended, []
        for source in replay if self.restarts <= MOST_RESTARTS else []:
            self.run(source)

    def _serve(self, message: Json) -> Json:
        if self.shell is None:
            os.environ.update({GRADING: "1", "MPLBACKEND": "agg"})
            sys.path.insert(0, "")
            # A cell's `simulate` gives the same result without workers, and the cell has a deadline already.
            Simulable.simulate.__kwdefaults__["in_process"] = True  # type: ignore[index]
            self.shell = Shell.instance(self.scratch)
        if "cell" in message:
            return self.shell.run(message["cell"])
        request = message["request"]
        if request["answer"] not in self.shell.user_ns:
            return {"problem": "missing"}
        return observe(self.shell.user_ns[request["answer"]], request)


class PastErrors(Engine):  # type: ignore[misc]
    """Errors are kept as text, since papermill fails any notebook that has an error output."""

    @classmethod
    def execute_managed_notebook(cls, nb_man: Any, kernel_name: str, *, kernel: Kernel, **_: Any) -> None:
        for cell in nb_man.nb.cells:
            nb_man.cell_start(cell)
            result = kernel.run(cell.source)
            cell.metadata["error"] = error = ": ".join(result["error"] or [])
            streams = {"stdout": result["printed"], "stderr": error}
            cell.outputs = [
                nbformat.NotebookNode(output_type="stream", name=name, text=text)  # type: ignore[no-untyped-call]
                for name, text in streams.items()
                if text
            ]
            nb_man.cell_complete(cell)


papermill_engines.register("past-errors", PastErrors)


def sit(task: Json) -> Json:
    if "job" in task:  # one task of a recount, which needs no notebook
        return observe(task["job"], task["request"])
    empty: Json = {"cell_type": "code", "metadata": {}, "outputs": [], "execution_count": None}
    cells = [empty | {"id": f"cell-{n}", "source": source} for n, source in enumerate(task["sources"])]
    with (
        TemporaryDirectory(prefix="course-", ignore_cleanup_errors=True) as scratch,
        closing(Kernel(scratch, task["cell_limit_s"])) as kernel,
    ):
        executed = papermill.execute_notebook(
            nbformat.from_dict({"nbformat": 4, "nbformat_minor": 5, "metadata": {}, "cells": cells}),  # type: ignore[no-untyped-call]
            None,
            engine_name="past-errors",
            kernel_name="python3",
            language="python",
            progress_bar=False,
            request_save_on_cell_execute=False,
            kernel=kernel,
        )
        answers = {request["id"]: kernel.observe(request) for request in task["requests"]}
    return {"answers": answers, "notebook": executed}


def warm_up(scratch: str) -> None:
    """Do once, before many forks, what each sitting would otherwise do for itself."""
    Shell.instance(scratch).run("pass")
    sit({"sources": [], "requests": [], "cell_limit_s": 1})


if __name__ == "__main__":
    json.dump(sit(json.load(sys.stdin)), sys.stdout)
