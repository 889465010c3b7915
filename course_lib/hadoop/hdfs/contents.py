"""The bytes of HDFS's files, as the gateway writes them, and reads them through pydoop.hdfs."""

import filecmp
import os
import shutil
import tempfile
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

from course_lib.errors import HdfsError
from course_lib.hadoop.gateway.jvm import java
from course_lib.hadoop.hdfs.calls import (
    REASONS,
    absolute,
    blocks,
    explained,
    filesystem,
    java_path,
    stat,
    tree,
)
from course_lib.hadoop.hdfs.parallel import Steps, in_parallel
from course_lib.hadoop.hdfs.results import Entry

UNNAMED_JAVA_ERROR = 255  # pydoop's errno, unless a file is missing or forbidden
BUFFER_BYTES = 4096
BULK_PACKET_BYTES = 512 * 1024
CHUNK_BYTES = 1024 * 1024


@cache
def pydoop_filesystem() -> Any:
    import pydoop.hdfs

    return pydoop.hdfs.hdfs()


def pydoop_name(path: str) -> str:
    """pydoop garbles emoji on their way to Java, so such a file goes by its inode number."""
    if max(name := absolute(path)) <= "\uffff":
        return name
    return f"/.reserved/.inodes/{filesystem().getFileStatus(java_path(path)).getFileId()}"


@contextmanager
def create(path: str, size_bytes: int, block_size: int, replication: int) -> Iterator[Any]:
    """A new file to write. It is Hadoop's own stream, because pydoop's does not say why a write failed."""
    files = _bulk_filesystem() if min(size_bytes, block_size) > BULK_PACKET_BYTES else filesystem()
    with files.create(java_path(path), False, BUFFER_BYTES, replication, block_size) as file:
        yield file


@cache
def _bulk_filesystem() -> Any:
    """Each packet wakes two threads in every DataNode, and the usual one has only 64 KB."""
    conf = java("org.apache.hadoop.conf.Configuration")(filesystem().getConf())
    conf.setInt("dfs.client-write-packet-size", BULK_PACKET_BYTES)
    conf.setInt("dfs.client.write.max-packets-in-flight", 8)
    return java("org.apache.hadoop.fs.FileSystem").newInstance(conf)


def chunks(path: str, offset: int = 0, size: int = CHUNK_BYTES) -> Iterator[bytes]:
    with explained("read", path):
        try:
            with pydoop_filesystem().open_file(pydoop_name(path), "r") as file:
                file.seek(offset)
                while chunk := file.read(size):
                    yield chunk
        except OSError as error:
            # pydoop keeps the reason to itself. If the NameNode lists blocks, it is their nodes that failed.
            if blocks(path) and error.errno == UNNAMED_JAVA_ERROR:
                cause, remedy = REASONS["BlockMissingException"]
                raise HdfsError(f"could not read {path}.", cause=cause, remedy=remedy) from None
            raise


def read_range(file: Entry, offset: int, size: int) -> bytes:
    data = next(chunks(file.path, offset, size), b"")
    if stat(file.path).modified != file.modified:
        raise HdfsError(f"{file.path} changed in HDFS while it was being read.", remedy="read it again")
    return data


def download(path: str, target: Path, overwrite: bool) -> Generator[int]:
    """Copy to a draft beside the target, and move it into place only when it is whole."""
    top = stat(path)
    with explained("save", str(target)):
        target.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=target.parent, prefix=".", suffix="._COPYING_") as folder:
            draft = Path(folder, "draft")
            if top.is_folder:
                draft.mkdir()
            entries = tree(path)
            files = {name: each for name, each in entries.items() if not each.is_folder}
            for name in entries.keys() - files.keys():
                (draft / name).mkdir(parents=True, exist_ok=True)
            yield from in_parallel(lambda name: _fetch(files[name], draft / name), files)
            for name in [] if overwrite else files:
                _refuse_to_replace(target / name, draft / name)
            if top.is_folder and target.exists():
                shutil.copytree(draft, target, copy_function=os.replace, dirs_exist_ok=True)
            else:
                draft.replace(target)


def _fetch(file: Entry, local: Path) -> Steps:
    with local.open("wb") as copy:  # pydoop makes a buffer of the size asked for, however small the file
        for chunk in chunks(file.path, size=min(CHUNK_BYTES, file.size_bytes + 1)):
            yield copy.write(chunk)


def _refuse_to_replace(old: Path, new: Path) -> None:
    if old.exists() and not filecmp.cmp(old, new, shallow=False):
        raise HdfsError(
            f"{old} already exists on this computer, with other content.",
            remedy="choose another name, or add overwrite=True",
        )
