"""From Java sources or a Maven project to a jar, once for each content."""

import hashlib
import os
import re
import shutil
import subprocess
import zipfile
from codecs import BOM_UTF8
from collections.abc import Mapping, Sequence
from pathlib import Path

from course_lib.display import progress
from course_lib.errors import InvalidJob
from course_lib.folders import course_home
from course_lib.toolchain.cache import build_once, fingerprint
from course_lib.toolchain.environment import clean_environment
from course_lib.toolchain.install import Toolchain
from course_lib.toolchain.jars import maven_variables
from course_lib.toolchain.maven import repository_place
from course_lib.toolchain.prerequisites import JAVA_VERSION, find_maven

BUILD_DEADLINE_S = 1800
LINES_SHOWN = 30
QUICK_JVM = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"]


def jar_of(sources: Sequence[Path], tools: Toolchain) -> Path:
    for source in sources:
        if not source.exists():
            raise InvalidJob(f"there is no {source}.", remedy="check the name, or run its %%writefile cell")
    first = sources[0]
    if len(sources) == 1 and first.suffix == ".jar":
        return first
    project = first.parent if first.name == "pom.xml" else first
    is_maven = len(sources) == 1 and (project / "pom.xml").is_file()
    files = _project_files(project) if is_maven else _java_files(sources)
    sums = {name: hashlib.sha256(content).hexdigest() for name, content in sorted(files.items())}
    folder = course_home() / "java-builds" / fingerprint(sums, tools.java_home, tools.hadoop_home.name)

    def build(draft: Path) -> None:
        work = draft / "work"
        for name, content in files.items():
            (work / name).parent.mkdir(parents=True, exist_ok=True)
            (work / name).write_bytes(content.removeprefix(BOM_UTF8) if name.endswith(".java") else content)
        with progress(f"Building {project.name}"):
            (_maven(work, tools) if is_maven else _javac(work, list(files), tools)).rename(draft / "job.jar")
        shutil.rmtree(work)

    build_once(folder, build)
    return folder / "job.jar"


def _java_files(sources: Sequence[Path]) -> dict[str, bytes]:
    """By their paths below the folder that they share."""
    found = [file for each in sources for file in (_visible(each, "*.java") if each.is_dir() else [each])]
    if not found or any(file.suffix != ".java" for file in found):
        raise InvalidJob(
            f"a JarJob cannot be made from {', '.join(source.name for source in sources)}.",
            remedy="give one jar, or .java files, or a folder that has .java files or a pom.xml",
        )
    top = os.path.commonpath([file.parent for file in found])
    return {str(file.relative_to(top)): file.read_bytes() for file in found}


def _project_files(project: Path) -> dict[str, bytes]:
    files = [project / "pom.xml", *_visible(project / "src", "*")]
    return {str(file.relative_to(project)): file.read_bytes() for file in files}


def _visible(folder: Path, pattern: str) -> list[Path]:
    """Jupyter keeps old copies of files in `.ipynb_checkpoints`."""
    files = filter(Path.is_file, folder.rglob(pattern))
    return sorted(file for file in files if "/." not in f"/{file.relative_to(folder)}")


def _javac(work: Path, names: list[str], tools: Toolchain) -> Path:
    classes = work / ".classes"
    command = [str(tools.java_home / "bin" / "javac"), *(f"-J{flag}" for flag in QUICK_JVM)]
    command += ["-g", "-nowarn", "-proc:none", "-encoding", "UTF-8", "-Xmaxerrs", "5", "-d", classes.name]
    if said := _complaints([*command, "-cp", tools.classpath, *names], work, {}):
        raise _does_not_compile([line for line in said.splitlines() if not line.startswith("Note: ")])
    with zipfile.ZipFile(work / "job.jar", "w") as jar:
        jar.writestr("META-INF/MANIFEST.MF", "Manifest-Version: 1.0\n")
        for file in sorted(classes.rglob("*.class")):
            jar.write(file, file.relative_to(classes))
    return work / "job.jar"


def _maven(work: Path, tools: Toolchain) -> Path:
    command = [str(find_maven()), "--batch-mode", "--quiet", "-Dmaven.test.skip=true", "package"]
    if b"maven.compiler." not in (work / "pom.xml").read_bytes():  # Maven's own default is Java 8
        command.append(f"-Dmaven.compiler.release={JAVA_VERSION}")
    if said := _maven_complaints(command, work, tools.java_home):
        said = re.sub(r"\x1b\[\d*m|\[ERROR\] ?", "", said.replace(f"{work}/", ""))
        lines = said.partition("-> [Help 1]")[0].splitlines()
        if "COMPILATION ERROR" in said:
            ends = [number for number, line in enumerate(lines) if line.startswith("Failed to execute")]
            raise _does_not_compile(lines[1 : ends[0]] if ends else lines)
        raise InvalidJob("Maven could not build the project.", cause="\n".join(lines[:LINES_SHOWN]).strip())
    jars = [jar for jar in work.glob("target/*.jar") if not re.search(r"-(sources|javadoc|tests)$", jar.stem)]
    if not jars:
        raise InvalidJob("the Maven project made no jar.", remedy="use <packaging>jar</packaging> in pom.xml")
    return max(jars, key=lambda jar: jar.stat().st_size)  # the one with its libraries inside, if there is one


def _maven_complaints(command: list[str], work: Path, java_home: Path) -> str:
    """Only a project that needs more than the cache's repository has uses the user's own, and the network."""
    if (repository := repository_place()).is_dir():
        offline = [*command, "--offline", f"-Dmaven.repo.local={repository}"]
        said = _complaints(offline, work, maven_variables(work, java_home, offline=True))
        if "in offline mode" not in said:
            return said
    return _complaints(command, work, maven_variables(work, java_home))


def _complaints(command: list[str], work: Path, variables: Mapping[str, str]) -> str:
    """What a command said if it failed."""
    try:
        done = subprocess.run(
            command,
            cwd=work,
            env=clean_environment() | dict(variables),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            timeout=BUILD_DEADLINE_S,
            check=False,
        )
    except subprocess.TimeoutExpired:
        raise InvalidJob(f"{Path(command[0]).name} had not finished after half an hour.") from None
    return (done.stdout.decode(errors="replace") or f"exit code {done.returncode}") if done.returncode else ""


def _does_not_compile(lines: list[str]) -> InvalidJob:
    return InvalidJob("your Java does not compile.", cause="\n".join(lines[:LINES_SHOWN]).strip())
