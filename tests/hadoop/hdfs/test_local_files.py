import os

import pytest
from hypothesis import given
from hypothesis import strategies as st

from course_lib.errors import HdfsError
from course_lib.hadoop.hdfs.local_files import parse_block_size, scan


@given(st.integers(1, 10_000), st.sampled_from(["k", "K", " KB", "kb", "KiB"]))
def test_a_block_size_may_be_written_with_a_unit(number, unit):
    assert parse_block_size(f"{number}{unit}") == parse_block_size(number * 1024) == number * 1024


@pytest.mark.parametrize(
    ("size", "advice"), [(100_000, "block_size=99840"), (0, "block_size=1024"), (-1, "64k"), ("big", "64k")]
)
def test_an_impossible_block_size_gets_advice(size, advice):
    with pytest.raises(HdfsError, match=advice):
        parse_block_size(size)


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda folder: (folder / "12:30").touch(), "no colon"),
        (lambda folder: (folder / "link").symlink_to("gone"), "broken link"),
        (lambda folder: (folder / "loop").symlink_to(folder), "a folder that it is in"),
        (lambda folder: os.mkfifo(folder / "pipe"), "neither a file nor a folder"),
    ],
)
def test_what_hdfs_cannot_hold_is_refused(tmp_path, make, cause):
    make(tmp_path)
    with pytest.raises(HdfsError, match=cause):
        scan(tmp_path)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(HdfsError, match=r"there is no .*trips\.csv on this computer"):
        scan(tmp_path / "trips.csv")
