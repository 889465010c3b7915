"""What the site's configuration says, as Hadoop's own classes read it inside the gateway."""

from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

from course_lib.errors import ClusterError
from course_lib.hadoop.gateway.jvm import java
from course_lib.hadoop.hdfs import calls as hdfs_calls

WHOLE_CONF = "copy all of the cluster's *-site.xml files, from a machine on which `hadoop jar` works"


@dataclass(frozen=True)
class Site:
    user: str
    web: dict[str, str]
    has_lzo: bool


def read_site() -> Site:
    """Asks nothing of the cluster. Without these settings Hadoop would quietly run jobs on this computer."""
    conf = _conf()
    if not (filesystem := conf.getTrimmed("fs.defaultFS")).startswith("hdfs://"):
        raise ClusterError(
            "this configuration names no HDFS.", cause=f"fs.defaultFS is {filesystem}", remedy=WHOLE_CONF
        )
    if (framework := conf.getTrimmed("mapreduce.framework.name")) != "yarn":
        raise ClusterError(
            "this configuration does not send jobs to YARN.",
            cause=f"mapreduce.framework.name is {framework}",
            remedy=WHOLE_CONF,
        )
    yarn = java("org.apache.hadoop.yarn.webapp.util.WebAppUtils").getRMWebAppURLWithScheme(conf)
    return Site(
        user=java("org.apache.hadoop.security.UserGroupInformation").getCurrentUser().getShortUserName(),
        web={
            "namenode": _reachable(_namenode_page(conf, filesystem), filesystem),
            "resourcemanager": _reachable(yarn, "//" + conf.getTrimmed("yarn.resourcemanager.address")),
            "history": _reachable(
                _history_page(conf), "//" + conf.getTrimmed("mapreduce.jobhistory.address")
            ),
        },
        has_lzo="LzopCodec" in conf.get("io.compression.codecs", ""),
    )


def require_home(user: str) -> None:
    if hdfs_calls.exists("."):
        return
    try:
        hdfs_calls.filesystem().mkdirs(hdfs_calls.java_path("."))
    except java("org.apache.hadoop.security.AccessControlException"):
        home = hdfs_calls.home_folder()
        raise ClusterError(
            f"you have no folder {home} in this cluster's HDFS, and may not make it.",
            remedy=f"ask its administrator to run: hdfs dfs -mkdir {home} && hdfs dfs -chown {user} {home}\n"
            f"If your account there is not {user}, set HADOOP_USER_NAME to its name",
        ) from None


def _namenode_page(conf: Any, filesystem: str) -> str:
    scheme = "https" if conf.getTrimmed("dfs.http.policy") == "HTTPS_ONLY" else "http"
    name, service = f"dfs.namenode.{scheme}-address", urlsplit(filesystem).netloc
    if pair := conf.getTrimmedStrings(f"dfs.ha.namenodes.{service}"):  # either one knows the DataNodes
        name += f".{service}.{pair[0]}"
    return f"{scheme}://{conf.getTrimmed(name)}"


def _history_page(conf: Any) -> str:
    if conf.getTrimmed("mapreduce.jobhistory.http.policy") == "HTTPS_ONLY":
        return f"https://{conf.getTrimmed('mapreduce.jobhistory.webapp.https.address')}"
    return f"http://{conf.getTrimmed('mapreduce.jobhistory.webapp.address')}"


def _reachable(page: str, other_address: str) -> str:
    """A page that listens on every address is on the same host as its daemon's other port."""
    return page.replace("//0.0.0.0:", f"//{urlsplit(other_address).hostname}:")


def _conf() -> Any:
    java("org.apache.hadoop.hdfs.HdfsConfiguration").init()
    return java("org.apache.hadoop.yarn.conf.YarnConfiguration")(java("org.apache.hadoop.mapred.JobConf")())
