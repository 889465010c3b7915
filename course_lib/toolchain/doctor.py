"""Check each prerequisite, for a report that a student can act on or send to the course staff."""

import math
import os
import platform
import re
import shutil
import subprocess
import sys
from collections.abc import Callable, Mapping
from contextlib import suppress
from enum import StrEnum
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

import psutil
from rich.text import Text

from course_lib.display import count_text, size_text
from course_lib.errors import CourseError, SetupError
from course_lib.folders import course_cache, course_home
from course_lib.limits import GB, usable_cores, usable_memory
from course_lib.toolchain import prerequisites
from course_lib.toolchain.environment import clean_environment, is_left_over, search_path
from course_lib.toolchain.install import Step, Toolchain, plan

# What a program prints when it fails may quote its settings.
SECRETS = re.compile(r"(?<=://)\S+(?=@)|(?:(?<=password=)|(?<=token=)|(?<=secret=))\S+", re.IGNORECASE)
NETWORK_SETTINGS = re.compile(
    r".*_proxy|pip_.*(index|cert).*|ssl_cert_.*|.*_ca_bundle|maven_opts", re.IGNORECASE
)
CALL_OURSELVES = """
import socket
with socket.create_server(("", 0)) as server, socket.create_connection(server.getsockname()):
    server.settimeout(2)
    server.accept()
    print(server.getsockname()[0])
"""


class Verdict(StrEnum):
    OK = "ok"
    NOTE = "note"
    FIX = "FIX"


class Finding(NamedTuple):
    verdict: Verdict
    subject: str
    detail: str
    remedy: str | None = None


def examine() -> list[Finding]:
    """Looks, and installs nothing."""
    system = f"{platform.platform()}, {os.cpu_count()} cores, kit {version('hadoop-course-kit')}"
    findings = [
        Finding(Verdict.OK, "System", system),
        Finding(Verdict.OK, "Python", f"{platform.python_version()} at {sys.executable}"),
        _program("Java", lambda: prerequisites.find_jdk() / "bin" / "javac"),
    ]
    tools, steps, cache_fault = None, None, []
    try:
        tools, steps = plan(prerequisites.find_jdk())
    except prerequisites.Missing:
        pass  # reported under Java
    except CourseError as error:
        cache_fault = [fault("Cache", error)]
    wanted: list[Callable[[], Path]] = [prerequisites.find_jdk]
    for subject, find in {
        "Maven": prerequisites.find_maven,
        "C compiler": prerequisites.find_c_compiler,
        "C++ compiler": prerequisites.find_cpp_compiler,
        "Python headers": prerequisites.find_python_headers,
    }.items():
        finding = _program(subject, find)
        needed = steps is None or any(find in step.needs for step in steps if not step.folder.is_dir())
        if finding.verdict is Verdict.FIX and not needed:
            finding = Finding(Verdict.NOTE, subject, "not usable, but the cache has what it would build")
        findings.append(finding)
        wanted += [find] if needed else []
    try:
        prerequisites.require(wanted)
    except prerequisites.Missing as missing:
        findings.append(Finding(Verdict.NOTE, "To install", missing.summary, missing.remedy))
    findings += [_memory(), _limits(), _home(), *cache_fault]
    if tools and steps:
        findings.append(_cache(steps))
        if sys.platform == "linux" and tools.socket_guard.exists():
            findings.append(_guard(tools))
    if not shutil.which("lzop", path=search_path()):
        findings.append(Finding(Verdict.NOTE, "lzop", "not installed; only lesson 11 needs it"))
    return findings + _variables()


def report(findings: list[Finding]) -> str:
    lines = []
    for verdict, subject, detail, remedy in findings:
        text = f"{detail}\nTry: {remedy}" if remedy else detail
        lines.append(f"{verdict:<6}{subject:<16}{text}".replace("\n", "\n" + " " * 22))
    to_fix = [finding.subject for finding in findings if finding.verdict is Verdict.FIX]
    outcome = f"To fix: {', '.join(to_fix)}." if to_fix else "This machine can run the cluster."
    advice = "If you are stuck, send this whole report to the course staff."
    return SECRETS.sub("***", "\n".join([*lines, "", f"{outcome} {advice}"]))


def _variables() -> list[Finding]:
    """Names only, because the report gets passed on."""
    findings = []
    if network := sorted(filter(NETWORK_SETTINGS.fullmatch, os.environ)):
        findings.append(Finding(Verdict.OK, "Network", f"downloads may use {', '.join(network)}"))
    if left_over := sorted(filter(is_left_over, os.environ)):
        findings.append(Finding(Verdict.NOTE, "Variables", f"the kit ignores {', '.join(left_over)}"))
    return findings


