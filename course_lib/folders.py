"""Where the kit keeps things on this machine."""

import os
from pathlib import Path

import platformdirs

APP_NAME = "hadoop-course-kit"
LIBRARY = Path(__file__).resolve().parent


def course_home() -> Path:
    """One user's clusters and their data. Private to that user."""
    home = _from_environment("COURSE_HOME", platformdirs.user_data_path(APP_NAME))
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    return home


def course_cache() -> Path:
    """Jars, builds and data sets. A whole class can share one, read-only."""
    return _from_environment("COURSE_CACHE", platformdirs.user_cache_path(APP_NAME))


def _from_environment(variable: str, default: Path) -> Path:
    return Path(os.environ.get(variable) or default).expanduser().resolve()
