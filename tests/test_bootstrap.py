"""The decisions of ./course. Stand-ins for the installers record their calls, so nothing is downloaded."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
INSTALLER = """#!/bin/sh
make() { mkdir -p "$1/bin"; cp "$0" "$1/bin/python"; }
case "$1 $2" in
    "-c "*) exit "${OLD_PYTHON:-0}" ;;
    "-m venv") echo venv >>"$CALLS"; make "$3"; touch "$3/pyvenv.cfg" ;;
    "create "*) echo "conda $*" >>"$CALLS"; make "$4" ;;
    "-m pip") for last; do :; done; echo "pip $last" >>"$CALLS"; eval "${DURING_PIP:-}" ;;
    *) shift; printf '%s|' "$PWD" "$@" ;;
esac
"""


class Clone:
    def __init__(self, tmp_path):
        self.root, self.tools, self.log = tmp_path / "My Course #2", tmp_path / "bin", tmp_path / "calls"
        self.root.mkdir()
        self.tools.mkdir()
        for name in ("course", "pyproject.toml", "environment.yml"):
            shutil.copy(ROOT / name, self.root)
        for name in (
            "cat",
            "cksum",
            "cp",
            "dirname",
            "mkdir",
            "perl",
            "rm",
            "sed",
            "sleep",
            "touch",
            "uname",
        ):
            (self.tools / name).symlink_to(shutil.which(name))
        self.add("python3")

    def add(self, name, script=INSTALLER):
        (self.tools / name).unlink(missing_ok=True)
        (self.tools / name).write_text(script)
        (self.tools / name).chmod(0o755)

    def start(self, *arguments, **settings):
        environment = {"PATH": str(self.tools), "CALLS": str(self.log), **settings}
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        command = [self.root / "course", *arguments]
        return subprocess.Popen(command, cwd="/", env=environment, start_new_session=True, **pipes)

    def calls(self, *arguments, **settings):
        """The installers that one more ./course runs."""
        self.log.write_text("")
        self.stdout, self.stderr = self.start(*arguments, **settings).communicate()
        return self.log.read_text().splitlines()


@pytest.fixture
def clone(tmp_path):
    return Clone(tmp_path)


def test_it_sets_up_once_and_passes_on_its_arguments_and_folder(clone):
    assert clone.calls("run", "a b") == ["venv", "pip ."]
    assert clone.stdout == "/|run|a b|"
    assert (clone.calls("status"), clone.stderr) == ([], "")


def test_the_test_tools_come_with_the_first_test(clone):
    (clone.root / "tests").mkdir()
    assert [clone.calls(word) for word in ("lab", "test", "test", "lab")][1:] == [["pip .[test]"], [], []]


def test_it_installs_again_after_a_change_or_a_move(clone):
    clone.calls()
    (clone.root / "pyproject.toml").write_text("changed")
    assert clone.calls() == ["pip ."]
    (clone.root / "environment.yml").write_text("changed")
    assert clone.calls() == ["venv", "pip ."]
    clone.root = clone.root.rename(clone.root.with_name("moved"))
    assert clone.calls() == ["venv", "pip ."]


def test_a_killed_install_starts_afresh_and_a_failed_one_goes_on(clone):
    clone.calls(DURING_PIP="kill -9 0")
    assert clone.calls(DURING_PIP="exit 1") == ["venv", "pip ."]
    assert (clone.stdout, "could not install" in clone.stderr) == ("", True)
    assert clone.calls() == ["pip ."]


@pytest.mark.parametrize("locker", ["flock", "perl"])
def test_two_at_once_set_up_once(clone, locker):
    if locker == "flock" and shutil.which("flock"):
        os.symlink(shutil.which("flock"), clone.tools / "flock")  # noqa: PTH211
    both = [clone.start("status", DURING_PIP="sleep 0.2") for _ in range(2)]
    assert [each.communicate()[0] for each in both] == ["/|status|"] * 2
    assert clone.log.read_text() == "venv\npip .\n"


@pytest.mark.parametrize("system", ["Linux", "Darwin"])
def test_conda_is_preferred_and_brings_bubblewrap_only_to_linux(clone, system):
    clone.add("micromamba")
    clone.add("uname", f"#!/bin/sh\necho {system}")
    create, _ = clone.calls()
    assert "--override-channels --channel conda-forge python=3.15 pip openjdk=25" in create
    assert ("bubblewrap" in create) == (system == "Linux")
    assert clone.calls(COURSE_ROUTE="venv") == ["venv", "pip ."]
    assert clone.calls() == []


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"OLD_PYTHON": "1"}, "no Python 3.15"),
        ({"COURSE_ROUTE": "conda"}, "no micromamba"),
        ({"COURSE_ROUTE": "docker"}, "COURSE_ROUTE=conda or"),
    ],
)
def test_what_is_missing_is_named(clone, settings, message):
    assert clone.calls(**settings) == []
    assert message in clone.stderr
