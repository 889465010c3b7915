"""Books from Project Gutenberg, by number."""

import hashlib
import os
from pathlib import Path

lazy import pooch

from course_lib.datasets.store import provided, stored
from course_lib.display import progress
from course_lib.errors import SetupError

GUTENBERG = "https://www.gutenberg.org"


def ulysses() -> Path:
    return book(4300, name="ulysses.txt")


def book(number: int, *, name: str | None = None) -> Path:
    """The book from COURSE_DATA or else from the web, under the same name either way."""
    name = name or f"{number}.txt"
    # Gutenberg's spellings: ASCII, UTF-8, generated UTF-8 and Latin-1.
    local = provided(name, f"{number}.txt", f"{number}-0.txt", f"pg{number}.txt", f"{number}-8.txt")
    if local is None:
        return stored(name, "gutenberg", lambda path: _download(number, path))
    text = local.read_bytes()  # editions differ, so the content is the version
    return stored(name, f"book-{hashlib.sha256(text).hexdigest()[:12]}", lambda path: path.write_bytes(text))


def _download(number: int, path: Path) -> None:
    site = os.environ.get("COURSE_GUTENBERG") or GUTENBERG
    url = f"{site.rstrip('/')}/cache/epub/{number}/pg{number}.txt"
    summary = f"could not download book {number} from {url}."
    remedy = f"check the number and the network, or put {number}.txt in the folder that COURSE_DATA names"
    try:
        with progress(f"Downloading book {number}"):
            pooch.HTTPDownloader(timeout=30)(url, str(path), None)
    except OSError as error:
        raise SetupError(summary, cause=str(error), remedy=remedy) from error
    # Gutenberg revises its files, so there is no checksum to catch a network's log-in page.
    start = path.read_bytes().lstrip()[:20].lower()
    if not start or start.startswith((b"<!doctype", b"<html")):
        raise SetupError(summary, cause="the answer was empty or a web page, not a book", remedy=remedy)
