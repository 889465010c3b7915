"""Background processes that outlive whoever started them, and are found again by their pid files."""

import hashlib
import os
import signal
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from course_lib.folders import LIBRARY


@dataclass(frozen=True)
class Service:
    """A named process with a pid file in `folder/run` and its output in `folder/logs`."""

    folder: Path
    name: str

    @property
    def log(self) -> Path:
        return self.folder / "logs" / f"{self.name}.log"

    @property
    def pid_file(self) -> Path:
        return self.folder / "run" / f"{self.name}.pid"

    @property
    def mark(self) -> str:
        """Goes on the command line. After a reboot the pid may be a stranger's, who has no such mark."""
        # `gateway.123` is a gateway that has made way for a newer one and is finishing its work.
        place = hashlib.sha256(bytes(self.folder.resolve())).hexdigest()[:12]
        return f"-Dcourse.service={self.name.partition('.')[0]}@{place}"

    def find(self) -> psutil.Process | None:
        with suppress(OSError, ValueError, psutil.Error):
            process = psutil.Process(int(self.pid_file.read_text()))
            deadline = time.monotonic() + 1
            # The command line is blank during an exec, and Java's launcher may do a second one.
            while not (command := process.cmdline()) and time.monotonic() < deadline:
                time.sleep(0.005)
            if self.mark in command:
                return process
        return None

    def age_s(self) -> float:
        """By the pid file's date: the system's own start times drift when a laptop sleeps."""
        return time.time() - self.pid_file.stat().st_mtime

    def spawn(self, command: Sequence[str | Path], environment: Mapping[str, str]) -> None:
        """Start the command, which must contain `mark`, in a session of its own."""
        self.log.parent.mkdir(parents=True, exist_ok=True)
        with suppress(FileNotFoundError):
            self.log.replace(self.log.with_suffix(".previous.log"))
        self.pid_file.parent.mkdir(exist_ok=True)
        with self.log.open("ab") as log:
            # A kernel that restarts kills its descendants, so a shell starts the process and leaves.
            subprocess.run(
                ["/bin/sh", "-c", '"$@" & echo $! > "$0"', self.pid_file, *command],
                cwd=self.folder,
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
                check=True,
            )
        os.utime(self.pid_file, (time.time(), time.time()))  # by our clock, not a file server's

    def spawn_module(
        self, module: str, arguments: Sequence[str | Path], environment: Mapping[str, str]
    ) -> None:
        """Start one of the kit's modules, from the same copy of the kit that this process has."""
        paths = ":".join(filter(None, [environment.get("PYTHONPATH"), str(LIBRARY.parent)]))
        self.spawn(
            [sys.executable, "-P", "-m", module, *arguments, self.mark], {**environment, "PYTHONPATH": paths}
        )

    def last_words(self) -> str:
        return last_words(self.log)


def last_words(log: Path) -> str:
    """The line of a log that most likely says why its process ended."""
    lines = [line for line in log.read_text(errors="replace").splitlines() if line[:1].strip()]
    errors = [line for line in lines if "Exception" in line or "Error" in line]
    port_taken = [line for line in errors if "BindException" in line]  # a vaguer farewell may follow it
    return (port_taken or errors or lines or ["its log is empty"])[-1][:500]


def is_alive(process: psutil.Process) -> bool:
    try:
        # A killed JVM shows as a zombie a moment before its last thread lets go of ports and locks.
        return process.is_running() and (
            process.status() != psutil.STATUS_ZOMBIE or process.num_threads() > 1
        )
    except psutil.Error:
        return False


def end(processes: Sequence[psutil.Process], *, grace_s: float = 0) -> None:
    """Ask the processes to end, and kill those that are left after the grace time."""
    for ending, seconds in ((signal.SIGTERM, grace_s), (signal.SIGKILL, 10)):
        if not seconds:
            continue
        for process in processes:
            with suppress(psutil.NoSuchProcess):
                process.send_signal(ending)
        deadline = time.monotonic() + seconds
        while any(map(is_alive, processes)) and time.monotonic() < deadline:
            time.sleep(0.02)
