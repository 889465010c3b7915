"""An exercise as a notebook: its cells, and what the kit stores in them."""

import json
import shutil
from itertools import count
from pathlib import Path

from course_lib.grading.plain import Json, digest

SAVED_AS = "application/vnd.course.check+json"  # in a check cell's output, and so in the saved notebook


def new_cell(kind: str, name: str, source: str) -> Json:
    """The metadata lets `course update` know the cell again, and see whether the student has changed it."""
    metadata = {"course": {"cell": name, "released": digest(source)}}
    cell = {"cell_type": kind, "id": name, "metadata": metadata, "source": source}
    return cell | {"execution_count": None, "outputs": []} if kind == "code" else cell


def is_edited(cell: Json) -> bool:
    return bool(digest(cell["source"]) != cell["metadata"].get("course", {}).get("released"))


def is_worked_on(notebook: Json) -> bool:
    return any(is_edited(cell) or cell.get("outputs") for cell in notebook["cells"])


def back_up(path: Path) -> Path:
    names = (path.parent / "backups" / f"{path.stem}.{number}.ipynb" for number in count(1))
    backup = next(name for name in names if not name.exists())
    backup.parent.mkdir(exist_ok=True)
    return Path(shutil.copy2(path, backup))


def code_cells(notebook: Json) -> list[str]:
    return ["".join(cell["source"]) for cell in notebook["cells"] if cell["cell_type"] == "code"]


def saved_checks(notebook: Json) -> dict[str, Json]:
    """What each check said when the student last ran it, by question."""
    found = {}
    for cell in notebook["cells"]:
        for output in cell.get("outputs") or []:
            try:
                saved = json.loads(output["data"][SAVED_AS]["json"])
                found[saved["id"]] = saved
            except LookupError, TypeError, ValueError, RecursionError:
                continue
    return found
