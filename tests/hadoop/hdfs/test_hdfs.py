import os
import random
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

from course_lib.errors import HdfsError
from course_lib.hadoop.hdfs import client

pytestmark = pytest.mark.cluster


@pytest.fixture
def hdfs(cluster):
    return cluster.hdfs


@pytest.fixture
def there(hdfs, request):
    """An empty HDFS folder."""
    folder = f"test_hdfs/{request.node.originalname}"
    hdfs.mkdir(folder)
    yield folder
    hdfs.rm(folder, recursive=True)


def write(folder, files):
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
    return folder


def contents(folder):
    return {str(file.relative_to(folder)): file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def test_a_folder_comes_back_as_it_went_whatever_its_names(hdfs, there, tmp_path):
    names = ["a b#1.txt", "é/100%.txt", "[x]*{y},z", "🐘/🐘.txt", "_notes", "%41", "back\\slash", "-f"]
    files = {name: name.encode() + b"\xe9\r\n" for name in names} | {"empty": b""}
    source = write(tmp_path / "My Data #2", files)
    (source / "nothing here").mkdir()
    stored = hdfs.put(source, there + "/")
    assert (str(stored), stored.files, stored.blocks) == (f"{there}/My Data #2", 9, 8)
    assert not hdfs.put(source, there + "/").uploaded
    copy = hdfs.get(stored, tmp_path / "copy")
    assert contents(copy) == files
    assert (copy / "nothing here").is_dir()


def test_put_describes_what_it_stored_and_its_command_works(cluster, hdfs, there, tmp_path):
    write(tmp_path, {"a b#.txt": b"x" * 5000})
    stored = hdfs.put(tmp_path / "a b#.txt", f"{there}/a.txt", block_size="2k", replication=2)
    assert repr(stored) == (
        f"{there}/a.txt: 1 file, 4.9 KB, 3 blocks of up to 2.0 KB, 2 replicas of each\n"
        f"$ hdfs dfs -D dfs.blocksize=2048 -D dfs.replication=2 -put .../a%20b%23.txt {there}/a.txt"
    )
    ours = hdfs.blocks(stored)
    hdfs.rm(stored)
    cluster.shell(stored.command, timeout_s=120)
    for blocks in (ours, hdfs.blocks(stored)):
        assert [(block.offset, block.size_bytes) for block in blocks] == [
            (0, 2048),
            (2048, 2048),
            (4096, 904),
        ]
        assert all(len(set(block.nodes) & {"node1", "node2", "node3"}) == 2 for block in blocks)


def test_identical_data_is_skipped_but_a_new_block_size_is_not(hdfs, there, tmp_path):
    file = write(tmp_path, {"a": b"x" * 3000}) / "a"
    first = hdfs.put(file, there)
    written = hdfs.stat(first).modified
    again = hdfs.put(file, there)
    assert (first.uploaded, again.uploaded, hdfs.stat(first).modified) == (True, False, written)
    assert repr(first) == repr(again)
    assert first.block_size == 32 * 1024 * 1024
    assert len(hdfs.blocks(hdfs.put(file, there, block_size=1024))) == 3


def test_other_data_of_the_same_size_is_kept_unless_told(hdfs, there, tmp_path):
    stored = hdfs.put(write(tmp_path, {"a": b"mine"}) / "a", there)
    write(tmp_path, {"a": b"more"})
    with pytest.raises(HdfsError, match=r"(?s)already has other data.*overwrite=True"):
        hdfs.put(tmp_path / "a", there)
    assert hdfs.read(stored) == "mine"
    assert hdfs.read(hdfs.put(tmp_path / "a", there, overwrite=True)) == "more"
    assert [entry.name for entry in hdfs.ls(there)] == ["a"]


def test_a_folder_may_gain_files_but_not_lose_them(hdfs, there, tmp_path):
    hdfs.put(write(tmp_path, {"a": b"1"}), there)
    hdfs.put(write(tmp_path, {"b": b"2"}), there)
    (tmp_path / "a").unlink()
    with pytest.raises(HdfsError, match="/a is not part of the new data"):
        hdfs.put(tmp_path, there)
    assert [entry.name for entry in hdfs.ls(there)] == ["a", "b"]


def test_an_interrupted_put_leaves_nothing(hdfs, there, tmp_path, monkeypatch):
    @contextmanager
    def interrupting(label, total):
        def advance(amount):
            raise KeyboardInterrupt

        yield advance

    write(tmp_path, {f"{number}.txt": b"x" for number in range(300)})
    monkeypatch.setattr(client, "progress", interrupting)
    with pytest.raises(KeyboardInterrupt):
        hdfs.put(tmp_path, f"{there}/many")
    deadline = time.monotonic() + 60
    while (left := hdfs.ls(there)) and time.monotonic() < deadline:
        assert all(entry.name.startswith(".") for entry in left)
        time.sleep(0.05)
    assert left == []


def test_two_puts_of_the_same_data_at_once(hdfs, there, tmp_path):
    write(tmp_path, {f"{number}.txt": b"x" for number in range(10)})
    with ThreadPoolExecutor(2) as threads:
        list(threads.map(lambda _: hdfs.put(tmp_path, f"{there}/same"), range(2)))
    assert len(hdfs.ls(there, recursive=True)) == 11


def test_a_large_file_streams_and_seeks(hdfs, there, tmp_path):
    data = random.Random(1).randbytes(9_000_000)
    stored = hdfs.put(write(tmp_path, {"big": data}) / "big", there, block_size="3m")
    with hdfs.open(stored) as file:
        assert b"".join(file) == data
        file.seek(-5, os.SEEK_END)
        assert file.read() == data[-5:]


def test_a_file_replaced_under_a_reader_is_an_error(hdfs, there, tmp_path):
    with hdfs.open(hdfs.put(write(tmp_path, {"a": b"old"}) / "a", there)) as file:
        hdfs.put(write(tmp_path, {"a": b"new"}) / "a", there, overwrite=True)
        with pytest.raises(HdfsError, match="changed in HDFS"):
            file.read()


def test_get_keeps_a_different_local_file(hdfs, there, tmp_path):
    stored = hdfs.put(write(tmp_path, {"a": b"old"}) / "a", there)
    assert hdfs.get(stored, tmp_path) == tmp_path / "a"
    write(tmp_path, {"a": b"my work"})
    with pytest.raises(HdfsError, match="with other content"):
        hdfs.get(stored, tmp_path)
    assert contents(tmp_path) == {"a": b"my work"}
    assert hdfs.get(stored, tmp_path, overwrite=True).read_bytes() == b"old"


def test_ls_glob_read_and_rm(hdfs, there, tmp_path):
    hdfs.put(write(tmp_path, {"part-0": "né".encode(), "part-1": b"", "sub/x": b"1"}), there)
    assert repr(hdfs.ls(there)).splitlines() == [
        f"      3 B  3 replicas  {there}/part-0",
        f"      0 B  3 replicas  {there}/part-1",
        f"   folder              {there}/sub",
    ]
    assert [hdfs.read(entry) for entry in hdfs.glob(f"{there}/part-*")] == ["né", ""]
    assert hdfs.read(f"{there}/part-0", 1) == "n"
    assert hdfs.glob(f"{there}/none") == []
    with pytest.raises(HdfsError, match="recursive=True"):
        hdfs.rm(f"{there}/sub")
    hdfs.rm(f"{there}/sub", recursive=True)
    hdfs.rm(f"{there}/sub", missing_ok=True)
    assert not hdfs.exists(f"{there}/sub")


def test_mistakes_are_named(hdfs, there, tmp_path):
    file = write(tmp_path, {"a": b"1"}) / "a"
    stored = hdfs.put(file, there)
    mistakes = {
        "there is no nowhere in HDFS": lambda: hdfs.read("nowhere"),
        "that is a local path": lambda: hdfs.ls(str(file)),
        "is a folder": lambda: hdfs.read(there),
        "a file is in the way": lambda: hdfs.put(file, f"{stored}/b"),
        "no colon": lambda: hdfs.put(file, "12:30.txt"),
        "holds all your HDFS files": lambda: hdfs.rm("/", recursive=True),
        "cannot be replaced": lambda: hdfs.put(tmp_path, "/user", overwrite=True),
        "not an HDFS path": lambda: hdfs.rm(""),
        "number of copies": lambda: hdfs.put(file, replication=0),
    }
    for message, mistake in mistakes.items():
        with pytest.raises(HdfsError, match=message):
            mistake()
