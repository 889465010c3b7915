"""Requests as a browser sends them for a foreign page, to the test's own cluster."""

import http.client
import json
import time
from contextlib import closing, suppress
from urllib.parse import urlsplit

import psutil
import pytest

from course_lib import Job
from course_lib.hadoop import daemons
from course_lib.hadoop.hdfs import calls as hdfs_calls
from course_lib.hadoop.layout import Layout
from course_lib.hadoop.sharing import idle

pytestmark = pytest.mark.cluster

CROSS_SITE = {"Sec-Fetch-Site": "cross-site"}
FOREIGN = {
    "a rebound name": {"Host": "foreign.example:8088"},
    "a name that starts like ours": {"Host": "localhost.foreign.example"},
    "a script": {"Origin": "http://foreign.example"},
    "a sandboxed frame": {"Origin": "null"},
    "a page on another local port": {"Origin": "http://localhost:1"},
    "an image": CROSS_SITE | {"Sec-Fetch-Dest": "image"},
    "a frame": CROSS_SITE | {"Sec-Fetch-Dest": "iframe"},
}
LINK = CROSS_SITE | {"Sec-Fetch-Dest": "document", "Referer": "http://127.0.0.1:8888/"}


@pytest.fixture(scope="module")
def endless_job(cluster, tmp_path_factory):
    """A running job, whose ApplicationMaster serves pages."""
    file = tmp_path_factory.mktemp("endless") / "line.txt"
    file.write_text("fish\n")
    job = Job(lambda line: time.sleep(3000), name="endless")
    options = {"engine": "streaming", "trial": False, "timeout_s": 3000}  # pydoop adds a silent port
    handle = cluster.submit(job, cluster.hdfs.put(file, "sharing/line.txt"), **options)
    try:
        handle.running_attempts()
        yield handle
    finally:
        handle.kill()


def ask(port, path="/", method="GET", headers=None, body=None):
    with closing(http.client.HTTPConnection("127.0.0.1", port, timeout=120)) as connection:
        connection.request(method, path, body, headers or {})
        answer = connection.getresponse()
        return answer.status, answer.read().decode(errors="replace")


def is_refused(*request, **options):
    status, text = ask(*request, **options)
    return status == 403 and text.startswith("Refused: ")


def port_of(cluster, master):
    return urlsplit(cluster.web[master]).port


def listeners_of(cluster, job_id):
    """Each port of the daemons and of that job, with its process's main class."""
    layout, found = Layout(cluster.folder), set()
    for process in [*daemons.running(layout), *daemons.containers(layout)]:
        with suppress(psutil.Error):  # an earlier job's container may be ending
            container = process.environ().get("CONTAINER_ID")
            mains = [word.rpartition(".")[2] for word in process.cmdline() if word.startswith("org.apache.")]
            if mains and (not container or f"{job_id.removeprefix('job')}_" in container):
                listening = [each for each in process.net_connections() if each.status == "LISTEN"]
                found |= {(mains[0], each.laddr.port) for each in listening}
    return found


def speaks_http(port):
    try:
        return "HTTP request to a Hadoop IPC port" not in ask(port, "/jmx?qry=a:b=c")[1]
    except ConnectionError, http.client.HTTPException:
        return False  # a DataNode's port for blocks


def test_every_http_listener_refuses_foreign_pages(cluster, endless_job):
    listeners = [(main, port) for main, port in listeners_of(cluster, endless_job.id) if speaks_http(port)]
    kinds = [main for main, _ in listeners]
    # A DataNode has WebHDFS and an inner server, a NodeManager its pages and the shuffle.
    assert kinds.count("DataNode") == kinds.count("NodeManager") == 6
    assert set(kinds) >= {"NameNode", "ResourceManager", "JobHistoryServer", "MRAppMaster"}
    for main, port in listeners:
        for path in ("/", "/conf", "/logs/", "/static/yarn.css", "/webhdfs/v1/?op=OPEN"):
            admitted = [who for who, sent in FOREIGN.items() if not is_refused(port, path, headers=sent)]
            assert (main, path, admitted) == (main, path, [])
        assert not is_refused(port, "/jmx?qry=a:b=c", headers={"Origin": f"http://127.0.0.1:{port}"})


def test_a_foreign_page_cannot_kill_a_job(cluster, endless_job):
    application, port = endless_job.id.replace("job", "application"), port_of(cluster, "resourcemanager")
    state = f"/ws/v1/cluster/apps/{application}/state"
    form = LINK | {"Origin": "http://foreign.example", "Content-Type": "text/plain"}
    for path in (state, f"/proxy/{application}/ws/v1/mapreduce/jobs/{endless_job.id}"):
        assert is_refused(port, f"{path}?state=KILLED", headers=LINK)
        for method in ("POST", "PUT", "OPTIONS"):
            assert is_refused(port, path, method, form)
    assert json.loads(ask(port, state, headers=LINK)[1]) == {"state": "RUNNING"}


def test_a_link_opens_a_page_but_cannot_give_orders(cluster):
    port = port_of(cluster, "namenode")
    assert ask(port, "/dfshealth.html", headers=LINK)[0] == 200
    assert is_refused(port, "/fsck?path=/sharing&delete=1", headers=LINK)
    assert is_refused(port, "/fsck?path=/sharing", headers={"Referer": "http://foreign.example/"})


def test_the_namenodes_page_may_read_from_a_datanode(cluster, endless_job):
    datanode = next(
        urlsplit(each.web_url).port for each in cluster.status().daemons if each.name == "datanode"
    )
    file = cluster.gateway.call(hdfs_calls.absolute, "sharing/line.txt")
    namenode = Layout(cluster.folder).saved_shape().address("namenode.rpc")
    path = f"/webhdfs/v1{file}?op=OPEN&namenoderpcaddress={namenode}"
    assert ask(datanode, path, headers={"Origin": cluster.web["namenode"]}) == (200, "fish\n")


def test_a_running_job_keeps_the_cluster_up(cluster, endless_job):
    layout = Layout(cluster.folder)
    assert idle.activity(layout, layout.saved_shape()).busy
