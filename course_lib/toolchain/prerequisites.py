"""Find what the kit cannot fetch for itself: JDK 25, Maven, compilers and Python's headers."""

import os
import re
import shutil
import sys
import sysconfig
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from course_lib.errors import SetupError
from course_lib.toolchain.environment import search_path

JAVA_VERSION = 25
USUAL_JAVA_HOMES = (
    "usr/lib/jvm/*",
    "usr/lib64/jvm/*",
    "Library/Java/JavaVirtualMachines/*/Contents/Home",
    "opt/homebrew/opt/openjdk*/libexec/openjdk.jdk/Contents/Home",
    "usr/local/opt/openjdk*/libexec/openjdk.jdk/Contents/Home",
)
JDK, MAVEN, COMPILER, HEADERS = f"JDK {JAVA_VERSION}", "Maven", "a C++ compiler", "Python's C headers"
PYTHON = f"python{sys.version_info.major}.{sys.version_info.minor}"
PACKAGES = {
    "apt": {JDK: "openjdk-25-jdk-headless", MAVEN: "maven", COMPILER: "g++", HEADERS: f"{PYTHON}-dev"},
    "dnf": {JDK: "java-25-openjdk-devel", MAVEN: "maven", COMPILER: "gcc-c++", HEADERS: f"{PYTHON}-devel"},
    "brew": {JDK: "openjdk@25", MAVEN: "maven", COMPILER: "gcc", HEADERS: "python@3.15"},
    "conda": {JDK: "openjdk=25", MAVEN: "maven", COMPILER: "gxx=16", HEADERS: "python"},
}


class Missing(SetupError):
    """Prerequisites are absent. The remedy is one command that installs them all."""

    def __init__(self, *needs: str, cause: str | None = None) -> None:
        listed = " and ".join(filter(None, [", ".join(needs[:-1]), needs[-1]]))
        super().__init__(
            f"Hadoop needs {listed}, which this machine lacks.", cause=cause, remedy=how_to_install(needs)
        )
        self.needs = needs


def how_to_install(needs: Iterable[str]) -> str:
    def packages(manager: str) -> str:
        return " ".join(PACKAGES[manager][need] for need in needs)

    if Path(sys.prefix, "conda-meta").is_dir():
        return f"conda install -c conda-forge {packages('conda')}"
    if sys.platform == "darwin":
        command = f"brew install {packages('brew')}"
    else:
        manager = "dnf" if shutil.which("dnf", path=search_path()) else "apt"
        command = f"sudo {manager} install {packages(manager)}"
    everything = " ".join(PACKAGES["conda"][need] for need in (JDK, MAVEN, COMPILER))
    return (
        f"{command}\nor, with no root, install the kit in a new conda environment:\n"
        f"conda create -n hadoop -c conda-forge python=3.15 {everything}"
    )


def require(finders: Iterable[Callable[[], Path]]) -> None:
    """Raise one error for everything that is missing, so that the user installs once."""
    absent = []
    for find in dict.fromkeys(finders):
        try:
            find()
        except Missing as missing:
            absent.append(missing)
    if absent:
        needs = dict.fromkeys(need for missing in absent for need in missing.needs)
        raise Missing(*needs, cause="\n".join(missing.cause for missing in absent if missing.cause))


def find_jdk() -> Path:
    """The home of a JDK 25, whatever other Java comes first."""
    faults = {}
    for home in _java_homes():
        fault = jdk_fault(home)
        if fault is None:
            return home
        faults[home] = f"{home} {fault}"
    raise Missing(JDK, cause="\n".join(faults.values()))


def _java_homes() -> Iterator[Path]:
    conda_jdk = Path(sys.prefix, "lib", "jvm")
    if conda_jdk.is_dir():
        yield conda_jdk.resolve()
    if named := os.environ.get("JAVA_HOME"):
        home = Path(named).resolve()
        yield next((folder for folder in (home, *home.parents[:2]) if java_version(folder)), home)
    for folder in search_path().split(os.pathsep):
        home = Path(os.path.realpath(f"{folder}/java")).parent.parent
        if java_version(home):
            yield home
    for pattern in USUAL_JAVA_HOMES:
        yield from (home.resolve() for home in sorted(Path("/").glob(pattern)) if java_version(home))


def java_version(home: Path) -> str | None:
    """Read from the `release` file, because starting Java to ask is a hundred times slower."""
    try:
        found = re.search(
            rb'^JAVA_VERSION="(?:1\.)?(\d[\w.]*)', (home / "release").read_bytes(), re.MULTILINE
        )
    except OSError:
        return None
    return found[1].decode() if found else None


def jdk_fault(home: Path) -> str | None:
    version = java_version(home)
    if version is None:
        return "is named by JAVA_HOME, but holds no Java"
    if (major := version.split(".")[0]) != str(JAVA_VERSION):
        return f"is Java {major}"
    if not all((home / part).is_file() for part in ("bin/java", "bin/javac", "include/jni.h")):
        return "is a JRE, which runs Java but cannot compile it"
    return None


def find_maven() -> Path:
    return _find_program(MAVEN, "mvn")


def find_c_compiler() -> Path:
    return _find_program(COMPILER, "cc", "gcc", "clang")


def find_cpp_compiler() -> Path:
    return _find_program(COMPILER, "c++", "g++", "clang++")


def find_python_headers() -> Path:
    headers = Path(sysconfig.get_path("include"))
    if not (headers / "Python.h").is_file():
        raise Missing(HEADERS)
    return headers


def _find_program(need: str, *names: str) -> Path:
    for folder in search_path().split(os.pathsep):
        for name in names:
            if found := shutil.which(name, path=folder):
                return Path(found).absolute()
    raise Missing(need)


EVERYTHING = (find_jdk, find_maven, find_c_compiler, find_cpp_compiler, find_python_headers)
