import os
import re
import shutil
import subprocess
import sys
import zipfile

import pytest

from course_lib.folders import course_cache
from course_lib.toolchain import install, java_builds
from course_lib.toolchain.fixes import Fix
from course_lib.toolchain.install import plan, prepare

pytestmark = pytest.mark.cluster

WATCHED_PREPARE = """
import os, sys
from course_lib.toolchain.install import prepare

def watch(event, arguments):
    writes = event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)
    if writes or event.startswith(("subprocess.", "socket.", "os.mkdir", "os.rename")):
        print(event, arguments)

sys.addaudithook(watch)
prepare()
"""


def test_a_full_cache_needs_no_process_write_or_network(tools):
    watched = subprocess.run([sys.executable, "-Bc", WATCHED_PREPARE], capture_output=True, text=True)
    assert (watched.returncode, watched.stdout, watched.stderr) == (0, "", "")


def test_a_full_cache_needs_no_maven_or_compiler(tools, bare_machine, monkeypatch):
    monkeypatch.setenv("JAVA_HOME", str(tools.java_home))
    assert prepare() == tools


def test_the_jars_have_the_web_pages_and_hide_no_settings(tools):
    names = {name for jar in tools.jars for name in zipfile.ZipFile(jar).namelist()}
    assert {"webapps/hdfs/dfshealth.html", "net/jpountz/lz4/LZ4Factory.class"} <= names
    assert not [name for name in names if re.fullmatch(r"[^/]*-(site|scheduler)\.xml|log4j\.\w+", name)]


def test_a_changed_fix_gives_a_new_pydoop_and_keeps_the_jars(tools, monkeypatch):
    monkeypatch.setattr(install, "FIXES", [*install.FIXES, Fix("pydoop/hadut.py", "a", "b")])
    changed, _ = plan(tools.java_home)
    assert changed.pydoop_path != tools.pydoop_path
    assert changed.jars == tools.jars


def test_a_cache_in_an_odd_folder_rebuilds_its_glue_and_runs_streaming(tools, tmp_path, monkeypatch):
    cache, glue = tmp_path / "My Course #2 é", tmp_path / "java" / "course"
    for step in plan(tools.java_home)[1]:
        shutil.copytree(step.folder, cache / step.folder.relative_to(course_cache()), symlinks=True)
    glue.mkdir(parents=True)
    monkeypatch.setenv("COURSE_CACHE", str(cache))
    monkeypatch.setattr(java_builds, "GLUE_SOURCES", glue.parent)
    empty = prepare()
    (glue / "Hello.java").write_text("package course; class Hello extends org.apache.hadoop.io.Text {}")
    moved = prepare()
    assert "course/Hello.class" in zipfile.ZipFile(moved.glue_jar).namelist()
    assert moved.class_archive == empty.class_archive
    assert empty.glue_jar.exists()

    (tmp_path / "in").write_text("b\na\n")
    script = """
        mapred streaming -D hadoop.tmp.dir="$PWD" -D mapreduce.client.completion.pollinterval=50 \
            -input in -output out -mapper cat -reducer cat
        python -c 'import pydoop.hdfs as hdfs; print(hdfs.load("out/part-00000"))'
    """
    environment = moved.environment(moved.hadoop_home / "etc" / "hadoop")
    done = subprocess.run(
        ["bash", "-ec", script], cwd=tmp_path, env=environment, capture_output=True, text=True, timeout=120
    )
    assert done.stdout == "b'a\\t\\nb\\t\\n'\n", done.stderr
    assert "LD_PRELOAD" not in done.stderr


def test_left_overs_and_a_minimal_path_have_no_effect(run, tools, monkeypatch):
    left_overs = ["HADOOP_HOME", "HADOOP_CONF_DIR", "HADOOP_OPTS", "HADOOP_USER_NAME", "YARN_CONF_DIR"]
    left_overs += [
        "CLASSPATH",
        "JAVA_HOME",
        "JAVA_TOOL_OPTIONS",
        "_JAVA_OPTIONS",
        "JDK_JAVA_OPTIONS",
        "LC_ALL",
    ]
    for name in left_overs:
        monkeypatch.setenv(name, "-last-term")
    monkeypatch.setenv("PATH", "")
    monkeypatch.setenv("no_proxy", "campus.example")
    environment = tools.environment(tools.hadoop_home)
    assert "-last-term" not in environment.values()
    assert {"campus.example", "localhost", "127.0.0.1"} <= set(environment["no_proxy"].split(","))
    assert os.path.samefile(shutil.which("python3", path=environment["PATH"]), sys.executable)  # noqa: PTH121
    version = run("hadoop", "version")
    assert (version.stdout.split("\n")[0], version.stderr) == ("Hadoop 3.5.0", "")


@pytest.mark.skipif(not shutil.which("lzop"), reason="lzop is not installed")
def test_files_from_todays_lzop_are_read_and_indexed(run, tmp_path):
    text = "".join(f"line {number}\n" for number in range(60_000))
    (tmp_path / "a").write_text(text)
    run("lzop", "-1", "-o", "fast.lzo", "a")
    run("lzop", "-9", "-o", "small.lzo", "a")
    settings = {
        "io.compression.codecs": "com.hadoop.compression.lzo.LzopCodec",
        "hadoop.tmp.dir": tmp_path,
        "mapreduce.jobtracker.staging.root.dir": tmp_path / "staging",
        "mapreduce.client.completion.pollinterval": 50,
    }
    entries = (
        f"<property><name>{key}</name><value>{value}</value></property>" for key, value in settings.items()
    )
    (tmp_path / "mapred-site.xml").write_text(f"<configuration>{''.join(entries)}</configuration>")
    shutil.copy(tmp_path / "mapred-site.xml", tmp_path / "core-site.xml")
    assert run("hadoop", "--config", ".", "fs", "-text", "fast.lzo", "small.lzo").stdout == text * 2
    indexed = run("hadoop", "--config", ".", "com.hadoop.compression.lzo.DistributedLzoIndexer", "small.lzo")
    assert indexed.returncode == 0, indexed.stderr
    assert (tmp_path / "small.lzo.index").stat().st_size == 3 * 8  # an offset per block
