"""Every Hadoop property that the kit sets, by the file it goes in."""

from course_lib.hadoop.layout import LOOPBACK, Daemon, Layout, Shape
from course_lib.mapreduce.splits import BLOCK_BYTES

Settings = dict[str, object]

CONTAINER_MB = 1024
MIN_FREE_DISK_MB = 256
ANY_PORT = "localhost:0"
CODECS = "com.hadoop.compression.lzo.LzoCodec,com.hadoop.compression.lzo.LzopCodec"
CONTAINER_VARIABLES = (
    "JAVA_HOME,HADOOP_HOME,HADOOP_CONF_DIR,PYTHONPATH,LANG,LC_ALL,TZ,"
    "LD_PRELOAD,HADOOP_COMMON_HOME,MALLOC_ARENA_MAX"
)

# What the "fast" profile adds. Hadoop's own timing is made for thousands of machines and hour-long jobs.
FAST: dict[str, Settings] = {
    "core": {
        "ipc.client.connect.retry.interval": 100,
        "ipc.client.connect.max.retries": 30,
        "fs.file.impl": "course.LocalFiles",
        "fs.AbstractFileSystem.file.impl": "course.LocalFiles$ForYarn",
    },
    "hdfs": {
        "dfs.namenode.safemode.extension": 0,
        "dfs.client.block.write.locateFollowingBlock.initial.delay.ms": 2,
        "dfs.client.block.write.locateFollowingBlock.retries": 14,
        # A DataNode is dead after 2 rechecks and 10 heartbeats, counted in whole seconds: here 7 s.
        "dfs.heartbeat.interval": "900ms",
        "dfs.namenode.heartbeat.recheck-interval": 3500,
        "dfs.namenode.redundancy.interval.seconds": 1,
        # Blocks that have nowhere to be copied to must not hold up those that have.
        "dfs.namenode.replication.work.multiplier.per.iteration": 25,
        "dfs.client.retry.window.base": 200,  # how long a reader waits for a block's lost replicas
        "dfs.datanode.handler.count": 2,
        "dfs.namenode.block.deletion.unlock.interval.ms": 200,  # also how often an idle NameNode wakes for it
    },
    "yarn": {
        "yarn.client.application-client-protocol.poll-interval-ms": 20,
        "yarn.nm.liveness-monitor.expiry-interval-ms": 8000,
        "yarn.client.nodemanager-connect.max-wait-ms": 2000,
        "yarn.client.nodemanager-connect.retry-interval-ms": 1000,
        "yarn.resourcemanager.client.thread-count": 4,
        "yarn.resourcemanager.scheduler.client.thread-count": 4,
        "yarn.resourcemanager.resource-tracker.client.thread-count": 4,
        "yarn.nodemanager.container-manager.thread-count": 4,
        "yarn.nodemanager.localizer.client.thread-count": 2,
        "yarn.nodemanager.log-container-debug-info.enabled": False,  # lists every file before each launch
    },
    "mapred": {
        "yarn.app.mapreduce.am.scheduler.heartbeat.interval-ms": 50,
        "yarn.app.mapreduce.am.job.task.listener.thread-count": 4,
        "mapreduce.client.completion.pollinterval": 50,
        "mapreduce.client.progressmonitor.pollinterval": 50,
        "mapreduce.task.io.sort.mb": 32,
        # Saves a second's sleep in each task that writes output. See PromptCommitter.java.
        "mapreduce.fileoutputcommitter.algorithm.version": 1,
        "mapreduce.outputcommitter.factory.class": "course.PromptCommitter",
        "mapred.output.committer.class": "course.PromptCommitter$ForOlderApi",
        "mapreduce.jobhistory.client.thread-count": 2,
        # On one machine a second attempt only takes the first one's processor.
        "mapreduce.map.speculative": False,
        "mapreduce.reduce.speculative": False,
        "yarn.app.mapreduce.am.resource.mb": CONTAINER_MB,
        "yarn.app.mapreduce.am.command-opts": "-Xmx640m -Xms96m -Xmn48m",
        "mapreduce.map.memory.mb": CONTAINER_MB,
        "mapreduce.reduce.memory.mb": CONTAINER_MB,
        # A reducer that starts early holds a container that another job's mapper may be waiting for.
        "mapreduce.job.reduce.slowstart.completedmaps": 1.0,
    },
    "scheduler": {
        "yarn.scheduler.capacity.schedule-asynchronously.enable": True,
        "yarn.scheduler.capacity.schedule-asynchronously.scheduling-interval-ms": 20,
        "yarn.scheduler.capacity.node-locality-delay": -1,
    },
}


