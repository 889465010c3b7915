"""What `Cluster.connect` returns."""

import hashlib
import os
import warnings
from functools import cached_property
from pathlib import Path
from typing import NoReturn

from course_lib.errors import ClusterError
from course_lib.folders import course_home
from course_lib.hadoop import config
from course_lib.hadoop.any_cluster import AnyCluster
from course_lib.hadoop.campus import calls, conf
from course_lib.hadoop.campus.logs import remote_logs
from course_lib.hadoop.campus.setting import CAMPUS_SETTING
from course_lib.hadoop.campus.status import CampusStatus, datanode_hosts, read_status
from course_lib.hadoop.gateway.client import Gateway
from course_lib.hadoop.jobs.task_logs import Log
from course_lib.hadoop.jobs.workers import PYTHON_SETTING, USUAL_PYTHON, Workers
from course_lib.hadoop.layout import Layout
from course_lib.hadoop.web import fetch
from course_lib.toolchain.hadoop_home import JAVA_ACCESS

ANSWER_WITHIN_S = 60
CLIENT_IDLE_S = 30 * 60
CHECK_THE_NETWORK = "check that you are on the cluster's network or its VPN; if so, tell its administrator"


class CampusCluster(AnyCluster):
    """An existing Hadoop 3 cluster, used under its own settings and from your own HDFS home."""

    def __init__(self, conf_dir: str | os.PathLike[str], python: str | None = None) -> None:
        """A handle that asks nothing of the cluster yet: `Cluster.connect` does."""
        self._site_folder = conf.site_folder(conf_dir)
        self.name = str(self._site_folder)
        self._python = str(python or os.environ.get(PYTHON_SETTING) or USUAL_PYTHON)
        self._account = {name: os.environ[name] for name in ["HADOOP_USER_NAME"] if os.environ.get(name)}
        key = hashlib.sha256(repr((self.name, self._account)).encode()).hexdigest()[:12]
        self._layout = Layout(course_home() / "campus" / key)

    def connect(self) -> CampusCluster:
        """Check that the cluster answers and that you have a home there, and point this process at it."""
        page = self.web["resourcemanager"]
        try:
            info = fetch(f"{page}/ws/v1/cluster/info", timeout_s=ANSWER_WITHIN_S)
            version = (info or {})["clusterInfo"]["hadoopVersion"]
        except (ClusterError, KeyError, ValueError) as error:
            raise ClusterError(
                f"the cluster's ResourceManager does not answer at {page}.",
                cause=getattr(error, "cause", "something else answers there"),
                remedy=CHECK_THE_NETWORK,
            ) from None
        if not version.startswith("3."):
            raise ClusterError(f"this cluster runs Hadoop {version}, and the kit needs Hadoop 3.")
        conf_dir = self.conf_dir
        with self._layout.lock():
            conf.adjust_to_version(conf_dir, version)
        for daemon in self.status().daemons:
            if daemon.state != "running":
                warnings.warn(f"The {daemon.name} page, {daemon.web_url}, does not answer.", stacklevel=3)
        self.gateway.call(calls.require_home, self.user)
        config.adopt(self.environment, self.tools)
        return self

    def status(self) -> CampusStatus:
        return read_status(self.name, self.web)

    def node_name(self, address: str) -> str:
        return self._datanode_hosts.get(address) or address.rpartition(":")[0] or address

    def task_logs(self, job_id: str) -> list[Log]:
        return remote_logs(job_id, self.web, self.environment)

    def stop(self) -> NoReturn:
        self._refuse("stop it")

    def reset(self) -> NoReturn:
        self._refuse("erase it")

    def stop_node(self, *which: object, **how: object) -> NoReturn:
        self._refuse("break its nodes")

    def start_node(self, *which: object, **how: object) -> NoReturn:
        self._refuse("start its nodes")

    def scratch(self, name: str) -> NoReturn:
        self._refuse("run a lesson that formats or breaks daemons")

    @cached_property
    def gateway(self) -> Gateway:
        return Gateway(self.folder, {"COURSE_GATEWAY_IDLE_S": str(CLIENT_IDLE_S)} | self.environment)

    @property
    def user(self) -> str:
        return self._site.user

    @property
    def workers(self) -> Workers:
        return Workers(self._python, have_kit=False, have_lzo=self._site.has_lzo)

    @property
    def nodes(self) -> int:
        return self.status().nodes

    @property
    def profile(self) -> str:
        return "campus"

    @property
    def folder(self) -> Path:
        return self._layout.folder

    @cached_property
    def conf_dir(self) -> Path:
        flags = config.quick_start_flags(self.tools)
        with self._layout.lock():
            conf.link_conf(self._site_folder, self._layout.conf_dir, flags)
        return self._layout.conf_dir

    @property
    def environment(self) -> dict[str, str]:
        flags = [*JAVA_ACCESS, *config.quick_start_flags(self.tools)]
        conf_dir = {"HADOOP_CONF_DIR": str(self.conf_dir)}
        return config.client_environment(self._layout, self.tools, flags) | conf_dir | self._account

    @property
    def web(self) -> dict[str, str]:
        return self._site.web

    def __repr__(self) -> str:
        return f"Campus cluster {self.name}"

    @cached_property
    def _site(self) -> calls.Site:
        site: calls.Site = self.gateway.call(calls.read_site)
        return site

    @cached_property
    def _datanode_hosts(self) -> dict[str, str]:
        return datanode_hosts(self.web)

    def _require_running(self) -> None:
        """Only a request can tell."""

    def _refuse(self, what: str) -> NoReturn:
        raise ClusterError(
            f"you are on a cluster that others use too, so the kit will not {what}.",
            cause=f"you are connected to the cluster of {self.name}",
            remedy=f"a cluster of your own: unset {CAMPUS_SETTING}, restart Jupyter, and use Cluster.start()",
        )
