"""Throw-away Linux accounts, for the measurements and tests of a shared server. Only root can make them."""

import os
import pwd
import secrets
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

import course_lib
from course_lib.folders import course_cache
from course_lib.hadoop.processes import end, is_alive
from course_lib.toolchain.install import prepare


@dataclass(frozen=True)
class Account:
    name: str
    uid: int
    home: Path

    def start(self, *command: object, **variables: str) -> subprocess.Popen[str]:
        """Run a command as this user, who sees the kit and its cache read-only."""
        environment = {
            "HOME": str(self.home),
            "USER": self.name,
            "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.defpath]),
            "JAVA_HOME": str(prepare().java_home),
            "COURSE_CACHE": str(course_cache()),
            "PYTHONPYCACHEPREFIX": sys.pycache_prefix or "",
        }
        user = [
            "setpriv",
            f"--reuid={self.uid}",
            f"--regid={pwd.getpwuid(self.uid).pw_gid}",
            "--clear-groups",
        ]
        return subprocess.Popen(
            [*_showing_the_kit(), *user, *map(str, command)],
            env=environment | variables,
            cwd=self.home,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )

    def processes(self) -> list[psutil.Process]:
        return [each for each in psutil.process_iter(["uids"]) if each.info["uids"].real == self.uid]


@contextmanager
def new_accounts(count: int) -> Iterator[list[Account]]:
    """Afterwards the accounts are gone, with their processes and files."""
    with ExitStack() as stack:
        homes = Path(stack.enter_context(TemporaryDirectory(prefix="class-", dir="/tmp")))
        homes.chmod(0o755)
        yield [stack.enter_context(_new_account(homes)) for _ in range(count)]


@contextmanager
def _new_account(homes: Path) -> Iterator[Account]:
    name = f"course-test-{secrets.token_hex(3)}"
    # Far above the numbers of real accounts and of those removed lately, so no process is theirs.
    uid = 1_000_000 + secrets.randbelow(1_000_000)
    options = ["--uid", str(uid), "--no-log-init", "--create-home", "--home-dir", str(homes / name)]
    subprocess.run([_program("useradd"), *options, name], check=True, capture_output=True)
    account = Account(name, uid, homes / name)
    try:
        account.home.chmod(0o755)  # as many servers have it
        yield account
    finally:
        while processes := [each for each in account.processes() if is_alive(each)]:
            end(processes)
        for left in (f"course-links-{uid}", f"hsperfdata_{name}"):
            shutil.rmtree(Path("/tmp", left), ignore_errors=True)
        subprocess.run([_program("userdel"), "--force", name], check=True, capture_output=True)


def _program(name: str) -> str:
    return shutil.which(name) or f"/usr/sbin/{name}"


def _showing_the_kit() -> list[str]:
    """Python or the kit may lie in root's private home. A mount namespace shows just those folders."""
    kit = Path(course_lib.__file__).parents[1]
    folders = [sys.prefix, sys.base_prefix, kit, course_cache(), prepare().java_home]
    real = {Path(folder).resolve() for folder in folders}
    names = real | set(map(Path, folders))  # a venv may reach its Python through a link
    private = {parent for folder in names for parent in folder.parents if not parent.stat().st_mode & 0o001}
    shown = sorted(real | {folder for folder in names if private & set(folder.parents)})
    command = [shutil.which("bwrap") or "bwrap", "--dev-bind", "/", "/"]
    for folder in sorted(private):
        command += ["--tmpfs", str(folder)]
    for folder in shown:
        for parent in reversed(folder.parents):
            command += ["--dir", str(parent)] if private & set(parent.parents) else []
        command += ["--ro-bind", str(folder), str(folder)]
    return command
