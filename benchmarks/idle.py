"""What the cluster costs while it waits, when new and after many jobs."""

import os
import statistics
import time
from collections import Counter

import psutil

from benchmarks.harness import Row
from benchmarks.material import MAPPER, UNCOMBINED
from benchmarks.on_cluster import warm
from benchmarks.strays import strays
from course_lib import Cluster
from course_lib.hadoop.status import own_memory

IDLE_S = 15
JOBS = 200


def idle(_: int) -> list[Row]:
    cluster = warm("fast")
    rows = [Row("Idle, after one job", _idle_cost(cluster))]
    small = cluster.hdfs.put(MAPPER)
    expected = list(UNCOMBINED.simulate(MAPPER).output)

    def checked_run() -> float:
        run = cluster.run(UNCOMBINED, small)
        if list(run.output) != expected:
            raise RuntimeError(f"{run.id} gave the wrong output")
        return run.seconds

    seconds = [checked_run() for _ in range(JOBS)]
    first, last = (f"{statistics.median(some):.1f} s" for some in (seconds[:20], seconds[-20:]))
    return [
        *rows,
        Row(f"Idle, after {JOBS} jobs", _idle_cost(cluster)),
        Row(f"The first and the last 20 of those {JOBS}, in a row", f"{first} and {last} each"),
        Row("Processes left behind", ", ".join(strays(cluster)) or "none"),
    ]


def _idle_cost(cluster: Cluster) -> str:
    time.sleep(10)  # an ApplicationMaster lingers, and then its logs are gathered
    pids = {daemon.pid: daemon.name for daemon in cluster.status().daemons}
    processes = {
        psutil.Process(pid): name
        for pid, name in (pids | {cluster.gateway.call(os.getpid): "gateway"}).items()
    }
    before = sum(sum(process.cpu_times()[:2]) for process in processes)
    time.sleep(IDLE_S)
    used = sum(sum(process.cpu_times()[:2]) for process in processes) - before
    megabytes = Counter()
    for process, name in processes.items():
        megabytes[name] += own_memory(process) // 2**20
    megabytes["shared files"] = max(process.memory_info().shared for process in processes) // 2**20
    shares = ", ".join(f"{name} {size}" for name, size in megabytes.items())
    threads, files = (
        sum(map(count, processes)) for count in (psutil.Process.num_threads, psutil.Process.num_fds)
    )
    return (
        f"{used / IDLE_S:.1%} of a core, {megabytes.total():,} MB ({shares}), "
        f"{threads:,} threads, {files:,} open files"
    )
