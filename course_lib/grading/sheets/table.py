"""Read a CSV file however a spreadsheet saved it, and write one in which text stays text."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from unicodedata import normalize

from bs4 import UnicodeDammit

from course_lib.drafts import replacing
from course_lib.errors import CourseError

MOST_BYTES = 20 * 2**20
_NUMBER = re.compile(r"[-+]?(\d+([.,]\d*)?|[.,]\d+)([eE][-+]?\d\d?)?")


@dataclass(frozen=True)
class Table:
    path: Path
    header: list[str]
    rows: dict[int, list[str]]  # by their number in a spreadsheet. Each is as long as the header
    separator: str

    def column(self, *titles: str) -> int | None:
        own = [tidy(title) for title in self.header]
        return next((own.index(title) for title in titles if title in own), None)

    def cell(self, row: list[str], *titles: str) -> str:
        column = self.column(*titles)
        return "" if column is None else row[column].strip()


def read_table(path: Path, is_header: Callable[[list[str]], bool], wanted: str) -> Table:
    """The header is the first row that `is_header` accepts, given its cells in lower case."""
    try:
        with path.open("rb") as file:
            content = file.read(MOST_BYTES + 1)
        if content.startswith((b"PK\x03\x04", b"\xd0\xcf")) or len(content) > MOST_BYTES:
            raise csv.Error("it is a workbook, or is over 20 MB")
        text = UnicodeDammit(content, user_encodings=["utf-8", "cp1252"]).unicode_markup or ""
        for separator in ",;\t|":
            rows = list(csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True))
            for number, header in enumerate(rows[:20], 1):
                if is_header([tidy(cell) for cell in header]):
                    return _table(path, header, dict(enumerate(rows[number:], number + 1)), separator)
    except (OSError, csv.Error) as error:
        raise CourseError(f"cannot read {path}.", cause=str(error), remedy="give a CSV file") from None
    raise CourseError(f"{path} has no header row that grading knows.", remedy=wanted)


def _table(path: Path, header: list[str], rows: dict[int, list[str]], separator: str) -> Table:
    for number, row in rows.items():
        if "".join(row[len(header) :]).strip():
            raise csv.Error(
                f"row {number} has more cells than the header. Put quotes around a cell with {separator!r}"
            )
    padded = {number: (row + [""] * len(header))[: len(header)] for number, row in rows.items()}
    return Table(
        path,
        header,
        {n: row for n, row in padded.items() if "".join(row).strip() and row != header},
        separator,
    )


def tidy(title: str) -> str:
    return " ".join(normalize("NFKC", title).replace("_", " ").casefold().split())


def id_key(student: str) -> str:
    """The same for an id before and after a spreadsheet has taken it for a number."""
    text = student.strip().removeprefix("'").casefold()
    digits = re.fullmatch(r"0*(\d+)([.,]0{1,2})?", text)
    return digits[1] if digits else text


def number_in(text: str) -> float | None:
    return float(tidy(text).replace(",", ".")) if _NUMBER.fullmatch(tidy(text)) else None


def write_table(
    path: Path, rows: Iterable[Sequence[object]], separator: str = ",", *, bom: bool = True
) -> None:
    """Excel needs the BOM to read accents. The file gets its name only when it is whole."""
    encoding = "utf-8-sig" if bom else "utf-8"
    with replacing(path) as draft, draft.open("w", encoding=encoding, errors="replace", newline="") as file:
        csv.writer(file, delimiter=separator).writerows([_as_text(cell) for cell in row] for row in rows)


def _as_text(cell: object) -> str:
    text = "" if cell is None else f"{cell:g}" if isinstance(cell, float) else str(cell)
    is_formula = text.lstrip().startswith(("=", "+", "-", "@")) and text != "-" and number_in(text) is None
    return f"'{text}" if is_formula else text
