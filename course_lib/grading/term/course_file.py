"""course.toml, in the solutions folder. Every setting is optional, and so is the file."""

import math
import tomllib
from dataclasses import dataclass, field, fields, replace
from datetime import UTC, datetime, tzinfo
from difflib import get_close_matches
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

from course_lib.errors import CourseError
from course_lib.grading.plain import Json
from course_lib.grading.term.dates import moment
from course_lib.lessons.material import notebooks_in

FILE_NAME = "course.toml"
FORMAT = 1
KINDS = {int: "a whole number", float: "a number", str: "text in quotes", list: "a list", dict: "a table"}


@dataclass(frozen=True)
class Lesson:
    due: datetime | None = None
    grace_minutes: float = 0.0
    penalty_per_day: float = 0.0  # percent of the score, for each day or part of one
    extensions: dict[str, datetime] = field(default_factory=dict)  # by student
    submitted: dict[str, datetime] = field(default_factory=dict)  # by student, where no sheet says
    void: list[str] = field(default_factory=list)
    parameters: Json = field(default_factory=dict)
    column: str = ""  # in Canvas's gradebook


@dataclass(frozen=True)
class Course:
    format: int = FORMAT
    term: str = ""
    secret: str = ""
    time_zone: str = ""
    grace_minutes: float = 0.0
    penalty_per_day: float = 0.0
    cell_limit_s: float = 30.0
    notebook_limit_s: float = 900.0
    memory_mb: int = 2048
    lessons: dict[str, Lesson] = field(default_factory=dict)  # by the exercise's name, or a lesson's number

    @property
    def zone(self) -> tzinfo:
        return ZoneInfo(self.time_zone) if self.time_zone else UTC

    def lesson(self, exercise: str) -> Lesson:
        return self.lessons.get(exercise, Lesson())


def read_course(solutions: Path) -> Course:
    path = solutions / FILE_NAME
    if not path.exists():
        return Course()
    try:
        return _course(tomllib.loads(path.read_text("utf-8-sig")), solutions)
    except (ValueError, OSError) as error:
        remedy = "save it as UTF-8" if isinstance(error, UnicodeError) else "see docs/grading.md"
        raise CourseError(f"{path} cannot be used.", cause=str(error), remedy=remedy) from None


def _course(table: Json, solutions: Path) -> Course:
    if isinstance(table.get("format"), int) and table["format"] > FORMAT:
        raise ValueError("it is from a later version of the kit")
    course = replace(Course(**_checked(table, Course(), "the file")), lessons={})
    try:
        zone = course.zone
    except LookupError, ValueError, OSError:
        raise ValueError(f'{course.time_zone!r} is not a time zone, such as "Europe/London"') from None
    if min(course.cell_limit_s, course.notebook_limit_s) < 1 or course.memory_mb < 256:
        raise ValueError("a time limit must be at least 1 s, and memory_mb at least 256")
    inherited = {name: getattr(course, name) for name in ("grace_minutes", "penalty_per_day")}
    for key, settings in table.get("lessons", {}).items():
        settings = inherited | _checked(settings, Lesson(), f"lessons.{key}")
        if "due" in settings:
            if not course.time_zone:
                raise ValueError('a deadline needs a time zone, such as time_zone = "Europe/London"')
            settings["due"] = moment(settings["due"], zone)
        for name in ("extensions", "submitted"):
            settings[name] = {who: moment(when, zone) for who, when in settings.get(name, {}).items()}
        if (exercise := _exercise(key, solutions)) in course.lessons:
            raise ValueError(f"it has two tables for {exercise}")
        course.lessons[exercise] = Lesson(**settings)
    return course


def _exercise(key: str, solutions: Path) -> str:
    found = [path.stem for path in notebooks_in(solutions, key)]
    if len(found) != 1 and key not in found:
        raise ValueError(f"lessons.{key} must be the start of one notebook's name in {solutions}")
    return key if key in found else found[0]


def _checked(table: Any, defaults: Course | Lesson, where: str) -> Json:
    """A mistyped setting is refused, since passing over it would change marks."""
    if not isinstance(table, dict):
        raise ValueError(f"{where} must be a table")
    known = [each.name for each in fields(defaults)]
    for name, value in table.items():
        if name not in known:
            choices = get_close_matches(name.lower(), known, n=1) or known
            raise ValueError(f"{where} has no setting {name!r}. Did you mean {' or '.join(choices)}?")
        kind = type(getattr(defaults, name))
        if kind in KINDS and type(value) not in ((int, float) if kind is float else (kind,)):
            raise ValueError(f"{name} in {where} must be {KINDS[kind]}, not {value!r}")
        if kind is float and not 0 <= value < math.inf:
            raise ValueError(f"{name} in {where} must be 0 or more")
    if 0 < table.get("penalty_per_day", 0) < 1:
        raise ValueError(f"penalty_per_day in {where} is a percentage: write 10 for a tenth")
    return table
