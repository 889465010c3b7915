"""Hadoop's ids. YARN knows `job_17_0003` as `application_17_0003`."""

from course_lib.mapreduce.details import Kind


def application_of(job_id: str) -> str:
    return job_id.replace("job", "application")


def job_of(application_id: str) -> str:
    return application_id.replace("application", "job")


def task_of(id: str) -> tuple[Kind, int]:
    """`("map", 4)` for `task_17_0003_m_000004`, and for its second try, `attempt_17_0003_m_000004_1`."""
    kind, number = id.split("_")[3:5]
    return "map" if kind == "m" else "reduce", int(number)


def try_of(attempt_id: str) -> int:
    """0 for a task's first attempt."""
    return int(attempt_id.rpartition("_")[2])
