"""How a campus cluster is doing, from what its masters' web pages tell any user."""

import json
from collections.abc import Mapping
from dataclasses import dataclass

from course_lib.display import count_text
from course_lib.hadoop.status import DaemonStatus, Status
from course_lib.hadoop.web import Json, ask, items, read_bean
lazy from course_lib.views import render

PATIENCE_S = 60


@dataclass(frozen=True, repr=False)
class CampusStatus(Status):
    """`daemons` are the three masters. The workers may be hundreds, so they are only named."""

    version: str = ""

    @property
    def workers(self) -> str:
        storing, running = len(self.live_datanodes), len(self.live_nodemanagers)
        return f"{count_text(storing, 'DataNode')}, {count_text(running, 'NodeManager')}"

    def _repr_html_(self) -> str:
        return render("campus_status", status=self)

    def __repr__(self) -> str:
        title = f"Campus cluster {self.name}: {self.state}, {self.workers}"
        rows = [f"  {each.name:<17}{each.state:<13}{each.web_url}" for each in self.daemons]
        return "\n".join([title, *rows, *self.health_reports])


def read_status(name: str, web: Mapping[str, str]) -> CampusStatus:
    answers = {
        "namenode": (hdfs := _namenode_info(web)),
        "resourcemanager": ask(f"{web['resourcemanager']}/ws/v1/cluster/nodes?states=RUNNING", PATIENCE_S),
        "history": ask(f"{web['history']}/ws/v1/history/info", PATIENCE_S),
    }
    managers = sorted(node["nodeHostName"] for node in items(answers["resourcemanager"], "nodes", "node"))
    return CampusStatus(
        name=name,
        state="running" if all(answers.values()) else "degraded",
        nodes=len(managers),
        profile="campus",
        daemons=tuple(
            DaemonStatus(master, None, "running" if answer else "unresponsive", None, 0, web[master])
            for master, answer in answers.items()
        ),
        live_datanodes=tuple(sorted(_hosts(hdfs).values())),
        live_nodemanagers=tuple(managers),
        safe_mode=hdfs.get("Safemode", ""),
        version=hdfs.get("SoftwareVersion", ""),
    )


def datanode_hosts(web: Mapping[str, str]) -> dict[str, str]:
    """Host names, by the ip:port that HDFS gives as a block's place."""
    return _hosts(_namenode_info(web))


def _namenode_info(web: Mapping[str, str]) -> Json:
    return read_bean(web["namenode"], "NameNode,name=NameNodeInfo", PATIENCE_S)


def _hosts(info: Json) -> dict[str, str]:
    live = json.loads(info.get("LiveNodes", "{}"))
    return {node["xferaddr"]: name.rpartition(":")[0] for name, node in live.items()}
