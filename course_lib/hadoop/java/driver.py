"""A Java program's main on the cluster, as the gateway runs it and follows the jobs that it submits.

It gets a process of its own, because it may call System.exit or never return.
"""

import re
import subprocess
import time
from collections.abc import Generator
from contextlib import suppress
from dataclasses import replace

from course_lib.hadoop.gateway.jvm import java
from course_lib.hadoop.java.failures import main_failed
from course_lib.hadoop.java.launch import Launch, end
from course_lib.hadoop.jobs import calls, following
from course_lib.hadoop.jobs.reports import Outcome, Progress

POLL_S = 0.05


def run_main(
    launch: Launch, name: str, timeout_s: float, attached: bool
) -> Generator[str | Progress, None, Outcome]:
    """Yields each job's id, then its progress. Returns the last job's outcome, or that of one that failed."""
    process, deadline = launch.start(), time.monotonic() + timeout_s
    outcomes: dict[str, Outcome] = {}
    try:
        while not launch.stop_file.exists():
            has_ended = process.poll() is not None
            submitted = [
                f"job{id}" for id in re.findall(r"Submitted application application(\w+)", launch.logged())
            ]
            if job_id := next((id for id in submitted if id not in outcomes), None):
                yield job_id
                outcomes[job_id] = yield from following.follow(job_id)
            elif has_ended:
                break
            else:
                yield Progress("RUNNING", 1.0, 1.0) if outcomes else Progress()
                time.sleep(POLL_S)
    except GeneratorExit:
        if not attached:  # its caller has gone, and it runs on alone until its deadline
            with suppress(subprocess.TimeoutExpired):
                process.wait(deadline - time.monotonic())
        raise
    finally:
        end(process)
        launch.service.pid_file.unlink(missing_ok=True)
        for job_id in set(re.findall(r"Submitting tokens for job: (\w+)", launch.logged())) - outcomes.keys():
            with suppress(java("java.lang.Exception")):  # it may never have reached YARN
                calls.kill(job_id)

    printed = launch.printed()
    if launch.stop_file.exists():
        return Outcome("KILLED", printed=printed)
    failed = [job_id for job_id, outcome in outcomes.items() if outcome.state != "SUCCEEDED"]
    if not failed and (process.returncode or not outcomes):
        failure = main_failed(name, process.returncode, launch.logged(), launch.log)
        failure.printed = printed
        raise failure
    yield (job_id := failed[0] if failed else list(outcomes)[-1])
    return replace(outcomes[job_id], printed=printed)
