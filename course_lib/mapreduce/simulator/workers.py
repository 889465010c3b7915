"""Running simulated tasks on all cores.

Each worker is a new Python process, as a container is. A forked one would see the notebook's variables and
modules, and `multiprocessing`'s spawned ones would run the student's whole script again.
"""

import os
import pickle
import selectors
import signal
import subprocess
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import IO, cast

from course_lib.children import fresh_python
from course_lib.errors import RAISE_TIMEOUT, CourseError, JobFailed, JobTimedOut
from course_lib.limits import usable_cores
from course_lib.mapreduce.simulator.attempt import Program, SimulatedTask


class Worker:
    def __init__(self) -> None:
        self.process = subprocess.Popen(
            fresh_python(__name__, "serve"),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            process_group=0,  # so that it can be ended together with any script that it started
        )
        self.requests, self.replies = (
            cast(IO[bytes], self.process.stdin),
            cast(IO[bytes], self.process.stdout),
        )

    def send(self, message: object) -> None:
        pickle.dump(message, self.requests)
        self.requests.flush()

    def end(self) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self.process.pid, signal.SIGKILL)
        with suppress(BrokenPipeError), self.process:
            pass


class Workers:
    """Use `start` early: the processes get ready while the job is being planned."""

    def __init__(self, timeout_s: float) -> None:
        self.timeout_s, self.deadline = timeout_s, time.monotonic() + timeout_s
        self.started: list[Worker] = []
        self.briefed: set[Worker] = set()

    def start(self, count: int) -> None:
        self.started += [Worker() for _ in range(len(self.started), min(count, usable_cores()))]

    def run(
        self,
        program: Program,
        tasks: list[SimulatedTask],
        on_progress: Callable[[str, float], None] | None = None,
    ) -> list[SimulatedTask]:
        """Finished copies of the tasks, in the same order."""
        self.start(len(tasks))
        waiting, idle = tasks[::-1], self.started[::-1]
        finished: list[SimulatedTask] = []
        with selectors.DefaultSelector() as busy:
            while waiting or busy.get_map():
                while waiting and idle:
                    worker, task = idle.pop(), waiting.pop()
                    worker.send((None if worker in self.briefed else program, task))
                    self.briefed.add(worker)
                    busy.register(worker.replies, selectors.EVENT_READ, (worker, task))
                if on_progress:
                    on_progress(tasks[0].kind, len(finished) / len(tasks))
                ready = busy.select(min(0.1, self.deadline - time.monotonic()))
                if time.monotonic() > self.deadline:
                    raise self._too_slow(key.data[1] for key in busy.get_map().values())
                for key, _ in ready:
                    worker, task = busy.unregister(key.fileobj).data
                    finished.append(_reply(worker, task))
                    idle.append(worker)
        return sorted(finished, key=lambda task: task.number)

    def close(self) -> None:
        for worker in self.started:
            worker.end()

    def _too_slow(self, running: Iterable[SimulatedTask]) -> JobFailed:
        task = next(iter(running))
        return JobTimedOut(
            f"the job was stopped after {self.timeout_s:g} s, while {task.name} was still running.",
            cause=_log_end(task),
            remedy=RAISE_TIMEOUT,
        )


def _reply(worker: Worker, task: SimulatedTask) -> SimulatedTask:
    try:
        reply: SimulatedTask | CourseError = pickle.load(worker.replies)
    except EOFError:
        raise JobFailed(
            f"the process of {task.name} died with exit code {worker.process.wait()}.",
            cause=_log_end(task),
            remedy="check whether your code holds too much in memory, or calls os._exit",
        ) from None
    if isinstance(reply, CourseError):
        raise reply
    return reply


def _log_end(task: SimulatedTask) -> str | None:
    text = task.log.read_text(errors="replace")[-1000:].strip() if task.log.exists() else ""
    return f"its log ends with\n{text}" if text else None


def serve() -> None:
    """The worker's side: run tasks until the pipe closes."""
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)  # nothing that a task writes may get among the replies
    program = None
    with suppress(EOFError):
        while True:
            new_program, task = pickle.load(requests)
            program = new_program or program
            try:
                reply = task.run(program)
            except CourseError as error:
                reply = error
            pickle.dump(reply, replies)
            replies.flush()
