"""Make a file or folder so that it is either there in full or not there at all."""

import glob
import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

lazy from filelock import FileLock, Timeout

from course_lib.errors import SetupError

LOCK_TIMEOUT_S = 3600


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A hidden file to write. It takes the place of `path` only if the block ends well."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.draft")
    draft.unlink(missing_ok=True)
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_whole(path: Path, text: str) -> None:
    """Others may be reading the file: they see the old text or the new, never half."""
    with replacing(path) as draft:
        draft.write_text(text, encoding="utf-8")


def make_once(path: Path, make: Callable[[Path], object]) -> None:
    """Unless `path` exists, have `make` write a draft beside it, and rename the draft when it is whole."""
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(path.with_name(f".{path.name}.lock"), timeout=LOCK_TIMEOUT_S):
            if path.exists():
                return
            # A name of its own, because the compiler of a killed set-up may still write to the last draft.
            draft = path.with_name(f".{path.name}.draft-{os.getpid()}")
            _remove_drafts(path)
            try:
                make(draft)
                draft.rename(path)
            finally:
                _remove_drafts(path)
    except Timeout:
        raise SetupError(
            f"another process has been making {path.name} for an hour.", remedy="end it, and try again"
        ) from None


def _remove_drafts(path: Path) -> None:
    for draft in path.parent.glob(f".{glob.escape(path.name)}.draft-*"):
        if draft.is_dir():
            shutil.rmtree(draft, ignore_errors=True)
        else:
            draft.unlink()
