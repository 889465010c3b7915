"""`prepare()` installs whatever the cache lacks, and says where everything is."""

import os
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from course_lib.display import progress
from course_lib.errors import SetupError
from course_lib.folders import course_cache
from course_lib.toolchain import hadoop_home, jars, java_builds, prerequisites, pydoop_build
from course_lib.toolchain.cache import build_once, fingerprint, place
from course_lib.toolchain.defaults import DEFAULTS
from course_lib.toolchain.environment import clean_environment, joined, search_path
from course_lib.toolchain.pydoop_fixes import FIXES


@dataclass(frozen=True)
class Toolchain:
    """Where Java, Hadoop and pydoop are, and the environment that they run in."""

    java_home: Path
    hadoop_home: Path
    archived_jars: list[Path]
    glue_jar: Path
    pydoop_jar: Path
    pydoop_path: Path
    class_archive: Path

    @property
    def java(self) -> Path:
        return self.java_home / "bin" / "java"

    @property
    def bin(self) -> Path:
        return self.hadoop_home / "bin"

    @property
    def jars(self) -> list[Path]:
        """The glue is last, so that a change to it leaves the class-data archives valid."""
        return [*self.archived_jars, self.glue_jar]

    def container_archive(self, main_class: str) -> Path:
        """The class-data archive that is made for one kind of container alone."""
        return self.class_archive.with_suffix(f".{main_class.rpartition('.')[2]}.jsa")

    @property
    def classpath(self) -> str:
        return os.pathsep.join(map(str, self.jars))

    @property
    def streaming_jar(self) -> Path:
        return next(jar for jar in self.jars if jar.name == hadoop_home.STREAMING_JAR)

    @property
    def examples_jar(self) -> Path:
        return next(jar for jar in self.jars if jar.name == hadoop_home.EXAMPLES_JAR)

    @property
    def socket_guard(self) -> Path:
        return self.hadoop_home / "lib" / "native" / hadoop_home.GUARD_NAME

    def environment(self, conf_dir: Path) -> dict[str, str]:
        """The complete environment for a Hadoop process, or for a command that uses one."""
        variables = clean_environment()
        variables |= {
            "JAVA_HOME": str(self.java_home),
            "HADOOP_HOME": str(self.hadoop_home),
            "HADOOP_CONF_DIR": str(conf_dir),
            "PATH": joined(self.bin, search_path(self.java.parent)),
            "PYTHONPATH": joined(self.pydoop_path, variables.get("PYTHONPATH", "")),
            "COURSE_PYTHON": sys.executable,
            # Without -Xrs, the JVM inside pydoop.hdfs takes Ctrl-C from Python and ends the process.
            "LIBHDFS_OPTS": "-Xrs -Djava.net.preferIPv4Stack=true -XX:TieredStopAtLevel=1 -XX:+UseSerialGC",
        }
        if sys.platform == "linux":  # by its bare name, because LD_PRELOAD splits a path at spaces
            guard = self.socket_guard
            variables["LD_PRELOAD"] = joined(guard.name, variables.get("LD_PRELOAD", ""))
            variables["LD_LIBRARY_PATH"] = joined(guard.parent, variables.get("LD_LIBRARY_PATH", ""))
        return variables


@dataclass(frozen=True)
class Step:
    """One folder of the cache, how to fill it, and what that needs."""

    label: str
    folder: Path
    build: Callable[[Path], object]
    needs: tuple[Callable[[], Path], ...] = ()


def prepare() -> Toolchain:
    """Install what is missing. When nothing is, this writes nothing and starts nothing."""
    try:
        tools, steps = plan(prerequisites.find_jdk())
    except prerequisites.Missing:
        prerequisites.require(prerequisites.EVERYTHING)
        raise
    missing = [step for step in steps if not step.folder.is_dir()]
    prerequisites.require(need for step in missing for need in step.needs)
    for number, step in enumerate(missing, start=1):
        with progress(f"Set-up {number} of {len(missing)}: {step.label}"):
            build_once(step.folder, step.build)
    return tools


def plan(java_home: Path) -> tuple[Toolchain, list[Step]]:
    """The toolchain for this Python and JDK, and the steps that make it, in order."""
    if set(str(course_cache())) & set(":;"):
        raise SetupError(
            f"Java cannot use the cache in {course_cache()}.",
            cause="a class path or library path is split at every : or ;",
            remedy="set COURSE_CACHE to a folder whose path has neither",
        )
    jdk = (java_home / "release").read_bytes()
    downloads = place(f"hadoop-{jars.HADOOP_VERSION}-jars", jars.expected_sums())
    hadoop = [downloads / name for name in jars.class_path_names()]
    fixes = [java_builds.LIBRARY_FIXES, DEFAULTS]
    fixed = place("fixed-libraries", downloads.name, fixes) / "fixed-libraries.jar"
    source = place("pydoop-source", pydoop_build.SOURCE.sha256)
    java_fixes = [fix for fix in FIXES if fix.file.endswith(".java")]
    pipes = place("pydoop-jar", downloads.name, source.name, java_fixes) / "pydoop.jar"
    pydoop = place("pydoop", pipes.parent.name, FIXES, pydoop_build.EXTENSION_SUFFIX, jdk)
    archived = [fixed, *hadoop, pipes]
    jar_folders = [downloads.name, fixed.parent.name, pipes.parent.name]
    glue_sources = java_builds.glue_sources()
    glue = place("glue", jar_folders, [path.read_bytes() for path in glue_sources]) / "course-glue.jar"
    guard = place("socket-guard", hadoop_home.GUARD_SOURCE.read_bytes(), sys.platform, os.uname().machine)
    home = place("hadoop-home", glue.parent.name, guard.name, hadoop_home.template_files())
    archive_id = fingerprint(str(course_cache()), jar_folders, jdk, hadoop_home.JAVA_ACCESS)
    archive = course_cache() / f"classes-{archive_id}.jsa"
    tools = Toolchain(java_home, home, archived, glue, pipes, pydoop, archive)
    return tools, [
        Step(
            "downloading Hadoop (100 MB)",
            downloads,
            lambda draft: jars.fetch_jars(draft, java_home),
            (prerequisites.find_maven,),
        ),
        Step("downloading pydoop", source, pydoop_build.fetch_source),
        Step(
            "compiling LZO and a fix to Streaming",
            fixed.parent,
            lambda draft: java_builds.build_fixed_libraries(draft / fixed.name, downloads, hadoop, java_home),
        ),
        Step(
            "compiling pydoop's Java side",
            pipes.parent,
            lambda draft: pydoop_build.build_jar(draft / pipes.name, source, hadoop, java_home),
        ),
        Step(
            "compiling pydoop",
            pydoop,
            lambda draft: pydoop_build.build_package(draft, source, pipes, java_home),
            (
                prerequisites.find_c_compiler,
                prerequisites.find_cpp_compiler,
                prerequisites.find_python_headers,
            ),
        ),
        Step(
            "compiling the kit's Java classes",
            glue.parent,
            lambda draft: java_builds.compile_jar(draft / glue.name, glue_sources, archived, java_home),
        ),
        Step("compiling the socket guard", guard, hadoop_home.build_guard, (prerequisites.find_c_compiler,)),
        Step(
            "writing Hadoop's commands", home, lambda draft: hadoop_home.build_home(draft, tools.jars, guard)
        ),
    ]
