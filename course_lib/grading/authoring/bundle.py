"""The folder that students get: the kit, the chosen lessons, and no solutions or history."""

import hashlib
import json
import shutil
from pathlib import Path

from course_lib.errors import CourseError
from course_lib.grading.notebook import is_worked_on
from course_lib.grading.public_checks import FORMAT
from course_lib.lessons.material import CLONE, is_meant, kit_root
from course_lib.lessons.notebook_files import read_notebook

KIT = ("course", "pyproject.toml", "environment.yml", "README.md", "LICENSE", "course_lib", "docs")
MANIFEST = "bundle.json"


def build_bundle(target: Path, exercises: Path, lessons: list[str]) -> Path:
    """Write the folder, and a zip of it beside it. `lessons` are the starts of names; none means all."""
    if kit_root() != CLONE:
        raise CourseError("a bundle is made from a clone of the kit.", remedy="run ./course release in one")
    notebooks = exercises.parent / "notebooks"
    files = {name: path for part in KIT for name, path in _files(CLONE / part, part).items()}
    material = _files(notebooks if notebooks.is_dir() else CLONE / "notebooks", "notebooks")
    # Only what `release` wrote: anything else in exercises/ may be the instructor's own try at them.
    for checks in sorted(exercises.glob("checks/*.json")):
        material[f"exercises/checks/{checks.name}"] = checks
        material[f"exercises/{checks.stem}.ipynb"] = _untouched(exercises / f"{checks.stem}.ipynb")
    for start in lessons:
        if not any(is_meant(path.name, start) for path in material.values()):
            raise CourseError(f"there is no lesson {start}.", remedy="give numbers, as in --lessons 01,04")
    for name, path in material.items():
        numbered = path.name[:2].isdigit() and path.suffix in (".ipynb", ".json")
        if not lessons or not numbered or any(is_meant(path.name, start) for start in ("00", *lessons)):
            files[name] = path

    _clear(target)
    for name, path in files.items():
        (target / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(path, target / name)
    (target / MANIFEST).write_text(json.dumps({"format": FORMAT, "files": _sums(target)}, indent=1) + "\n")
    return Path(shutil.make_archive(str(target), "zip", target.parent, target.name))


def _untouched(path: Path) -> Path:
    if is_worked_on(read_notebook(path)):
        raise CourseError(f"{path} has been worked on, and may hold answers.", remedy="release it again")
    return path


def _files(root: Path, name: str) -> dict[str, Path]:
    found = {name: root} | {f"{name}/{path.relative_to(root)}": path for path in sorted(root.rglob("*"))}
    return {
        name: path
        for name, path in found.items()
        if path.is_file() and "/." not in name and "__pycache__" not in name
    }


def _sums(folder: Path) -> dict[str, str]:
    files = {name.removeprefix("/"): path for name, path in _files(folder, "").items()}
    files.pop(MANIFEST, None)
    return {name: hashlib.sha256(path.read_bytes()).hexdigest() for name, path in files.items()}


def _clear(target: Path) -> None:
    """Replace an earlier bundle, unless someone has worked in it."""
    if not target.exists() or (target.is_dir() and not any(target.iterdir())):
        return
    manifest = target / MANIFEST
    is_bundle = manifest.is_file() and not (target / ".git").exists()
    if not is_bundle or json.loads(manifest.read_text())["files"] != _sums(target):
        raise CourseError(
            f"{target} holds other files, or changed ones.", remedy="another folder for --bundle"
        )
    shutil.rmtree(target)
