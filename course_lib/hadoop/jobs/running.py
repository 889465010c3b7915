"""Where a job is running right now. Only its ApplicationMaster knows: the history comes afterwards."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass

from course_lib.errors import ClusterError
from course_lib.hadoop.jobs.ids import application_of, task_of, try_of
from course_lib.hadoop.web import Json, fetch, items
from course_lib.mapreduce.details import Kind


@dataclass(frozen=True)
class RunningAttempt:
    id: str
    kind: Kind
    task: int
    number: int  # 0 for the first try
    node: str


class RunningJob:
    def __init__(self, web: Mapping[str, str], job_id: str, node_name: Callable[[str], str]) -> None:
        application = application_of(job_id)
        self._application = f"{web['resourcemanager']}/ws/v1/cluster/apps/{application}"
        self._tasks = f"{web['resourcemanager']}/proxy/{application}/ws/v1/mapreduce/jobs/{job_id}/tasks"
        self._node_name = node_name

    def master_node(self) -> str | None:
        address = (fetch(self._application) or {}).get("app", {}).get("amHostHttpAddress")
        return self._node_name(address) if address else None

    def attempts(self) -> list[RunningAttempt]:
        # While an ApplicationMaster starts or ends, YARN answers for it with an error or a web page.
        with suppress(ClusterError, ValueError):
            tasks = [
                each for each in items(fetch(self._tasks), "tasks", "task") if each["state"] == "RUNNING"
            ]
            answers = [fetch(f"{self._tasks}/{task['id']}/attempts") for task in tasks]
            tries = [each for answer in answers for each in items(answer, "taskAttempts", "taskAttempt")]
            found = [self._described(each) for each in tries if each["state"] == "RUNNING"]
            return sorted(found, key=lambda each: each.id)
        return []

    def _described(self, attempt: Json) -> RunningAttempt:
        id, node = attempt["id"], self._node_name(attempt["nodeHttpAddress"])
        return RunningAttempt(id, *task_of(id), try_of(id), node)
