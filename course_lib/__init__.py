"""Learn Hadoop and MapReduce in notebooks, on a real cluster.

from course_lib import Cluster, Job, dataset
"""

# Lazy, so that `import course_lib` is instant.
lazy from course_lib.datasets import dataset
lazy from course_lib.errors import CourseError, JobFailed, expect_error
lazy from course_lib.grading.student.checking import check, my_input
lazy from course_lib.hadoop.cluster import Cluster
lazy from course_lib.hadoop.java.job import JarJob
lazy from course_lib.hadoop.waiting import wait_until
lazy from course_lib.mapreduce.job import Job
lazy from course_lib.mapreduce.pydoop.job import PydoopJob
lazy from course_lib.mapreduce.run import Run
lazy from course_lib.mapreduce.streaming.job import StreamingJob
lazy from course_lib.toolchain.maven import maven_repository
lazy from course_lib.widgets.cluster_card import cluster_card
lazy from course_lib.widgets.hdfs_browser import hdfs_browser
lazy from course_lib.widgets.launcher import launcher
lazy from course_lib.widgets.predict import predict
lazy from course_lib.widgets.race import race
lazy from course_lib.widgets.reducer_load import reducer_load
lazy from course_lib.widgets.stepper import stepper
lazy from course_lib.widgets.timeline import timeline

__all__ = [
    "Cluster",
    "CourseError",
    "JarJob",
    "Job",
    "JobFailed",
    "PydoopJob",
    "Run",
    "StreamingJob",
    "check",
    "cluster_card",
    "dataset",
    "expect_error",
    "hdfs_browser",
    "launcher",
    "maven_repository",
    "my_input",
    "predict",
    "race",
    "reducer_load",
    "stepper",
    "timeline",
    "wait_until",
]
