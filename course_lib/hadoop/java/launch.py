"""Starting a Java program's main with `hadoop jar`."""

import os
import re
import signal
import subprocess
import zipfile
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from course_lib.errors import InvalidJob
from course_lib.hadoop.processes import Service

# A class file names its methods and their types among its constants.
SIGNS_OF_MAIN = (b"\x00\x04main", b"([Ljava/lang/String;)V")
MOST_PRINTED_BYTES = 2**16
MOST_LOG_BYTES = 2**26


@dataclass(frozen=True)
class Launch:
    """A command, and the folder in which its `stdout` and `stderr` are kept."""

    words: list[str]
    environment: Mapping[str, str]
    folder: Path
    working_folder: Path
    service: Service  # by which others can find the program, should whoever started it be killed

    def start(self) -> subprocess.Popen[bytes]:
        options = f"{self.environment.get('HADOOP_OPTS', '')} {self.service.mark}"
        with (self.folder / "stdout").open("wb") as stdout, self.log.open("wb") as stderr:
            process = subprocess.Popen(
                self.words,
                cwd=self.working_folder,
                env={**self.environment, "HADOOP_OPTS": options},
                stdin=subprocess.DEVNULL,
                stdout=stdout,
                stderr=stderr,
                start_new_session=True,
            )
        self.service.pid_file.parent.mkdir(exist_ok=True)
        self.service.pid_file.write_text(str(process.pid))
        return process

    def stop(self) -> None:
        """End the program from another process. The stop file tells its starter that this was no failure."""
        with suppress(OSError):  # the disk may be full
            self.stop_file.touch()
        if process := self.service.find():
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)

    @property
    def log(self) -> Path:
        return self.folder / "stderr"

    @property
    def stop_file(self) -> Path:
        return self.folder / "stop"

    def logged(self) -> str:
        with self.log.open("rb") as file:
            file.seek(max(0, self.log.stat().st_size - MOST_LOG_BYTES))
            return file.read().decode(errors="replace")

    def printed(self) -> tuple[str, ...]:
        with (self.folder / "stdout").open("rb") as file:
            lines = file.read(MOST_PRINTED_BYTES).decode(errors="replace").splitlines()
            return (*lines, *["... and more"] * bool(file.read(1)))


def end(process: subprocess.Popen[bytes]) -> None:
    if process.poll() is None:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def main_words(jar: Path, wanted: str | None) -> list[str]:
    """What follows the jar in `hadoop jar`: the main class, unless the jar's manifest names it."""
    try:
        with zipfile.ZipFile(jar) as files:
            names = files.namelist()
            manifest = b"".join(files.read(name) for name in names if name == "META-INF/MANIFEST.MF")
            classes = {name[:-6].replace("/", "."): name for name in names if name.endswith(".class")}
            if wanted:
                classes = {name: file for name, file in classes.items() if f".{name}".endswith(f".{wanted}")}
            named = re.search(r"^Main-Class: *(\S+)", re.sub(r"\r?\n ", "", manifest.decode()), re.MULTILINE)
            if named and (not wanted or named[1] in classes):
                return []
            mains = [name for name, file in classes.items() if _has_main(files.read(file))]
    except zipfile.BadZipFile:
        raise InvalidJob(f"{jar} is not a jar.", remedy="build or download it again") from None
    if named and wanted:
        if not mains:
            return [wanted]  # a program's name, for a jar such as Hadoop's examples
        raise InvalidJob(
            f"Hadoop would run {named[1]} and not {wanted}, because the jar's manifest names it.",
            remedy="leave out main_class, or build the jar without a Main-Class",
        )
    if len(mains) > 1:
        raise InvalidJob(
            f"several classes have a main method: {', '.join(mains[:10])}.",
            remedy=f"choose one: JarJob(..., main_class={mains[0]!r})",
        )
    if not mains:
        raise InvalidJob(
            f"there is no class {f'{wanted} ' if wanted else ''}with a main method.",
            remedy="a job starts in `public static void main(String[] args)`",
        )
    return mains


def _has_main(class_file: bytes) -> bool:
    return all(sign in class_file for sign in SIGNS_OF_MAIN)
