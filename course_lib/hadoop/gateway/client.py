"""The gateway, as its callers see it.

A process gets one JVM with one configuration and cannot fork after it, so the kernel has none.
"""

import hashlib
import os
import sys
import time
from collections.abc import Callable, Mapping
from multiprocessing.connection import Client, Connection
from pathlib import Path
from typing import Any

import filelock

from course_lib.errors import ClusterError
from course_lib.folders import LIBRARY
from course_lib.hadoop.plain_paths import plain_path
from course_lib.hadoop.processes import Service, end

START_TIMEOUT_S = 120


class GatewayEnded(ClusterError):
    """The gateway ended before it had answered. The next call starts another."""


def source_files() -> list[str]:
    """The code that runs inside the gateway."""
    folders = os.walk(LIBRARY / "hadoop")
    return sorted(f"{folder}/{name}" for folder, _, names in folders for name in names if name[-3:] == ".py")


class Gateway:
    """Needs only a folder for its socket and log, and an environment that names a conf folder."""

    def __init__(
        self, folder: Path, environment: Mapping[str, str], before_call: Callable[[], None] = lambda: None
    ) -> None:
        self._before_call = before_call
        self._service = Service(folder, "gateway")
        self._environment = environment

    @property
    def log(self) -> Path:
        return self._service.log

    def call[*Arguments](
        self,
        function: Callable[[*Arguments], Any],
        *args: *Arguments,
        timeout_s: float = 120,
        on_progress: Callable[[Any], None] = lambda step: None,
        check: Callable[[], None] = lambda: None,
    ) -> Any:
        """Run a module-level function in the gateway, and return its result.

        If it is a generator, `on_progress` gets what it yields, each yield restarts the deadline,
        and it is closed at its next yield when the caller is interrupted. `check` is called after each
        second of silence, and gives up the call by raising.
        """
        self._before_call()
        return self._exchange(self._connect(), (function, args), timeout_s, on_progress, check)

    def call_if_alive[*Arguments](
        self, function: Callable[[*Arguments], Any], *args: *Arguments, timeout_s: float
    ) -> None:
        """For clearing up on a broken cluster, which `call` would refuse. It starts no gateway."""
        if connection := self._greet():
            self._exchange(connection, (function, args), timeout_s, lambda step: None, lambda: None)

    def warm_up(self) -> None:
        """Start the process if there is none, without waiting for it."""
        with self._lock():
            if not self._service.find():
                self._spawn()

    def stop(self) -> None:
        end([process] if (process := self._service.find()) else [])

    @property
    def _socket(self) -> str:
        return str(plain_path(self._service.folder, max_length=75) / "run" / "gateway.sock")

    def _exchange(
        self,
        connection: Connection,
        request: object,
        timeout_s: float,
        on_progress: Callable[[Any], None],
        check: Callable[[], None],
    ) -> Any:
        with connection:
            try:
                connection.send(request)
                while _has_answered(connection, timeout_s, check):
                    kind, value = connection.recv()
                    if kind == "result":
                        return value
                    if kind == "error":
                        raise value
                    on_progress(value)
            except EOFError, ConnectionError:
                raise GatewayEnded(
                    "the cluster's client process ended in the middle of a request.",
                    remedy="try again: it restarts by itself",
                    log=self.log,
                ) from None
        raise ClusterError(
            f"the cluster did not answer in {timeout_s:g} s.", remedy="`course status`", log=self.log
        )

    def _lock(self) -> filelock.BaseFileLock:
        self._service.pid_file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        return filelock.FileLock(self._service.pid_file.with_suffix(".lock"), timeout=2 * START_TIMEOUT_S)

    def _connect(self) -> Connection:
        if connection := self._greet():
            return connection
        with self._lock():
            deadline, spawned = time.monotonic() + START_TIMEOUT_S, 0
            while not (connection := self._greet()):
                if not self._service.find():
                    if spawned == 3:
                        raise self._did_not_start(self._service.last_words())
                    self._spawn()
                    spawned += 1
                if time.monotonic() > deadline:
                    self.stop()
                    raise self._did_not_start(f"it was not ready after {START_TIMEOUT_S} s")
                time.sleep(0.02)
            return connection

    def _greet(self) -> Connection | None:
        """A connection to a gateway that runs today's code. One that does not is made to retire."""
        version = self._version()  # before connecting: the gateway serves nobody else until it has this
        try:
            connection = Client(self._socket, "AF_UNIX")
            connection.send(version)
            if not connection.poll(START_TIMEOUT_S):
                self.stop()
            elif connection.recv():
                return connection
            connection.close()
        except EOFError, FileNotFoundError, ConnectionError:
            pass
        return None

    def _spawn(self) -> None:
        arguments = [self._socket, str(self._service.pid_file), self._version()]
        self._service.spawn_module("course_lib.hadoop.gateway.server", arguments, self._environment)

    def _version(self) -> str:
        """Changes with the kit's code, the jars, and the cluster's addresses."""
        jars = self._environment["HADOOP_HOME"]  # the folder's name changes with what is in it
        files = [(file, os.path.getmtime(file)) for file in source_files()]  # noqa: PTH204 (pathlib is slow)
        conf = [
            file.read_bytes() for file in sorted(Path(self._environment["HADOOP_CONF_DIR"]).glob("*.xml"))
        ]
        return hashlib.sha256(repr((sys.version, jars, files, conf)).encode()).hexdigest()[:16]

    def _did_not_start(self, cause: str) -> ClusterError:
        return ClusterError("the cluster's client process did not start.", cause=cause, log=self.log)


def _has_answered(connection: Connection, timeout_s: float, check: Callable[[], None]) -> bool:
    deadline = time.monotonic() + timeout_s
    while not connection.poll(min(1, timeout_s)):
        check()
        if time.monotonic() > deadline:
            return False
    return True
