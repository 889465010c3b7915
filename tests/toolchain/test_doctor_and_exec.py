import subprocess
import sys

import pytest
from click.testing import CliRunner

from course_lib.cli import app

COURSE = [sys.executable, "-c", "from course_lib.cli import main; main()"]


def test_doctor_prints_the_fix_for_each_missing_thing(bare_machine, monkeypatch):
    monkeypatch.setenv("JAVA_HOME", "/gone")
    monkeypatch.setenv("HADOOP_CREDSTORE_PASSWORD", "private")
    result = CliRunner().invoke(app, ["doctor"])
    assert result.exit_code == 1
    assert "/gone is named by JAVA_HOME, but holds no Java" in result.output
    assert "To fix: Java, Maven, C compiler, C++ compiler" in result.output
    assert result.output.count("openjdk=25 maven gxx=16") == 1
    assert "HADOOP_CREDSTORE_PASSWORD" in result.output
    assert "private\n" not in result.output


def test_doctor_reports_no_proxy_password(bare_machine, monkeypatch):
    monkeypatch.setenv("https_proxy", "http://ada:hun@ter2@127.0.0.1:9")
    monkeypatch.setenv("MAVEN_OPTS", "-Dhttps.proxyPassword=two hunter2")
    talkative = bare_machine / "mvn"
    talkative.write_text('#!/bin/sh\necho "$https_proxy" "$MAVEN_OPTS" -Dhttp.proxyPassword=hunter2; exit 1')
    talkative.chmod(0o755)
    report = CliRunner().invoke(app, ["doctor"]).output
    assert "https_proxy" in report and "http://***@127.0.0.1:9" in report
    assert "ter2" not in report and "ada:" not in report


def test_doctor_reports_a_cluster_that_cannot_be_read(bare_machine, tmp_path, monkeypatch):
    monkeypatch.setenv("COURSE_HOME", str(tmp_path))
    (tmp_path / "clusters/old/conf").mkdir(parents=True)
    (tmp_path / "clusters/old/cluster.json").write_text("{")
    assert "cluster.json is damaged" in CliRunner().invoke(app, ["doctor"]).output


@pytest.mark.cluster
def test_doctor_passes_a_machine_that_is_set_up(cluster):
    result = CliRunner().invoke(app, ["doctor"])
    assert result.exit_code == 0, result.output
    assert "is complete" in result.output
    assert "'default'" in result.output


@pytest.mark.cluster
def test_exec_passes_on_options_and_the_exit_code(tools):
    script = 'command -v hdfs; echo "$0" "$1"; yes | head -1; exit 7'
    command = [*COURSE, "exec", "--name", "unused", "bash", "-c", script, "--name", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert (done.returncode, done.stdout, done.stderr) == (7, f"{tools.bin}/hdfs\n--name --help\ny\n", "")


@pytest.mark.cluster
def test_exec_explains_a_command_in_quotes(tools):
    done = subprocess.run(
        [*COURSE, "exec", "--name", "unused", "hdfs dfs -ls"], capture_output=True, text=True
    )
    assert done.returncode == 127
    assert "Leave out the quotes" in done.stderr
