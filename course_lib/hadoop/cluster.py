"""The kit's own cluster, on this computer: starting it, stopping it, and breaking its nodes."""

import os
import warnings
from pathlib import Path

from course_lib.display import count_text, progress
from course_lib.errors import ClusterError, CourseError
from course_lib.hadoop import class_archive, config, daemons, startup, storage
from course_lib.hadoop.any_cluster import AnyCluster
from course_lib.hadoop.campus.setting import CAMPUS_SETTING, campus_conf
from course_lib.hadoop.daemons import Launcher
from course_lib.hadoop.layout import WORKER_PORTS, Daemon, Layout, Shape
from course_lib.hadoop.sharing import caretaker, idle
from course_lib.hadoop.status import Status, read_status
from course_lib.hadoop.watchdog import LocalWatchdog
lazy from course_lib.hadoop.campus.cluster import CampusCluster
lazy from course_lib.hadoop.jobs.task_logs import Log, read_logs
lazy from course_lib.hadoop.jobs.workers import Workers
lazy from course_lib.hadoop.scratch import Scratch


class Cluster(AnyCluster):
    """HDFS and YARN, as processes that outlive the notebook.

    cluster = Cluster.start()
    cluster.hdfs.put("trips.csv")
    """

    def __init__(self, name: str = "default") -> None:
        """A handle on a cluster, running or not. It starts nothing: `Cluster.start()` does."""
        self.name = name
        self._layout = Layout.named(name)
        self.watchdog = LocalWatchdog(self._layout)

    @classmethod
    def start(
        cls, nodes: int | None = None, profile: str | None = None, name: str = "default"
    ) -> Cluster | CampusCluster:
        """Attach to the cluster, and start whatever part of it is not running.

        A new cluster has 3 nodes and the "fast" profile. A stopped one comes back as it was.
        If COURSE_CLUSTER names a conf folder, the default cluster is that one, and this connects to it.
        """
        _refuse_while_grading()
        cluster = chosen_cluster(name)
        if not isinstance(cluster, Cluster):
            if (nodes, profile) != (None, None):
                raise ClusterError(
                    f"{CAMPUS_SETTING} names a campus cluster, whose nodes and profile you cannot choose.",
                    remedy="leave them out; or give a name too, for a cluster of your own on this computer",
                )
            return cluster.connect()
        Shape(3 if nodes is None else nodes, profile or "fast")  # refuse bad arguments before any download
        cluster._bring_up(nodes, profile)
        return cluster

    @staticmethod
    def connect(conf_dir: str | os.PathLike[str], *, python: str | None = None) -> CampusCluster:
        """Use an existing Hadoop 3 cluster: `Cluster.connect("/etc/hadoop/conf")`.

        `python` is the workers' Python, if their `python3` is not the same version as this one.
        """
        _refuse_while_grading()
        return CampusCluster(conf_dir, python).connect()

    def stop(self) -> None:
        """End the cluster's processes and any running jobs. HDFS keeps its data."""
        with self._layout.lock():
            daemons.stop_all(self._layout)

    def reset(self) -> None:
        """Stop the cluster and erase all that it stores."""
        with self._layout.lock():
            daemons.kill_all(self._layout)
            storage.erase(self._layout)

    def status(self) -> Status:
        """Each daemon's state, pid, memory and web page, and any health reports."""
        return read_status(self._layout, self._shape)

    def stop_node(self, node: int | str, daemon: str | None = None, *, wait: bool = False) -> None:
        """Crash a node, or only its "datanode" or "nodemanager": `cluster.stop_node(2)`.

        The masters notice from the missing heartbeats. With `wait=True`, return once they have.
        """
        workers = self._workers(node, daemon)
        with self._layout.lock():
            for worker in workers:
                daemons.crash(self._layout, worker)
        if wait:
            startup.wait_until_missed(self._launcher(), workers)

    def start_node(self, node: int | str, daemon: str | None = None) -> None:
        """Bring a stopped node back, with the blocks that it had."""
        workers = self._workers(node, daemon)
        self._require_running()
        with self._layout.lock():
            launcher = self._launcher()
            startup.launch(launcher, workers)
            startup.wait_until_running(launcher, workers)

    def scratch(self, name: str) -> Scratch:
        """An empty folder for an HDFS set up by hand. Whatever ran or lay there before is removed."""
        self._require_running()
        return Scratch.emptied(self._layout, name, self.environment)

    def node_name(self, address: str) -> str:
        """`node2` for the host:port by which HDFS or YARN reports that node."""
        return self._shape.node_name(address)

    def task_logs(self, job_id: str) -> list[Log]:
        return read_logs(job_id, self.container_logs.values(), self.environment)

    @property
    def workers(self) -> Workers:
        return Workers()

    @property
    def nodes(self) -> int:
        return self._shape.nodes

    @property
    def profile(self) -> str:
        return self._shape.profile

    @property
    def folder(self) -> Path:
        return self._layout.folder

    @property
    def conf_dir(self) -> Path:
        return self._layout.conf_dir

    @property
    def environment(self) -> dict[str, str]:
        """Environment variables under which `hadoop`, `hdfs`, `yarn` and `mapred` use this cluster."""
        return config.client_environment(self._layout, self.tools, self._launcher().flags)

    @property
    def web(self) -> dict[str, str]:
        """The web pages of the namenode, the resourcemanager and the job history."""
        return self._shape.master_pages

    @property
    def container_logs(self) -> dict[str, Path]:
        """Each node's folder of `application_*/container_*/` logs, kept for ten minutes after a job."""
        return {node: self._layout.container_logs(node) for node in self._shape.node_names}

    def __repr__(self) -> str:
        state = "running" if daemons.running(self._layout, "namenode") else "stopped"
        return f"Cluster {self.name!r}: {state}, {count_text(self.nodes, 'node')}, {self.profile} profile"

    @property
    def _shape(self) -> Shape:
        # Read each time: another kernel may have restarted the cluster in another shape.
        return self._layout.saved_shape() or Shape().with_ports()

    def _launcher(self) -> Launcher:
        shape = self._shape
        return Launcher(self._layout, shape, self.tools, config.jvm_flags(self._layout, shape, self.tools))

    def _bring_up(self, nodes: int | None, profile: str | None) -> None:
        LocalWatchdog(self._layout).check_start()
        tools = self.tools
        try:
            if profile != "stock" and not daemons.running(self._layout):
                class_archive.ensure_archive(tools)
        except CourseError as error:
            warnings.warn(f"Hadoop will be slower, for want of a class-data archive: {error}", stacklevel=3)
        with self._layout.lock():
            for tries_left in (3, 2, 1, 0):  # a classmate may take a port just after we chose it
                try:
                    status = self._start_daemons(nodes, profile)
                    break
                except ClusterError as error:
                    if not tries_left or "BindException" not in str(error.cause):
                        raise
            self.hdfs.mkdir(".")
        for report in status.health_reports:
            warnings.warn(report, stacklevel=3)

    def _start_daemons(self, nodes: int | None, profile: str | None) -> Status:
        shape = startup.choose_shape(self._layout, nodes, profile)
        launcher = self._launcher()
        config.write_conf(self._layout, shape, self.tools, launcher.flags)
        config.adopt(self.environment, self.tools)
        caretaker.employ(self._layout, self.environment)
        status = self.status()
        if status.state == "running" and not status.safe_mode:
            return status
        with progress(f"Starting Hadoop on {count_text(shape.nodes, 'node')}"):
            startup.launch(launcher, shape.daemons)
            self.gateway.warm_up()
            return startup.wait_until_ready(launcher, shape.daemons)

    def _wake(self) -> None:
        if idle.note_call(self._layout):
            self._bring_up(None, None)

    def _require_running(self) -> None:
        self._wake()
        if not daemons.running(self._layout, "namenode"):
            call = self._layout.start_call
            raise ClusterError(
                "the cluster is not running.", remedy=f"{call}, or `{self._layout.command('start')}`"
            )

    def _workers(self, node: int | str, daemon: str | None) -> list[Daemon]:
        name = f"node{str(node).removeprefix('node')}"
        if name not in self._shape.node_names:
            raise ClusterError(f"there is no node {node!r}.", remedy=f"a number from 1 to {self.nodes}")
        if daemon is not None and daemon.lower() not in WORKER_PORTS:
            raise ClusterError(f"a node has no daemon {daemon!r}.", remedy='"datanode" or "nodemanager"')
        return [Daemon(each, name) for each in ([daemon.lower()] if daemon else WORKER_PORTS)]


def chosen_cluster(name: str = "default") -> Cluster | CampusCluster:
    """A handle on the cluster that `Cluster.start(name=name)` would give. It starts nothing."""
    if not (conf_dir := campus_conf(name)):
        return Cluster(name)
    return CampusCluster(conf_dir)


def _refuse_while_grading() -> None:
    if os.environ.get("COURSE_GRADING"):
        raise ClusterError("there is no cluster during grading.", cause="recorded cluster work still counts")


def cluster_environment(name: str = "default") -> dict[str, str]:
    """The environment for a command, whether or not the cluster is running or has ever run."""
    cluster = chosen_cluster(name)
    if not isinstance(cluster, Cluster):
        return cluster.connect().environment
    layout = cluster._layout
    if not daemons.running(layout, "namenode"):
        with layout.lock():
            layout.save_shape(cluster._shape)
            launcher = cluster._launcher()
            config.write_conf(layout, launcher.shape, launcher.tools, launcher.flags)
    return cluster.environment
