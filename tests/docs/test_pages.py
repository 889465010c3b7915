import ast
import re
from urllib.parse import unquote

import pytest

import course_lib
from course_lib.cli import app
from tests.docs.pages import DOCS, PAGES, README, ROOT, first_column, inline, name_of, tokens


def links(page):
    """Each local link, as a file and an anchor."""
    targets = [link.attrs["href"] for link in inline(page, "link_open")]
    targets += [image.attrs["src"] for image in inline(page, "image")]
    parts = [unquote(target).partition("#") for target in targets if "://" not in target]
    return {((page.parent / file).resolve() if file else page.resolve(), anchor) for file, _, anchor in parts}


def anchors(page):
    found = tokens(page)
    headings = [found[n + 1].content for n, token in enumerate(found) if token.type == "heading_open"]
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def texts_in(source):
    """Its strings, with … for each field of an f-string."""
    for node in ast.walk(ast.parse(source.read_text("utf-8"))):
        if isinstance(node, ast.JoinedStr):
            yield "".join(part.value if isinstance(part, ast.Constant) else "…" for part in node.values)
        elif isinstance(node, ast.Constant) and isinstance(node.value, str):
            yield node.value


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_links_lead_somewhere(page):
    for file, anchor in links(page):
        assert file.exists()
        assert not anchor or anchor in anchors(file)


def test_the_index_has_every_page_and_the_readme_every_lesson():
    index = DOCS / "README.md"
    assert {page.resolve() for page in PAGES if page != index} <= {file for file, _ in links(index)}
    lessons = {path.resolve() for path in ROOT.glob("notebooks/[0-9][0-9]_*.ipynb") if path.name > "01"}
    assert lessons <= {file for file, _ in links(README)}


def test_the_reference_has_every_export_and_command_and_no_other():
    entries = first_column(DOCS / "reference.md")
    commands = {entry.split()[1] for entry in entries if entry.startswith("course ")}
    names = {re.match(r"\w+", entry)[0] for entry in entries if not entry.startswith(("course ", "COURSE_"))}
    assert commands == set(app.commands)
    assert names == set(course_lib.__all__)


def test_each_quoted_error_and_setting_is_in_the_source():
    texts = [text for source in ROOT.glob("course_lib/**/*.py") for text in texts_in(source)]
    everything = "\0".join([*texts, (ROOT / "course").read_text()])
    quotes = first_column(DOCS / "troubleshooting.md")
    settings = [entry for entry in first_column(DOCS / "reference.md") if entry.startswith("COURSE_")]
    assert quotes and settings
    assert [quote for quote in (*quotes, *settings) if quote not in everything] == []
