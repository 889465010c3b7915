import json
import sys

import nbformat
import pytest

from course_lib import CourseError
from course_lib.lessons.execute import copy_paths
from course_lib.lessons.material import find_notebooks
from course_lib.lessons.notebook_files import read_notebook
from course_lib.lessons.parameters import values_for


def printed(path):
    cells = nbformat.read(path, 4).cells
    return "".join(output.get("text", "") for cell in cells for output in cell.get("outputs", []))


@pytest.mark.slow
def test_all_lessons_run_and_a_failed_one_is_reported_and_kept(course, lesson, folder):
    lesson("01_bad.ipynb", "print('before')", "int('x')", "print('after')")
    lesson(
        "02_good.ipynb",
        "# parameters\ntext = 'speeches'\nn = 1",
        "%%writefile mapper.py\npass",
        "import sys, course_lib\nprint(sys.prefix, n + 1, course_lib.dataset(text).read_text())",
        "print(open('beside.txt').read())",
        "from course_lib.folders import course_home\nprint(course_home())",
    )
    lesson("03_exit.ipynb", "raise SystemExit(0)", "1")
    (folder / "my book.txt").write_text("mine")
    (folder / "notebooks/beside.txt").write_text("shipped")
    result = course("run", "-p", "text", "my book.txt", "--out", "done", "-p", "n", "-5")
    assert result.returncode == 1
    assert "01_bad.ipynb stopped in cell [2]" in result.stderr
    assert "03_exit.ipynb exited before its last cell" in result.stderr
    assert "2 of 3 notebooks failed" in result.stderr
    assert "ValueError: invalid literal" in result.stderr
    assert "Traceback" not in result.stderr and "WARNING" not in result.stderr
    assert printed(folder / "done/01_bad.ipynb") == "before\n"
    assert f"{sys.prefix} -4 mine\nshipped\n{folder.parent}/home" in printed(folder / "done/02_good.ipynb")
    assert not list(folder.rglob("mapper.py"))


@pytest.mark.slow
def test_a_refreshed_lesson_is_impersonal_and_passes_nbval_until_a_count_changes(course, lesson, folder):
    path = lesson(
        "01_a.ipynb",
        "%%writefile mapper.py\npass",
        "import getpass, os, random\nfrom course_lib.display import progress\n"
        "with progress('working'):\n    print(os.getcwd(), flush=True)\n"
        "print(os.environ['COURSE_HOME'], f'/user/{getpass.getuser()}/books')\n"
        "print(f'localhost:{random.randint(20000, 30000)} took {random.random():.3f} s for', 6 * 7)",
    )
    assert course("run", "--refresh").returncode == 0
    assert printed(path).splitlines()[1:3] == [
        "/home/student/course/notebooks",
        "/home/student/.local/share/hadoop-course-kit /user/student/books",
    ]
    cell = json.loads(path.read_text())["cells"][1]
    assert (len(cell["outputs"]), cell["metadata"]) == (1, {"tags": []})
    assert "papermill" not in path.read_text()
    assert course("test", "01").returncode == 0
    path.write_text(path.read_text().replace("for 42", "for 43"))
    result = course("test", "01")
    assert (result.returncode, "Cell outputs differ" in result.stdout) == (1, True)
    assert list(path.parent.iterdir()) == [path]


@pytest.mark.slow
def test_a_lesson_without_outputs_does_not_pass(course, lesson):
    lesson("01_a.ipynb", "print(1)")
    result = course("test", "01")
    assert (result.returncode, "course run --refresh 01_a" in result.stdout) == (1, True)


def test_a_parameter_is_read_like_its_default_and_goes_to_the_notebooks_that_have_it(lesson):
    first = lesson("01_a.ipynb", "# parameters\ntext: str = 'a'\nn = 3\nfast = True\nsizes = [1]")
    notebooks = [read_notebook(first), read_notebook(lesson("02_b.ipynb", "n = 1"))]
    given = {"text": "007", "n": "007", "fast": "false", "sizes": "[2, 3]"}
    assert values_for(notebooks, given) == [{"text": "007", "n": 7, "fast": False, "sizes": [2, 3]}, {}]
    for bad, advice in [({"txet": "x"}, "-p text"), ({"n": "many"}, "a number"), ({"fast": "2"}, "True")]:
        with pytest.raises(CourseError, match=advice):
            values_for(notebooks, bad)


def test_notebooks_are_found_by_path_folder_or_number(lesson, folder, monkeypatch):
    first, second = lesson("01_first.ipynb"), lesson("02_second.ipynb")
    monkeypatch.chdir(folder)
    assert find_notebooks([]) == find_notebooks(["notebooks"]) == [first, second]
    assert find_notebooks(["02", "notebooks/02_second.ipynb"]) == [second]
    lesson("10_tenth.ipynb")
    assert find_notebooks(["1"]) == [first]
    with pytest.raises(CourseError, match="notebooks/01_first"):
        find_notebooks(["01_frist.ipynb"])


def test_an_executed_copy_never_replaces_work_or_another_copy(lesson, folder):
    path = lesson("01_a.ipynb")
    for source in (path, folder / "exercises/01_a.ipynb"):
        with pytest.raises(CourseError, match="would overwrite"):
            copy_paths([source], path.parent)
    assert len(set(copy_paths([path, folder / "exercises/01_a.ipynb"], folder / "out"))) == 2


@pytest.mark.parametrize("content", [b"", b"{", b"[]", b"{}", b"\xff", b'{"nbformat": 4.0, "cells": []}'])
def test_a_broken_notebook_is_named(tmp_path, content):
    (tmp_path / "a.ipynb").write_bytes(content)
    with pytest.raises(CourseError, match=r"a\.ipynb is not a readable notebook"):
        read_notebook(tmp_path / "a.ipynb")
