"""Bring a corrected exercise into a notebook that a student has begun."""

import shutil
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from course_lib.drafts import write_whole
from course_lib.errors import CourseError
from course_lib.grading.notebook import back_up, is_edited
from course_lib.grading.plain import Json, digest
from course_lib.grading.public_checks import read_checks
from course_lib.lessons.material import STUDENT_FOLDERS, copy_missing, notebooks_in
from course_lib.lessons.notebook_files import notebook_text, read_notebook

MOST_BUNDLE_BYTES = 500 * 2**20


def update(bundle: Path, root: Path) -> list[str]:
    """Update the course folder `root`, and list the changes."""
    changes, exercises = [], root / "exercises"
    with _opened(bundle) as source:
        checks = {file.stem: read_checks(file) for file in sorted(source.glob("exercises/checks/*.json"))}
        released = {name: read_notebook(source / f"exercises/{name}.ipynb") for name in checks}
        for path in notebooks_in(exercises):
            try:
                mine = read_notebook(path)
            except CourseError as error:
                changes.append(f"Left alone: {error.summary}")
                continue
            about = mine["metadata"].get("course", {})
            name = about.get("exercise", path.stem)
            if name in checks and about.get("version") != checks[name]["version"]:
                changes += _update_notebook(path, mine, released[name])
        for name, new in checks.items():
            file = exercises / f"checks/{name}.json"
            if file.exists() and (old := read_checks(file)) != new:
                ids = [spec["id"] for spec in new["questions"] if spec not in old["questions"]]
                changes += [f"{name}: new checks for {', '.join(ids)}"] if ids else []
                shutil.copyfile(source / f"exercises/checks/{name}.json", file)
        for folder in STUDENT_FOLDERS:
            copied, _ = copy_missing(source / folder, root / folder)
            changes += [f"Added {path.relative_to(root)}" for path in copied if path.suffix == ".ipynb"]
    return changes


def _update_notebook(path: Path, mine: Json, new: Json) -> list[str]:
    cells, changes = merge(mine["cells"], new["cells"])
    backup = back_up(path)
    about = new["metadata"]["course"]
    merged = new | {"cells": cells, "metadata": mine["metadata"] | {"course": about}}
    write_whole(path, notebook_text(merged))
    heading = f"{path.name} is now version {about['version']}. The old one is backups/{backup.name}."
    return [heading, *(f"  {change}" for change in changes)]


def _about(cell: Json) -> Json:
    return dict(cell["metadata"].get("course", {}))


def merge(mine: list[Json], new: list[Json]) -> tuple[list[Json], list[str]]:
    """The student's cells stay in the student's order. Nothing that the student wrote is dropped."""
    released = {cell["id"]: cell for cell in new}
    ids = {cell.get("id") for cell in mine}
    cells: list[Json] = []
    changes: list[str] = []
    places: dict[str, Json] = {}  # for each released cell, the last cell that stands for it
    for cell in mine:
        name = cell["id"] if cell.get("id") in released else _about(cell).get("cell")
        is_copy = name in places or (name in ids and name != cell.get("id"))
        if name is None or is_copy:
            cells.append(cell)
        elif name in released:
            cells += _merged(cell, released[name], changes)
            places[name] = cells[-1]
        elif is_edited(cell):
            cells.append(cell)
            changes.append(f"withdrawn, but kept since you changed it: {_title(cell)}")
        else:
            changes.append(f"removed: {_title(cell)}")
    at = 0
    for cell in new:
        if cell["id"] in places:
            at = next(n for n, each in enumerate(cells) if each is places[cell["id"]]) + 1
            while at < len(cells) and not _about(cells[at]):  # the student's own cells stay where they are
                at += 1
        else:
            cells.insert(at, cell)
            at += 1
            changes.append(f"added: {_title(cell)}")
    return [{"id": f"own-{digest(n, cell)}"} | cell for n, cell in enumerate(cells)], changes


def _merged(mine: Json, new: Json, changes: list[str]) -> list[Json]:
    if _about(mine).get("released") == _about(new)["released"] or mine["source"] == new["source"]:
        return [mine | {"metadata": mine["metadata"] | new["metadata"]}]
    if not is_edited(mine):
        changes.append(f"changed: {_title(new)}")
        return [new]
    changes.append(f"kept your version, and put the new one below it: {_title(mine)}")
    quoted = f"````python\n{new['source']}\n````" if new["cell_type"] == "code" else new["source"]
    text = f"**The cell above was corrected after you changed it.** It now starts as:\n\n{quoted}"
    note = {"cell_type": "markdown", "metadata": {}, "source": text}
    return [mine | {"metadata": mine["metadata"] | new["metadata"]}, note]


def _title(cell: Json) -> str:
    return str(cell["source"].strip().partition("\n")[0][:70])


@contextmanager
def _opened(bundle: Path) -> Iterator[Path]:
    if not bundle.exists():
        raise CourseError(f"there is no file or folder {bundle}.", remedy="check where your download went")
    with TemporaryDirectory(prefix="course-") as scratch:
        folder = bundle
        if zipfile.is_zipfile(bundle):
            with zipfile.ZipFile(bundle) as archive:
                if sum(member.file_size for member in archive.infolist()) > MOST_BUNDLE_BYTES:
                    raise CourseError(f"{bundle} is far larger than a bundle of this course.")
                archive.extractall(folder := Path(scratch))
        found = [*folder.glob("exercises/checks"), *folder.glob("[!_]*/exercises/checks")]
        if not found:
            raise CourseError(
                f"{bundle} is not a course bundle.", remedy="name the zip or folder you were given"
            )
        yield found[0].parents[1]
