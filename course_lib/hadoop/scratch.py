"""A folder in which a student sets up an HDFS by hand, well away from the course's cluster."""

import json
import re
import shutil
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from xml.etree import ElementTree

from course_lib.errors import ClusterError
from course_lib.hadoop import daemons
from course_lib.hadoop.layout import Layout, Shape, free_ports
from course_lib.hadoop.processes import end, last_words
from course_lib.hadoop.property_names import check_property_names
from course_lib.hadoop.sharing.idle import note_call
from course_lib.hadoop.sharing.web_guard import HDFS_GUARDS
from course_lib.hadoop.shell import run_shell
from course_lib.hadoop.site_xml import site_xml
from course_lib.hadoop.waiting import wait_until
from course_lib.hadoop.web import read_bean

WEB_ADDRESS = "dfs.namenode.http-address"
OWN_ENVIRONMENT = """\
HADOOP_OPTS="-Xmx512m -Djava.io.tmpdir={folder}/tmp $HADOOP_OPTS"
HADOOP_CLASSPATH={folder}/guards${{HADOOP_CLASSPATH:+:$HADOOP_CLASSPATH}}
# A second format asks "Y or N". With nobody to answer, Hadoop would repeat the question for ever.
if [ "$name $1" = "namenode -format" ] && [ ! -t 0 ]; then set -- "$@" -nonInteractive; fi
"""


@dataclass(frozen=True)
class Scratch:
    """What `cluster.scratch(name)` returns. Its `conf` folder has logging and JVM flags, and no settings."""

    folder: Path
    _layout: Layout = field(repr=False)
    _environment: Mapping[str, str] = field(repr=False)

    @classmethod
    def emptied(cls, layout: Layout, name: str, environment: Mapping[str, str]) -> Scratch:
        if not re.fullmatch(r"[A-Za-z0-9_-]{1,40}", str(name)):
            raise ClusterError(f"{name!r} cannot name a folder.", remedy="up to 40 letters, digits, - and _")
        folder = layout.scratch / name
        scratch = cls(folder, layout, {**environment, "HADOOP_CONF_DIR": str(folder / "conf")})
        scratch.clear()
        for each in ("conf", "guards", "tmp"):
            (folder / each).mkdir(parents=True)
        # HDFS reads a file of this name too, which leaves conf/ to the student.
        (folder / "guards/hdfs-rbf-site.xml").write_text(site_xml(HDFS_GUARDS))
        shutil.copy(layout.conf_dir / "log4j.properties", folder / "conf")
        shared = (layout.conf_dir / "hadoop-env.sh").read_text()
        (folder / "conf/hadoop-env.sh").write_text(shared + OWN_ENVIRONMENT.format(folder=folder))
        return scratch

    def free_ports(self, count: int) -> list[int]:
        """Loopback ports that nothing listens on, and that the course's cluster does not keep."""
        return list(islice(free_ports((self._layout.saved_shape() or Shape()).ports.values()), count))

    def configure(self, file_name: str, properties: Mapping[str, object]) -> None:
        """Write one of Hadoop's XML files: `scratch.configure("hdfs-site.xml", {"dfs.replication": 1})`."""
        check_property_names(properties)
        (self.folder / "conf" / file_name).write_text(site_xml(properties), encoding="utf-8")

    def shell(self, command: str, *, timeout_s: float = 600) -> None:
        """As `cluster.shell`, but in this folder, and with its `conf` even if `--config` is forgotten."""
        note_call(self._layout)
        run_shell(command, self._environment, timeout_s, folder=self.folder)

    def wait_for_hdfs(self, *, datanodes: int = 0) -> None:
        """Return once the NameNode answers and has heard from that many DataNodes."""
        page = f"http://localhost:{self._web_port()}"

        def ready() -> bool:
            for name in ["namenode", *["datanode"] * bool(datanodes)]:
                self._require_running(name)
            live = read_bean(page, "NameNode,name=NameNodeInfo").get("LiveNodes")
            return (
                live is not None
                and sum(node["capacity"] > 0 for node in json.loads(live).values()) >= datanodes
            )

        wait_until(ready, f"the daemons whose logs are in {self.folder / 'conf/logs'}")

    def clear(self) -> None:
        """End the daemons that were started here, and delete all that is in the folder."""
        end(daemons.started_by_hand(self.folder))
        for entry in list(self.folder.glob("*")):  # the folder stays: a notebook may be working in it
            if entry.is_dir() and not entry.is_symlink():
                shutil.rmtree(entry)
            else:
                entry.unlink()

    def _require_running(self, name: str) -> None:
        if not daemons.started_by_hand(self.folder, name):
            log = next(self.folder.glob(f"**/hadoop-*-{name}.log"), None)
            raise ClusterError(
                f"the scratch {name} is not running.",
                cause=last_words(log) if log else None,
                remedy=f"hdfs --config conf --daemon start {name}",
                log=log,
            )

    def _web_port(self) -> int:
        site, remedy = self.folder / "conf/hdfs-site.xml", f"set {WEB_ADDRESS} to localhost:PORT"
        try:
            address = ElementTree.parse(site).findtext(f"property[name='{WEB_ADDRESS}']/value", "")
        except (OSError, ElementTree.ParseError) as error:
            raise ClusterError(f"{site} cannot be read.", cause=str(error), remedy=remedy) from None
        if not (port := re.search(r":([1-9]\d*)\s*$", address)):
            raise ClusterError(f"{site} gives the NameNode's web page no port.", remedy=remedy)
        return int(port[1])
