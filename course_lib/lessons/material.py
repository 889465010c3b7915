"""Find the lessons, and copy them for a student."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from pathlib import Path
from tempfile import TemporaryDirectory

from course_lib.drafts import replacing
from course_lib.errors import CourseError
from course_lib.folders import LIBRARY

CLONE = LIBRARY.parent
PACKAGED = Path(__file__).resolve().with_name("material")  # only in a wheel
STUDENT_FOLDERS = ("notebooks", "exercises")


def kit_root() -> Path:
    """The folder with the kit's own notebooks/ and exercises/."""
    return PACKAGED if PACKAGED.is_dir() else CLONE


def course_root() -> Path:
    """The course folder that the user is in, as `course init` makes one, or else the kit's own."""
    here = Path.cwd()
    root = here.parent if here.name in STUDENT_FOLDERS else here
    return root if any(root.glob("notebooks/[0-9][0-9]_*.ipynb")) else kit_root()


def is_meant(name: str, typed: str) -> bool:
    """People name a notebook by its start or its number: "4" and "04_m" both mean 04_mapper_reducer."""
    return name.casefold().startswith(typed.zfill(2) if typed.isdigit() else typed.casefold())


def notebooks_in(folder: Path, start: str = "") -> list[Path]:
    """The folder's notebooks, or those that `start` means."""
    return sorted(path for path in folder.glob("[!.]*.ipynb") if is_meant(path.name, start))


def all_lessons() -> list[Path]:
    return notebooks_in(course_root() / "notebooks")


def find_notebooks(names: list[str]) -> list[Path]:
    """The notebooks meant by paths, folders, or the start of a lesson's name. No names means all lessons."""
    found = [path for name in names for path in _named(name)] if names else all_lessons()
    if not found:
        raise CourseError(f"there are no lessons in {course_root() / 'notebooks'}.", remedy="name a notebook")
    return list(dict.fromkeys(path.resolve() for path in found))


def _named(name: str) -> list[Path]:
    for path in (Path(name).expanduser(), course_root() / name):
        if found := [path] if path.is_file() else notebooks_in(path):
            return found
    if found := notebooks_in(course_root() / "notebooks", name):
        return found
    guesses = get_close_matches(Path(name).name, [lesson.name for lesson in all_lessons()], n=1)
    raise CourseError(
        f"there is no notebook {name}.", remedy=f"notebooks/{guesses[0]}" if guesses else "check the path"
    )


@contextmanager
def working_folder(notebook: Path) -> Iterator[Path]:
    """Where a notebook runs: the course's own in a scratch copy of their folder, any other where it is."""
    if notebook.parent.name not in (*STUDENT_FOLDERS, "solutions"):
        yield notebook.parent
        return
    with TemporaryDirectory(prefix="course-", ignore_cleanup_errors=True) as scratch:
        folder = Path(scratch, notebook.parent.name).resolve()
        copy_missing(notebook.parent, folder)
        yield folder


def copy_material(target: Path) -> tuple[list[Path], list[Path]]:
    """Copy the lessons and exercises that `target` lacks. Returns the files copied and the files kept."""
    sources = [kit_root() / name for name in STUDENT_FOLDERS if (kit_root() / name).is_dir()]
    if not sources:
        raise CourseError("this copy of the kit has no lessons.", remedy="install the kit again")
    copied, kept = [], []
    for source in sources:
        new, old = copy_missing(source, target / source.name)
        copied += new
        kept += old
    return copied, kept


def copy_missing(source: Path, target: Path) -> tuple[list[Path], list[Path]]:
    copied, kept = [], []
    try:
        for path in sorted(source.rglob("*")):
            relative = path.relative_to(source)
            if not path.is_file() or any(part.startswith((".", "__pycache__")) for part in relative.parts):
                continue
            copy = target / relative
            if copy.exists() or copy.is_symlink():
                kept.append(copy)
                continue
            with replacing(copy) as draft:  # half a file would pass for the student's work next time
                shutil.copy(path, draft)
                draft.chmod(draft.stat().st_mode | 0o200)  # an installed package may be read-only
            copied.append(copy)
    except OSError as error:
        summary = f"could not copy {source.name} to {target}."
        raise CourseError(
            summary, cause=str(error), remedy="choose a folder that you can write in"
        ) from error
    return copied, kept
