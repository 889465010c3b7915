import shutil

import nbformat
import pytest

from course_lib.errors import CourseError
from course_lib.grading.authoring.release import generate, write
from course_lib.grading.authoring.solutions import open_solutions
from course_lib.grading.student.update import update

QUESTION = """from course_lib.grading.questions import ValueQuestion
ValueQuestion("0.1", "x", points=1, reference=%d, hints=[])"""
GAP = "x = 1  # SOLUTION"


@pytest.fixture
def course(tmp_path, write_notebook):
    """A student's folder, and a corrected bundle beside it."""
    versions = {
        "mine": {
            "text": "md:Teh text",
            "a": GAP,
            "q": QUESTION % 1,
            "b": "y = 0",
            "old": "md:Old",
            "c": "z = 0",
        },
        "new": {"text": "md:The text", "a": GAP, "q": QUESTION % 2, "more": "md:More", "b": "y = 9"},
    }
    for name, cells in versions.items():
        with open_solutions(write_notebook(tmp_path / "00_x.ipynb", **cells)) as solutions:
            write(generate(solutions), tmp_path / name / "exercises")
    path = tmp_path / "mine/exercises/00_x.ipynb"
    notebook = nbformat.read(path, 4)
    for cell in notebook.cells:
        cell.source = {"a": "x = 42", "b": "y = 'mine'", "c": "z = 'mine'"}.get(cell.id, cell.source)
    notebook.cells[2].outputs = [nbformat.v4.new_output("stream", text="recorded")]
    notebook.cells.insert(2, nbformat.v4.new_code_cell("scratch = 1"))
    notebook.cells.insert(1, nbformat.from_dict(notebook.cells[1] | {"id": "copy", "source": "x = 41"}))
    nbformat.write(notebook, path)
    return path


@pytest.mark.parametrize("zipped", [False, True])
def test_update_takes_corrections_and_keeps_all_work(course, tmp_path, zipped):
    before, bundle = course.read_bytes(), tmp_path / "new"
    if zipped:
        bundle = tmp_path / shutil.make_archive(tmp_path / "bundle", "zip", tmp_path, "new")
    changes = "\n".join(update(bundle, tmp_path / "mine"))

    notebook = nbformat.read(course, 4)
    nbformat.validate(notebook)
    sources = [cell.source for cell in notebook.cells]
    assert "y = 9" in sources.pop(7)
    assert sources == [
        *("The text", "x = 41", "x = 42", "scratch = 1", 'check("0.1", x)'),
        *("More", "y = 'mine'", "z = 'mine'"),
    ]
    assert notebook.cells[4].outputs[0].text == "recorded"
    assert (course.parent / "backups/00_x.1.ipynb").read_bytes() == before
    for change in (
        "changed: The text",
        "added: More",
        "removed: Old",
        "kept your version",
        "new checks for 0.1",
    ):
        assert change in changes
    checks = "exercises/checks/00_x.json"
    assert (tmp_path / "mine" / checks).read_text() == (tmp_path / "new" / checks).read_text()
    assert update(bundle, tmp_path / "mine") == []


def test_releasing_over_someones_work_keeps_a_copy(course, tmp_path):
    before, files = course.read_bytes(), {course.name: (tmp_path / "new/exercises" / course.name).read_text()}
    assert [backup.read_bytes() for backup in write(files, course.parent)] == [before]
    assert write(files, course.parent) == []


def test_a_damaged_notebook_is_left_alone(course, tmp_path):
    course.write_text("{half")
    assert "Left alone" in update(tmp_path / "new", tmp_path / "mine")[0]
    assert course.read_text() == "{half"


def test_something_else_is_not_a_bundle(course, tmp_path):
    with pytest.raises(CourseError, match="not a course bundle"):
        update(course, tmp_path / "mine")


def test_a_bundle_that_is_not_there_is_named(course, tmp_path):
    with pytest.raises(CourseError, match=r"there is no file or folder .*typo\.zip"):
        update(tmp_path / "typo.zip", tmp_path / "mine")
