"""Copying several files at once, inside the gateway."""

import queue
import threading
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import closing

from course_lib.hadoop.gateway.jvm import adopt_thread

Steps = Generator[int]

# A small file is nearly all waiting, for the NameNode's disk and for three DataNodes in a row.
_workers = ThreadPoolExecutor(8)


def in_parallel(work: Callable[[str], Steps], names: Iterable[str]) -> Iterator[int]:
    """Yield what the workers yield. On an error or when closed, stop them all before leaving."""
    steps: queue.SimpleQueue[int | Future[None]] = queue.SimpleQueue()
    stopping = threading.Event()

    def run(name: str) -> None:
        adopt_thread()
        with closing(work(name)) as amounts:
            for amount in amounts:
                steps.put(amount)
                if stopping.is_set():
                    return

    tasks = [_workers.submit(run, name) for name in names]
    try:
        for task in tasks:
            task.add_done_callback(steps.put)
        for _ in tasks:
            while isinstance(step := steps.get(), int):
                yield step
            step.result()
    finally:
        stopping.set()
        wait([task for task in tasks if not task.cancel()])
