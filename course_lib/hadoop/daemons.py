"""Starts and ends Hadoop's daemons, each a plain `java` process."""

import os
import shutil
import subprocess
import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from course_lib.errors import ClusterError
from course_lib.hadoop import config, settings
from course_lib.hadoop.layout import Daemon, Layout, Shape
from course_lib.hadoop.processes import Service, end
from course_lib.hadoop.sharing.sizing import pinning
from course_lib.limits import DAY_S
from course_lib.toolchain.install import Toolchain

MAIN_CLASSES = {
    "namenode": "org.apache.hadoop.hdfs.server.namenode.NameNode",
    "resourcemanager": "org.apache.hadoop.yarn.server.resourcemanager.ResourceManager",
    "history": "org.apache.hadoop.mapreduce.v2.hs.JobHistoryServer",
    "datanode": "org.apache.hadoop.hdfs.server.datanode.DataNode",
    "nodemanager": "org.apache.hadoop.yarn.server.nodemanager.NodeManager",
}


@dataclass(frozen=True)
class Launcher:
    """All that it takes to start one cluster's daemons."""

    layout: Layout
    shape: Shape
    tools: Toolchain
    flags: list[str]

    def service(self, daemon: Daemon) -> Service:
        return Service(self.layout.folder, str(daemon))

    def start(self, daemons: Iterable[Daemon]) -> None:
        environment = self._environment()
        for daemon in daemons:
            self._clear_up_after(daemon)
            own = settings.own(self.layout, self.shape, daemon)
            arguments = [f"-D{name}={value}" for name, value in own.items()]
            self.service(daemon).spawn([*pinning(), *self._java(daemon), *arguments], environment)

    def format_namenode(self, into: Path) -> None:
        log = self.layout.folder / "logs" / "format.log"
        log.parent.mkdir(exist_ok=True)
        self._clear_up_after(Daemon("namenode"))
        shutil.rmtree(into, ignore_errors=True)  # what an interrupted format left
        command = [*self._java(Daemon("namenode")), f"-Ddfs.namenode.name.dir={into.as_uri()}", "-format"]
        try:
            with log.open("wb") as output:
                subprocess.run(
                    [*command, "-force"],
                    cwd=self.layout.folder,
                    env=self._environment(),
                    stdout=output,
                    stderr=output,
                    timeout=300,
                    check=True,
                )
        except subprocess.SubprocessError:
            cause = Service(self.layout.folder, "format").last_words()
            raise ClusterError("HDFS could not be formatted.", cause=cause, log=log) from None

    def _clear_up_after(self, daemon: Daemon) -> None:
        """Remove what the daemon's last run left behind and nothing else would."""
        left = [self._temporary(daemon)]
        if daemon.name == "nodemanager":
            end(containers(self.layout, str(daemon.node)))
            logs = self.layout.container_logs(str(daemon.node)).glob("application_*")
            left += [
                self.layout.store(daemon),
                *(log for log in logs if time.time() - log.stat().st_mtime > DAY_S),
            ]
        for folder in left:
            shutil.rmtree(folder, ignore_errors=True)
        self._temporary(daemon).mkdir(parents=True, exist_ok=True)

    def _temporary(self, daemon: Daemon) -> Path:
        return self.layout.data / "tmp" / str(daemon)

    def _java(self, daemon: Daemon) -> list[str]:
        flags = [*self.flags, f"-Dhadoop.log.dir={self.layout.plain / 'logs'}"]  # for the web pages' /logs
        flags.append(f"-Djava.io.tmpdir={self._temporary(daemon)}")
        if self.shape.profile == "fast":
            flags.append("-Xmx512m")  # the NameNode sizes its tables by this
        return [str(self.tools.java), self.service(daemon).mark, *flags, MAIN_CLASSES[daemon.name]]

    def _environment(self) -> dict[str, str]:
        client = config.client_environment(self.layout, self.tools, self.flags)
        environment = config.daemon_environment(client, self.tools)
        return environment | {
            "CLASSPATH": f"{config.plain_classpath(self.tools.jars)}:{self.layout.conf_dir}"
        }


def running(layout: Layout, pattern: str = "*") -> list[psutil.Process]:
    """The cluster's live processes whose names match, such as `*-datanode`."""
    services = (Service(layout.folder, file.stem) for file in layout.folder.glob(f"run/{pattern}.pid"))
    return [process for service in services if (process := service.find())]


def containers(layout: Layout, node: str = "*") -> list[psutil.Process]:
    """The processes of running tasks. They have sessions of their own, and outlive their NodeManager."""
    sessions, found = {}, []
    for pid_file in layout.folder.glob(f"data/{node}-nodemanager/nmPrivate/*/*/container_*.pid"):
        with suppress(OSError, ValueError):
            sessions[int(pid_file.read_text())] = pid_file.stem
    for pid in psutil.pids() if sessions else []:  # a task's Python may outlive its session's leader
        with suppress(OSError, KeyError, psutil.Error):
            if sessions[os.getsid(pid)] == (process := psutil.Process(pid)).environ()["CONTAINER_ID"]:
                found += [process, *process.children(recursive=True)]
    return list(dict.fromkeys(found))


def started_by_hand(folder: Path, name: str = "*") -> list[psutil.Process]:
    """The live daemons that `hdfs --daemon start` and the like have noted down anywhere in a folder."""
    found = []
    for pid_file in folder.resolve().glob(f"**/hadoop-*-{name}.pid"):
        with suppress(OSError, ValueError, psutil.Error):
            process = psutil.Process(int(pid_file.read_text()))
            if f"-Dcourse.pid.file={pid_file}" in process.cmdline():
                found.append(process)
    return found


def stop_all(layout: Layout, *, idle: bool = False) -> None:
    """YARN goes first, because NodeManagers copy the last jobs' logs to HDFS as they end."""
    if not idle:
        layout.idle_note.unlink(missing_ok=True)
    end(started_by_hand(layout.scratch))
    end(containers(layout))
    end(running(layout, "*-nodemanager"), grace_s=8)
    end([each for each in running(layout) if each.pid != os.getpid()], grace_s=5)
    end(containers(layout))


def kill_all(layout: Layout) -> None:
    """For a cluster whose data is about to be erased, and so has nothing to finish."""
    end(running(layout))
    stop_all(layout)


def crash(layout: Layout, daemon: Daemon) -> None:
    """End a daemon as a power cut would: with no farewell to its master."""
    end(running(layout, str(daemon)))
    if daemon.name == "nodemanager":
        end(containers(layout, str(daemon.node)))
