"""`course setup`, `start`, `stop`, `status` and `reset`."""

import json
from dataclasses import asdict

import click

lazy from course_lib.datasets import fetch_all
lazy from course_lib.folders import course_cache
lazy from course_lib.hadoop.campus.setting import campus_conf
lazy from course_lib.hadoop.class_archive import ensure_archive
lazy from course_lib.hadoop.cluster import Cluster, chosen_cluster
lazy from course_lib.hadoop.layout import Layout, Shape
lazy from course_lib.hadoop.status import Status, read_status
lazy from course_lib.toolchain.install import prepare
lazy from course_lib.toolchain.maven import maven_repository

name_option = click.option("--name", default="default", help="Which cluster, if you keep more than one.")


@click.command()
def setup() -> None:
    """Fetch and build everything now. Nothing later needs the network."""
    ensure_archive(prepare())
    maven_repository()
    fetch_all()
    print(f"Hadoop and pydoop are ready in {course_cache()}")


@click.command()
@click.option("--nodes", type=int, help="Worker nodes: as last time, or 3.")
@click.option("--profile", help="fast, or stock for Hadoop's own timing.")
@name_option
def start(nodes: int | None, profile: str | None, name: str) -> None:
    """Start the cluster, or repair it. It runs until `course stop`, or until it has long been idle."""
    print(Cluster.start(nodes, profile, name).status())


@click.command()
@name_option
@click.option("--all", "every", is_flag=True, help="Every cluster of yours.")
def stop(name: str, every: bool) -> None:
    """Stop the cluster and its jobs. HDFS keeps its data."""
    for each in [layout.folder.name for layout in Layout.all()] if every else [name]:
        (Cluster if every else chosen_cluster)(each).stop()
        print(f"Cluster {each!r} is stopped. HDFS keeps its data.")


@click.command()
@click.option("--json", "as_json", is_flag=True, help="For programs.")
@name_option
def status(as_json: bool, name: str) -> None:
    """Show each daemon's state, memory and web page."""
    if conf_dir := campus_conf(name):
        now: Status = Cluster.connect(conf_dir).status()
    else:
        layout = Layout.named(name)
        now = read_status(layout, layout.saved_shape() or Shape().with_ports())
    print(json.dumps(asdict(now) | {"health_reports": now.health_reports}, indent=2) if as_json else now)


@click.command()
@click.option("--yes", "-y", is_flag=True, help="Do not ask.")
@name_option
def reset(yes: bool, name: str) -> None:
    """Stop the cluster and erase everything in its HDFS."""
    cluster = chosen_cluster(name)
    if isinstance(cluster, Cluster) and not yes:  # a campus cluster refuses
        click.confirm(f"Erase every HDFS file and log of cluster {name!r}, in {cluster.folder}?", abort=True)
    cluster.reset()
    print(f"Cluster {name!r} is stopped and empty.")
