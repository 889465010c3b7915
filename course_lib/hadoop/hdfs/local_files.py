"""Checks what `put` is given, before any byte is sent."""

import os
import re
from pathlib import Path

from course_lib.display import bytes_in
from course_lib.errors import HdfsError

CHECKSUM_BYTES = 512


def scan(source: Path) -> tuple[dict[str, int], list[str]]:
    """The files with their sizes, and the folders, relative to the source, which itself is `.`."""
    if not os.path.lexists(source):
        raise HdfsError(
            f"there is no {source} on this computer.",
            remedy=f"check the name; you are working in {Path.cwd()}",
        )
    files: dict[str, int] = {}
    folders: list[str] = []

    def visit(path: Path, above: tuple[Path, ...]) -> None:
        name = str(path.relative_to(source))
        if re.search("[:\ud800-\udfff]", name):
            raise _refusal(path, "HDFS names are UTF-8 and have no colon")
        if not os.access(path, os.R_OK):
            raise _refusal(path, "it is a broken link, or you may not read it")
        if path.is_file():
            files[name] = path.stat().st_size
        elif not path.is_dir():
            raise _refusal(path, "it is neither a file nor a folder")
        elif (real := path.resolve()) in above:
            raise _refusal(path, "it is a link to a folder that it is in")
        else:
            folders.append(name)
            for child in sorted(path.iterdir()):
                visit(child, (*above, real))

    visit(source, ())
    return files, folders


def parse_block_size(size: int | str) -> int:
    """Bytes, from a number or from Hadoop's way of writing one: `parse_block_size("64k") == 65536`."""
    if (size_bytes := bytes_in(size)) is None:
        raise HdfsError(
            f"{size!r} is not a block size.", remedy='a number of bytes, or text like "64k" or "1m"'
        )
    if size_bytes < 1024 or size_bytes % CHECKSUM_BYTES:
        nearest = max(1024, round(size_bytes / CHECKSUM_BYTES) * CHECKSUM_BYTES)
        raise HdfsError(
            f"a block cannot have {size_bytes:,} bytes.",
            cause=f"it has at least 1,024, and a whole number of {CHECKSUM_BYTES}-byte checksum chunks",
            remedy=f"block_size={nearest}",
        )
    return size_bytes


def _refusal(path: Path, cause: str) -> HdfsError:
    shown = os.fsencode(path).decode(errors="replace")
    return HdfsError(f"{shown} cannot be copied to HDFS.", cause=cause, remedy="rename it or move it away")
