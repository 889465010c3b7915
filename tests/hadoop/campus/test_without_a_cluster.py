import json
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from course_lib import Cluster
from course_lib.cli import app
from course_lib.errors import ClusterError
from course_lib.hadoop.campus import conf
from course_lib.hadoop.cluster import chosen_cluster
from course_lib.hadoop.jobs.task_archive import write_archive
from course_lib.hadoop.jobs.workers import Workers

SITE = Path(__file__).parent.resolve() / "site"
LESSONS = Path(__file__).parents[3] / "notebooks"


@pytest.fixture
def site(tmp_path):
    (folder := tmp_path / "hadoop 3/etc/hadoop").mkdir(parents=True)
    for name in ("core-site.xml", "mapred-site.xml", "hadoop-env.sh"):
        (folder / name).write_bytes((SITE / name).read_bytes())
    return folder.resolve()


def test_the_folder_may_be_named_by_a_file_in_it_or_by_hadoops_home(site):
    assert {conf.site_folder(each) for each in (f"{site}/", site / "yarn-site.xml", site.parents[1])} == {
        site
    }


def test_a_wrong_folder_or_a_broken_file_is_named(site):
    with pytest.raises(ClusterError, match=r"nowhere has no core-site\.xml"):
        Cluster.connect(site / "nowhere")
    (site / "yarn-site.xml").write_text("<configuration>")
    with pytest.raises(ClusterError, match=r"yarn-site\.xml is not valid XML"):
        Cluster.connect(site)


def test_the_clients_conf_follows_the_sites_and_never_changes_it(site, tmp_path):
    (site / "log4j.properties").write_text("the site's")
    (site / "old.xml").write_text("<configuration/>")
    conf.link_conf(site, own := tmp_path / "own", [])
    (site / "old.xml").unlink()
    before = {file: file.read_bytes() for file in site.iterdir()}
    conf.link_conf(site, own, [])
    conf.adjust_to_version(own, "3.3.6")
    assert {file: file.read_bytes() for file in site.iterdir()} == before
    assert not (own / "old.xml").is_symlink()
    assert "JAVA_HOME" not in (own / "hadoop-env.sh").read_text()
    assert "add-opens-as-default" in (own / conf.ADJUSTMENTS).read_text()


def test_the_setting_replaces_only_the_default_cluster(monkeypatch):
    monkeypatch.setenv("COURSE_CLUSTER", str(SITE))
    assert (chosen_cluster().name, chosen_cluster("mine").name) == (str(SITE), "mine")
    with pytest.raises(ClusterError, match="whose nodes and profile you cannot choose"):
        Cluster.start(nodes=1)
    for words in (["stop"], ["reset", "--yes"]):
        assert "a cluster that others use too" in str(CliRunner().invoke(app, words).exception)


@pytest.mark.parametrize("lesson", ["02_cluster", "03_hdfs", "15_failure"])
def test_lessons_that_break_daemons_ask_for_a_scratch_folder_before_all_else(lesson):
    """A campus cluster refuses that, so they stop before they have changed anything."""
    cells = json.loads((LESSONS / f"{lesson}.ipynb").read_bytes())["cells"]
    code = "\n".join("".join(cell["source"]) for cell in cells if cell["cell_type"] == "code")
    assert "cluster." not in code[: code.index("cluster.scratch(")]


def test_a_worker_without_that_python_is_explained(tmp_path):
    workers = Workers("/no such/python", have_kit=False)
    task = subprocess.run(
        ["bash", write_archive(tmp_path, {}, workers.python)], capture_output=True, text=True
    )
    assert workers.explain(task.stderr, None).summary == "the cluster's workers have no /no such/python."


def test_a_package_that_only_the_notebook_has_is_explained():
    task = subprocess.run([sys.executable, "-IS", "-c", "import pandas"], capture_output=True, text=True)
    assert "pandas, which is installed here" in Workers(have_kit=False).explain(task.stderr, None).summary
    assert Workers(have_kit=False).explain(task.stderr.replace("pandas", "my_helpers"), None) is None
