"""The hidden names under which `put` writes, as the gateway makes them and clears them away."""

import os
import re
import socket
import uuid
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import PurePosixPath

import psutil

from course_lib.hadoop.gateway.jvm import java
from course_lib.hadoop.hdfs import calls
from course_lib.hadoop.hdfs.calls import filesystem, java_path

_HOST = f"{zlib.crc32(socket.gethostname().encode()):08x}"
_in_use: set[str] = set()


@contextmanager
def draft_for(target: str) -> Iterator[str]:
    """A new path beside the target. Whatever is still there at the end is deleted."""
    draft = PurePosixPath(target).with_name(f".{_HOST}-{os.getpid()}-{uuid.uuid4().hex}._COPYING_")
    filesystem().mkdirs(java_path(str(draft.parent)))
    _in_use.add(draft.name)
    try:
        _remove_abandoned(str(draft.parent))
        yield str(draft)
    finally:
        _in_use.remove(draft.name)
        with suppress(java("java.io.IOException")):  # the next put here will do it
            filesystem().delete(java_path(str(draft)), True)


def _remove_abandoned(folder: str) -> None:
    """Those of a gateway that was killed, and those that could not be deleted for want of a NameNode."""
    drafts = java("org.apache.hadoop.fs.GlobFilter")(f".{_HOST}-*")
    for status in filesystem().listStatus(java_path(folder), drafts):
        name = str(status.getPath().getName())
        if mark := re.fullmatch(rf"\.{_HOST}-(\d+)-\w+\._COPYING_", name):
            writer = int(mark[1])
            if not (name in _in_use if writer == os.getpid() else psutil.pid_exists(writer)):
                filesystem().delete(status.getPath(), True)


def move_into_place(draft: str, target: str) -> None:
    """In one step, except where a folder is replaced: HDFS needs two for that."""
    rename = java("org.apache.hadoop.fs.Options$Rename")
    if not calls.exists(target):
        filesystem().rename(java_path(draft), java_path(target), rename.NONE)
    elif not (calls.stat(draft).is_folder or calls.stat(target).is_folder):
        filesystem().rename(java_path(draft), java_path(target), rename.OVERWRITE)
    else:
        # A name that shows, so that a crash between the two steps hides nothing.
        old = PurePosixPath(target)
        replaced = java_path(str(old.with_name(f"{old.name[:50]}.old-{uuid.uuid4().hex[:8]}")))
        filesystem().rename(java_path(target), replaced, rename.NONE)
        filesystem().rename(java_path(draft), java_path(target), rename.NONE)
        filesystem().delete(replaced, True)
