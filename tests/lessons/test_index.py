import re
from zipfile import ZipFile

from course_lib.grading.authoring.bundle import build_bundle
from course_lib.lessons.material import CLONE, notebooks_in
from course_lib.lessons.notebook_files import read_notebook

NOTEBOOKS = CLONE / "notebooks"
PAGES = ["00_index.ipynb", "commands.md", "glossary.md", "further_reading.md"]


def linked_from(page):
    if page.suffix == ".md":
        text = page.read_text("utf-8")
    else:
        text = "\n".join(cell.source for cell in read_notebook(page).cells if cell.cell_type == "markdown")
    return {(page.parent / link).resolve() for link in re.findall(r"\]\(([\w./-]+\.(?:md|ipynb))[#)]", text)}


def test_the_index_links_to_every_lesson_exercise_and_page():
    material = {*notebooks_in(NOTEBOOKS), *notebooks_in(CLONE / "exercises"), *NOTEBOOKS.glob("*.md")}
    assert material - linked_from(NOTEBOOKS / PAGES[0]) == {NOTEBOOKS / PAGES[0]}


def test_the_index_opens_where_no_cluster_can_run():
    code = [cell.source for cell in read_notebook(NOTEBOOKS / PAGES[0]).cells if cell.cell_type == "code"]
    assert code and "Cluster" not in "".join(code)


def test_links_lead_to_files_that_students_have():
    links = set().union(*map(linked_from, [*notebooks_in(NOTEBOOKS), *NOTEBOOKS.glob("*.md")]))
    assert [link for link in links if not link.is_file()] == []
    assert {link.parent.name for link in links} == {"notebooks", "exercises"}  # an installed kit has no docs/


def test_a_bundle_of_one_lesson_has_the_pages(tmp_path):
    with ZipFile(build_bundle(tmp_path / "b", CLONE / "exercises", ["1"])) as bundle:
        assert {f"b/notebooks/{page}" for page in PAGES} <= set(bundle.namelist())
