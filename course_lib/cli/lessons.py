"""Commands for the lessons: `lab`, `run` and `init`."""

import os
import sys
import time
from contextlib import nullcontext, suppress
from pathlib import Path
from typing import Any
lazy from shlex import quote

import click

from course_lib.errors import CourseError
lazy from course_lib.cli.scratch_home import empty_hdfs_home, scratch_home
lazy from course_lib.datasets import fetch_all
lazy from course_lib.display import count_text
lazy from course_lib.hadoop.campus.setting import campus_conf
lazy from course_lib.hadoop.class_archive import ensure_archive
lazy from course_lib.hadoop.cluster import Cluster
lazy from course_lib.lessons.execute import copy_paths, execute
lazy from course_lib.lessons.lab import for_any_folder, open_lab
lazy from course_lib.lessons.material import (
    PACKAGED,
    copy_material,
    course_root,
    find_notebooks,
    working_folder,
)
lazy from course_lib.lessons.notebook_files import read_notebook
lazy from course_lib.lessons.parameters import values_for
lazy from course_lib.lessons.refresh import store_outputs
lazy from course_lib.toolchain.install import prepare


@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("lab_options", nargs=-1)
def lab(lab_options: tuple[str, ...]) -> None:
    """Set up, start the cluster and open the lessons in JupyterLab. Other options go to JupyterLab."""
    root = course_root()
    if root == PACKAGED:
        raise CourseError("there are no lessons in this folder.", remedy="course init hadoop && cd hadoop")
    try:
        fetch_all()
    except CourseError as error:
        print(f"A lesson will fetch its data later: {error}", file=sys.stderr)
    try:
        environment = (cluster := Cluster.start()).environment
        is_own = isinstance(cluster, Cluster)
        print("The cluster is running. It outlives JupyterLab, until `course stop`." if is_own else cluster)
    except (CourseError, OSError) as error:
        print(
            f"No cluster can run here: {error}\nJupyterLab opens anyway: simulate() works.", file=sys.stderr
        )
        environment = dict(os.environ)
    open_lab(root, environment, list(lab_options))


@click.command()
@click.argument("names", nargs=-1, metavar="[NOTEBOOK]...", help="Paths, folders or lesson numbers.")
@click.option(
    "-p", "--parameters", "given", nargs=2, multiple=True, metavar="NAME VALUE", help="Set one parameter."
)
@click.option(
    "--out", type=Path, default="out", help="The folder for the executed copies.", show_default=True
)
@click.option("--nodes", type=int, help="Start the cluster with this many nodes.")
@click.option("--refresh", is_flag=True, help="For authors: store the outputs in the lessons themselves.")
def run(
    names: tuple[str, ...], given: tuple[tuple[str, str], ...], out: Path, nodes: int | None, refresh: bool
) -> None:
    """Execute notebooks with papermill. All lessons run, unless you name some."""
    if refresh and (given or nodes is not None):
        raise CourseError(
            "stored outputs must come from a lesson's defaults.", remedy="leave out -p and --nodes"
        )
    paths = find_notebooks(list(names))
    notebooks = [read_notebook(path) for path in paths]
    parameters = values_for(notebooks, dict(given))
    copies = copy_paths(paths, out.expanduser())
    os.environ.update(for_any_folder(os.environ), COURSE_CALLED_FROM=str(Path.cwd()))
    if nodes is not None:
        Cluster.start(nodes=nodes)
    elif any("Cluster.start(" in cell.source for notebook in notebooks for cell in notebook.cells):
        with suppress(CourseError):  # here its progress can be seen; the notebook reports a failure
            tools = prepare()
            if not campus_conf("default"):
                ensure_archive(tools)
    failures = 0
    with scratch_home() if refresh else nullcontext():
        for path, copy, values in zip(paths, copies, parameters, strict=True):
            try:
                if refresh:
                    empty_hdfs_home()
                _run_one(path, copy, values, refresh=refresh)
            except CourseError as error:
                print(f"Failed: {error}", file=sys.stderr)
                failures += 1
    if failures:
        sys.exit(f"{failures} of {len(paths)} notebooks failed." if len(paths) > 1 else 1)


def _run_one(path: Path, copy: Path, parameters: dict[str, Any], *, refresh: bool) -> None:
    started = time.monotonic()
    with working_folder(path) as folder:
        executed = execute(path, copy, parameters, folder)
        if refresh:
            store_outputs(path, executed, folder)
    print(f"Ran {path.name} in {time.monotonic() - started:.1f} s: {path if refresh else copy}", flush=True)


@click.command()
@click.argument("folder", type=Path, metavar="DIR")
def init(folder: Path) -> None:
    """Copy the lessons and exercises into a folder. A file that is already there is never changed."""
    copied, kept = copy_material(folder.expanduser())
    print(f"Copied {count_text(len(copied), 'file')} to {folder}.")
    if kept:
        print(f"Kept your {count_text(len(kept), 'file')}. For a fresh copy, rename yours and repeat this.")
    print(f"Next: cd {quote(str(folder))} && course lab")
