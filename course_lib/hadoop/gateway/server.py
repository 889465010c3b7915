"""The gateway process: starts a JVM, then runs the functions that arrive on its socket."""

import os
import signal
import subprocess
import sys
import traceback
from collections.abc import Generator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import closing, suppress
from multiprocessing.connection import Connection, Listener
from pathlib import Path

import jpype

from course_lib.errors import ClusterError, CourseError
from course_lib.hadoop.gateway.jvm import adopt_thread


def start_jvm() -> None:
    """pydoop can share JPype's JVM, but not the other way round."""
    classpath = subprocess.check_output(["hadoop", "classpath", "--glob"], text=True, timeout=60).strip()
    flags = os.environ.get("LIBHDFS_OPTS", "").split()
    jpype.startJVM(*flags, f"-Djava.class.path={classpath}", convertStrings=True, interrupt=False)
    import pydoop.hdfs  # noqa: F401


def one_line(error: BaseException) -> str:
    return f"{type(error).__name__.rpartition('.')[2]}: {next(iter(_message(error).splitlines()), '')}"


def _message(error: BaseException) -> str:
    return str(error.getMessage() or "") if isinstance(error, jpype.JException) else str(error)


def answer(connection: Connection, log: Path) -> None:
    with connection, suppress(ConnectionError):  # the caller was interrupted
        try:
            adopt_thread()
            function, args = connection.recv()
            result = function(*args)
            if isinstance(result, Generator):
                result = _relay(result, connection)
            connection.send(("result", result))
        except CourseError as error:
            connection.send(("error", error))
        except BaseException as error:
            with suppress(OSError):  # the log's disk may be full
                print(error.stacktrace() if isinstance(error, jpype.JException) else "", file=sys.stderr)
                traceback.print_exc()
            failure = ClusterError("a request to the cluster failed.", cause=one_line(error), log=log)
            connection.send(("error", failure))


def _relay(steps: Generator[object, None, object], connection: Connection) -> object:
    with closing(steps):
        try:
            while True:
                connection.send(("progress", next(steps)))
        except StopIteration as finished:
            return finished.value


def serve(socket: Path, pid_file: Path, version: str) -> None:
    start_jvm()
    log = pid_file.resolve().parent.parent / "logs" / "gateway.log"
    socket.unlink(missing_ok=True)
    # Threads are kept, because libhdfs and JPype would both detach one that ends from the JVM.
    threads = ThreadPoolExecutor(64)
    requests: set[Future[None]] = set()
    idle_s = int(os.environ.get("COURSE_GATEWAY_IDLE_S", 0))  # set where no `course stop` would end it

    def end_if_idle(*_: object) -> None:
        if all(request.done() for request in requests):
            os._exit(0)
        signal.alarm(idle_s)

    signal.signal(signal.SIGALRM, end_if_idle)
    with Listener(str(socket), "AF_UNIX", backlog=64) as listener:
        while True:
            signal.alarm(idle_s)
            connection = listener.accept()
            signal.alarm(0)
            with suppress(EOFError, ConnectionError):
                if connection.poll(10):
                    if connection.recv() != version:
                        break
                    connection.send(True)
                    requests = {request for request in requests if not request.done()}
                    requests.add(threads.submit(answer, connection, log))
                else:
                    connection.close()  # or its caller would wait, and then take us for hung
    # Out of date: make way for a successor, and finish what was begun.
    pid_file.rename(retired := pid_file.with_name(f"gateway.{os.getpid()}.pid"))
    connection.close()
    wait(requests)
    retired.unlink()
    os._exit(0)


if __name__ == "__main__":
    serve(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3])
