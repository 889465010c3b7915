"""The race's input at each size: one plain file that every contestant reads."""

import shutil
from collections.abc import Iterator
from pathlib import Path

from course_lib.display import bytes_in, size_text
from course_lib.errors import CourseError
from course_lib.mapreduce.records import read_lines
from course_lib.mapreduce.splits import Split


def parse_size(size: int | str) -> int:
    """Bytes, from a number or from text such as "64KB" or "1.5 g"."""
    if not (count := bytes_in(size)):
        raise CourseError(f"{size!r} is not a size.", remedy='a number of bytes, or text such as "8MB"')
    return count


def write_input(files: list[Path], target: Path, size_bytes: int | None = None) -> bool:
    """Whole lines up to about this size, or all of them. True if some had to be used twice."""
    if size_bytes and 6 * size_bytes > (free := shutil.disk_usage(target.parent).free):
        raise CourseError(
            f"a race on {size_text(size_bytes)} needs six times that on disk, and {size_text(free)} is free.",
            remedy="choose smaller sizes",
        )
    rounds = 0
    with target.open("wb") as file:
        while rounds == 0 or file.tell() < (size_bytes or 0):
            rounds += 1
            for text in _texts(files):
                if size_bytes and len(text) >= (room := size_bytes - file.tell()):
                    file.write(text[: text.index(b"\n", room - 1) + 1])
                    break
                file.write(text)
            if not file.tell():
                raise CourseError("the race's input is empty.", remedy="give a file with lines of text")
    return rounds > 1


def _texts(files: list[Path]) -> Iterator[bytes]:
    for file in files:
        for _, lines in read_lines(Split(file, 0, file.stat().st_size)):
            yield b"\n".join([*lines, b""])
