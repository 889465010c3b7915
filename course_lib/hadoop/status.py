"""What a cluster is doing right now, asked of the system and of the daemons themselves."""

import json
import time
from contextlib import suppress
from dataclasses import dataclass

import psutil

from course_lib.display import count_text, size_text
from course_lib.hadoop.layout import Daemon, Layout, Shape
from course_lib.hadoop.processes import Service
from course_lib.hadoop.sharing.page_links import page_link
from course_lib.hadoop.web import read_bean
from course_lib.mapreduce.splits import BLOCK_BYTES
lazy from course_lib.views import render

NODE_STATES = {"RUNNING": "running", "UNHEALTHY": "unhealthy"}


@dataclass(frozen=True)
class DaemonStatus:
    """`state` is running, stopped, unhealthy, or unresponsive: alive but not (yet) doing its work."""

    name: str
    node: str | None
    state: str
    pid: int | None
    memory_bytes: int
    web_url: str
    health_report: str = ""

    @property
    def link(self) -> str:
        """Where the user's browser finds the web page."""
        return page_link(self.web_url)


@dataclass(frozen=True, repr=False)
class Status:
    """`state` is running, stopped or degraded. The live nodes are those that the masters believe in."""

    name: str
    state: str
    nodes: int
    profile: str
    daemons: tuple[DaemonStatus, ...] = ()
    live_datanodes: tuple[str, ...] = ()
    live_nodemanagers: tuple[str, ...] = ()
    safe_mode: str = ""
    missing_blocks: int = 0
    idle_note: str = ""

    @property
    def health_reports(self) -> list[str]:
        reports = [f"{each.node}: {each.health_report}" for each in self.daemons if each.health_report]
        if self.missing_blocks:
            missing = count_text(self.missing_blocks, "block")
            reports.append(f"HDFS has no live replica of {missing}. `hdfs fsck /` names the files.")
        return [*reports, *filter(None, (self.safe_mode, self.idle_note))]

    def state_of(self, daemon: Daemon) -> str:
        return next(each.state for each in self.daemons if Daemon(each.name, each.node) == daemon)

    def _repr_html_(self) -> str:
        return render("status", status=self)

    def __repr__(self) -> str:
        title = (
            f"Cluster {self.name!r}: {self.state}, {count_text(self.nodes, 'node')}, {self.profile} profile"
        )
        rows = [
            f"  {each.node or 'master':<8}{each.name:<17}{each.state:<13}"
            + (f"pid {each.pid:<9}{size_text(each.memory_bytes):>9}  {each.web_url}" if each.pid else "")
            for each in self.daemons
            if self.state != "stopped"
        ]
        return "\n".join([title, *map(str.rstrip, rows), *self.health_reports])


def read_status(layout: Layout, shape: Shape) -> Status:
    services = {daemon: Service(layout.folder, str(daemon)) for daemon in shape.daemons}
    processes = {daemon: process for daemon, service in services.items() if (process := service.find())}
    ages_s = {daemon: services[daemon].age_s() for daemon in processes}
    beans = {
        "namenode": "NameNode,name=NameNodeInfo",
        "resourcemanager": "ResourceManager,name=RMNMInfo",
        "history": f"JobHistoryServer,name=RpcActivityForPort{shape.ports['history.rpc']}",
    }
    answers = {
        name: read_bean(shape.master_pages[name], bean)
        for name, bean in beans.items()
        if Daemon(name) in processes
    }
    hdfs, yarn = answers.get("namenode", {}), answers.get("resourcemanager", {})
    datanodes = {shape.node_name(at): each for at, each in json.loads(hdfs.get("LiveNodes", "{}")).items()}
    managers = {
        shape.node_name(each["NodeId"]): each for each in json.loads(yarn.get("LiveNodeManagers", "[]"))
    }

    def condition(daemon: Daemon) -> tuple[str, str]:
        """A worker counts once its master has heard from this process, and not just from its forerunner."""
        if daemon.name == "datanode" and (seen := datanodes.get(str(daemon.node))):
            reported = seen["lastBlockReport"] * 60 <= ages_s[daemon]
            if not reported or seen["lastContact"] + 1 >= ages_s[daemon]:
                return "unresponsive", ""
            has_room = seen["remaining"] >= BLOCK_BYTES
            return ("running", "") if has_room else ("unhealthy", "its disk has no room for another block")
        seen = managers.get(str(daemon.node)) if daemon.name == "nodemanager" else None
        if seen and time.time() - seen["LastHealthUpdate"] / 1000 < ages_s[daemon]:
            return NODE_STATES.get(seen["State"], "unresponsive"), seen["HealthReport"] or ""
        return ("running" if answers.get(daemon.name) else "unresponsive"), ""

    def describe(daemon: Daemon) -> DaemonStatus:
        url = shape.web_url(daemon)
        with suppress(psutil.Error):
            if process := processes.get(daemon):
                (state, report), memory = condition(daemon), own_memory(process)
                return DaemonStatus(daemon.name, daemon.node, state, process.pid, memory, url, report)
        return DaemonStatus(daemon.name, daemon.node, "stopped", None, 0, url)

    daemons = tuple(map(describe, shape.daemons))
    idle_note = ""
    with suppress(FileNotFoundError):
        idle_note = layout.idle_note.read_text().strip()
    states = {daemon.state for daemon in daemons}
    return Status(
        name=layout.folder.name,
        state=states.pop() if states in ({"running"}, {"stopped"}) else "degraded",
        nodes=shape.nodes,
        profile=shape.profile,
        daemons=daemons,
        live_datanodes=tuple(sorted(datanodes)),
        live_nodemanagers=tuple(
            sorted(node for node, each in managers.items() if each["State"] == "RUNNING")
        ),
        safe_mode=hdfs.get("Safemode", ""),
        missing_blocks=hdfs.get("NumberOfMissingBlocks", 0),
        idle_note=idle_note,
    )


def own_memory(process: psutil.Process) -> int:
    """Resident memory, less the files that all the JVMs share, where the system tells them apart."""
    memory = process.memory_info()
    return int(memory.rss - getattr(memory, "shared", 0))
