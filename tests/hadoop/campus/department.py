"""A cluster that the kit did not start: a master and two workers with plain Hadoop and plain Python."""

import io
import marshal
import os
import shutil
import subprocess
import sys
import sysconfig
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from types import CodeType

import cloudpickle

from course_lib.toolchain.install import prepare
from tests.hadoop.campus.hosts import Host, host, wire_together

CONF = Path(__file__).parent / "site"
ADDRESSES = {"master": "10.77.0.1", "worker1": "10.77.0.2", "worker2": "10.77.0.3", "laptop": "10.77.0.9"}
NOT_ON_A_SITE = ("fixed-libraries", "pydoop", "hadoop-streaming", "hadoop-mapreduce-examples")
JAVA = (
    "setsid java -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:+UnlockDiagnosticVMOptions -Xmx400m "
    "-XX:-BytecodeVerificationRemote -Djava.net.preferIPv4Stack=true "
    "--add-opens=java.base/java.lang=ALL-UNNAMED org.apache.hadoop"
)
MASTER = f"""
{JAVA}.yarn.server.resourcemanager.ResourceManager &
{JAVA}.hdfs.server.namenode.NameNode -format || exit
{JAVA}.hdfs.server.namenode.NameNode &
for request in '/tmp?op=MKDIRS&permission=1777' '/history?op=MKDIRS' \\
    '/user/ada?op=MKDIRS' '/user/ada?op=SETOWNER&owner=ada'
do
    until curl --fail --silent -X PUT "master:9870/webhdfs/v1$request&user.name=root"; do sleep 0.5; done
done
{JAVA}.mapreduce.v2.hs.JobHistoryServer &
"""
WORKER = f"{JAVA}.hdfs.server.datanode.DataNode & {JAVA}.yarn.server.nodemanager.NodeManager &"
WHEN_READY = """
ask() { curl --silent --max-time 20 "$1" | grep -q "$2"; }
until ask master:19888/ws/v1/history/info startedOn &&
    ask master:8088/ws/v1/cluster/metrics '"activeNodes":2' &&
    ask 'master:9870/jmx?qry=Hadoop:service=NameNode,name=FSNamesystemState' '"NumLiveDataNodes" : 2'
do if grep 'A daemon has ended' "$0"/*.log; then tail "$0"/*.log; exit 1; fi; sleep 0.5; done
"""
# This machine may have only one Python, so the workers' second one is the same, giving another number.
OLD_PYTHON = """#!/bin/bash
exec python3 -c 'import runpy, sys
sys.version_info = 3, 6
runpy.run_path(sys.argv[-1], run_name="__main__")' "$@"
"""


class KeepsFileNames(cloudpickle.Pickler):
    def reducer_override(self, thing):
        if isinstance(thing, CodeType):
            return marshal.loads, (marshal.dumps(thing),)
        return super().reducer_override(thing)


@dataclass(frozen=True)
class Department:
    laptop: Host  # has this machine's files, and can reach the others
    folder: Path

    def on_laptop(self, words, **options):
        """Run a command as the student ada, whose course has set COURSE_CLUSTER."""
        own = {"COURSE_HOME": self.folder / "My Course #2", "COURSE_CLUSTER": CONF, "HADOOP_USER_NAME": "ada"}
        environment = os.environ | {name: str(value) for name, value in own.items()}
        command = self.laptop.command("env", f"--chdir={self.folder}", *words)
        return subprocess.run(command, env=environment, check=False, **options)

    def call_on_laptop(self, function):
        call = "import pickle, sys; pickle.load(sys.stdin.buffer)()"
        KeepsFileNames(file := io.BytesIO()).dump(function)
        pickled = file.getvalue()
        ended = self.on_laptop([sys.executable, "-c", call], input=pickled, capture_output=True, timeout=550)
        assert ended.returncode == 0, ended.stderr.decode()


@contextmanager
def department(folder, jars=None):
    tools = prepare()
    plain = jars or [jar for jar in tools.archived_jars if not jar.name.startswith(NOT_ON_A_SITE)]
    _install(folder / "hadoop", plain)
    (folder / "hosts").write_text(
        "127.0.0.1 localhost\n" + "".join(f"{at} {name}\n" for name, at in ADDRESSES.items())
    )
    names = ["--ro-bind", folder / "hosts", "/etc/hosts"]
    environment = {
        "JAVA_HOME": str(tools.java_home),
        "PATH": f"/opt/hadoop/bin:{tools.java.parent}:/usr/bin:/bin",
        "CLASSPATH": "/opt/hadoop/conf:/opt/hadoop/lib/*",
        "HADOOP_HOME": "/opt/hadoop",
        "LANG": "C.UTF-8",
    }
    with ExitStack() as stack:
        switch = stack.enter_context(host("switch", ["--dev-bind", "/", "/"]))
        laptop = stack.enter_context(host("laptop", ["--dev-bind", "/", "/", *names]))
        servers = {
            stack.enter_context(host(name, [*_server_files(folder, name, tools.java_home), *names])): script
            for name, script in {"master": MASTER, "worker1": WORKER, "worker2": WORKER}.items()
        }
        wire_together(switch, [laptop, *servers], ADDRESSES)
        for server, script in servers.items():
            with (folder / f"{server.name}.log").open("wb") as log:
                start = server.command("bash", "-c", f"{{ ({script} wait -n); echo A daemon has ended; }} &")
                subprocess.run(start, env=environment, stdout=log, stderr=log, check=True, timeout=60)
        subprocess.run(
            laptop.command("bash", "-c", WHEN_READY, folder), env=environment, check=True, timeout=400
        )
        yield Department(laptop, folder)


def _install(home, jars):
    shutil.copytree(CONF, home / "conf")
    (home / "lib").mkdir()
    for jar in jars:
        shutil.copyfile(jar, home / "lib" / jar.name)
    (home / "bin").mkdir()
    (home / "bin/python3").symlink_to(Path(sys.executable).resolve())
    (home / "bin/python3.6").write_text(OLD_PYTHON)
    (home / "bin/python3.6").chmod(0o755)


def _server_files(folder, name, java_home):
    """The system, Java, Python without its packages, Hadoop, and a disk. Nothing of the student's."""
    (disk := folder / name).mkdir()
    python = Path(sys.base_prefix).resolve()
    shown = ["/usr", "/bin", "/sbin", "/lib", "/lib64", "/etc", java_home, python]
    packages = Path(sysconfig.get_path("purelib", vars={"base": python}))
    return [
        *("--dev", "/dev", "--tmpfs", "/tmp"),
        *(word for path in shown for word in ("--ro-bind-try", path, path)),
        *(["--tmpfs", packages] if packages.is_dir() else []),
        *("--ro-bind", folder / "hadoop", "/opt/hadoop", "--bind", disk, "/srv/hadoop"),
    ]
