"""A script as a child process: lines go to its stdin while its stdout and stderr are being read.

All three must move at once. A pipe holds little, so a script whose output nobody reads stops reading.
"""

import errno
import os
import selectors
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path
from subprocess import PIPE, Popen, TimeoutExpired

from course_lib.children import kill_family
from course_lib.mapreduce.streaming.commands import split_command

PIECE_BYTES = 2**16
HADOOP_BUFFER_BYTES = 2**17  # Hadoop holds back this much input, so it misses an early exit on less


class Exited(Exception):
    """The script ended with a code other than 0, or with None because it could not be started."""

    def __init__(self, code: int | None) -> None:
        self.code = code


class StoppedReading(Exception):
    """The script ended while there was more input for it."""


class Silent(Exception):
    """The script neither read nor wrote for too long."""


@dataclass(frozen=True)
class Script:
    """A command, and the place where it runs."""

    command: str
    folder: Path
    environment: Mapping[str, str]
    patience_s: float | None = None
    any_exit_code: bool = False

    def program(self) -> Path | None:
        """Hadoop looks in the task's folder first, and then along PATH."""
        name = next(iter(split_command(self.command)), "")
        folders = [".", *self.environment["PATH"].split(os.pathsep)]
        places = (self.folder / folder / name for folder in folders)
        return next((place for place in places if os.path.isfile(place)), None)  # noqa: PTH113 - never raises

    def run(self, stdin: Iterable[bytes], stderr: Callable[[bytes], None]) -> Generator[bytes]:
        """What the script prints, piece by piece, as it is fed the pieces of `stdin`."""
        with self._started() as process:
            stopped_reading = yield from self._exchange(process, filter(None, stdin), stderr)
            try:
                code = process.wait(self.patience_s)
            except TimeoutExpired:
                raise Silent from None
        if code and not self.any_exit_code:
            raise Exited(code if code > 0 else 128 - code)
        if stopped_reading:
            raise StoppedReading

    def _exchange(
        self, process: Popen[bytes], stdin: Iterator[bytes], stderr: Callable[[bytes], None]
    ) -> Generator[bytes, None, bool]:
        assert process.stdin and process.stdout and process.stderr
        os.set_blocking(process.stdin.fileno(), False)
        waiting, offered, stopped_reading = memoryview(b""), 0, False
        with selectors.PollSelector() as pipes:
            pipes.register(process.stdin, selectors.EVENT_WRITE)
            pipes.register(process.stdout, selectors.EVENT_READ)
            pipes.register(process.stderr, selectors.EVENT_READ)
            while pipes.get_map():
                if not (ready := pipes.select(self.patience_s)):
                    raise Silent
                for pipe, _ in ready:
                    if pipe.fileobj is not process.stdin:
                        if not (piece := os.read(pipe.fd, PIECE_BYTES)):
                            pipes.unregister(pipe.fileobj)
                        if pipe.fileobj is process.stderr:
                            stderr(piece)
                        elif piece:
                            yield piece
                        continue
                    if not waiting:
                        waiting = memoryview(next(stdin, b""))
                        offered += len(waiting)
                    try:
                        finished, waiting = not waiting, waiting[os.write(pipe.fd, waiting) :]
                    except BlockingIOError:
                        continue
                    except BrokenPipeError:
                        finished, stopped_reading = True, _exceeds(stdin, HADOOP_BUFFER_BYTES - offered)
                    if finished:
                        pipes.unregister(process.stdin)
                        process.stdin.close()
        return stopped_reading

    @contextmanager
    def _started(self) -> Iterator[Popen[bytes]]:
        if not (program := self.program()):
            raise Exited(None)
        words = [str(program), *split_command(self.command)[1:]]
        try:
            process = self._start(words)
        except OSError as error:
            if error.errno != errno.ENOEXEC:
                raise Exited(None) from None
            process = self._start(["/bin/sh", *words])  # what Java does with a file that has no #! line
        with process:
            try:
                yield process
            finally:
                if process.poll() is None:
                    kill_family(process.pid)

    def _start(self, words: list[str]) -> Popen[bytes]:
        return Popen(words, stdin=PIPE, stdout=PIPE, stderr=PIPE, cwd=self.folder, env=self.environment)


def _exceeds(pieces: Iterator[bytes], limit: int) -> bool:
    return any(total > limit for total in accumulate(map(len, pieces), initial=0))
