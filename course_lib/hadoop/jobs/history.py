"""Past and running jobs, from the web interfaces of the JobHistoryServer and the ResourceManager."""

import time
from collections.abc import Mapping
from datetime import datetime
from urllib.parse import urlencode

from course_lib.errors import ClusterError
from course_lib.hadoop.jobs.ids import job_of, task_of, try_of
from course_lib.hadoop.jobs.reports import JobSummary
from course_lib.hadoop.web import Json, fetch, items, listed
from course_lib.mapreduce.details import Attempt
from course_lib.mapreduce.task.container import hdfs_path

PATIENCE_S = 30


class History:
    def __init__(self, web: Mapping[str, str]) -> None:
        self._past = f"{web['history']}/ws/v1/history/mapreduce/jobs"
        self._applications = f"{web['resourcemanager']}/ws/v1/cluster/apps?applicationTypes=MAPREDUCE"

    def jobs(self, user: str | None = None) -> list[JobSummary]:
        """Oldest first. YARN forgets jobs when it restarts, and the history has only those that ended."""
        found, whose = {}, urlencode({"user": user} if user else {})
        for job in items(fetch(f"{self._past}?{whose}"), "jobs", "job"):
            found[job["id"]] = _summary(
                job["id"], job["name"], job["state"], job["submitTime"], job["finishTime"]
            )
        for app in items(fetch(f"{self._applications}&{whose}"), "apps", "app"):
            job_id, state = job_of(app["id"]), app["finalStatus"]
            if state == "UNDEFINED":  # also what an ApplicationMaster leaves if it exits while failing
                state = {"RUNNING": "RUNNING", "FINISHED": "FAILED"}.get(app["state"], "WAITING")
            finished = app["finishedTime"] or time.time() * 1000
            found[job_id] = _summary(job_id, app["name"], state, app["startedTime"], finished)
        return sorted(found.values(), key=lambda job: job.submitted)

    def has(self, job_id: str) -> bool:
        return fetch(f"{self._past}/{job_id}") is not None

    def seconds_and_output(self, job_id: str) -> tuple[float, str]:
        job = self._about(job_id, "")["job"]
        conf = {each["name"]: each["value"] for each in self._about(job_id, "/conf")["conf"]["property"]}
        output = hdfs_path(conf.get("mapreduce.output.fileoutputformat.outputdir", ""))
        return (job["finishTime"] - job["submitTime"]) / 1000, output

    def attempts(self, job_id: str) -> tuple[Attempt, ...]:
        submitted_ms = self._about(job_id, "")["job"]["submitTime"]
        found: list[Attempt] = []
        for task in self.task_ids(job_id):
            tries = items(self._about(job_id, f"/tasks/{task}/attempts"), "taskAttempts", "taskAttempt")
            found += attempts_of_task(tries, submitted_ms)
        return tuple(found)

    def task_ids(self, job_id: str) -> list[str]:
        return sorted(task["id"] for task in items(self._about(job_id, "/tasks"), "tasks", "task"))

    def task_counters(self, job_id: str, task_id: str) -> dict[tuple[str, str], int]:
        """By Hadoop's internal names."""
        groups = items(
            self._about(job_id, f"/tasks/{task_id}/counters"), "jobTaskCounters", "taskCounterGroup"
        )
        return {
            (group["counterGroupName"], each["name"]): each["value"]
            for group in groups
            for each in listed(group["counter"])
        }

    def _about(self, job_id: str, path: str) -> Json:
        """A job reaches the history a moment after it ends."""
        deadline = time.monotonic() + PATIENCE_S
        while (answer := fetch(f"{self._past}/{job_id}{path}")) is None:
            if time.monotonic() > deadline:
                raise ClusterError(
                    f"the job history has no {job_id}.", remedy="cluster.jobs() lists the jobs"
                )
            time.sleep(0.1)
        return answer


def attempts_of_task(tries: list[Json], submitted_ms: int) -> list[Attempt]:
    def seconds(attempt: Json, field: str) -> float:
        return float(max(0, attempt[field] - submitted_ms) / 1000)

    found: list[Attempt] = []
    for attempt in sorted(tries, key=lambda attempt: try_of(attempt["id"])):
        kind, task = task_of(attempt["id"])
        phased = kind == "reduce" and attempt["state"] == "SUCCEEDED"
        start_s = seconds(attempt, "startTime" if attempt["startTime"] > 0 else "finishTime")
        found.append(
            Attempt(
                id=attempt["id"],
                kind=kind,
                task=task,
                number=try_of(attempt["id"]),
                state=attempt["state"],
                node=attempt.get("nodeHttpAddress") or "",
                container=attempt.get("assignedContainerId") or "",
                start_s=start_s,
                finish_s=seconds(attempt, "finishTime"),
                shuffle_finish_s=seconds(attempt, "shuffleFinishTime") if phased else None,
                sort_finish_s=seconds(attempt, "mergeFinishTime") if phased else None,
                # The history has no such flag, but only speculation runs two attempts at once.
                speculative=any(earlier.finish_s > start_s for earlier in found),
                note=attempt.get("diagnostics") or "",
            )
        )
    return found


def _summary(job_id: str, name: str, state: str, submitted_ms: float, finished_ms: float) -> JobSummary:
    return JobSummary(
        job_id, name, state, datetime.fromtimestamp(submitted_ms / 1000), (finished_ms - submitted_ms) / 1000
    )
