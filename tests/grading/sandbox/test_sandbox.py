import json
import os
import shutil
import subprocess
import sys
import sysconfig
import venv
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from course_lib.errors import CourseError, SetupError
from course_lib.folders import LIBRARY
from course_lib.grading.sandbox import client
from course_lib.grading.sandbox.client import Sandbox

pytestmark = pytest.mark.slow
HOGS = """import os, time
children = []
for _ in range(4):
    if not (child := os.fork()):
        kept = b"x" * 200 * 2**20
        time.sleep(600)
print(os.waitstatus_to_exitcode(os.wait()[1]))"""


def task(*sources):
    return {"sources": sources, "requests": [], "cell_limit_s": 60}


def said(result):
    return [
        "".join(output["text"] for output in cell["outputs"]).strip() for cell in result["notebook"]["cells"]
    ]


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    """A folder that the sandbox shows, with a private one inside."""
    folder = tmp_path_factory.mktemp("data")
    (folder / "private").mkdir()
    for name in ("book.txt", "private/answer.txt", "sheet.csv"):
        (folder / name).write_text("text")
    folder.chmod(0o755)
    return folder


@pytest.fixture(scope="module")
def sandbox(data):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("COURSE_DATA", str(data))
        patch.setenv("INSTRUCTORS_TOKEN", "private")
        sandbox = Sandbox([data / "private", data / "sheet.csv"], 600, 120)
    with closing(sandbox):
        yield sandbox


def test_private_paths_inside_shown_ones_are_covered(sandbox, data):
    assert said(sandbox.sit(task(f"!grep -rls text {data}"), {})) == [str(data / "book.txt")]


def test_no_privileges_no_variables_and_nothing_to_write_on(sandbox):
    status, variables, *writes = said(
        sandbox.sit(
            task(
                "print(open('/proc/self/status').read())",
                "print(open('/proc/self/environ').read())",
                *(f"open('{folder}/new.py', 'w')" for folder in (LIBRARY, "", "/dev")),
            ),
            {},
        )
    )
    assert "CapPrm:\t0000000000000000" in status
    assert "NoNewPrivs:\t1" in status
    assert "COURSE_CACHE" in variables
    assert "INSTRUCTORS_TOKEN" not in variables
    assert all("Read-only" in error or "Permission" in error for error in writes)


def test_nothing_passes_from_one_sitting_to_the_next(sandbox):
    sandbox.sit(task("mine = 1", "open('/tmp/left', 'w')"), {"mine.txt": b""})
    cells = task("import os; print('mine' in dir(), os.path.exists('/tmp/left'), os.listdir())")
    assert said(sandbox.sit(cells, {})) == ["False False []"]


def test_memory_is_capped_over_all_processes_and_so_is_the_disk(sandbox):
    fills = "for n in range(99): open(str(n), 'wb').write(bytes(2**24))"
    killed, disk = said(sandbox.sit(task(HOGS), {})) + said(sandbox.sit(task(fills), {}))
    assert killed == "-9"
    assert "No space left" in disk


def test_a_notebook_has_a_deadline():
    with closing(Sandbox([], 600, 0.3)) as sandbox, pytest.raises(CourseError, match=r"stopped after 0\.3 s"):
        sandbox.sit(task("import time; time.sleep(50)"), {})


def test_a_sandbox_that_cannot_start_gives_its_reason(monkeypatch):
    monkeypatch.setattr(client.view, "mounts", lambda private: ["--ro-bind", "/no/such/folder", "/x"])
    with closing(Sandbox([], 600, 60)) as sandbox, pytest.raises(SetupError, match="/no/such/folder"):
        sandbox.prove()


AS_USER = """
import json, sys
from course_lib.grading.sandbox.client import Sandbox
sandbox = Sandbox([], 600, 120)
sandbox.prove()
print(json.dumps(sandbox.sit(json.loads(sys.argv[1]), {})))
sandbox.close()
"""
COUNTS_FORKS = """import os
try:
    for count in range(400):
        os.posix_spawnp("sleep", ["sleep", "600"], {})
except BlockingIOError:
    print("capped")"""


def test_an_ordinary_user_with_the_environment_inside_the_clone():
    with TemporaryDirectory() as name:
        Path(name).chmod(0o755)
        clone = Path(name, "My Course #2")
        shutil.copytree(LIBRARY, clone / "course_lib")
        (clone / "solutions").mkdir()
        (clone / "pyproject.toml").touch()
        venv.create(environment := clone / ".course-env", symlinks=True)
        Path(name, "python").symlink_to(Path(sys.executable).resolve())
        (environment / "bin/python").unlink()
        (environment / "bin/python").symlink_to(Path(name, "python"))
        packages = Path(sysconfig.get_path("purelib", vars={"base": environment}))
        # A private view of the machine lends the new environment our packages, and opens root's home if
        # Python is there, so that nothing has to be installed.
        command = ["bwrap", "--dev-bind", "/", "/", "--ro-bind", sysconfig.get_path("purelib"), packages]
        for editable in Path(sysconfig.get_path("purelib")).glob("*hadoop_course_kit*.pth"):
            (path := clone / "editable.pth").write_text(str(clone))
            command += ["--ro-bind", path, packages / editable.name]
        variables = {"PATH": os.environ["PATH"], "HOME": str(clone / "home"), "PYTHONPATH": str(clone)}
        (clone / "home").mkdir()
        (clone / "home").chmod(0o777)
        user = os.getuid() or 65534
        if os.getuid() == 0 and Path(sys.base_prefix).is_relative_to(Path.home()):
            command += ["--tmpfs", Path.home(), "--dir", Path(sys.base_prefix).parent]
            command += ["--ro-bind", sys.base_prefix, sys.base_prefix]
        if os.getuid() == 0:
            command += ["setpriv", f"--reuid={user}", f"--regid={user}", "--clear-groups"]
        command += [environment / "bin/python"]
        status = "print(open('/proc/self/status').read())"
        cells = task(
            f"import os; print(os.getuid(), sorted(os.listdir({str(clone)!r})))", status, COUNTS_FORKS
        )
        done = subprocess.run(
            [*command, "-c", AS_USER, json.dumps(cells)],
            env=variables,
            cwd=clone,
            capture_output=True,
            text=True,
        )
    assert done.returncode == 0, done.stderr
    seen, status, forks = said(json.loads(done.stdout))
    assert seen == f"{user} ['.course-env', 'course_lib']"
    assert "CapPrm:\t0000000000000000" in status
    assert forks == "capped"
