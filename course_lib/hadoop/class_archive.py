"""Builds the class-data archives: Hadoop's classes, parsed and verified once for all JVMs to share.

A scratch cluster runs a few jobs while each JVM lists the classes that it loads. Daemons and commands share
one archive. Each kind of container has its own, with the classes already linked. A JVM loads the whole of
such an archive as it starts, so it only pays if it holds nothing else.
"""

import os
import shlex
import shutil
import subprocess
import zipfile
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import filelock

from course_lib.display import progress
from course_lib.drafts import replacing
from course_lib.errors import SetupError
from course_lib.folders import course_home
from course_lib.hadoop import config, daemons, startup
from course_lib.hadoop.daemons import Launcher
from course_lib.hadoop.gateway.client import Gateway
from course_lib.hadoop.hdfs.client import Hdfs
from course_lib.hadoop.jobs.history import History
from course_lib.hadoop.layout import Layout
from course_lib.hadoop.shell import run_shell
from course_lib.toolchain.hadoop_home import JAVA_ACCESS
from course_lib.toolchain.install import Toolchain

TIMEOUT_S = 600
CONTAINERS = (config.MASTER, config.TASK)
# Java refuses a linked archive that was made with other access flags than the JVM's own.
LINKED = ["-XX:+AOTClassLinking", "-XX:+UseSerialGC", *JAVA_ACCESS]
EXERCISES = """
hadoop jar {examples} wordcount in java & java=$!
hadoop jar {examples} wordcount -D mapreduce.job.ubertask.enable=true in uber & uber=$!
mapred streaming -files {text} -input in -output streaming -mapper cat -reducer cat
wait $java; wait $uber
hdfs dfs -ls
"""


def ensure_archive(tools: Toolchain) -> None:
    """Build the archives unless they are there. In a read-only cache, JVMs do without."""
    archive = tools.class_archive
    if archive.exists() or not os.access(archive.parent, os.W_OK):
        return
    scratch = Layout(course_home() / "warm-up")
    with (
        progress("Set-up: teaching Java to start Hadoop quickly (once)"),
        filelock.FileLock(archive.with_suffix(".lock"), timeout=3 * TIMEOUT_S),
        scratch.lock(),
    ):
        if archive.exists():
            return
        lists = scratch.plain / "classes"
        try:
            daemons.kill_all(scratch)  # what a killed build left running
            for folder in (lists, scratch.data):
                shutil.rmtree(folder, ignore_errors=True)
            lists.mkdir()
            _exercise(scratch, tools, lists)
        finally:
            daemons.stop_all(scratch)
        listed = [file.read_text(errors="replace") for file in sorted(lists.iterdir())]
        _dump_all(tools, listed, scratch.plain)
        for folder in (lists, scratch.data, scratch.plain / "logs"):
            shutil.rmtree(folder)


def merge_class_lists(lists: Iterable[str]) -> str:
    """One list, without repeats, the lists' own numbering, or a last line that a kill cut short."""
    lines = (line for text in lists for line in text.split("\n")[:-1])
    kept = (
        line.partition(" id: ")[0] for line in lines if not line.startswith("#") and " source: " not in line
    )
    return "".join(f"{line}\n" for line in dict.fromkeys(kept))


def container_of(class_list: str) -> str | None:
    """The main class of the container that made a list. In uber mode a master loads the task's too."""
    loaded = (main for main in CONTAINERS if f"\n{main.replace('.', '/')} id: " in class_list)
    return next(loaded, None)


def _exercise(layout: Layout, tools: Toolchain, lists: Path) -> None:
    shape = startup.choose_shape(layout, 1, "fast")
    flags = [*config.jvm_flags(layout, shape, tools), f"-XX:DumpLoadedClassList={lists}/%p.txt"]
    launcher = Launcher(layout, shape, tools, flags)
    config.write_conf(layout, shape, tools, flags)
    environment = config.client_environment(layout, tools, flags)
    startup.launch(launcher, shape.daemons)
    startup.wait_until_ready(launcher, shape.daemons)

    text = layout.plain / "words.txt"
    text.write_text("red fish\nblue fish\n")
    hdfs = Hdfs(Gateway(layout.folder, environment))
    hdfs.blocks(hdfs.put(text, "in"))
    hdfs.read("in")
    script = EXERCISES.format(examples=shlex.quote(str(tools.examples_jar)), text=text)
    run_shell(f"exec > {layout.plain}/logs/jobs.log 2>&1 {script}", environment, TIMEOUT_S)
    history = History(shape.master_pages)
    for job in history.jobs():
        history.attempts(job.id)


def _classes_in(jar: Path) -> str:
    with zipfile.ZipFile(jar) as files:
        return "".join(f"{name[:-6]}\n" for name in files.namelist() if name.endswith(".class"))


def _dump_all(tools: Toolchain, listed: list[str], folder: Path) -> None:
    # The shared archive takes its name last, so where it is, the others are too.
    with ExitStack() as drafts, ThreadPoolExecutor() as pool:
        shared = drafts.enter_context(replacing(tools.class_archive))
        dumps = [pool.submit(_dump, tools, shared, listed, folder, [])]
        for main_class in CONTAINERS:
            draft = drafts.enter_context(replacing(tools.container_archive(main_class)))
            own = [text for text in listed if container_of(text) == main_class]
            dumps.append(pool.submit(_dump, tools, draft, own, folder, LINKED))
        for dump in dumps:
            dump.result()


def _dump(tools: Toolchain, draft: Path, listed: list[str], folder: Path, flags: list[str]) -> None:
    name = draft.stem.lstrip(".")
    class_list, log = folder / "classes" / name, folder / "logs" / f"{name}.log"
    class_list.write_text(merge_class_lists([*listed, _classes_in(tools.pydoop_jar)]))
    command = [str(tools.java), *flags, "-Xshare:dump", f"-XX:SharedClassListFile={class_list}"]
    command += [f"-XX:SharedArchiveFile={draft}", "-cp", os.pathsep.join(map(str, tools.archived_jars))]
    environment = tools.environment(folder / "conf")
    try:
        with log.open("wb") as output:
            subprocess.run(
                command, env=environment, stdout=output, stderr=output, timeout=TIMEOUT_S, check=True
            )
    except subprocess.SubprocessError:
        raise SetupError("Java could not write a class-data archive.", log=log) from None
    draft.chmod(0o444)
