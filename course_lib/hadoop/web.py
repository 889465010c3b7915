"""Asking Hadoop's daemons over HTTP. No proxy is used."""

import json
import urllib.request
from contextlib import suppress
from http.client import HTTPException
from typing import Any
from urllib.error import HTTPError

from course_lib.errors import RESTART, ClusterError
from course_lib.hadoop.layout import LOOPBACK

Json = dict[str, Any]
_no_proxy = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def download(url: str, kind: str, timeout_s: float) -> bytes | None:
    """None if the server has no such page."""
    # The name may lead to ::1 first, where another account can listen on the same port.
    request = urllib.request.Request(url.replace("//localhost:", f"//{LOOPBACK}:"), headers={"Accept": kind})
    try:
        with _no_proxy.open(request, timeout=timeout_s) as reply:
            return bytes(reply.read())
    except (OSError, HTTPException) as error:
        if isinstance(error, HTTPError) and error.code == 404:
            return None
        raise ClusterError(f"{url} does not answer.", cause=str(error), remedy=RESTART) from None


def fetch(url: str, timeout_s: float = 60) -> Json | None:
    page = download(url, "application/json", timeout_s)
    return None if page is None else dict(json.loads(page))


def ask(url: str, timeout_s: float = 3) -> Json:
    """For a daemon that may well be down: its answer, or an empty one."""
    with suppress(ClusterError, ValueError):
        return fetch(url, timeout_s) or {}
    return {}


def read_bean(page: str, name: str, timeout_s: float = 3) -> Json:
    """One of the sets of figures that a daemon publishes under /jmx."""
    return next(iter(ask(f"{page}/jmx?qry=Hadoop:service={name}", timeout_s).get("beans", [])), {})


def items(answer: Json | None, outer: str, inner: str) -> list[Json]:
    return listed(((answer or {}).get(outer) or {}).get(inner, []))


def listed(value: Json | list[Json]) -> list[Json]:
    """Hadoop writes a list of one as that one alone."""
    return value if isinstance(value, list) else [value]
