import os
import signal
import subprocess
import sys
from pathlib import Path
from unittest.mock import patch

import pytest

from course_lib.cli.scratch_home import scratch_home
from course_lib.cli.testing import all_pass, meanwhile, use_own_caches
from course_lib.hadoop.layout import Layout
from course_lib.hadoop.processes import Service, is_alive


def test_every_check_runs_and_one_failure_fails_all(capsys):
    assert not all_pass({"first": lambda: False, "second": lambda: True})
    assert "1 of 2 checks failed" in capsys.readouterr().out


def test_a_command_that_ran_meanwhile_still_shows_its_output_and_fails(tmp_path, capsys):
    with meanwhile([sys.executable, "-c", "exit('the reason')"], tmp_path) as check:
        assert not check()
    assert capsys.readouterr().out == "the reason\n"


def test_checks_compile_a_module_once_and_outside_the_clone(tmp_path):
    (tmp_path / "lesson.py").touch()
    with patch.dict(os.environ, PYTHONDONTWRITEBYTECODE="1", PYTHONPYCACHEPREFIX=str(tmp_path / "cache")):
        use_own_caches()
        subprocess.run([sys.executable, "-c", "import lesson"], cwd=tmp_path, check=True)
    (compiled,) = tmp_path.glob("**/lesson.*.pyc")
    assert compiled.is_relative_to(tmp_path / "cache")


def test_the_scratch_home_is_removed_and_the_users_own_comes_back():
    before = os.environ["COURSE_HOME"]
    with scratch_home() as home:
        assert Path(os.environ["COURSE_HOME"]).resolve() == home != Path(before)
    assert os.environ["COURSE_HOME"] == before
    assert not home.exists()


def test_a_terminated_check_still_ends_the_processes_of_its_clusters():
    with pytest.raises(KeyboardInterrupt), scratch_home():
        service = Service(Layout.named("other").folder, "namenode")
        service.spawn([sys.executable, "-c", "import time; time.sleep(60)", service.mark], os.environ)
        process = service.find()
        assert is_alive(process)
        signal.raise_signal(signal.SIGTERM)
    assert not is_alive(process)
