"""The commands that no other group times, each as a new process."""

import shutil
import subprocess
import sys
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.harness import Row, alone, quietly
from benchmarks.on_laptop import COURSE
from course_lib import Cluster
from course_lib.lessons.material import CLONE

LINES = (
    "status",
    "start",
    "doctor",
    "exec true",
    "exec hdfs dfs -ls",
    "release 04",
    "update .",
    "handin 04",
    "run 01",
)


def commands(repeats: int) -> list[Row]:
    Cluster.start()
    with TemporaryDirectory() as folder:
        shutil.copytree(CLONE / "solutions", Path(folder, "solutions"))
        numbers = count()

        def course(line: str) -> None:
            quietly(COURSE, *line.split(), cwd=folder)

        course("init .")
        rows = [
            alone("`import course_lib`", lambda: quietly(sys.executable, "-c", "import course_lib"), repeats),
            alone("`course init`", lambda: course(f"init copy-{next(numbers)}"), repeats),
            *(alone(f"`course {line}`", lambda line=line: course(line), repeats) for line in LINES),
            alone("`course lab`, until it serves", lambda: _open_lab(folder), repeats),
        ]
        return [*rows, alone("`course stop`", lambda: course("stop"), 1)]


def _open_lab(folder: str) -> None:
    command = [COURSE, "lab", "--no-browser", "--port=0"]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as lab:
        try:
            assert any(b"is running at" in line for line in lab.stderr)
        finally:
            lab.kill()
