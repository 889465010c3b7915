"""The kit as pip installs it, in venvs outside the clone. They borrow only the dependencies from this one."""

import os
import shutil
import subprocess
import sys
import sysconfig
import venv
from dataclasses import dataclass
from pathlib import Path

import nbformat
import pytest

from course_lib.lessons.material import CLONE
from tests.docs.pages import DOCS, blocks

pytestmark = pytest.mark.slow
PARTS = ("course_lib", "notebooks", "exercises", "solutions", "pyproject.toml", "README.md", ".gitignore")
# The kit also looks in the system's usual folders, which a test cannot empty.
FIND_NO_TOOLS = (
    "import course_lib.toolchain.prerequisites as p; p.USUAL_JAVA_HOMES = (); p.search_path = lambda: '/none'"
)
NO_JAVA_NEEDED = """
import course_lib, os, sys
from course_lib import Cluster, Job, check, expect_error

assert course_lib.__file__.startswith(sys.prefix)
job = Job(lambda line: [(len(word), 1) for word in line.split()], lambda key, ones: [(key, sum(ones))])
print(dict(job.simulate(["red fish", "old fish"]).output))
os.chdir("exercises")
check("1.1", job)
with expect_error():
    Cluster.start()
"""


@dataclass
class Installation:
    prefix: Path
    environment: dict

    @property
    def packages(self):
        return Path(sysconfig.get_path("purelib", "venv", {"base": self.prefix}))

    def run(self, *command, cwd):
        done = subprocess.run(command, cwd=cwd, env=self.environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def files(self):
        paths = (path for path in self.packages.glob("course_lib/**/*") if "__pycache__" not in path.parts)
        return {path.relative_to(self.packages): path.read_bytes() for path in paths if path.is_file()}


def install(requirement, prefix):
    venv.create(prefix, symlinks=True)
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    # The grading sandbox shows the user's own packages, so the borrowed ones are named as such.
    environment |= {"PATH": f"{prefix}/bin:{os.environ['PATH']}", "PYTHONUSERBASE": sys.prefix}
    installation = Installation(prefix, environment)
    (installation.packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    offline = ["--no-deps", "--no-index", "--no-build-isolation", "--ignore-installed", "--no-compile"]
    installation.run("python", "-m", "pip", "install", *offline, requirement, cwd=prefix)
    return installation


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    folder = tmp_path_factory.mktemp("source")
    for name in PARTS:
        (shutil.copytree if (CLONE / name).is_dir() else shutil.copy)(CLONE / name, folder / name)
    return folder


@pytest.fixture(scope="module")
def from_wheel(source, tmp_path_factory):
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel"], cwd=source, check=True)
    return install(next(source.glob("dist/*.whl")), tmp_path_factory.mktemp("wheel") / "venv")


@pytest.fixture(scope="module")
def from_git(source, tmp_path_factory):
    git = ["git", "-c", "user.name=Test", "-c", "user.email=test@localhost"]
    alone = {"PATH": os.environ["PATH"], "GIT_CONFIG_GLOBAL": os.devnull}
    for step in (["init"], ["add", "."], ["commit", "-m", "The kit"]):
        subprocess.run([*git, *step], cwd=source, env=alone, check=True, capture_output=True)
    return install(f"git+{source.as_uri()}", tmp_path_factory.mktemp("git") / "venv")


def test_a_git_address_installs_the_same_as_the_wheel(from_wheel, from_git):
    files = from_wheel.files()
    assert files == from_git.files()
    assert {path.name for path in CLONE.glob("notebooks/[!.]*.*")} <= {path.name for path in files}
    assert not [path for path in files if "solutions" in path.parts]


@pytest.mark.cluster
def test_init_and_run_give_the_first_lesson(from_wheel, cluster, tmp_path):
    from_wheel.run("course", "init", "my course", cwd=tmp_path)
    folder = tmp_path / "my course"
    for later in folder.glob("notebooks/[0-9][0-9]_*.ipynb"):
        if not later.name.startswith("01"):
            later.unlink()
    (folder / "installed.txt").write_text("".join(f"red fish number {number}\n" for number in range(3000)))
    java = {"JAVA_HOME": cluster.tools.java_home}  # conda's is found only from conda's own Python
    installation = Installation(from_wheel.prefix, from_wheel.environment | java)
    try:
        installation.run("course", "run", "-p", "text", "installed.txt", cwd=folder)
    finally:
        cluster.hdfs.rm("installed.txt", missing_ok=True)
    outputs = str([cell.get("outputs") for cell in nbformat.read(folder / "out/01_first_job.ipynb", 4).cells])
    assert "ran on YARN" in outputs and "('fish', 3000)" in outputs


def test_without_java_python_work_is_done_and_the_kit_can_be_removed(from_git, tmp_path):
    (from_git.packages / "no_tools.pth").write_text(FIND_NO_TOOLS)
    own = ("COURSE_", "XDG_", "JAVA_", "HADOOP_")
    kept = {name: value for name, value in from_git.environment.items() if not name.startswith(own)}
    bare = Installation(from_git.prefix, kept | {"HOME": str(tmp_path)})
    folder = tmp_path / "hadoop"
    bare.run("course", "init", "hadoop", cwd=tmp_path)

    said = bare.run("python", "-c", NO_JAVA_NEEDED, cwd=folder)
    assert "{3: 2, 4: 2}" in said and "1.1: correct" in said
    assert "Hadoop needs JDK 25, Maven" in said and "openjdk=25 maven gxx=16" in said

    bare.run("course", "grade", "--synthetic", "2", "--out", "marks", cwd=folder)
    assert "1002,00_synthetic,graded,9," in (folder / "marks/grades.csv").read_text("utf-8-sig")

    assert list(tmp_path.rglob("hadoop-course-kit"))
    removal = next(block for block in blocks(DOCS / "setup.md") if block.heading == "Removing everything")
    bare.run("bash", "-ec", removal.code, cwd=tmp_path)
    assert not list(tmp_path.rglob("hadoop-course-kit"))
    assert (folder / "marks/grades.csv").exists()