def core(layout: Layout, shape: Shape) -> Settings:
    return {
        "fs.defaultFS": f"hdfs://{shape.address('namenode.rpc')}",
        "hadoop.tmp.dir": layout.data / "tmp",
        "io.compression.codecs": CODECS,
        # Every file is the user's own, and a group lookup starts a shell.
        "hadoop.security.group.mapping": "org.apache.hadoop.security.NullGroupsMapping",
    }


def hdfs(layout: Layout, shape: Shape) -> Settings:
    return {
        "dfs.namenode.name.dir": layout.store(Daemon("namenode")).as_uri(),
        "dfs.namenode.http-address": shape.address("namenode.web"),
        "dfs.reformat.disabled": True,  # tutorials begin with `hdfs namenode -format`, which loses every file
        "dfs.datanode.hostname": "localhost",
        "dfs.datanode.ipc.address": ANY_PORT,
        # Hadoop's 1 GB would stop all writes, with no reason given, while the nodes still count as healthy.
        "dfs.datanode.round-robin-volume-choosing-policy.additional-available-space": 0,
        "dfs.replication": min(3, shape.nodes),
        "dfs.blocksize": BLOCK_BYTES,
        "dfs.namenode.num.extra.edits.retained": 0,
        "dfs.webhdfs.rest-csrf.enabled": True,  # a page in the user's browser must not change files
        "dfs.namenode.fs-limits.min-block-size": 1024,
        # A small cluster has no spare node to swap in, and its nodes are all equally busy.
        "dfs.client.block.write.replace-datanode-on-failure.policy": "NEVER",
        "dfs.namenode.redundancy.considerLoad": False,
        # A DataNode that copies a small block hangs up without waiting for an answer. If it has gone by the
        # time the socket guard asks whose it is, the copy is dropped. Hadoop would retry in five minutes.
        "dfs.namenode.reconstruction.pending.timeout-sec": 2,
    }


