"""The grading folder: all that a regrade or an appeal needs."""

import json
import re
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from course_lib.drafts import write_whole
from course_lib.errors import CourseError
from course_lib.folders import course_home
from course_lib.grading.plain import Json, digest
from course_lib.grading.term.course_file import FILE_NAME, Course

FORMAT = 1
ABOUT = "grading.json"
RESULTS = (
    "grades.csv",
    "upload.csv",
    "sheet.csv",
    "not-graded.csv",
    "changes.csv",
    "report.html",
    "feedback",
    "feedback.zip",
    "students",
)


@dataclass(frozen=True)
class Kept:
    """One student's work on one exercise: submission.json and .zip, record.json and executed.ipynb."""

    folder: Path
    about: Json

    @property
    def packed(self) -> Path:
        return self.folder / "submission.zip"

    @property
    def record(self) -> Json:
        return load(self.folder / "record.json")


@dataclass
class GradingFolder:
    path: Path
    about: Json

    @property
    def sheet(self) -> Path:
        return self.path / "sheet.csv"

    def place(self, student: str, exercise: str) -> Path:
        return self.path / "students" / file_name(student) / exercise

    def kept(self) -> list[Kept]:
        return [
            Kept(path.parent, load(path)) for path in sorted(self.path.glob("students/*/*/submission.json"))
        ]

    def remember(self, **facts: Any) -> None:
        self.about |= facts
        save(self.path / ABOUT, self.about)

    def secret(self, course: Course, *, accept_new: bool = False) -> str:
        """The seed of all hidden data. The folder holds only its fingerprint."""
        if self.about.get("term") and self.about["term"] != course.term:
            raise CourseError(
                f"{self.path} is from {self.about['term']!r}, and {FILE_NAME} is for {course.term!r}.",
                remedy="another --out, or --solutions with that term's copy of the folder",
            )
        secret = course.secret or _own_secret()
        if self.about.get("secret", digest(secret)) != digest(secret) and not accept_new:
            raise CourseError(
                f"the course secret is not the one that {self.path} was graded with.",
                cause="the hidden data would change, and marks could change with it",
                remedy=f"put the earlier secret in {FILE_NAME}, or regrade everyone with --new-secret",
            )
        self.remember(secret=digest(secret), term=course.term)
        return secret


@contextmanager
def open_folder(path: Path) -> Iterator[GradingFolder]:
    about = load(path / ABOUT) or {"format": FORMAT}
    if about["format"] > FORMAT:
        raise CourseError(f"{path} is from a later version of the kit.", remedy="update the kit")
    if not (path / ABOUT).exists() and (taken := [name for name in RESULTS if (path / name).exists()]):
        raise CourseError(f"grading would overwrite {path / taken[0]}.", remedy="a new folder for --out")
    lock = FileLock(path / ".lock", timeout=0)
    try:
        path.mkdir(mode=0o700, parents=True, exist_ok=True)
        lock.acquire()
    except Timeout:
        raise CourseError(f"another `course grade` is using {path}.", remedy="wait for it to end") from None
    except OSError as error:
        raise CourseError(f"cannot write in {path}.", cause=str(error), remedy="--out FOLDER") from None
    try:
        yield GradingFolder(path, about)
    finally:
        lock.release()


def _own_secret() -> str:
    path = course_home() / "grading-secret"
    if not path.exists():
        path.touch(0o600)
        path.write_text(secrets.token_hex(16))
    return path.read_text().strip()


def file_name(student: str) -> str:
    safe = re.sub(r"[^\w.@-]|^\.", "_", student)[:50]
    return safe if safe == student else f"{safe}-{digest(student)[:8]}"


def load(path: Path) -> Json:
    try:
        return dict(json.loads(path.read_bytes())) if path.is_file() else {}
    except ValueError as error:
        raise CourseError(f"{path} is damaged.", cause=str(error), remedy="restore or delete it") from None


def save(path: Path, content: Any) -> None:
    """Whole or not at all, so that an interrupted batch can be resumed."""
    write_whole(path, json.dumps(content))
