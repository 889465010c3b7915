"""The folder that HADOOP_HOME names: the commands, the socket guard, and the jars that books mention."""

import os
import shutil
from collections.abc import Sequence
from pathlib import Path

from course_lib.toolchain.jars import jar_named
from course_lib.toolchain.native import compile_native
from course_lib.toolchain.prerequisites import find_c_compiler

TEMPLATE = Path(__file__).parent / "home"
GUARD_SOURCE = Path(__file__).parent / "socket_guard.c"
GUARD_NAME = "libcourse_socket_guard.so"
STREAMING_JAR = jar_named("hadoop-streaming")
EXAMPLES_JAR = jar_named("hadoop-mapreduce-examples")
TARBALL_PLACES = {STREAMING_JAR: "share/hadoop/tools/lib", EXAMPLES_JAR: "share/hadoop/mapreduce"}
# Hadoop's libraries reach into Java's own classes and native code. Unless allowed to, Java refuses or warns.
JAVA_ACCESS = (
    "--add-opens=java.base/java.lang=ALL-UNNAMED",
    "--enable-native-access=ALL-UNNAMED",
    "--sun-misc-unsafe-memory-access=allow",
)


def template_files() -> dict[str, bytes]:
    paths = sorted(path for path in TEMPLATE.rglob("*") if path.is_file())
    return {str(path.relative_to(TEMPLATE)): path.read_bytes() for path in paths}


def build_guard(folder: Path) -> None:
    arguments = ["-std=c23", "-O2", "-shared", "-fPIC", str(GUARD_SOURCE), "-ldl", "-o", GUARD_NAME]
    compile_native("the socket guard", find_c_compiler(), arguments, folder)


def build_home(home: Path, jars: Sequence[Path], guard_folder: Path) -> None:
    """No file here names the cache's own path, so a cache can be moved or mounted elsewhere."""
    for name, content in template_files().items():
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).write_bytes(content)
    for name in ("hdfs", "yarn", "mapred"):
        shutil.copyfile(home / "bin" / "hadoop", home / "bin" / name)
    for command in (home / "bin").iterdir():
        command.chmod(0o755)
    class_path = ":".join(f"$cache/{jar.relative_to(home.parent)}" for jar in jars)
    (home / "libexec" / "jars.sh").write_text(
        f'KIT_JARS="{class_path}"\nKIT_FLAGS=({" ".join(JAVA_ACCESS)})\n'
    )
    shutil.copytree(guard_folder, home / "lib" / "native")
    for jar in jars:
        if jar.name in TARBALL_PLACES:
            folder = home / TARBALL_PLACES[jar.name]
            folder.mkdir(parents=True)
            (folder / jar.name).symlink_to(os.path.relpath(jar, folder))
