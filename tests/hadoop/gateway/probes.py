"""Functions that the tests run inside the gateway, which imports them by name."""

import os
import threading
import time
from pathlib import Path

from course_lib.errors import HdfsError
from course_lib.hadoop.gateway.jvm import java

_meeting = threading.Barrier(4)


def meet():
    return _meeting.wait(timeout=60)


def pid():
    return os.getpid()


def pid_once_told(started, go_on):
    Path(started).touch()
    deadline = time.monotonic() + 120
    while not Path(go_on).exists() and time.monotonic() < deadline:
        time.sleep(0.05)
    return os.getpid()


def die():
    os._exit(1)


def refuse():
    raise HdfsError("no.", remedy="ask nicely")


def parse_in_java(text):
    return int(java("java.lang.Integer").parseInt(text))


def own_address():
    return str(java("java.net.InetAddress").getLocalHost().getHostAddress())


def codec_for(name):
    codecs = java("org.apache.hadoop.io.compress.CompressionCodecFactory")
    factory = codecs(java("org.apache.hadoop.conf.Configuration")())
    return str(factory.getCodec(java("org.apache.hadoop.fs.Path")(name)).getClass().getSimpleName())
