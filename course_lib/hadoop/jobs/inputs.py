"""Whatever a student gives to `cluster.run` as input, checked before any container starts."""

import re
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any

from course_lib.errors import InvalidJob
from course_lib.hadoop.gateway.client import Gateway
from course_lib.hadoop.hdfs import calls as hdfs_calls
from course_lib.hadoop.hdfs.results import Entry, Stored
from course_lib.mapreduce.run import Run
from course_lib.mapreduce.simulator.inputs import mixed_inputs
from course_lib.mapreduce.splits import is_hidden, subfolder_in_input
from course_lib.mapreduce.task.failure import brief


@dataclass(frozen=True)
class HdfsInput:
    patterns: list[str]  # as Hadoop's commands take them
    files: dict[str, int]  # each file's absolute path and size
    types: dict[str, bytes] | None  # for each file, if they hold pairs


def find_inputs(gateway: Gateway, given: Any, *, recursive: bool) -> HdfsInput:
    items = list(given) if isinstance(given, list | tuple) else [] if given is None else [given]
    runs = [item for item in items if isinstance(item, Run)]
    if runs and len(runs) < len(items):
        raise mixed_inputs()
    if not items:
        raise InvalidJob("the job has no input.", remedy="give what cluster.hdfs.put returned")
    found = gateway.call(look_up, [_path(item) for item in items], recursive)
    files = {path: size for _, matches in found for path, size in matches.items()}
    types = None
    if runs:
        types = {
            path: run.output.types_of(PurePosixPath(path).name)
            for run, (_, matches) in zip(runs, found, strict=True)
            for path in matches
        }
    return HdfsInput([pattern for pattern, _ in found], files, types)


def look_up(paths: list[str], recursive: bool) -> list[tuple[str, dict[str, int]]]:
    """In the gateway: the pattern to give to Hadoop for each path, and the files that it will read."""
    found = []
    for path in paths:
        literal = hdfs_calls.exists(path)  # a file really called `data[1].txt` is no pattern
        matches = [hdfs_calls.stat(path)] if literal else hdfs_calls.glob(path)
        visible = [match for match in matches if not is_hidden(match.name)]
        if not visible:
            raise hdfs_calls.expired_output(path) or _no_input(path, hidden=bool(matches))
        files = [file for match in visible for file in _files_in(match, recursive)]
        pattern = as_pattern(path) if literal else path
        found.append((pattern, {hdfs_calls.absolute(file.path): file.size_bytes for file in files}))
    return found


def as_pattern(path: str) -> str:
    return re.sub(r"[\\*?\[\]{}]", r"\\\g<0>", path).replace(",", r"{\,}")


def _files_in(entry: Entry, recursive: bool) -> list[Entry]:
    if not entry.is_folder:
        return [entry]
    inside = [each for each in hdfs_calls.ls(entry.path, False) if not is_hidden(each.name)]
    if not recursive and (folder := next((each for each in inside if each.is_folder), None)):
        raise subfolder_in_input(entry.path, folder.name)
    return [file for each in inside for file in _files_in(each, recursive)]


def _path(item: object) -> str:
    if isinstance(item, Run) and item.simulated:
        raise InvalidJob(
            f"{item.name} was only simulated, so its output is not in HDFS.",
            remedy="run that job with cluster.run too, and pass the run that it returns",
        )
    if isinstance(item, Path):
        raise InvalidJob(
            f"{item} is on this computer, and a job on the cluster reads from HDFS.",
            remedy=f"cluster.run(job, cluster.hdfs.put({str(item)!r}))",
        )
    if not isinstance(item, Run | Stored | Entry | str | PurePosixPath) or item == "":
        raise InvalidJob(f"{brief(item)} is not an HDFS path.", remedy="give what cluster.hdfs.put returned")
    path = str(item.path if isinstance(item, Run) else item)
    if ":" in path and not path.startswith("hdfs://"):
        raise _no_input(path, hidden=False)
    return path


def _no_input(path: str, hidden: bool) -> InvalidJob:
    if hidden:
        return InvalidJob(
            f"Hadoop does not see the input {path}.", cause="it skips every name that starts with _ or a dot"
        )
    return InvalidJob(
        f"there is no {brief(path)} in HDFS.",
        remedy="cluster.hdfs.ls() shows what is there, and cluster.hdfs.put(...) copies a local file in; "
        "lines of text are for job.simulate([...])",
    )
