"""A copy of this process that answers in JSON, and that is ended when it takes too long.

A fork costs milliseconds where a new Python costs tenths of a second, and it already has the student's
functions. It guards against mistakes, and is no sandbox.
"""

import builtins
import json
import os
import select
import signal
import socket
import sys
import time
import warnings
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NoReturn

from course_lib.children import kill_family

MOST_REPLY_BYTES = 16 * 2**20


class NoReply(Exception):
    """The copy died, or said something unusable."""


class Forked:
    """Each `ask` calls `serve` in the copy, with a message, and returns what that returned."""

    def __init__(self, serve: Callable[[Any], Any]) -> None:
        self.line, theirs = socket.socketpair()
        self.busy = False
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # about a kernel's threads, which the copy never uses
            self.pid = os.fork()
        if self.pid == 0:
            self.line.close()
            _serve_until_closed(serve, theirs)
        theirs.close()

    def ask(self, message: Any, limit_s: float) -> Any:
        """Raises TimeoutError or NoReply."""
        self.busy = True
        try:
            self.line.sendall(json.dumps(message).encode() + b"\n")
        except OSError as error:
            raise NoReply from error
        return self.reply(limit_s)

    def reply(self, limit_s: float) -> Any:
        deadline, received = time.monotonic() + limit_s, bytearray()
        try:
            while not received.endswith(b"\n"):
                if not select.select([self.line], [], [], max(0, deadline - time.monotonic()))[0]:
                    raise TimeoutError
                received += (piece := self.line.recv(2**16))
                if not piece or len(received) > MOST_REPLY_BYTES:
                    raise NoReply
            self.busy = False
            return json.loads(received)
        except (ConnectionError, ValueError, RecursionError) as error:
            raise NoReply from error

    def interrupt(self) -> None:
        os.kill(self.pid, signal.SIGINT)

    def close(self) -> int:
        """End the copy and what it started. Returns its exit code."""
        if self.busy:  # a script in mid-run has a process group of its own
            kill_family(self.pid)
        for kill in (os.killpg, os.kill):
            with suppress(ProcessLookupError, PermissionError):
                kill(self.pid, signal.SIGKILL)
        self.line.close()
        return os.waitstatus_to_exitcode(os.waitpid(self.pid, 0)[1])


def _serve_until_closed(serve: Callable[[Any], Any], line: socket.socket) -> NoReturn:
    try:
        os.setsid()
        signal.signal(signal.SIGINT, signal.default_int_handler)
        nowhere = open(os.devnull, "r+", errors="replace")  # noqa: SIM115, PTH123 - for the process's life
        for descriptor in (0, 1, 2):
            os.dup2(nowhere.fileno(), descriptor)
        kernels_streams = sys.stdin, sys.stdout, sys.stderr  # noqa: F841 - freeing them would flush them
        sys.stdin = sys.stdout = sys.stderr = nowhere
        builtins.input = _no_keyboard
        for message in line.makefile("rb"):
            line.sendall(json.dumps(serve(json.loads(message))).encode() + b"\n")
    finally:
        os._exit(0)


def _no_keyboard(prompt: object = "") -> str:
    raise EOFError("input() has no keyboard to read from here")
