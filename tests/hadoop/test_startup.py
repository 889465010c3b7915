"""What `start` makes of a damaged cluster. These tests have a small cluster of their own to break."""

import os
import shutil
import socket
import subprocess
import sys
from unittest import mock
from urllib.parse import urlsplit

import psutil
import pytest
from click.testing import CliRunner

from course_lib import Cluster
from course_lib.cli import app
from course_lib.errors import ClusterError
from course_lib.hadoop import daemons, settings, startup
from course_lib.hadoop.cluster import cluster_environment
from course_lib.hadoop.layout import Layout, Shape
from course_lib.hadoop.processes import end

pytestmark = pytest.mark.cluster


@pytest.fixture
def spare():
    cluster = Cluster("spare")
    with mock.patch.dict(os.environ):  # `start` points this process at the cluster that it started
        yield cluster
    cluster.reset()
    (cluster.folder / "cluster.json").unlink(missing_ok=True)


def start(**arguments):
    return Cluster.start(name="spare", **arguments)


def processes(cluster, name="*"):
    return daemons.running(Layout(cluster.folder), name)


def test_two_kernels_get_one_cluster_that_outlives_them_and_its_data_outlives_it(
    spare, tmp_path, monkeypatch
):
    lesson = """if True:
        import os, psutil, course_lib
        print([each.pid for each in course_lib.Cluster.start(2, name="spare").status().daemons], flush=True)
        for child in psutil.Process().children(recursive=True): child.kill()
        os.killpg(0, 9)
    """
    (folder := tmp_path / "kernel").mkdir()
    options = {"cwd": folder, "stdout": subprocess.PIPE, "text": True, "start_new_session": True}
    kernels = [subprocess.Popen([sys.executable, "-c", lesson], **options) for _ in range(2)]
    seen = {kernel.communicate(timeout=500)[0].strip() for kernel in kernels}
    folder.rmdir()
    assert seen == {str([daemon.pid for daemon in spare.status().daemons])}

    text = "0123456789" * 2000
    (tmp_path / "a").write_text(text)
    stored = spare.hdfs.put(tmp_path / "a", block_size=1024, replication=1)

    # kill -9 of everything, a stranger on the old port, and a node fewer
    end(processes(spare))
    assert spare.status().state == "stopped"
    with pytest.raises(ClusterError, match="not running"):
        spare.hdfs.ls()
    before = spare.web
    with socket.create_server(("127.0.0.1", urlsplit(before["namenode"]).port)):
        start(nodes=1)
    assert [name for name in before if spare.web[name] != before[name]] == ["namenode"]
    assert spare.hdfs.read(stored) == text

    # one daemon killed, and another that does not wake from a sleep
    (namenode,), (sleeper,) = processes(spare, "namenode"), processes(spare, "node1-nodemanager")
    end(processes(spare, "node1-datanode"))
    sleeper.suspend()
    assert spare.status().state == "degraded"
    startup.wait_for(spare._launcher(), lambda status: not status.live_nodemanagers, 120)
    with monkeypatch.context() as patch:
        patch.setattr(startup, "HUNG_AFTER_S", 1)
        assert start().status().state == "running"
    assert namenode.is_running()
    assert spare.hdfs.read(stored) == text

    # lost blocks
    spare.stop()
    assert processes(spare) == []
    for block in list(spare.folder.glob("data/node1-datanode/**/blk_*")):
        block.unlink()
    monkeypatch.setitem(startup.SAFE_MODE_TIMEOUT_S, "fast", 1)
    with pytest.raises(ClusterError, match=r"(?s)safe mode.*needs additional.*fsck"):
        start()
    assert (spare.nodes, bool(spare.status().safe_mode)) == (1, True)

    # a lost NameNode folder
    spare.stop()
    shutil.rmtree(spare.folder / "data" / "namenode")
    with pytest.raises(ClusterError, match=r"(?s)no longer belong together.*course reset --name spare"):
        start()
    blocks = spare.folder / "data" / "node1-datanode"
    assert CliRunner().invoke(app, ["reset", "--name", "spare"], input="n\n").exit_code == 1
    assert blocks.exists()
    assert CliRunner().invoke(app, ["reset", "--name", "spare"], input="y\n").exit_code == 0
    assert not blocks.exists()


def test_a_port_that_is_taken_just_after_it_was_chosen_is_replaced(spare, monkeypatch):
    launch, stranger = startup.launch, socket.socket()

    def be_overtaken(launcher, wanted):
        monkeypatch.setattr(startup, "launch", launch)
        stranger.bind(("127.0.0.1", launcher.shape.ports["namenode.rpc"]))
        launch(launcher, wanted)

    monkeypatch.setattr(startup, "launch", be_overtaken)
    with stranger:
        assert start(nodes=1).status().state == "running"


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a process a host name of its own")
def test_a_machine_whose_name_does_not_resolve_runs_a_job(spare, tmp_path):
    (tmp_path / "a.txt").write_text("fish")
    lesson = """if True:
        import socket
        from course_lib import Cluster, Job
        socket.sethostname("nowhere.invalid")
        cluster = Cluster.start(nodes=1, name="spare")
        print(list(cluster.run(Job(lambda line: [(line, 1)]), cluster.hdfs.put("a.txt"), uber=False).output))
    """
    command = ["unshare", "--uts", sys.executable, "-c", lesson]
    assert subprocess.check_output(command, cwd=tmp_path, text=True, timeout=500) == "[('fish', 1)]\n"


def test_a_full_disk_is_reported_in_yarns_words(spare, monkeypatch):
    monkeypatch.setattr(
        settings, "MIN_FREE_DISK_MB", psutil.disk_usage(os.environ["COURSE_HOME"]).total >> 19
    )
    with pytest.raises(
        ClusterError, match=r"(?s)node1-nodemanager is unhealthy.*free space below.*make room"
    ):
        start(nodes=1)


def test_a_namenode_formatted_by_hand_is_explained(spare):
    for store, cluster_id in [("namenode", "new"), ("node1-datanode", "old")]:
        (spare.folder / "data" / store / "current").mkdir(parents=True)
        (spare.folder / "data" / store / "current" / "VERSION").write_text(f"clusterID={cluster_id}\n")
    with pytest.raises(ClusterError, match="formatted anew"):
        start()


def test_commands_get_a_conf_folder_before_the_first_start_and_stock_is_untuned(spare):
    Layout(spare.folder).save_shape(Shape(1, "stock").with_ports())
    environment = cluster_environment("spare")
    assert spare.conf_dir.samefile(environment["HADOOP_CONF_DIR"])
    text = environment["LIBHDFS_OPTS"] + "".join(file.read_text() for file in spare.conf_dir.iterdir())
    assert "-XX:" not in text
    assert not [name for group in settings.FAST.values() for name in group if f">{name}<" in text]
    assert processes(spare) == []
