"""`cluster.hdfs`: files in and out of HDFS. Paths are relative to /user/NAME, as in `hdfs dfs`."""

import io
import os
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Any, BinaryIO

from course_lib.display import Rows, progress
from course_lib.errors import HdfsError
from course_lib.hadoop.gateway.client import Gateway
from course_lib.hadoop.hdfs import calls, upload
from course_lib.hadoop.hdfs.contents import CHUNK_BYTES, download, read_range
from course_lib.hadoop.hdfs.local_files import parse_block_size, scan
from course_lib.hadoop.hdfs.results import Block, Entry, Stored
from course_lib.hadoop.watchdog import Watchdog

HdfsPath = str | PurePosixPath | Stored | Entry
LocalPath = str | os.PathLike[str]
MAX_BLOCKS = 50_000
MAX_READ_BYTES = 256 * 1024 * 1024


class Hdfs:
    def __init__(
        self, gateway: Gateway, node_name: Callable[[str], str] = str, watchdog: Watchdog | None = None
    ) -> None:
        self._watchdog = watchdog or Watchdog()
        self._gateway = gateway
        self._node_name = node_name

    def put(
        self,
        local: LocalPath,
        path: HdfsPath | None = None,
        *,
        block_size: int | str | None = None,
        replication: int | None = None,
        overwrite: bool = False,
    ) -> Stored:
        """Copy a local file or folder to HDFS, unless it is there already.

        cluster.hdfs.put("trips.csv")
        cluster.hdfs.put("trips.csv", "small-blocks.csv", block_size="64k", replication=2)
        """
        source = Path(os.path.abspath(Path(local).expanduser()))  # noqa: PTH100 (a link keeps its name)
        files, folders = scan(source)
        target = self._target(source, path)
        block_bytes = None if block_size is None else parse_block_size(block_size)
        if replication is not None and (type(replication) is not int or not 1 <= replication <= 512):
            raise HdfsError(f"replication is a number of copies from 1 up, not {replication!r}.")
        usual_block, usual_replication = self._gateway.call(upload.defaults)
        block, copies = block_bytes or usual_block, replication or usual_replication
        blocks = sum(-(-size // block) for size in files.values())
        if blocks > MAX_BLOCKS:
            raise HdfsError(
                f"{source} would take {blocks:,} blocks, and put stores up to {MAX_BLOCKS:,} at a time.",
                remedy="a larger block_size, or fewer and larger files",
            )
        plan = upload.Upload(source, target, files, folders, block, copies, overwrite)
        size = sum(files.values())
        uploaded = self._upload(plan, size)
        settings = {"dfs.blocksize": block_bytes, "dfs.replication": replication}
        options = "".join(f" -D {name}={value}" for name, value in settings.items() if value)
        return Stored(
            target, len(files), size, blocks, block, copies, uploaded, Path(local).expanduser(), options
        )

    def get(self, path: HdfsPath, local: LocalPath = ".", *, overwrite: bool = False) -> Path:
        """Copy a file or folder from HDFS to this computer: `cluster.hdfs.get("trips.csv", "copy.csv")`."""
        top, target = self.stat(path), Path(local).expanduser()
        if _means_into(os.fspath(local)) or (target.is_dir() and not top.is_folder):
            target /= top.name
        size = sum(each.size_bytes for each in self.ls(path, recursive=True))
        with progress(f"Copying {top.name} from HDFS", size) as advance:
            check = partial(self._watchdog.check_files, f"the copy of {top.name}")
            arguments = _text(path), target.absolute(), overwrite
            self._gateway.call(download, *arguments, on_progress=advance, check=check)
        return target

    def ls(self, path: HdfsPath = ".", *, recursive: bool = False) -> list[Entry]:
        """What is in a folder: `cluster.hdfs.ls("speeches")`."""
        return Rows(self._gateway.call(calls.ls, _text(path), recursive))

    def glob(self, pattern: HdfsPath) -> list[Entry]:
        """The files and folders that match, by Hadoop's rules: `cluster.hdfs.glob("out/part-*")`."""
        return Rows(self._gateway.call(calls.glob, _text(pattern)))

    def stat(self, path: HdfsPath) -> Entry:
        """The size and kind of one file or folder."""
        entry: Entry = self._gateway.call(calls.stat, _text(path))
        return entry

    def exists(self, path: HdfsPath) -> bool:
        return bool(self._gateway.call(calls.exists, _text(path)))

    def mkdir(self, path: HdfsPath) -> None:
        """Make a folder and its parents, if they are not there yet."""
        self._gateway.call(calls.mkdir, _text(path))

    def rm(self, path: HdfsPath, *, recursive: bool = False, missing_ok: bool = False) -> None:
        """Remove a file, or with `recursive=True` a folder. There is no trash."""
        self._gateway.call(calls.rm, _text(path), recursive, missing_ok, self._watchdog.owns_cluster)

    def blocks(self, path: HdfsPath) -> list[Block]:
        """Each block of a file, or of all files in a folder, and the nodes that hold it."""
        found: list[Block] = self._gateway.call(calls.blocks, _text(path))
        names = {address: self._node_name(address) for address in {a for each in found for a in each.nodes}}
        return Rows(replace(each, nodes=tuple(sorted(names[a] for a in each.nodes))) for each in found)

    def open(self, path: HdfsPath) -> BinaryIO:
        """A binary file to read or seek in, fetched a piece at a time."""
        entry = self.stat(path)
        if entry.is_folder:
            raise HdfsError(f"{path} is a folder.", remedy=f"cluster.hdfs.ls({str(path)!r}) lists its files")
        buffer_bytes = min(CHUNK_BYTES, entry.size_bytes + 1)
        return io.BufferedReader(_RemoteFile(self._gateway, entry), buffer_bytes)

    def read(self, path: HdfsPath, size_bytes: int | None = None) -> str:
        """A file's text, or its first bytes as text: `cluster.hdfs.read("trips.csv", 200)`."""
        if size_bytes is None and self.stat(path).size_bytes > MAX_READ_BYTES:
            raise HdfsError(
                f"{path} is too large to read into memory at once.",
                remedy=f"cluster.hdfs.read({str(path)!r}, 1000), or a loop over cluster.hdfs.open(...)",
            )
        with self.open(path) as file:
            return file.read(-1 if size_bytes is None else size_bytes).decode(errors="replace")

    def _upload(self, plan: upload.Upload, size_bytes: int) -> bool:
        work = f"the copy of {plan.source.name}"
        check = partial(self._watchdog.check_files, work)
        refusal = self._watchdog.lack_of_room(work, size_bytes, plan.replication)
        with progress(f"Copying {plan.source.name} to HDFS", size_bytes) as advance:
            try:
                return bool(
                    self._gateway.call(upload.upload, plan, refusal, on_progress=advance, check=check)
                )
            except HdfsError as error:
                check()
                raise self._watchdog.lack_of_room(work) or error from None

    def _target(self, source: Path, path: HdfsPath | None) -> str:
        target = "." if path is None else _text(path)
        if _means_into(target) or (source.is_file() and self.exists(target) and self.stat(target).is_folder):
            target = f"{target.rstrip('/')}/{source.name}"
        return _text(target.removeprefix("./"))


def _text(path: HdfsPath) -> str:
    text = str(path)
    if not text or not isinstance(path, HdfsPath):
        raise HdfsError(f"{path!r} is not an HDFS path.", remedy='a string such as "speeches"')
    if ":" in text and not text.startswith("hdfs://"):
        raise HdfsError(f"{text} is not an HDFS path: HDFS allows no colon in a name.")
    return text


def _means_into(path: str) -> bool:
    return path.rpartition("/")[2] in ("", ".", "..", "~")


class _RemoteFile(io.RawIOBase):
    """Holds nothing open in the gateway, so it outlives a restart of it and needs no closing."""

    def __init__(self, gateway: Gateway, entry: Entry) -> None:
        self._gateway, self._entry, self._position = gateway, entry, 0
        self.name = entry.path

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        self._position = max(0, offset + (0, self._position, self._entry.size_bytes)[whence])
        return self._position

    def readinto(self, buffer: Any) -> int:
        size = min(len(buffer), CHUNK_BYTES, self._entry.size_bytes - self._position)
        if size <= 0:
            return 0
        data = self._gateway.call(read_range, self._entry, self._position, size)
        buffer[: len(data)] = data
        self._position += len(data)
        return len(data)

    def readall(self) -> bytes:
        return b"".join(iter(lambda: self.read(CHUNK_BYTES), b""))
