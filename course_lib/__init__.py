"""Learn Hadoop and MapReduce in notebooks, on a real cluster.

from course_lib import Cluster, Job, dataset
"""

from importlib import import_module
from typing import Any

# Loaded on first use, so that `import course_lib` is instant and the simulator needs no Java.
_HOMES = {
    "Cluster": "hadoop.cluster",
    "CourseError": "errors",
    "JarJob": "hadoop.java.job",
    "Job": "mapreduce.job",
    "JobFailed": "errors",
    "PydoopJob": "mapreduce.pydoop.job",
    "Run": "mapreduce.run",
    "StreamingJob": "mapreduce.streaming.job",
    "check": "grading.student.checking",
    "cluster_card": "widgets.cluster_card",
    "dataset": "datasets",
    "expect_error": "errors",
    "my_input": "grading.student.checking",
    "hdfs_browser": "widgets.hdfs_browser",
    "launcher": "widgets.launcher",
    "maven_repository": "toolchain.maven",
    "predict": "widgets.predict",
    "race": "widgets.race",
    "reducer_load": "widgets.reducer_load",
    "stepper": "widgets.stepper",
    "timeline": "widgets.timeline",
    "wait_until": "hadoop.waiting",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'course_lib' has no attribute {name!r}")
    return getattr(import_module(f"course_lib.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
