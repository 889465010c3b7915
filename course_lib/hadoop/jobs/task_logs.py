"""A job's container logs: from the nodes' own folders while those last, and after that from HDFS."""

import re
import subprocess
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from course_lib.hadoop.jobs.ids import application_of

MOST_BYTES = 2**21  # from the end of each file


@dataclass(frozen=True)
class Log:
    container: str
    name: str  # stdout, stderr, or syslog, which is Java's
    text: str
    path: Path | None = None


def read_logs(job_id: str, node_folders: Iterable[Path], environment: Mapping[str, str]) -> list[Log]:
    application = application_of(job_id)
    files = sorted(file for folder in node_folders for file in folder.glob(f"{application}/*/s[ty][ds]*"))
    if files:
        return [Log(file.parent.name, file.name, _end_of(file), file) for file in files]
    return aggregated_logs(job_id, environment)


def aggregated_logs(job_id: str, environment: Mapping[str, str]) -> list[Log]:
    application = application_of(job_id)
    command = ["yarn", "logs", "-applicationId", application, "-size", f"-{MOST_BYTES}"]
    printed = subprocess.run(command, env=environment, capture_output=True, timeout=120, check=False)
    return parse_aggregated(printed.stdout.decode(errors="replace"))


def parse_aggregated(text: str) -> list[Log]:
    """The logs in what `yarn logs` prints."""
    pattern = (
        r"^Container: (\w+) on [^\n]*\n(?:[^\n]*\n){1,3}?LogType:(s[ty][ds]\S*)\n"
        r".*?^LogContents:\n(.*?)\n?End of LogType:\2$"
    )
    return [Log(*found) for found in re.findall(pattern, text, re.MULTILINE | re.DOTALL)]


def _end_of(path: Path) -> str:
    with path.open("rb") as file:
        file.seek(max(0, path.stat().st_size - MOST_BYTES))
        return file.read().decode(errors="replace")
