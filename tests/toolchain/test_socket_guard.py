import os
import socket
import subprocess
import sys
from contextlib import contextmanager

import pytest

pytestmark = [
    pytest.mark.cluster,
    pytest.mark.skipif(sys.platform != "linux", reason="preloaded on Linux only"),
]
as_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root can call from another account")

NOBODY = 65534
GREETER = """
import encodings.idna, os, socket, sys
os.setuid(int(sys.argv[1]))
server = socket.create_server(("", 0))
print(*server.getsockname(), flush=True)
while True:
    with server.accept()[0] as caller:
        caller.sendall(b"hello")
"""


@contextmanager
def greeter(tools, uid, **variables):
    environment = tools.environment(tools.hadoop_home) | variables
    command = [sys.executable, "-c", GREETER, str(uid)]
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield server.stdout.readline().split()
        finally:
            server.kill()


def greeting(port, uid):
    call = ["bash", "-c", f"cat < /dev/tcp/127.0.0.1/{port}"]
    return subprocess.run(call, user=uid, cwd="/", capture_output=True, timeout=60).stdout


def test_a_wildcard_listener_is_on_loopback_and_serves_its_owner(tools):
    with greeter(tools, os.geteuid()) as (host, port):
        assert host == "127.0.0.1"
        assert greeting(port, os.geteuid()) == b"hello"


def test_a_listener_for_both_ip_versions_is_on_loopback(run):
    if not socket.has_dualstack_ipv6():
        pytest.skip("this machine has no IPv6")
    script = """
import socket
server = socket.create_server(("", 0), family=socket.AF_INET6, dualstack_ipv6=True)
caller = socket.create_connection(("127.0.0.1", server.getsockname()[1]))
print(server.accept()[0] and server.getsockname()[0])
"""
    assert run("python", "-c", script).stdout == "::ffff:127.0.0.1\n"


@as_root
def test_another_account_is_refused_and_the_owner_is_still_served(tools):
    with greeter(tools, NOBODY) as (_, port):
        assert [greeting(port, uid) for uid in (NOBODY - 1, NOBODY, 0)] == [b"", b"hello", b"hello"]


@as_root
def test_other_accounts_can_be_let_in(tools):
    with greeter(tools, 0, COURSE_ALLOW_OTHER_ACCOUNTS="1") as (_, port):
        assert greeting(port, NOBODY) == b"hello"


@as_root
@pytest.mark.parametrize("host", ["127.0.0.1", "::1", "::ffff:127.0.0.1"])
def test_another_account_cannot_pose_as_a_stopped_daemon(run, tmp_path, host):
    if ":" in host and not socket.has_dualstack_ipv6():
        pytest.skip("this machine has no IPv6")
    listens_on, family = ("::1", socket.AF_INET6) if host == "::1" else ("127.0.0.1", socket.AF_INET)
    with socket.create_server((listens_on, 0), family=family) as listener:
        port = listener.getsockname()[1]

        def is_reached(clusters_ports):
            (tmp_path / "ports").write_text(clusters_ports)
            return run("bash", "-c", f": < /dev/tcp/{host}/{port}", HADOOP_CONF_DIR=tmp_path).returncode == 0

        assert is_reached(f"1\n{port}\n2\n")
        os.fchown(listener.fileno(), NOBODY, -1)
        assert not is_reached(f"1\n{port}\n2\n")
        assert is_reached("1\n2\n")  # such as a database that has an account of its own
