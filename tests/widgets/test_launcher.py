import time

import nbformat
import papermill
import pytest

from course_lib import Job, JobFailed, hdfs_browser, launcher
from course_lib.display import LIVE_WIDGET
from course_lib.errors import HdfsError, InvalidJob, JobKilled


@pytest.fixture
def text(tmp_path):
    path = tmp_path / "<i>fish.txt"
    path.write_text("red fish\nblue fish\n")
    return path


def test_earlier_runs_stay_available_and_nothing_is_printed(job, text, capfd):
    panel = launcher(jobs={"job": job, "text": text})
    panel.launch(job, "text").wait()
    panel.launch(Job(lambda line: print(line)), text, reducers=2).wait()
    assert [(dict(run.output), run.reducers) for run in panel.runs] == [
        ({"red": 1, "fish": 2, "blue": 1}, 1),
        ({}, 2),
    ]
    assert "&lt;i&gt;fish.txt" in panel._repr_html_()
    assert capfd.readouterr() == ("", "")


def test_kill_stops_a_simulation(job, text):
    panel = launcher()
    launch = panel.launch(Job(lambda line: time.sleep(600)), text)
    with pytest.raises(InvalidJob, match="still running"):
        panel.launch(job, text)
    panel.kill()
    with pytest.raises(JobKilled):
        launch.wait()
    assert (launch.progress.state, panel.runs) == ("KILLED", [])


def test_a_failure_is_shown_and_is_raised_by_wait(text):
    panel = launcher()
    with pytest.raises(JobFailed, match="ValueError"):
        panel.launch(Job(lambda line: int(line)), text).wait()
    assert "red fish" in panel._view._page.value


@pytest.mark.cluster
def test_the_simulator_can_read_from_hdfs(cluster, job, text):
    stored = cluster.hdfs.put(text, "launcher/fish.txt")
    panel = launcher(cluster)
    assert dict(panel.launch(job, "launcher/*.txt", simulate=True).wait().output)["fish"] == 2
    with pytest.raises(HdfsError):
        panel.launch(job, "launcher/nothing", simulate=True).wait()
    assert repr(hdfs_browser(cluster, stored)).startswith("launcher/fish.txt: 19 B in 1 block")


@pytest.mark.slow
def test_papermill_keeps_a_static_form_of_each_panel(tmp_path):
    cells = [
        "from course_lib import *\njob = Job(lambda line: [(line, 1)])",
        "launcher()",
        "stepper(job, ['fish'])",
        "predict('How many?', answer=1)",
        "cluster_card(Cluster('never-started'))",
    ]
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, cells)))
    nbformat.write(notebook, tmp_path / "in.ipynb")
    done = papermill.execute_notebook(tmp_path / "in.ipynb", None, kernel_name="python3", language="python")
    for cell, words in zip(done.cells[1:], ["job", "fish", "How many?", "stopped"], strict=True):
        live, static = (output.data for output in cell.outputs)
        assert list(live) == [LIVE_WIDGET]
        assert words in static["text/html"] and words in static["text/plain"]
