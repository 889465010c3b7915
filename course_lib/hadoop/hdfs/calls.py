"""HDFS's names, as the gateway looks them up and changes them.

These go through Hadoop's own FileSystem, which has what pydoop.hdfs lacks: globs, the ports that
tell nodes apart, and errors that say what went wrong.
"""

import os
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from functools import cache
from operator import attrgetter
from pathlib import Path, PurePosixPath
from typing import Any

from course_lib.errors import RESTART, HdfsError
from course_lib.hadoop.gateway.jvm import java
from course_lib.hadoop.hdfs.results import Block, Entry

REPLICA_REPORT_S = 3
REASONS = {
    "SafeModeException": ("HDFS is in safe mode, and read-only", "`course status` says why"),
    "ConnectException": ("the NameNode does not answer", RESTART),
    "BlockMissingException": ("no live node has one of its blocks", RESTART),
    "no DataNode": (
        "no DataNode took the data: they have stopped, or their disks are nearly full",
        "cluster.status() shows the nodes; cluster.hdfs.rm('runs', recursive=True) removes old job output",
    ),
    "ParentNotDirectoryException": ("part of that path is a file, not a folder", "choose another name"),
    "FileAlreadyExistsException": ("a file is in the way", "choose another name"),
}


@cache
def filesystem() -> Any:
    """Our own instance, since pydoop closes the one that Hadoop shares."""
    configuration = java("org.apache.hadoop.conf.Configuration")()
    return java("org.apache.hadoop.fs.FileSystem").newInstance(configuration)


def java_path(path: str) -> Any:
    return filesystem().makeQualified(java("org.apache.hadoop.fs.Path")(path))


def absolute(path: str) -> str:
    return str(java_path(path).toUri().getPath())


@cache
def home_folder() -> PurePosixPath:
    return PurePosixPath(absolute("."))


@contextmanager
def explained(verb: str, path: str) -> Iterator[None]:
    """Turn Java's and pydoop's exceptions into one that a student can act on."""
    try:
        yield
    except (java("java.lang.Exception"), OSError) as error:
        name = str(error.getClassName() if hasattr(error, "getClassName") else type(error).__name__)
        name = name.rpartition(".")[2]
        if name == "FileNotFoundException":
            raise expired_output(path) or _not_found(path) from None
        if re.search("could only be written to 0|All datanodes .* are bad", str(error)):
            name = "no DataNode"
        cause, remedy = REASONS.get(name, (str(error).partition("\n")[0], None))
        raise HdfsError(f"could not {verb} {path}.", cause=cause, remedy=remedy) from None


def expired_output(path: str) -> HdfsError | None:
    """The error for a missing path, if it is named as the kit names a job's output."""
    if found := re.search(r"(?:^|/)(runs/[\w-]+-\d{8}-\d{6}-[0-9a-f]{4})(/|$)", path):
        return (
            None
            if exists(found[1])
            else HdfsError(
                f"the output in {found[1]} has expired, or was removed.",
                cause="job output that you do not name is kept only for some days",
                remedy='run the job again; to keep its output, add output="a-name" or use run.save(folder)',
            )
        )
    return None


def _not_found(path: str) -> HdfsError:
    folder = str(PurePosixPath(path).parent)
    remedy = f"cluster.hdfs.ls({folder!r}) shows what is there"
    if Path(path).is_absolute() and Path(path).exists():
        remedy = f"that is a local path: cluster.hdfs.put({path!r}) copies it to HDFS"
    return HdfsError(f"there is no {path} in HDFS.", remedy=remedy)


def _usual_name(status: Any) -> str:
    """Relative to the user's home, if it is in there."""
    path, home = str(status.getPath().toUri().getPath()), str(home_folder())
    return "." if path == home else path.removeprefix(f"{home}/")


def entry(status: Any) -> Entry:
    return Entry(
        path=_usual_name(status),
        is_folder=bool(status.isDirectory()),
        size_bytes=int(status.getLen()),
        replication=int(status.getReplication()),
        block_size=int(status.getBlockSize()),
        modified=datetime.fromtimestamp(int(status.getModificationTime()) / 1000),
    )


def stat(path: str) -> Entry:
    with explained("find", path):
        return entry(filesystem().getFileStatus(java_path(path)))


def exists(path: str) -> bool:
    with explained("find", path):
        return bool(filesystem().exists(java_path(path)))


def ls(path: str, recursive: bool) -> list[Entry]:
    with explained("list", path):
        entries = [entry(status) for status in filesystem().listStatus(java_path(path))]
    below = [ls(each.path, True) for each in entries if recursive and each.is_folder]
    return sorted([*entries, *(each for folder in below for each in folder)], key=lambda each: each.path)


def tree(path: str) -> dict[str, Entry]:
    """Everything below a folder by its name relative to the folder, or a lone file as `.`."""
    top, home = absolute(path), home_folder()
    return {os.path.relpath(home / each.path, top): each for each in ls(path, True)}


def glob(pattern: str) -> list[Entry]:
    with explained("match", pattern):
        return [entry(status) for status in filesystem().globStatus(java_path(pattern)) or []]


def mkdir(path: str) -> None:
    with explained("make the folder", path):
        filesystem().mkdirs(java_path(path))


def holds_home(path: str) -> bool:
    return home_folder().is_relative_to(absolute(path))


def rm(path: str, recursive: bool, missing_ok: bool, owns_cluster: bool) -> None:
    if missing_ok and not exists(path):
        return
    with explained("remove", path):
        if holds_home(path):
            raise HdfsError(f"{path} holds all your HDFS files.", remedy="`course reset` erases everything")
        if stat(path).is_folder and not recursive and ls(path, False):
            raise HdfsError(
                f"{path} is a folder with files.", remedy=f"cluster.hdfs.rm({path!r}, recursive=True)"
            )
        try:
            filesystem().delete(java_path(path), recursive)
        except java("java.io.IOException") as error:
            # On a full disk the NameNode allows no change, not even the one that would make room.
            if not (owns_cluster and "Resources are low on NN" in str(error.getMessage())):
                raise
            filesystem().setSafeMode(java("org.apache.hadoop.fs.SafeModeAction").LEAVE)
            filesystem().delete(java_path(path), recursive)


def blocks(path: str) -> list[Block]:
    """A write ends when one DataNode has told the NameNode of its replica. The others tell a moment later."""
    deadline = time.monotonic() + REPLICA_REPORT_S
    with explained("locate", path):
        while True:
            files = list(_located_files(path))
            if time.monotonic() > deadline or not any(map(_awaits_replicas, files)):
                return sorted((block for file in files for block in _blocks_of(file)), key=attrgetter("path"))
            time.sleep(0.02)


def _located_files(path: str) -> Iterator[Any]:
    """One request brings the blocks of many files."""
    listing = filesystem().listFiles(java_path(path), True)
    while listing.hasNext():
        yield listing.next()


def _awaits_replicas(file: Any) -> bool:
    is_new = time.time() - file.getModificationTime() / 1000 < REPLICA_REPORT_S
    return is_new and any(len(at.getNames()) < file.getReplication() for at in file.getBlockLocations())


def _blocks_of(file: Any) -> Iterator[Block]:
    path = _usual_name(file)
    for index, at in enumerate(file.getBlockLocations()):
        yield Block(path, index, int(at.getOffset()), int(at.getLength()), tuple(map(str, at.getNames())))
