"""Writes a cluster's conf folder, and makes the environment in which Hadoop's commands find it."""

import os
import shlex
import socket
import sys
from collections.abc import Mapping
from pathlib import Path

from course_lib.drafts import write_whole
from course_lib.hadoop import settings
from course_lib.hadoop.layout import LOOPBACK, Layout, Shape
from course_lib.hadoop.plain_paths import plain_path
from course_lib.hadoop.sharing import expiry, sizing, web_guard
from course_lib.hadoop.site_xml import site_xml
from course_lib.toolchain.hadoop_home import JAVA_ACCESS, TEMPLATE
from course_lib.toolchain.install import Toolchain

REWRITTEN = " Written by the kit at every start. Edits are lost. "
MASTER = "org.apache.hadoop.mapreduce.v2.app.MRAppMaster"
TASK = "org.apache.hadoop.mapred.YarnChild"


def jvm_flags(layout: Layout, shape: Shape, tools: Toolchain) -> list[str]:
    """What every JVM gets: daemons, containers and clients."""
    flags = [
        *JAVA_ACCESS,
        "-Djava.net.preferIPv4Stack=true",
        f"-Djdk.net.hosts.file={layout.conf_dir / 'hosts'}",
    ]
    return flags if shape.profile == "stock" else [*flags, *quick_start_flags(tools)]


def quick_start_flags(tools: Toolchain) -> list[str]:
    # These JVMs live for seconds or sit idle: optimising code and collecting in parallel never pays.
    flags = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Xms16m", "-XX:MetaspaceSize=64m"]
    # Nor does compiling code that runs only while they start.
    flags += ["-XX:Tier3InvocationThreshold=1000", "-XX:Tier3MinInvocationThreshold=500"]
    flags += ["-XX:Tier3CompileThreshold=6000"]
    if tools.class_archive.exists():
        flags += [
            _archive_flag(tools.class_archive),
            # At a fixed address, all the JVMs share one copy of the archive in memory.
            "-XX:+UnlockDiagnosticVMOptions",
            "-XX:ArchiveRelocationMode=0",
            "-Xlog:cds=off,aot=off",
        ]
    return flags


def _archive_flag(archive: Path) -> str:
    return f"-XX:SharedArchiveFile={plain_path(archive)}"


def container_flags(layout: Layout, shape: Shape, tools: Toolchain, flags: list[str], main_class: str) -> str:
    # Each container reads the list of jars as it starts, so a running cluster picks up a new one.
    jars = f"$(<{layout.conf_dir / 'classpath'})"
    if shape.profile == "stock":
        return " ".join([*flags, "-cp", f"$CLASSPATH:{jars}"])
    own_archive = _archive_flag(tools.container_archive(main_class))
    flags = [own_archive if "SharedArchiveFile" in flag else flag for flag in flags]
    # A class archive needs its jars first on the class path, where YARN would put the container's folder.
    return " ".join([*flags, "-cp", f"{jars}:$CLASSPATH"])


def plain_classpath(jars: list[Path]) -> str:
    folders = {folder: plain_path(folder) for folder in {jar.parent for jar in jars}}
    return ":".join(str(folders[jar.parent] / jar.name) for jar in jars)


def write_conf(layout: Layout, shape: Shape, tools: Toolchain, flags: list[str]) -> None:
    files = settings.site_files(layout, shape)
    files["yarn-site.xml"] |= sizing.yarn_limits(shape, files["yarn-site.xml"])
    for name, properties in (*web_guard.site_files(shape).items(), *expiry.site_files().items()):
        files[name] |= properties
    master, task = (container_flags(layout, shape, tools, flags, main) for main in (MASTER, TASK))
    files["mapred-site.xml"] |= {
        "mapreduce.application.classpath": "$HADOOP_CONF_DIR",
        # The admin options stay in force when a job sets its own `java.opts`.
        "yarn.app.mapreduce.am.admin-command-opts": master,
        "mapreduce.admin.map.child.java.opts": task,
        "mapreduce.admin.reduce.child.java.opts": task,
    }
    texts = {name: site_xml(properties, REWRITTEN) for name, properties in files.items()} | {
        **client_files(flags),
        "classpath": plain_classpath(tools.jars),
        "hosts": hosts_file(),
        "ports": "".join(f"{port}\n" for port in shape.ports.values()),  # for the socket guard
    }
    for name, text in texts.items():
        write_whole(layout.conf_dir / name, text)


def client_files(flags: list[str]) -> dict[str, str]:
    """What Hadoop's commands need in a conf folder, beside the settings."""
    return {
        "log4j.properties": (TEMPLATE / "etc/hadoop/log4j.properties").read_text(),
        "hadoop-env.sh": f'HADOOP_OPTS={shlex.quote(" ".join(flags))}" ${{HADOOP_OPTS:-}}"\n',
    }


def hosts_file() -> str:
    """Java looks names up here, so it does not matter what this machine's name resolves to."""
    return f"{LOOPBACK} localhost {socket.gethostname()}\n"


def client_environment(layout: Layout, tools: Toolchain, flags: list[str]) -> dict[str, str]:
    """This process's environment, with the kit's commands and this cluster in place of any other."""
    # -Xrs leaves Ctrl-C to Python. In a smaller young generation, an upload's packets grow old and pile up.
    options = ["-Xrs", *flags, "-Xmx512m", "-Xms48m", "-Xmn32m"]
    return tools.environment(layout.conf_dir) | {"LIBHDFS_OPTS": " ".join(options)}


def daemon_environment(client: Mapping[str, str], tools: Toolchain) -> dict[str, str]:
    """Adds what only daemons and their containers need."""
    # By its full path, because MapReduce gives each container a library path of its own.
    guard = {"LD_PRELOAD": str(plain_path(tools.socket_guard))} if tools.socket_guard.exists() else {}
    return {
        **client,
        "JAVA_HOME": str(plain_path(tools.java_home)),
        "HADOOP_HOME": str(plain_path(tools.hadoop_home)),
        "MALLOC_ARENA_MAX": "2",
        **guard,
    }


def adopt(environment: Mapping[str, str], tools: Toolchain) -> None:
    """Make `!hdfs dfs -ls` and `import pydoop.hdfs` work in this process."""
    for name in os.environ.keys() - environment.keys():
        del os.environ[name]
    os.environ.update(environment)
    if str(tools.pydoop_path) not in sys.path:
        sys.path.append(str(tools.pydoop_path))
