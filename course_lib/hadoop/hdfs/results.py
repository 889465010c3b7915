"""What `cluster.hdfs` returns. The text forms have no ids, ports, times or user names."""

import re
import shlex
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path, PurePosixPath
from urllib.parse import quote

from course_lib.display import count_text, size_text
lazy from course_lib.views import render


@dataclass(frozen=True, repr=False)
class Stored:
    """A file or folder that `put` has stored. Use it as a job's input, or wherever a path goes."""

    path: str
    files: int
    size_bytes: int
    blocks: int
    block_size: int
    replication: int
    uploaded: bool
    source: Path
    options: str = ""

    @property
    def command(self) -> str:
        """What does the same in a terminal."""
        return self._command(str(self.source))

    def _command(self, source: str) -> str:
        # `hdfs dfs -put` reads its local path as a URI.
        escaped = re.sub(r"[ #%?\[\]{}]", lambda found: quote(found[0]), source)
        return f"hdfs dfs{self.options} -put {shlex.quote(escaped)} {shlex.quote(self.path)}"

    def __str__(self) -> str:
        return self.path

    def _repr_html_(self) -> str:
        return render("stored", stored=self)

    def __repr__(self) -> str:
        source = f".../{self.source.name}" if self.source.is_absolute() else str(self.source)
        return (
            f"{self.path}: {count_text(self.files, 'file')}, {size_text(self.size_bytes)}, "
            f"{count_text(self.blocks, 'block')} of up to {size_text(self.block_size)}, "
            f"{count_text(self.replication, 'replica')} of each\n$ {self._command(source)}"
        )


@dataclass(frozen=True, repr=False)
class Entry:
    """One line of `hdfs dfs -ls`. The path is relative if it is inside the user's HDFS home."""

    path: str
    is_folder: bool
    size_bytes: int
    replication: int
    block_size: int
    modified: datetime

    @property
    def name(self) -> str:
        return PurePosixPath(self.path).name

    def __str__(self) -> str:
        return self.path

    def __repr__(self) -> str:
        if self.is_folder:
            return f"{'folder':>9}  {'':<10}  {self.path}"
        return f"{size_text(self.size_bytes):>9}  {count_text(self.replication, 'replica'):<10}  {self.path}"


@dataclass(frozen=True, repr=False)
class Block:
    """One block of a file, and the nodes that hold a replica of it."""

    path: str
    index: int
    offset: int
    size_bytes: int
    nodes: tuple[str, ...]

    def __repr__(self) -> str:
        where = ", ".join(self.nodes) or "no live node"
        size = size_text(self.size_bytes)
        return f"{self.path} block {self.index}: {size} at byte {self.offset:,}, on {where}"
