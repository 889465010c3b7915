"""A job's container logs, when the containers ran on other machines.

Each NodeManager serves its own. A site that aggregates logs moves them to HDFS some seconds after the job.
"""

import re
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import chain
from urllib.parse import urlsplit

from course_lib.errors import CourseError
from course_lib.hadoop.jobs.history import History
from course_lib.hadoop.jobs.ids import application_of
from course_lib.hadoop.jobs.task_logs import MOST_BYTES, Log, aggregated_logs
from course_lib.hadoop.waiting import wait_until
from course_lib.hadoop.web import Json, download, fetch, items

MOST_CONTAINERS = 200
AGGREGATION_PATIENCE_S = 60
STILL_MOVING = ("NOT_START", "RUNNING", "RUNNING_WITH_FAILURE")
AROUND_A_LOG = re.compile(r"LogContents:\n(.*)End of LogType:", re.DOTALL)


def remote_logs(job_id: str, web: Mapping[str, str], environment: Mapping[str, str]) -> list[Log]:
    """As many as can be had: a job's result or error must not be lost for want of a log."""
    application = f"{web['resourcemanager']}/ws/v1/cluster/apps/{application_of(job_id)}"
    found: list[Log | None] = [None]
    with suppress(CourseError):
        if _report(application).get("logAggregationStatus") != "SUCCEEDED":
            found = _from_nodes(job_id, application, web)
    if None in found:
        with suppress(CourseError):
            wait_until(
                lambda: _report(application).get("logAggregationStatus") not in STILL_MOVING,
                "the job's logs",
                timeout_s=AGGREGATION_PATIENCE_S,
            )
        if logs := aggregated_logs(job_id, environment):
            return logs
    return [log for log in found if log]


def _report(application: str) -> Json:
    return dict((fetch(application) or {}).get("app", {}))


def _from_nodes(job_id: str, application: str, web: Mapping[str, str]) -> list[Log | None]:
    """None stands for a log that its node did not give."""
    masters = items(fetch(f"{application}/appattempts"), "appAttempts", "appAttempt")
    nodes = {each["containerId"]: each["nodeHttpAddress"] for each in masters if each["containerId"]}
    history, attempts = History(web), []
    if history.has(job_id):
        attempts = sorted(history.attempts(job_id), key=lambda each: each.state != "FAILED")
    # Java's own log is long, and only says something new about the master and about a failure.
    with_syslog = {*nodes, *(each.container for each in attempts if each.state == "FAILED")}
    nodes = {each.container: each.node for each in attempts[:MOST_CONTAINERS] if each.container} | nodes
    scheme = urlsplit(web["resourcemanager"]).scheme

    def logs_of(container: str) -> list[Log | None]:
        names = ["stderr", "stdout", *["syslog"] * (container in with_syslog)]
        with suppress(CourseError):  # a firewall may hide the nodes
            return [_from_node(f"{scheme}://{nodes[container]}", container, name) for name in names]
        return [None]

    with ThreadPoolExecutor(16) as threads:
        found = list(chain.from_iterable(threads.map(logs_of, sorted(nodes))))
    return found if attempts or not nodes else [*found, None]  # only the history lists the tasks


def _from_node(node: str, container: str, name: str) -> Log | None:
    page = download(f"{node}/ws/v1/node/containers/{container}/logs/{name}?size=-{MOST_BYTES}", "*/*", 10)
    text = AROUND_A_LOG.search((page or b"").decode(errors="replace"))
    return Log(container, name, text[1]) if text else None
