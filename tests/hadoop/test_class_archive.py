import os
from dataclasses import replace
from pathlib import Path

import psutil
import pytest

from course_lib import Job
from course_lib.hadoop.class_archive import container_of, ensure_archive, merge_class_lists
from course_lib.hadoop.config import MASTER, TASK, jvm_flags
from course_lib.hadoop.layout import Layout, Shape
from course_lib.toolchain.install import prepare


def test_lists_merge_without_numbers_repeats_or_cut_lines():
    lists = [
        "# note\na/A id: 0\nb/B id: 1\nc/Cu",
        "b/B id: 0\n@lambda-proxy b/B run\nd/D id: 2 source: d.jar\n",
    ]
    assert merge_class_lists(lists) == "a/A\nb/B\n@lambda-proxy b/B run\n"


def test_a_master_that_ran_tasks_itself_is_still_a_master():
    master, task = (f"\n{main.replace('.', '/')} id: 7" for main in (MASTER, TASK))
    assert list(map(container_of, [master + task, task, "\na/NameNode id: 7"])) == [MASTER, TASK, None]


@pytest.mark.cluster
def test_java_accepts_the_archive(cluster):
    if not cluster.tools.class_archive.exists():
        assert not os.access(cluster.tools.class_archive.parent, os.W_OK)
        return
    cluster.shell("HADOOP_OPTS=-Xshare:on hadoop version")
    for daemon in cluster.status().daemons if psutil.LINUX else ():
        lines = Path(f"/proc/{daemon.pid}/maps").read_text().splitlines()
        assert str(cluster.tools.class_archive) in {line.split(maxsplit=5)[-1] for line in lines}


@pytest.mark.cluster
@pytest.mark.skipif(not psutil.LINUX, reason="it reads /proc")
@pytest.mark.parametrize(("uber", "main_class"), [(True, MASTER), (False, TASK)])
def test_each_container_accepts_its_own_archive(cluster, tmp_path, uber, main_class):
    """Java drops an archive that does not fit without a word, so the mapper looks at its JVM."""
    archive = cluster.tools.container_archive(main_class)
    (tmp_path / "line").write_text("a")
    job = Job(lambda line: [(archive.name in Path(f"/proc/{os.getppid()}/maps").read_text(), 1)], reducers=0)
    run = cluster.run(job, cluster.hdfs.put(tmp_path / "line"), engine="streaming", uber=uber, trial=False)
    assert list(run.output) == [(archive.exists(), 1)]


@pytest.mark.cluster
def test_a_cache_that_cannot_be_written_does_without(tmp_path):
    tools = replace(prepare(), class_archive=tmp_path / "not writable" / "classes.jsa")
    ensure_archive(tools)
    assert not any("Archive" in flag for flag in jvm_flags(Layout(tmp_path), Shape(), tools))
