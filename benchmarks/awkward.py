"""Inputs that the other groups do not have: many small files, and one hot key."""

import hashlib
import uuid
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.harness import Row, Side, compare, quietly
from benchmarks.material import PROGRAMS, UNCOMBINED, WORD_COUNT, books, small_files
from benchmarks.on_cluster import PLAIN, through_kit, warm
from course_lib import PydoopJob


def awkward(repeats: int) -> list[Row]:
    with TemporaryDirectory() as scratch:
        thousand, fifty = (small_files(Path(scratch), count) for count in (1000, 50))
        (hot := Path(scratch, "hot.txt")).write_text(("fish " * 10 + "\n") * 200_000)
        containers = {"A container for each": through_kit(WORD_COUNT, fifty, uber=False)}
        plain = {PLAIN: through_kit(PydoopJob(PROGRAMS / "pydoop_words.py"), hot)}
        return [
            *_copying("the large input", books(10), repeats),
            *_copying("1,000 small files", thousand, repeats),
            *compare("Word count of 50 small files", through_kit(WORD_COUNT, fifty), containers, repeats),
            *compare("One key, two million times", through_kit(UNCOMBINED, hot), plain, repeats),
        ]


def _fingerprint(folder: Path) -> str:
    files = filter(Path.is_file, sorted(folder.rglob("*")))
    return hashlib.sha256(b"".join(map(Path.read_bytes, files))).hexdigest()


def _copying(what: str, source: Path, repeats: int) -> list[Row]:
    cluster, names = warm("fast"), []

    def command(*words: object) -> None:
        quietly("hdfs", "dfs", *words, env=cluster.environment)

    def putting(put) -> Side:
        def side(_: Path):
            names.append(name := uuid.uuid4().hex)
            put(source, name)
            return lambda: sorted(entry.size_bytes for entry in cluster.hdfs.ls(name))

        return side

    def getting(get) -> Side:
        def side(folder: Path):
            get(names[-1], folder / "copy")
            return lambda: _fingerprint(folder)

        return side

    by_put = {"`hdfs dfs -put`": putting(lambda *paths: command("-put", *paths))}
    by_get = {"`hdfs dfs -get`": getting(lambda *paths: command("-get", *paths))}
    return [
        *compare(f"`put`, {what}", putting(cluster.hdfs.put), by_put, repeats),
        *compare(f"`get`, {what}", getting(cluster.hdfs.get), by_get, repeats),
    ]
