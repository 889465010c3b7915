import re
import shutil
import time
from collections import Counter
from pathlib import Path
from zipfile import ZipFile

import pytest

from course_lib import JarJob, JobFailed, maven_repository
from course_lib.errors import ClusterError, InvalidJob, JobKilled, JobTimedOut
from course_lib.hadoop import daemons
from course_lib.hadoop.layout import Layout
from course_lib.hadoop.processes import is_alive
from course_lib.hadoop.waiting import wait_until
from course_lib.toolchain.maven import JOB_POM

pytestmark = pytest.mark.cluster
SOURCE = Path(__file__).with_name("WordCount.java")
FOO_BAR = {"foo.txt": ["This is the foo file"], "bar.txt": ["This is the bar file"]}
COUNTS = [("This", "2"), ("bar", "1"), ("file", "2"), ("foo", "1"), ("is", "2"), ("the", "2")]
BOOM = (
    'java.lang.NumberFormatException: For input string: "boom"\n'
    "at example.WordCount$Words.map(WordCount.java:18)"
)
POM = """<project><modelVersion>4.0.0</modelVersion>
<groupId>example</groupId><artifactId>count</artifactId><version>1</version>
<dependencies>{}</dependencies></project>"""
DEPENDENCY = """<dependency><groupId>org.apache.hadoop</groupId><artifactId>hadoop-{}</artifactId>
<version>3.5.0</version><scope>provided</scope>
<exclusions><exclusion><groupId>*</groupId><artifactId>*</artifactId></exclusion></exclusions></dependency>"""


@pytest.fixture
def stored(cluster, tmp_path):
    def put(word):
        (tmp_path / f"{word}.txt").write_text(f"{word}\n")
        return cluster.hdfs.put(tmp_path / f"{word}.txt")

    return put


def test_locally_the_foo_and_bar_files_count_correctly():
    run = JarJob(SOURCE).run_locally(FOO_BAR, reducers=2, conf={"my.greeting": "<é & b>"})
    assert sorted(run.output) == COUNTS
    assert (run.maps, run.reducers, run.counters["Bytes Read"]) == (2, 2, 42)
    assert sum(file.stat().st_size for file in run.path.iterdir()) == 37
    assert run.printed == ("greeting: <é & b>",)
    assert "local runner" in repr(run)


def test_locally_a_failure_shows_only_the_students_frames():
    with pytest.raises(JobFailed) as failure:
        JarJob(SOURCE).run_locally(["fine", "boom"])
    assert (failure.value.summary, failure.value.cause) == ("a map task failed.", BOOM)
    with pytest.raises(JobFailed, match=r"(?s)stopped in main.*OutOfBounds.*WordCount.java:35.*args="):
        JarJob(SOURCE, args="{input}").run_locally(["fine"])
    with pytest.raises(JobTimedOut):
        JarJob(SOURCE, args="hang").run_locally(timeout_s=0.2)


def test_sources_are_built_once_for_each_content(tmp_path):
    (tmp_path / ".ipynb_checkpoints").mkdir()
    for folder in (tmp_path, tmp_path / ".ipynb_checkpoints"):
        shutil.copy(SOURCE, folder)
    assert JarJob(tmp_path).jar() == JarJob(SOURCE).jar()
    (tmp_path / SOURCE.name).write_text("\ufeff" + SOURCE.read_text().replace("nextToken()", "next()"))
    with pytest.raises(
        InvalidJob, match=r"(?s)does not compile.*  WordCount.java:17: error: cannot find symbol"
    ):
        JarJob(tmp_path).jar()


def test_what_cannot_run_is_refused(tmp_path):
    (tmp_path / "broken.jar").write_text("no zip")
    for job, says in [
        (JarJob(tmp_path / "missing.java"), "there is no"),
        (JarJob(tmp_path / "broken.jar"), "is not a jar"),
        (JarJob(SOURCE, "Wordcount"), "no class Wordcount with a main"),
        (JarJob(SOURCE, args="in out"), "its args have no {input}"),
    ]:
        with pytest.raises(InvalidJob, match=re.escape(says)):
            job.run_locally(["a line"])


