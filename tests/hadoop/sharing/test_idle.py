import os
import subprocess
import time
from unittest import mock

import pytest

from course_lib import Cluster, wait_until
from course_lib.errors import ClusterError
from course_lib.hadoop import daemons
from course_lib.hadoop.layout import Layout
from course_lib.hadoop.processes import end
from course_lib.hadoop.sharing import caretaker, idle
from course_lib.hadoop.web import read_bean

pytestmark = pytest.mark.cluster


@pytest.fixture
def forgotten():
    with mock.patch.dict(os.environ):  # `start` points this process at the cluster that it started
        try:
            yield Cluster.start(nodes=1, name="forgotten")
        finally:
            Cluster("forgotten").reset()


def test_a_cluster_stops_after_an_upload_and_the_next_call_wakes_it(forgotten):
    layout, environment = Layout(forgotten.folder), forgotten.environment
    put = ["hdfs", "dfs", "-put", "-d", "-", "slow.txt"]
    with subprocess.Popen(put, env=environment, stdin=subprocess.PIPE) as upload:
        wait_until(lambda: forgotten.hdfs.exists("slow.txt"), "the upload to begin")
        bean = forgotten.web["namenode"], "NameNode,name=FSNamesystem"
        wait_until(lambda: read_bean(*bean).get("NumFilesUnderConstruction"), "the NameNode to count it")
        before = idle.activity(layout, layout.saved_shape())
        forgotten.hdfs.ls()
        assert not idle.stop_if_unchanged(layout, layout.saved_shape(), before)  # a call at the last moment

        (patient,) = daemons.running(layout, caretaker.NAME)
        end([patient])
        caretaker.employ(layout, environment | {"COURSE_LIMITS": "idle=1s"})
        time.sleep(2)  # time to go wrong in, not a wait for anything
        assert not layout.idle_note.exists()
        upload.communicate(b"red fish", timeout=300)
    wait_until(lambda: not daemons.running(layout), "the cluster to stop itself")

    assert "stopped itself" in repr(forgotten.status())
    listing = subprocess.run(
        ["hdfs", "dfs", "-ls"], env=environment, capture_output=True, text=True, timeout=60
    )
    assert listing.returncode == 1 and "`course start --name forgotten` brings it back" in listing.stderr
    assert forgotten.hdfs.read("slow.txt") == "red fish"
    assert daemons.running(layout, caretaker.NAME) and not forgotten.status().health_reports


def test_a_cluster_that_was_stopped_on_purpose_stays_stopped():
    cluster = Cluster("stopped-on-purpose")
    note = Layout(cluster.folder).idle_note
    note.parent.mkdir(parents=True)
    note.touch()
    cluster.stop()
    with pytest.raises(ClusterError, match="not running"):
        cluster.jobs()
