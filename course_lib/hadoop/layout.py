"""What a cluster is made of, and where it keeps things under COURSE_HOME."""

import json
import random
import re
import socket
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from pathlib import Path

import filelock

from course_lib.drafts import write_whole
from course_lib.errors import ClusterError
from course_lib.folders import course_home
from course_lib.hadoop.plain_paths import plain_path

FORMAT_VERSION = 1
PROFILES = ("fast", "stock")
MAX_NODES = 8
LOOPBACK = "127.0.0.1"
# Below the ports that systems give to outgoing connections, so they tend to be free at the next start.
PORT_RANGE = range(20_000, 32_000)
MASTER_PORTS = {
    "namenode": ("rpc", "web"),
    "resourcemanager": ("rpc", "web", "scheduler", "tracker", "admin"),
    "history": ("rpc", "web", "admin"),
}
WORKER_PORTS = {"datanode": ("data", "web"), "nodemanager": ("rpc", "web")}


@dataclass(frozen=True)
class Daemon:
    """One Java process of the cluster. Masters belong to no node."""

    name: str
    node: str | None = None

    def __str__(self) -> str:
        return f"{self.node}-{self.name}" if self.node else self.name

    @property
    def port_names(self) -> list[str]:
        return [f"{self}.{use}" for use in (MASTER_PORTS | WORKER_PORTS)[self.name]]


@dataclass(frozen=True)
class Shape:
    """How many nodes a cluster has, its profile, and the port behind each name like `namenode.web`."""

    nodes: int = 3
    profile: str = "fast"
    ports: dict[str, int] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if type(self.nodes) is not int or not 1 <= self.nodes <= MAX_NODES:
            raise ClusterError(f"a cluster has 1 to {MAX_NODES} nodes, not {self.nodes!r}.")
        if self.profile not in PROFILES:
            raise ClusterError(f"there is no profile {self.profile!r}.", remedy='"fast" or "stock"')

    @property
    def node_names(self) -> list[str]:
        return [f"node{number}" for number in range(1, self.nodes + 1)]

    @property
    def daemons(self) -> list[Daemon]:
        workers = [Daemon(name, node) for node in self.node_names for name in WORKER_PORTS]
        return [*map(Daemon, MASTER_PORTS), *workers]

    def address(self, port_name: str) -> str:
        return f"localhost:{self.ports[port_name]}"

    def web_url(self, daemon: Daemon) -> str:
        return f"http://{self.address(f'{daemon}.web')}"

    @property
    def master_pages(self) -> dict[str, str]:
        return {name: self.web_url(Daemon(name)) for name in MASTER_PORTS}

    def node_name(self, address: str) -> str:
        """`node2` for a host:port of its DataNode or NodeManager. Other addresses stay as they are."""
        port = address.rpartition(":")[2]
        owners = (name for name, number in self.ports.items() if str(number) == port and "-" in name)
        return next((name.partition("-")[0] for name in owners), address)

    def with_ports(self, *, taken: Collection[str] = ()) -> Shape:
        """The same shape with a free port for every name that has none, or whose port is taken."""
        free = free_ports(self.ports.values())
        names = [name for daemon in self.daemons for name in daemon.port_names]
        fresh = {name: next(free) for name in names if name in taken or name not in self.ports}
        return replace(self, ports=self.ports | fresh)


def free_ports(kept: Collection[int]) -> Iterator[int]:
    candidates = random.SystemRandom().sample(PORT_RANGE, 500)
    return (port for port in candidates if port not in kept and port_is_free(port))


def port_is_free(port: int) -> bool:
    try:
        socket.create_server((LOOPBACK, port)).close()
    except OSError:
        return False
    return True


@dataclass(frozen=True)
class Layout:
    """The folder of one cluster."""

    folder: Path

    @classmethod
    def named(cls, name: str) -> Layout:
        if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_-]{0,39}", str(name)):
            raise ClusterError(f"{name!r} cannot name a cluster.", remedy="up to 40 letters, digits, - and _")
        return cls(course_home() / "clusters" / name)

    @classmethod
    def all(cls) -> list[Layout]:
        """Every cluster that this user has started."""
        return [cls(conf.parent) for conf in sorted(course_home().glob("clusters/*/conf"))]

    @cached_property
    def plain(self) -> Path:
        """The folder under a name that Hadoop and Unix sockets can use."""
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        return plain_path(self.folder, max_length=75)

    @property
    def conf_dir(self) -> Path:
        return self.plain / "conf"

    @property
    def data(self) -> Path:
        return self.plain / "data"

    @property
    def scratch(self) -> Path:
        return self.plain / "scratch"

    @property
    def idle_note(self) -> Path:
        """Exists while the cluster is stopped for want of use. Hadoop's commands print it."""
        return self.folder / "conf" / "stopped-when-idle"

    def store(self, daemon: Daemon) -> Path:
        """Where a daemon keeps its files: names, blocks, or the containers' working folders."""
        return self.data / str(daemon)

    def container_logs(self, node: str) -> Path:
        return self.plain / "logs" / f"{node}-containers"

    def command(self, verb: str) -> str:
        """The `course` command that does something to this cluster."""
        name = self.folder.name
        return f"course {verb}" if name == "default" else f"course {verb} --name {name}"

    @property
    def start_call(self) -> str:
        name = self.folder.name
        return "Cluster.start()" if name == "default" else f"Cluster.start(name={name!r})"

    def saved_shape(self) -> Shape | None:
        record = self.folder / "cluster.json"
        if not record.exists():
            return None
        try:
            fields = json.loads(record.read_text())
            if fields.pop("format") > FORMAT_VERSION:
                raise ClusterError(
                    f"the cluster in {self.folder} was made by a newer release of the kit.",
                    remedy="update the kit, or set COURSE_HOME to another folder",
                )
            return Shape(**fields)
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise ClusterError(
                f"{record} is damaged.",
                cause=repr(error),
                remedy=f"`{self.command('stop')}`, delete that file and start again; HDFS keeps its data",
            ) from None

    def save_shape(self, shape: Shape) -> None:
        write_whole(self.plain / "cluster.json", json.dumps({"format": FORMAT_VERSION, **asdict(shape)}))

    @contextmanager
    def lock(self) -> Iterator[None]:
        """Held while daemons start or stop, so that two kernels get one cluster."""
        try:
            with filelock.FileLock(self.plain / "cluster.lock", timeout=600):
                yield
        except filelock.Timeout:
            raise ClusterError(
                "another program has been starting or stopping this cluster for ten minutes.",
                remedy="interrupt it and try again",
                log=self.folder / "logs",
            ) from None
