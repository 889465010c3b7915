"""Run a notebook with papermill."""

import os
from pathlib import Path
from typing import Any

import papermill
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient.exceptions import DeadKernelError
from nbformat import NotebookNode

from course_lib.display import progress
from course_lib.errors import CourseError
from course_lib.lessons.notebook_files import read_notebook


class OwnKernel(AsyncKernelManager):
    """With no folders to search, Jupyter's "python3" is the Python that runs this code."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options, kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))
        self.transport_encryption = "auto"  # or other accounts on the machine could read the outputs


def copy_paths(notebooks: list[Path], out: Path) -> list[Path]:
    """Where the executed copies go. A lesson and its exercise share a name, and then keep their folders."""
    names = [notebook.name for notebook in notebooks]
    base = os.path.commonpath(notebooks) if len(set(names)) < len(names) else None
    copies = [(out / (path.relative_to(base) if base else path.name)).resolve() for path in notebooks]
    for copy in copies:
        # Executed copies carry papermill's mark. Anything else is someone's work.
        if copy in notebooks or (copy.exists() and "papermill" not in read_notebook(copy).metadata):
            raise CourseError(f"an executed copy would overwrite {copy}.", remedy="another folder for --out")
        try:
            copy.parent.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise CourseError(f"cannot write in {out}.", cause=str(error), remedy="--out FOLDER") from error
    return copies


def execute(path: Path, copy: Path, parameters: dict[str, Any], folder: Path) -> NotebookNode:
    """Run the notebook in `folder`, and save it as `copy` however the run ends."""
    notebook = read_notebook(path)
    code_cells = sum(cell.cell_type == "code" for cell in notebook.cells)
    try:
        with progress(path.name, code_cells) as advance:
            executed: NotebookNode = papermill.execute_notebook(
                _literal(path),
                _literal(copy),
                parameters,
                kernel_name="python3",
                language="python",
                kernel_manager_class=OwnKernel,
                cwd=folder,
                progress_bar=False,
                on_cell_executed=lambda **_: advance(1),
            )
    except papermill.PapermillExecutionError as error:
        lines = error.source.strip().splitlines()
        raise CourseError(
            f"{path.name} stopped in cell [{error.exec_count}].",
            record="\n".join(lines[:5] + ["..."] * (len(lines) > 5)),
            cause=f"{error.ename}: {error.evalue}"[:2000],
            log=copy,
        ) from error
    except DeadKernelError as error:
        cause = "it ran out of memory, crashed or was killed"
        raise CourseError(f"the kernel died in {path.name}.", cause=cause, log=copy) from error
    if any(
        cell.metadata.papermill.status == "pending" for cell in executed.cells if cell.cell_type == "code"
    ):
        raise CourseError(f"{path.name} exited before its last cell.", remedy="remove the exit()", log=copy)
    return executed


def _literal(path: Path) -> str:
    """papermill reads braces in a path as a parameter's name."""
    return str(path).replace("{", "{{").replace("}", "}}")