def yarn(layout: Layout, shape: Shape) -> Settings:
    return {
        "yarn.resourcemanager.hostname": "localhost",
        "yarn.resourcemanager.address": shape.address("resourcemanager.rpc"),
        "yarn.resourcemanager.scheduler.address": shape.address("resourcemanager.scheduler"),
        "yarn.resourcemanager.resource-tracker.address": shape.address("resourcemanager.tracker"),
        "yarn.resourcemanager.admin.address": shape.address("resourcemanager.admin"),
        "yarn.resourcemanager.webapp.address": shape.address("resourcemanager.web"),
        # A client gives up on a stopped ResourceManager in seconds, not in a quarter of an hour.
        "yarn.resourcemanager.connect.max-wait.ms": 2000,
        "yarn.resourcemanager.connect.retry-interval.ms": 1000,
        # All nodes share a host name, so to avoid one is to avoid them all.
        "yarn.resourcemanager.am-scheduling.node-blacklisting-enabled": False,
        # Any page in the user's browser could otherwise post a command to run.
        "yarn.webapp.enable-rest-app-submissions": False,
        "yarn.scheduler.minimum-allocation-mb": 256,
        "yarn.scheduler.maximum-allocation-mb": 4 * CONTAINER_MB,
        "yarn.nodemanager.resource.memory-mb": max(4, 8 // shape.nodes) * CONTAINER_MB,
        "yarn.nodemanager.hostname": "localhost",
        "yarn.nodemanager.localizer.address": ANY_PORT,
        "yarn.nodemanager.aux-services": "mapreduce_shuffle",
        "yarn.nodemanager.env-whitelist": CONTAINER_VARIABLES,
        # The whitelist only fills in what a container's shell lacks, and bash makes up a PATH.
        "yarn.nodemanager.admin-env": "PATH=$PATH",
        "yarn.nodemanager.vmem-check-enabled": False,
        # Otherwise YARN leaves memory limits to cgroups, which need root, and nothing holds them.
        "yarn.nodemanager.resource.memory.enforced": False,
        # The reason for a memory kill comes before a listing of the class path, and would be cut off.
        "yarn.nodemanager.container-diagnostics-maximum-size": 100_000,
        "yarn.nodemanager.disk-health-checker.max-disk-utilization-per-disk-percentage": 100,
        "yarn.nodemanager.disk-health-checker.min-free-space-per-disk-mb": MIN_FREE_DISK_MB,
        "yarn.nodemanager.disk-health-checker.interval-ms": 5000,  # back at work soon after room is made
        "yarn.nodemanager.localizer.cache.target-size-mb": 512,
        # Error messages read a task's log from disk: aggregation comes seconds too late for them.
        "yarn.nodemanager.delete.debug-delay-sec": 600,
        "yarn.log-aggregation-enable": True,
        "yarn.log.server.url": f"http://{shape.address('history.web')}/jobhistory/logs",
    }


def mapred(layout: Layout, shape: Shape) -> Settings:
    return {
        "mapreduce.framework.name": "yarn",
        "mapreduce.jobhistory.address": shape.address("history.rpc"),
        "mapreduce.jobhistory.admin.address": shape.address("history.admin"),
        "mapreduce.jobhistory.webapp.address": shape.address("history.web"),
        "mapreduce.shuffle.port": 0,  # ignored if it is in yarn-site.xml
        "mapreduce.client.submit.file.replication": 1,
        "yarn.app.mapreduce.am.job.node-blacklisting.enable": False,
    }


def scheduler(layout: Layout, shape: Shape) -> Settings:
    return {
        "yarn.scheduler.capacity.root.queues": "default",
        "yarn.scheduler.capacity.root.default.capacity": 100,
        # ApplicationMasters get half of the memory at most, so their tasks always find room.
        "yarn.scheduler.capacity.maximum-am-resource-percent": 0.5,
    }


def site_files(layout: Layout, shape: Shape) -> dict[str, Settings]:
    """The settings of each XML file in the conf folder."""
    extra = FAST if shape.profile == "fast" else {}
    files = {
        "core-site.xml": core,
        "hdfs-site.xml": hdfs,
        "yarn-site.xml": yarn,
        "mapred-site.xml": mapred,
        "capacity-scheduler.xml": scheduler,
    }
    return {name: part(layout, shape) | extra.get(part.__name__, {}) for name, part in files.items()}


def own(layout: Layout, shape: Shape, daemon: Daemon) -> Settings:
    """What one daemon needs. It goes on its command line, so that one conf folder serves all."""
    if daemon.name == "history":  # knock often while HDFS starts, or it sleeps for ten seconds
        return {"dfs.client.retry.policy.enabled": "true", "dfs.client.retry.policy.spec": "100,600"}
    if daemon.node is None:
        return {}
    if daemon.name == "datanode":
        return {
            "ipc.client.connect.max.retries": 600,  # when they run out, it sleeps for five seconds
            "dfs.datanode.data.dir": layout.store(daemon),
            "dfs.datanode.address": f"{LOOPBACK}:{shape.ports[f'{daemon}.data']}",
            "dfs.datanode.http.address": shape.address(f"{daemon}.web"),
        }
    return {
        "yarn.nodemanager.local-dirs": layout.store(daemon),
        "yarn.nodemanager.log-dirs": layout.container_logs(daemon.node),
        "yarn.nodemanager.address": shape.address(f"{daemon}.rpc"),
        "yarn.nodemanager.webapp.address": shape.address(f"{daemon}.web"),
        "yarn.resourcemanager.connect.max-wait.ms": 900_000,  # unlike a client, a node should wait
        "yarn.resourcemanager.connect.retry-interval.ms": 200,
    }
