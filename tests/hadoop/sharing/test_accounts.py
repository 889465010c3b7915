"""Two accounts that this test makes, on one machine and one read-only cache."""

import os
import shutil
import sys
from pathlib import Path

import pytest

from benchmarks.accounts import new_accounts

pytestmark = [
    pytest.mark.cluster,
    pytest.mark.skipif(sys.platform != "linux", reason="only on Linux are other accounts kept out"),
    pytest.mark.skipif(os.geteuid() != 0, reason="only root can make accounts"),
    pytest.mark.skipif(not shutil.which("bwrap") and not os.environ.get("CI"), reason="there is no bwrap"),
]

OWNER = """
import pathlib, time
from course_lib import Cluster, Job

cluster = Cluster.start()
pathlib.Path("marks.txt").write_text("secret\\n")
job = Job(lambda line: time.sleep(3000))
handle = cluster.submit(job, cluster.hdfs.put("marks.txt"), trial=False, timeout_s=3000)
handle.running_attempts()
print("ready", handle.id, cluster.conf_dir, cluster.web["namenode"], flush=True)
input()
print(cluster.nodes, cluster.hdfs.read("marks.txt").strip(), handle.done, len(cluster.jobs()))
"""
# Hadoop's own client, with the owner's name. One JVM tries all four, because each start costs a second.
VISITOR = """
import sys
from course_lib.hadoop.gateway.server import start_jvm
from course_lib.hadoop.gateway.jvm import java
from course_lib.hadoop.hdfs.calls import filesystem, java_path

start_jvm()
conf = java("org.apache.hadoop.yarn.conf.YarnConfiguration")()
conf.setInt("yarn.resourcemanager.connect.max-wait.ms", 0)
yarn = java("org.apache.hadoop.yarn.client.api.YarnClient").createYarnClient()
yarn.init(conf)
yarn.start()
application = java("org.apache.hadoop.yarn.api.records.ApplicationId").fromString(sys.argv[1])
attempts = {
    "read": lambda: filesystem().open(java_path("marks.txt")).read(),
    "change": lambda: filesystem().delete(java_path("marks.txt"), False),
    "submit": lambda: yarn.createApplication(),
    "kill": lambda: yarn.killApplication(application),
}
for name, attempt in attempts.items():
    try:
        attempt()
        print("=", name, "worked")
    except java("java.io.IOException"):
        print("=", name, "refused")
"""
BROWSER = """
import http.client, sys
try:
    (connection := http.client.HTTPConnection(sys.argv[1], timeout=300)).request("GET", "/jmx?qry=a:b=c")
    print(connection.getresponse().status)
except ConnectionError:
    print("refused")
"""


def said(process):
    return process.communicate(timeout=500)[0]


def test_another_account_can_neither_read_change_submit_nor_kill(cluster):
    with new_accounts(2) as (ada, bob):
        owner = ada.start(sys.executable, "-c", OWNER, COURSE_LIMITS="nodes=1")
        lines = []
        while not (line := owner.stdout.readline()).startswith("ready"):
            lines.append(line)
            assert line, "".join(lines)
        _, job_id, conf_dir, page = line.split()
        # Ports are no secret, so Bob is given Ada's addresses.
        conf = Path(shutil.copytree(conf_dir, bob.home / "conf"))
        flags = [flag for flag in cluster.environment["LIBHDFS_OPTS"].split() if "hosts.file" not in flag]
        hadoop = cluster.tools.environment(conf)
        variables = {name: hadoop[name] for name in ("PATH", "HADOOP_CONF_DIR", "PYTHONPATH")}
        variables |= {"HADOOP_USER_NAME": ada.name, "LIBHDFS_OPTS": " ".join(flags)}

        def visit(account):
            application = job_id.replace("job", "application")
            text = said(account.start(sys.executable, "-c", VISITOR, application, **variables))
            outcomes = [line.split()[2] for line in text.splitlines() if line.startswith("= ")]
            assert len(outcomes) == 4, text
            return {*outcomes}, said(
                account.start(sys.executable, "-c", BROWSER, page.removeprefix("http://"))
            )

        assert visit(bob) == ({"refused"}, "refused\n")
        assert "Permission denied" in said(bob.start("ls", Path(conf_dir).parent / "data"))
        assert owner.communicate("\n", timeout=500)[0].splitlines()[-1] == "1 secret False 1"
        assert cluster.hdfs.exists(".")  # it runs beside Ada's, from the same cache
        assert visit(ada) == ({"worked"}, "200\n")
    assert not ada.home.exists()
