"""The shared cluster as users meet it. Tests that break a cluster are in test_startup.py."""

import http.client
import json
import os
import subprocess
import sys
import time
import urllib.request
from urllib.parse import urlsplit

import psutil
import pytest
from click.testing import CliRunner

from course_lib import Cluster, wait_until
from course_lib.cli import app
from course_lib.errors import ClusterError, CourseError, HdfsError
from course_lib.hadoop import daemons
from course_lib.hadoop.layout import Layout

pytestmark = pytest.mark.cluster
NODES = ("node1", "node2", "node3")


def pids(cluster):
    return [daemon.pid for daemon in cluster.status().daemons]


def test_started_means_ready(cluster):
    status = cluster.status()
    assert (status.state, status.safe_mode, status.health_reports) == ("running", "", [])
    assert status.live_datanodes == status.live_nodemanagers == NODES
    listed = subprocess.check_output([cluster.tools.java.with_name("jps")], text=True, timeout=120)
    names = dict(line.partition(" ")[::2] for line in listed.splitlines())
    masters = ["NameNode", "ResourceManager", "JobHistoryServer"]
    assert [names[str(pid)] for pid in pids(cluster)] == masters + ["DataNode", "NodeManager"] * 3


def test_a_second_start_attaches_and_a_conflicting_one_raises(cluster):
    before = pids(cluster)
    assert repr(Cluster.start()) == "Cluster 'default': running, 3 nodes, fast profile"
    for arguments in ({"nodes": 2}, {"profile": "stock"}):
        with pytest.raises(ClusterError, match="already running with 3 nodes and the fast profile"):
            Cluster.start(**arguments)
    assert pids(cluster) == before


def test_every_web_page_answers(cluster):
    browser = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    for daemon in cluster.status().daemons:
        with browser.open(daemon.web_url, timeout=120) as page:
            assert b"<html" in page.read().lower()


def test_a_web_page_cannot_submit_a_job(cluster):
    connection = http.client.HTTPConnection(urlsplit(cluster.web["resourcemanager"]).netloc, timeout=120)
    connection.request("POST", "/ws/v1/cluster/apps/new-application")
    assert connection.getresponse().status == 403
    connection.close()


def test_status_on_the_command_line(cluster):
    status = json.loads(CliRunner().invoke(app, ["status", "--json"]).stdout)
    assert [daemon["pid"] for daemon in status["daemons"]] == pids(cluster)
    assert cluster.web["namenode"] in CliRunner().invoke(app, ["status"]).stdout


def test_a_bare_kernel_with_another_courses_variables(cluster, tmp_path):
    cluster.hdfs.mkdir("seen-by-kernel")
    left_over = dict.fromkeys(["HADOOP_HOME", "HADOOP_CONF_DIR", "JAVA_HOME", "CLASSPATH"], str(tmp_path))
    left_over |= {"http_proxy": "http://127.0.0.1:1", "HADOOP_USER_NAME": "other", "HADOOP_OPTS": "-Xbad"}
    kept = {name: os.environ[name] for name in os.environ if name.startswith(("COURSE_", "HOME", "XDG_"))}
    lesson = """if True:
        import os, course_lib
        course_lib.Cluster.start()
        os.system("hdfs dfs -ls")
        import pydoop.hdfs
        print(pydoop.hdfs.ls("."))
    """
    environment = kept | left_over | {"PATH": str(cluster.tools.java.parent)}
    output = subprocess.check_output([sys.executable, "-c", lesson], env=environment, text=True, timeout=300)
    assert output.count("seen-by-kernel") == 2


def test_a_failing_hadoop_command_raises(cluster):
    with pytest.raises(CourseError, match="No such file or directory"):
        cluster.shell("hdfs dfs -cat nowhere | head")


def test_a_job_from_the_terminal_listens_on_loopback_and_leaves_logs(cluster, tmp_path):
    (tmp_path / "fish.txt").write_text("red\nblue\nred\n")
    (tmp_path / "map.py").write_text("import sys\nfor line in sys.stdin: print(line.strip().upper())\n")
    cluster.hdfs.put(tmp_path / "fish.txt", "terminal/in")
    command = ["mapred", "streaming", "-D", "mapreduce.job.maps=1", "-files", "map.py"]
    command += ["-input", "terminal/in", "-output", "terminal/out", "-mapper", "python map.py"]
    hosts, flags, layout = set(), set(), Layout(cluster.folder)
    with (tmp_path / "log").open("w") as log:
        job = subprocess.Popen(command, env=cluster.environment, cwd=tmp_path, stderr=log)
    while job.poll() is None:
        for process in [*daemons.running(layout), *daemons.containers(layout)]:
            try:
                hosts |= {each.laddr.ip for each in process.net_connections() if each.status == "LISTEN"}
                flags |= set(process.cmdline() if "YarnChild" in str(process.cmdline()) else [])
            except psutil.Error:
                continue
        time.sleep(0.2)
    report = (tmp_path / "log").read_text()
    assert job.returncode == 0, report
    assert cluster.hdfs.read("terminal/out/part-00000").split() == ["BLUE", "RED", "RED"]
    assert hosts == {"127.0.0.1"}
    assert "-XX:TieredStopAtLevel=1" in flags

    application = report.partition("Submitted application ")[2].split()[0]
    deadline = time.monotonic() + 120
    while not (copies := cluster.hdfs.glob(f"/tmp/logs/*/*/*/{application}/*[0-9]")):
        assert time.monotonic() < deadline
        time.sleep(0.5)
    assert {cluster.node_name(copy.name.replace("_", ":")) for copy in copies} <= set(NODES)
    kept = [
        log for folder in cluster.container_logs.values() for log in folder.glob(f"{application}/*/syslog")
    ]
    assert len(kept) == 3


def test_a_crashed_node_is_missed_and_comes_back_with_its_blocks(cluster, tmp_path):
    (tmp_path / "a").write_text("precious")
    alone = cluster.hdfs.put(tmp_path / "a", "crash/alone", replication=1)
    copied = cluster.hdfs.put(tmp_path / "a", "crash/copied")
    (node,) = cluster.hdfs.blocks(alone)[0].nodes
    others = tuple(each for each in NODES if each != node)
    try:
        cluster.stop_node(node, wait=True)
        status = cluster.status()
        assert (status.state, status.live_datanodes, status.live_nodemanagers) == ("degraded", others, others)
        assert cluster.hdfs.read(copied) == "precious"
        with pytest.raises(HdfsError, match="no live node has one of its blocks"):
            cluster.hdfs.read(alone)
        reports = wait_until(lambda: cluster.status().health_reports, "the NameNode's next count of replicas")
        assert "no live replica of" in reports[0]
    finally:
        cluster.start_node(node)
    assert cluster.hdfs.read(alone) == "precious"
    assert cluster.hdfs.blocks(copied)[0].nodes == NODES


@pytest.mark.parametrize("arguments", [(0,), (4,), (1, "namenode")])
def test_only_real_nodes_can_be_stopped(cluster, arguments):
    with pytest.raises(ClusterError, match=r"no node|no daemon"):
        cluster.stop_node(*arguments)
