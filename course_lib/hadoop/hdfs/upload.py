"""`put`, as it runs inside the gateway: all of the data arrives under its name, or none of it."""

import threading
from collections.abc import Generator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from course_lib.errors import CourseError, HdfsError
from course_lib.hadoop.hdfs import calls
from course_lib.hadoop.hdfs.calls import filesystem, java_path
from course_lib.hadoop.hdfs.contents import CHUNK_BYTES, chunks, create
from course_lib.hadoop.hdfs.drafts import draft_for, move_into_place
from course_lib.hadoop.hdfs.parallel import Steps, in_parallel
from course_lib.hadoop.hdfs.results import Entry

_one_swap_at_a_time = threading.Lock()


@dataclass(frozen=True)
class Upload:
    """`files` and `folders` are relative to `source`; a lone file is `.`."""

    source: Path
    target: str
    files: dict[str, int]
    folders: list[str]
    block_size: int
    replication: int
    overwrite: bool


def defaults() -> tuple[int, int]:
    root = java_path("/")
    return int(filesystem().getDefaultBlockSize(root)), int(filesystem().getDefaultReplication(root))


def upload(plan: Upload, no_room: CourseError | None) -> Generator[int, None, bool]:
    """Yields the bytes sent as it goes. Returns whether anything had to be sent."""
    with calls.explained("write", plan.target):
        target = calls.absolute(plan.target)
        if calls.holds_home(target):
            remedy = f"end it with a slash to put {plan.source.name} inside it"
            raise HdfsError(
                f"{plan.target} holds all your HDFS files, and cannot be replaced.", remedy=remedy
            )
        before = _contents(target)
        if before is not None and (yield from _is_current(plan, target, before)):
            return False
        if no_room:
            raise no_room
        with draft_for(target) as draft:
            for folder in plan.folders:
                filesystem().mkdirs(java_path(_join(draft, folder)))
            yield from in_parallel(lambda name: _send(plan, name, _join(draft, name)), plan.files)
            _require_whole(plan, draft)
            with _one_swap_at_a_time:
                # Somebody else may have stored something there in the meantime.
                if (now := _contents(target)) not in (before, None) and (
                    yield from _is_current(plan, target, now or {})
                ):
                    return False
                move_into_place(draft, target)
    return True


def _join(folder: str, name: str) -> str:
    return str(PurePosixPath(folder, name))


def _contents(target: str) -> dict[str, Entry] | None:
    """The files at or below a path, by their names relative to it."""
    if not calls.exists(target):
        return None
    return {name: each for name, each in calls.tree(target).items() if not each.is_folder}


def _is_current(plan: Upload, target: str, stored: dict[str, Entry]) -> Generator[int, None, bool]:
    """Whether HDFS already has just this. Raises if replacing what it has would lose anything."""
    lost = [name for name, each in stored.items() if plan.files.get(name) != each.size_bytes]

    def compare(name: str) -> Steps:
        with (plan.source / name).open("rb") as local:
            for chunk in chunks(_join(target, name)):
                if local.read(len(chunk)) != chunk:
                    lost.append(name)
                    return
                yield 0

    if not lost:
        try:
            yield from in_parallel(compare, stored)
        except HdfsError:
            if not plan.overwrite:
                raise
            return False
    if lost and not plan.overwrite:
        name = min(lost)
        fault = f"differs from {plan.source / name}" if name in plan.files else "is not part of the new data"
        raise HdfsError(
            f"HDFS already has other data at {plan.target}, and it was left as it is.",
            cause=f"{_join(plan.target, name)} {fault}",
            remedy="give put another name as its second argument, or add overwrite=True",
        )
    layouts = {(each.block_size, each.replication) for each in stored.values()}
    return not lost and len(stored) == len(plan.files) and layouts <= {(plan.block_size, plan.replication)}


def _send(plan: Upload, name: str, path: str) -> Steps:
    with (
        (plan.source / name).open("rb") as local,
        create(path, plan.files[name], plan.block_size, plan.replication) as copy,
    ):
        while chunk := local.read(CHUNK_BYTES):
            copy.write(chunk)
            yield len(chunk)


def _require_whole(plan: Upload, draft: str) -> None:
    sizes = {name: each.size_bytes for name, each in (_contents(draft) or {}).items()}
    if damaged := [name for name, size in plan.files.items() if sizes.get(name) != size]:
        raise HdfsError(
            f"{plan.source / damaged[0]} did not arrive whole, so nothing was stored.",
            remedy="check that nothing is still writing to it, and that `course status` shows live nodes",
        )