def fault(subject: str, error: CourseError) -> Finding:
    return Finding(Verdict.FIX, subject, "\n".join(filter(None, [error.summary, error.cause])), error.remedy)


def _run(command: list[str | Path], environment: Mapping[str, str]) -> tuple[bool, str]:
    try:
        done = subprocess.run(command, env=environment, capture_output=True, errors="replace", timeout=60)
    except (OSError, subprocess.TimeoutExpired) as error:
        return False, str(error)
    return done.returncode == 0, (done.stdout.strip() or done.stderr.strip())


def _program(subject: str, find: Callable[[], Path]) -> Finding:
    try:
        path = find()
    except prerequisites.Missing as missing:
        return Finding(Verdict.FIX, subject, missing.cause or "not found")
    if path.is_dir():
        return Finding(Verdict.OK, subject, str(path))
    environment = clean_environment()
    environment.pop("JAVA_HOME", None)  # a stale one stops Maven
    environment.pop("MAVEN_OPTS", None)  # Java would quote the part of a password that follows a space
    with suppress(prerequisites.Missing):
        environment["JAVA_HOME"] = str(prerequisites.find_jdk())
    works, said = _run([path, "--version"], environment)
    if not works:
        start = "\n".join(said.splitlines()[:6])
        return Finding(Verdict.FIX, subject, f"{path} does not run:\n{start}", "install it again")
    first_line = Text.from_ansi(said).plain.partition("\n")[0]
    return Finding(Verdict.OK, subject, f"{first_line} at {path}")


def _limits() -> Finding:
    try:
        cores, memory = count_text(usable_cores(), "core"), usable_memory()
    except SetupError as error:
        return Finding(Verdict.FIX, "Limits", error.summary, str(error.remedy))
    return Finding(Verdict.OK, "Limits", cores if memory == math.inf else f"{cores}, {size_text(memory)}")


def _memory() -> Finding:
    memory = psutil.virtual_memory()
    detail = f"{size_text(memory.available)} free of {size_text(memory.total)}"
    if memory.available >= 2 * GB:
        return Finding(Verdict.OK, "Memory", detail)
    verdict = Verdict.FIX if memory.total < 1.5 * GB else Verdict.NOTE
    return Finding(verdict, "Memory", detail, "close other programs, or use `course start --nodes 1`")


def _home() -> Finding:
    try:
        return _room("Cluster data", course_home(), "COURSE_HOME")
    except OSError as error:
        return Finding(Verdict.FIX, "Cluster data", str(error), "set COURSE_HOME to a folder of your own")


def _cache(steps: list[Step]) -> Finding:
    missing = sum(not step.folder.is_dir() for step in steps)
    if not missing:
        return Finding(Verdict.OK, "Cache", f"{course_cache()} is complete")
    room = _room("Cache", course_cache(), "COURSE_CACHE")
    if room.verdict is Verdict.FIX:
        return room
    detail = f"{room.detail}; {missing} of {len(steps)} set-up steps are still to do"
    return Finding(Verdict.NOTE, "Cache", detail, "`course setup`, or let the first lesson do it")


def _room(subject: str, folder: Path, variable: str) -> Finding:
    existing = next(path for path in (folder, *folder.parents) if os.path.exists(path))  # noqa: PTH110
    elsewhere = f"set {variable} to a folder of your own with 1 GB free"
    if not (existing.is_dir() and os.access(existing, os.W_OK)):
        return Finding(Verdict.FIX, subject, f"you cannot write to {folder}", elsewhere)
    free = shutil.disk_usage(existing).free
    detail = f"{folder}, with {size_text(free)} free"
    if free < GB:
        return Finding(Verdict.FIX, subject, detail, f"delete some files, or {elsewhere}")
    return Finding(Verdict.OK, subject, detail)


def _guard(tools: Toolchain) -> Finding:
    if os.environ.get("COURSE_ALLOW_OTHER_ACCOUNTS") == "1":
        return Finding(Verdict.NOTE, "Socket guard", "COURSE_ALLOW_OTHER_ACCOUNTS lets every account in")
    works, said = _run([sys.executable, "-c", CALL_OURSELVES], tools.environment(tools.hadoop_home))
    if not works:
        detail = "this system does not say who is connecting, so the cluster would refuse you too"
        remedy = "if nobody else has an account here, set COURSE_ALLOW_OTHER_ACCOUNTS=1"
        return Finding(Verdict.FIX, "Socket guard", detail, remedy)
    if said != "127.0.0.1":
        remedy = "set COURSE_CACHE to a folder of your own, on a disk that lets programs run"
        return Finding(Verdict.FIX, "Socket guard", f"{tools.socket_guard} does not load", remedy)
    return Finding(Verdict.OK, "Socket guard", "listens on loopback only, and checks who connects")
