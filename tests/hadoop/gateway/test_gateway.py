import os
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from course_lib.errors import ClusterError, HdfsError
from course_lib.hadoop.gateway import client as gateway
from tests.hadoop.gateway import probes

pytestmark = pytest.mark.cluster


def test_calls_run_side_by_side_in_another_process(cluster):
    with ThreadPoolExecutor(4) as threads:
        assert set(threads.map(lambda _: cluster.gateway.call(probes.meet), range(4))) == {0, 1, 2, 3}
    assert cluster.gateway.call(probes.pid) != os.getpid()


def test_the_kits_own_errors_arrive_whole(cluster):
    with pytest.raises(HdfsError) as raised:
        cluster.gateway.call(probes.refuse)
    assert (raised.value.summary, raised.value.remedy) == ("no.", "ask nicely")


def test_a_java_exception_becomes_one_line(cluster):
    with pytest.raises(ClusterError) as raised:
        cluster.gateway.call(probes.parse_in_java, "nine")
    assert raised.value.cause == 'NumberFormatException: For input string: "nine"'
    assert "java.lang.Integer.parseInt" in raised.value.log.read_text()


def test_a_call_has_a_deadline(cluster):
    with pytest.raises(ClusterError, match=r"did not answer in 0\.1 s"):
        cluster.gateway.call(time.sleep, 2, timeout_s=0.1)


def test_it_comes_back_after_dying(cluster):
    with pytest.raises(ClusterError, match="ended in the middle"):
        cluster.gateway.call(probes.die)
    assert cluster.hdfs.exists(".")


def test_new_code_gets_a_new_process_and_old_calls_finish(cluster, tmp_path, monkeypatch):
    old = cluster.gateway.call(probes.pid)
    with ThreadPoolExecutor(1) as thread:
        slow = thread.submit(
            cluster.gateway.call, probes.pid_once_told, tmp_path / "started", tmp_path / "go"
        )
        while not (tmp_path / "started").exists() and not slow.done():
            time.sleep(0.02)
        (tmp_path / "added.py").touch()
        sources = gateway.source_files
        monkeypatch.setattr(gateway, "source_files", lambda: [*sources(), str(tmp_path / "added.py")])
        new = cluster.gateway.call(probes.pid)
        (tmp_path / "go").touch()
        assert slow.result() == old != new


def test_the_machines_name_means_loopback_whatever_the_system_says(cluster):
    assert cluster.gateway.call(probes.own_address) == "127.0.0.1"


def test_lzo_is_registered(cluster):
    assert cluster.gateway.call(probes.codec_for, "tweets.lzo") == "LzopCodec"
