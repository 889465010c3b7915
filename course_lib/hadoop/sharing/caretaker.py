"""A small process beside each cluster. It removes what has expired, and stops a forgotten cluster."""

import os
import sys
import time
import traceback
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

from course_lib.hadoop import daemons
from course_lib.hadoop.gateway.client import Gateway
from course_lib.hadoop.layout import Layout, Shape
from course_lib.hadoop.processes import Service
from course_lib.hadoop.sharing import expiry, idle
from course_lib.limits import HOUR_S, limits

NAME = "caretaker"


def employ(layout: Layout, environment: Mapping[str, str]) -> None:
    """Start the cluster's caretaker unless it has one. Call this under the cluster's lock."""
    layout.idle_note.unlink(missing_ok=True)
    service = Service(layout.folder, NAME)
    if not service.find():
        service.spawn_module(__name__, [layout.folder], environment)


class Caretaker:
    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._seen: idle.Activity | None = None
        # This clock stands still while a laptop sleeps.
        self._quiet_since = self._next_expiry = time.monotonic()

    def do_round(self, shape: Shape) -> None:
        layout = self._layout
        with layout.lock():  # a start may be under way
            if all(process.pid == os.getpid() for process in daemons.running(layout)):
                _leave(layout)
        now = idle.activity(layout, shape)
        if now.busy or now != self._seen:
            self._seen, self._quiet_since = now, time.monotonic()
        elif time.monotonic() - self._quiet_since >= limits().idle_s:
            with layout.lock():
                if idle.stop_if_unchanged(layout, shape, now):
                    _leave(layout)
        expiry.trim_logs(layout)
        if not now.busy and time.monotonic() >= self._next_expiry:
            self._next_expiry = time.monotonic() + min(HOUR_S, limits().keep_s)
            with layout.lock():
                if daemons.running(layout, "namenode"):
                    expiry.expire_output(layout.folder, Gateway(layout.folder, os.environ))


def serve(layout: Layout) -> None:
    caretaker = Caretaker(layout)
    while True:
        time.sleep(min(60, limits().idle_s / 4))
        try:
            if not (shape := layout.saved_shape()):
                return  # the cluster's folder has gone
            caretaker.do_round(shape)
        except Exception:  # such as a full disk, which may have room again by the next round
            with suppress(OSError):
                traceback.print_exc()


def _leave(layout: Layout) -> NoReturn:
    """Under the lock, so that the next start does not count on a caretaker that is ending."""
    Service(layout.folder, NAME).pid_file.unlink(missing_ok=True)
    raise SystemExit


if __name__ == "__main__":
    serve(Layout(Path(sys.argv[1])))