def test_a_maven_project_counts_the_books_on_the_cluster(cluster, book, tmp_path):
    (tmp_path / "src/main/java/example").mkdir(parents=True)
    shutil.copy(SOURCE, tmp_path / "src/main/java/example")
    needs = [DEPENDENCY.format(name) for name in ("common", "mapreduce-client-core")]
    (tmp_path / "pom.xml").write_text(POM.format("".join(needs)))
    (tmp_path / "books").mkdir()
    books = [Path(shutil.copy(file, tmp_path / "books")) for file in book("4300.txt").parent.glob("*.txt")]
    words = (
        word
        for file in books
        for word in re.findall(r"[^ \t\r\n\f]+", file.read_text("utf-8-sig", "replace"))
    )
    data = cluster.hdfs.put(tmp_path / "books", "books-for-java")
    run = cluster.run(JarJob(tmp_path, "WordCount"), data, reducers=2, conf={"my.greeting": "hello"})
    assert {word: int(count) for word, count in run.output} == Counter(words)
    assert (run.maps, run.reducers, run.printed) == (len(books), 2, ("greeting: hello",))


def test_a_maven_project_builds_from_the_cache_alone(tmp_path, monkeypatch):
    before = sorted(maven_repository().rglob("*"))
    (tmp_path / "src/main/java/example").mkdir(parents=True)
    shutil.copy(SOURCE, tmp_path / "src/main/java/example")
    shutil.copy(JOB_POM, tmp_path / "pom.xml")
    monkeypatch.setenv("MAVEN_OPTS", f"-Duser.home={tmp_path}")  # a student who has never run Maven
    assert "example/WordCount.class" in ZipFile(JarJob(tmp_path).jar()).namelist()
    assert not list(tmp_path.glob(".m2/**/*.jar"))
    assert sorted(maven_repository().rglob("*")) == before


def test_a_program_with_no_input_prints_its_result(cluster):
    run = cluster.run(JarJob.example("pi", 1, 1000))
    assert "Estimated value of Pi is 3.148" in run.printed[-1]
    assert list(run.output) == []


def test_a_program_may_run_several_jobs(cluster, stored):
    run = cluster.run(JarJob.example("grep", "{input}", "{output}", "an"), stored("banana"))
    assert list(run.output) == [("2", "an")]
    names = {job.id: job.name for job in cluster.jobs()}
    assert names[run.id] == "grep-sort"
    assert "grep-search" in names.values()


def test_a_failure_on_the_cluster_shows_only_the_students_frames(cluster, stored):
    with pytest.raises(JobFailed) as failure:
        cluster.run(JarJob(SOURCE), stored("boom"))
    assert (failure.value.summary, failure.value.cause) == ("map task 0 failed.", BOOM)


def test_a_program_can_be_stopped_with_or_without_a_job(cluster, stored):
    with pytest.raises(JobTimedOut, match="before it had started a job"):
        cluster.run(JarJob(SOURCE, args="hang"), timeout_s=0.5)
    handle = cluster.submit(JarJob(SOURCE), stored("hang"))
    while handle.progress.state != "RUNNING" and not handle.done:
        time.sleep(0.1)
    handle.kill()
    with pytest.raises(JobKilled):
        handle.wait()
    with pytest.raises(JobKilled):
        cluster.job(handle.id).wait()


def test_a_program_does_not_outlive_a_killed_gateway(cluster):
    handle = cluster.submit(JarJob(SOURCE, args="hang"))
    [main] = wait_until(lambda: daemons.running(Layout(cluster.folder), "main.*"), "the program")
    cluster.gateway.stop()
    with pytest.raises(ClusterError, match="try again"):
        handle.wait()
    wait_until(lambda: not is_alive(main), "the program's end")
