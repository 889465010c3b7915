import csv
import os
import zipfile

import pytest
from click.testing import CliRunner

from course_lib.cli import app
from course_lib.grading.synthetic.students import KINDS, make_class

pytestmark = pytest.mark.slow
SIZE = int(os.environ.get("COURSE_CLASS_SIZE", len(KINDS)))


def rows(path):
    return list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))


def test_every_mark_is_as_intended(tmp_path):
    out, made = tmp_path / "out", make_class(tmp_path / "again", SIZE)
    result = CliRunner().invoke(app, ["grade", "--synthetic", str(SIZE), "--out", str(out)])
    assert result.exit_code == 0, result.exception
    assert (
        (out / "grades.csv").read_text().startswith("student,assignment,status,score,max_score,S1,S2,S3,S4")
    )
    grades, uploaded = rows(out / "grades.csv"), {row["ID"]: row for row in rows(out / "upload.csv")}
    assert [row["student"] for row in grades] == list(made.kinds)
    for row in grades:
        status, marks = made.intended(row["student"])
        assert (row["status"], {name: float(row[name]) if row[name] else None for name in marks}) == (
            status,
            marks,
        )
        exported = f"{sum(marks.values()):g}" if status == "graded" else ""
        assert uploaded[row["student"]]["00_synthetic (1)"] == exported

    feedback = zipfile.ZipFile(out / "feedback.zip")
    assert len(feedback.namelist()) == sum(kind != "nothing" for kind in made.kinds.values())
    assert b"Your combiner changes the result" in feedback.read("synthetic_1003_10030_feedback.html")
    assert "took too long" in (out / "feedback/1015.html").read_text()
    assert "Your combiner changes the result" in (out / "report.html").read_text()
