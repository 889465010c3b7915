"""The properties that put toolchain/java/course/web in front of each of Hadoop's HTTP listeners."""

from course_lib.hadoop.layout import Shape
from course_lib.hadoop.settings import Settings

OWN_PAGES = "hadoop.http.cross-origin.allowed-origins"
FILTERS = "hadoop.http.filter.initializers"
# Submitting a job replaces its ApplicationMaster's filters, unless they are marked final.
FINAL = {FILTERS}
HDFS_GUARDS: Settings = {
    FILTERS: "course.web.JettyGuard,org.apache.hadoop.http.lib.StaticUserWebFilter",
    "dfs.datanode.httpserver.filter.handlers": "course.web.NettyGuard,"
    "org.apache.hadoop.hdfs.server.datanode.web.RestCsrfPreventionFilterHandler",
    OWN_PAGES: "http://${dfs.namenode.http-address}",
}


def site_files(shape: Shape) -> dict[str, Settings]:
    pages = ",".join(map(shape.web_url, shape.daemons))
    on_demand = ",course.web.RestOnDemand" if shape.profile == "fast" else ""
    return {
        "core-site.xml": {FILTERS: f"{HDFS_GUARDS[FILTERS]}{on_demand}", OWN_PAGES: pages},
        "hdfs-site.xml": {name: value for name, value in HDFS_GUARDS.items() if name.startswith("dfs.")},
        "yarn-site.xml": {
            "yarn.nodemanager.aux-services.mapreduce_shuffle.class": "course.web.GuardedShuffle"
        },
    }
