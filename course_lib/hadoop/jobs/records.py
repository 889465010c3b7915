"""What the kit keeps on disk for each job: the files that its command names, and that command."""

import re
import shutil
import time
import uuid
from contextlib import suppress
from pathlib import Path

from course_lib.hadoop.plain_paths import plain_path
from course_lib.limits import DAY_S

KEPT_FOR_S = 7 * DAY_S


def new_label(job_name: str) -> str:
    """A name for one run, such as `words-total-20270102-101500-3f2a`."""
    words = "-".join(re.findall(r"[A-Za-z0-9]+", job_name))[:40] or "job"
    return f"{words}-{time.strftime('%Y%m%d-%H%M%S')}-{uuid.uuid4().hex[:4]}"


def new_folder(cluster_folder: Path, label: str) -> Path:
    jobs = plain_path(cluster_folder, max_length=75) / "jobs"
    (jobs / label).mkdir(parents=True)
    for old in jobs.iterdir():
        with suppress(FileNotFoundError):  # another kernel may be tidying too
            if old.stat().st_mtime < time.time() - KEPT_FOR_S:
                shutil.rmtree(old) if old.is_dir() else old.unlink()
    return jobs / label


def remember_command(cluster_folder: Path, job_id: str, command: str) -> None:
    (cluster_folder / "jobs" / f"{job_id}.sh").write_text(command, encoding="utf-8")


def recall_command(cluster_folder: Path, job_id: str) -> str | None:
    file = cluster_folder / "jobs" / f"{job_id}.sh"
    return file.read_text(encoding="utf-8") if file.exists() else None
