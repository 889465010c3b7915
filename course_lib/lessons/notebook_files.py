"""Reading and writing a notebook."""

from pathlib import Path
from typing import Any

import nbformat
from nbformat import NotebookNode

from course_lib.errors import CourseError

KERNEL = {"display_name": "Python 3 (ipykernel)", "language": "python", "name": "python3"}


def read_notebook(path: Path) -> NotebookNode:
    try:
        notebook: NotebookNode = nbformat.reads(path.read_text("utf-8"), 4)  # type: ignore[no-untyped-call]
    except Exception as error:  # on a damaged file nbformat raises anything, even AssertionError
        remedy = "open it in JupyterLab and save it again"
        raise CourseError(f"{path} is not a readable notebook.", cause=str(error), remedy=remedy) from error
    return notebook


def notebook_text(notebook: dict[str, Any]) -> str:
    return f"{nbformat.writes(nbformat.from_dict(notebook))}\n"  # type: ignore[no-untyped-call]
