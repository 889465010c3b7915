"""A file's blocks, and the nodes that hold their replicas."""

import posixpath
import shlex
from typing import Any

import ipywidgets

from course_lib.display import count_text, size_text
from course_lib.hadoop.any_cluster import AnyCluster
from course_lib.hadoop.cluster import Cluster
from course_lib.hadoop.hdfs.client import HdfsPath
from course_lib.views import render
from course_lib.widgets.panel import Panel, button, html, labelled, or_error

MOST_BLOCKS, MOST_ENTRIES = 24, 500


class HdfsBrowser(Panel):
    """`blocks` is `cluster.hdfs.blocks` of the `path` on show."""

    def __init__(self, cluster: AnyCluster, path: HdfsPath) -> None:
        self._cluster = cluster
        self._open(path)

    def _open(self, path: HdfsPath) -> None:
        self.blocks = self._cluster.hdfs.blocks(path)
        self.path = str(path)

    def _controls(self) -> list[Any]:
        place = ipywidgets.Text(self.path, continuous_update=False, **labelled("HDFS path", "320px"))
        inside = ipywidgets.Dropdown(**labelled("Open", "280px"))
        picture = ipywidgets.HTML()

        def look() -> str:
            hdfs = self._cluster.hdfs
            folder = self.path if hdfs.stat(self.path).is_folder else posixpath.dirname(self.path) or "."
            entries = [(each.name + "/" * each.is_folder, each.path) for each in hdfs.ls(folder)]
            inside.index = None
            inside.options = [("Choose a file or folder", ""), *entries[:MOST_ENTRIES]]
            inside.index = 0
            self._save()
            return html("blocks", **self._drawing())

        def look_again() -> str:
            self._open(place.value.strip() or ".")
            return look()

        def draw() -> None:
            picture.value = or_error(look_again)

        def up() -> None:
            place.value = posixpath.dirname(place.value.rstrip("/")) or (
                "/" if place.value[:1] == "/" else "."
            )

        place.observe(lambda _: draw(), "value")
        inside.observe(lambda change: setattr(place, "value", change.new or place.value), "value")
        picture.value = or_error(look)
        return [ipywidgets.HBox([place, inside, button("Up", up), button("Refresh", draw)]), picture]

    def _drawing(self) -> dict[str, Any]:
        # A campus cluster may have hundreds of nodes, so only those with a block on show get a column.
        nodes = {node for block in self.blocks[:MOST_BLOCKS] for node in block.nodes}
        if isinstance(self._cluster, Cluster):
            nodes |= {f"node{number + 1}" for number in range(self._cluster.nodes)}
        stored = {
            node: sum(block.size_bytes for block in self.blocks if node in block.nodes)
            for node in sorted(nodes)
        }
        return {
            "path": self.path,
            "summary": self._summary(),
            "blocks": self.blocks,
            "nodes": stored,
            "most": MOST_BLOCKS,
            "command": f"hdfs fsck {shlex.quote(self.path)} -files -blocks -locations",
        }

    def _summary(self) -> str:
        size = size_text(sum(block.size_bytes for block in self.blocks))
        replicas = sum(len(block.nodes) for block in self.blocks)
        return f"{size} in {count_text(len(self.blocks), 'block')}, {count_text(replicas, 'replica')} in all"

    def _repr_html_(self) -> str:
        return render("blocks", **self._drawing())

    def __repr__(self) -> str:
        return f"{self.path}: {self._summary()}"  # no nodes, because HDFS picks them at random


def hdfs_browser(cluster: AnyCluster, path: HdfsPath = ".") -> HdfsBrowser:
    """Draw where a file or folder is stored: `hdfs_browser(cluster, books)`."""
    return HdfsBrowser(cluster, path)
