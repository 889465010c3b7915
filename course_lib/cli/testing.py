"""`course test`: every check, from the linter to the lessons."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryFile

import click
lazy import platformdirs

from course_lib.errors import CourseError, SetupError
lazy from course_lib.cli.scratch_home import empty_hdfs_home, scratch_home
lazy from course_lib.folders import APP_NAME
lazy from course_lib.lessons.compare import gives_stored_outputs, require_outputs
lazy from course_lib.lessons.lab import for_any_folder
lazy from course_lib.lessons.material import all_lessons, find_notebooks, kit_root

Checks = dict[str, Callable[[], bool]]
PYTEST = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider"]


@click.command("test")
@click.argument("notebooks", nargs=-1, help="Check only these lessons.")
@click.option("--quick", is_flag=True, help="Leave out what needs Java or is slow.")
def run_checks(notebooks: tuple[str, ...], quick: bool) -> None:
    """Run ruff, mypy, the import layers, pytest and nbval. Your own cluster is left alone."""
    os.environ.update(for_any_folder(os.environ))
    has_tests = not notebooks and (kit_root() / "tests").is_dir()
    checks = source_checks(kit_root(), quick=quick) if has_tests else {}
    if not notebooks and not has_tests:
        print("This copy of the kit has no tests/ folder, so only the lessons are checked.")
    for lesson in find_notebooks(list(notebooks)) if notebooks else all_lessons():
        name = f"{lesson.name} has outputs" if quick else f"nbval {lesson.name}"
        checks[name] = partial(_check_lesson, lesson, quick=quick)
    if not checks:
        raise CourseError("there are no tests and no lessons here.", remedy="run this in the course's folder")
    with scratch_home() as home, ExitStack() as background:
        use_own_caches()
        # Inside the scratch home, the tests' clusters are stopped even if pytest is killed.
        os.environ["PYTEST_DEBUG_TEMPROOT"] = str(home)
        if has_tests and not quick:  # they take as long as all the rest, and neither half fills two cores
            cluster_tests = meanwhile([*PYTEST, "-m", "cluster"], kit_root())
            checks["waiting for pytest, with Java"] = background.enter_context(cluster_tests)
        if not all_pass(checks):
            sys.exit(1)


def source_checks(root: Path, *, quick: bool) -> Checks:
    if not all(map(find_spec, ("ruff", "mypy", "importlinter", "hypothesis"))):
        raise SetupError(
            "the test tools are not installed.", remedy="./course test, or pip install -e '.[test]'"
        )
    module = [sys.executable, "-m"]
    command_lines = {
        "ruff check": [*module, "ruff", "check", "--no-cache"],
        "ruff format": [*module, "ruff", "format", "--check", "--no-cache"],
        "mypy": [*module, "mypy"],
        "import layers": ["lint-imports", "--no-cache"],
        "pytest, without Java": [*PYTEST, "-m", "not cluster and not slow" if quick else "not cluster"],
    }
    return {name: partial(_succeeds, command, root) for name, command in command_lines.items()}


def all_pass(checks: Checks) -> bool:
    """Run every check, and list the results."""
    lines, failures = [], 0
    for name, check in checks.items():
        print(f"\n== {name}", flush=True)
        started = time.monotonic()
        passed = check()
        failures += not passed
        lines.append(f"{'passed' if passed else 'FAILED'}  {time.monotonic() - started:6.1f} s  {name}")
    print("", *lines, f"{failures} of {len(checks)} checks failed." if failures else "All passed.", sep="\n")
    return not failures


@contextmanager
def meanwhile(command: list[str], root: Path) -> Iterator[Callable[[], bool]]:
    """Start a command now. The check that this yields waits for it, and shows what it printed."""
    with (
        TemporaryFile("w+", errors="replace") as output,
        subprocess.Popen(command, cwd=root, stdout=output, stderr=output) as process,
    ):

        def check() -> bool:
            status = process.wait()
            output.seek(0)
            print(output.read(), end="")
            return status == 0

        try:
            yield check
        finally:
            process.terminate()


def _succeeds(command: list[str], root: Path) -> bool:
    return subprocess.run(command, cwd=root).returncode == 0


def use_own_caches() -> None:
    # The user's own cache, not the clone and not COURSE_CACHE, which may be read-only.
    cache = platformdirs.user_cache_path(APP_NAME) / "checks"
    caches = {
        "MYPY_CACHE_DIR": str(cache / "mypy"),
        "HYPOTHESIS_STORAGE_DIRECTORY": str(cache / "hypothesis"),
        "PYTHONPYCACHEPREFIX": str(cache / "python"),
    }
    os.environ.update(caches | dict(os.environ))
    # The prefix hides all other compiled files. Without new ones, each process compiles all that it imports.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)


def _check_lesson(lesson: Path, *, quick: bool) -> bool:
    try:
        require_outputs(lesson)
        empty_hdfs_home()
        return quick or gives_stored_outputs(lesson)
    except CourseError as error:
        print(error)
        return False
