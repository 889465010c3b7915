"""Waiting for something to happen, however busy the machine is."""

import time
from collections.abc import Callable

from course_lib.errors import ClusterError


def wait_until[Answer](
    condition: Callable[[], Answer | None], what: str, *, timeout_s: float = 240
) -> Answer:
    """Call `condition` until it gives something true, and return that.

    wait_until(lambda: not cluster.status().safe_mode, "the end of safe mode")
    """
    deadline = time.monotonic() + timeout_s
    while not (answer := condition()):
        if time.monotonic() > deadline:
            raise ClusterError(
                f"waited {timeout_s:g} s for {what}, in vain.",
                remedy="cluster.status() shows the daemons, and cluster.jobs() the jobs",
            )
        time.sleep(0.1)
    return answer
