"""Compressed files. Like Hadoop, we know a file's codec by the end of its name and by nothing else."""

import bz2
import gzip
import io
import zlib
from pathlib import Path, PurePath
from typing import TYPE_CHECKING, BinaryIO, cast

from course_lib.errors import InvalidJob

if TYPE_CHECKING:
    from _typeshed import ReadableBuffer, WriteableBuffer

SUFFIXES = {
    "org.apache.hadoop.io.compress.GzipCodec": ".gz",
    "org.apache.hadoop.io.compress.BZip2Codec": ".bz2",
    "org.apache.hadoop.io.compress.DefaultCodec": ".deflate",
    "org.apache.hadoop.io.compress.DeflateCodec": ".deflate",
}
NEED_JAVA = (".lzo", ".lzo_deflate", ".lz4", ".snappy", ".zst")
DAMAGE = (OSError, EOFError, ValueError, zlib.error)  # what reading a broken file can raise


def suffix_of(name: str) -> str:
    return PurePath(name).suffix.lower()


def is_compressed(name: str) -> bool:
    return suffix_of(name) in (*SUFFIXES.values(), *NEED_JAVA)


def is_splittable(name: str) -> bool:
    """Can a task start in the middle? Of the compressed formats only bzip2 marks where its blocks begin."""
    return suffix_of(name) == ".bz2" or not is_compressed(name)


def open_decompressed(name: str, binary_file: BinaryIO) -> BinaryIO:
    """The plain bytes of an open file called `name`. The caller still closes `binary_file`."""
    match suffix_of(name):
        case ".gz":
            return cast(BinaryIO, gzip.GzipFile(fileobj=binary_file, mode="rb"))
        case ".bz2":
            return cast(BinaryIO, bz2.BZ2File(binary_file))
        case ".deflate":
            return io.BufferedReader(_Inflating(binary_file))
        case suffix if suffix in NEED_JAVA:
            raise InvalidJob(
                f"{name} cannot be read without Hadoop's {suffix} codec.",
                remedy="use gzip, bzip2 or plain text here; on the cluster, `hdfs dfs -text` reads it",
            )
    return binary_file


def open_output(path: Path, codec: str | None) -> BinaryIO:
    """Create a part file. `codec` is a Hadoop class name, and adds its suffix to the name of the file."""
    suffix = codec_suffix(codec)
    path = path.with_name(path.name + suffix)
    match suffix:
        case ".gz":
            return cast(BinaryIO, gzip.GzipFile(path, "wb", compresslevel=6, mtime=0))
        case ".bz2":
            return cast(BinaryIO, bz2.BZ2File(path, "wb"))
        case ".deflate":
            return io.BufferedWriter(_Deflating(path.open("wb")))
    return path.open("wb")


def codec_suffix(codec: str | None) -> str:
    if codec is not None and codec not in SUFFIXES:
        raise InvalidJob(
            f"the simulator cannot write output with the codec {codec}.",
            remedy="run the job on the cluster, or use one of\n" + "\n".join(SUFFIXES),
        )
    return SUFFIXES[codec] if codec else ""


# Hadoop's default codec is a bare zlib stream, for which Python has no file class.


class _Inflating(io.RawIOBase):
    def __init__(self, file: BinaryIO) -> None:
        self.file, self.zlib = file, zlib.decompressobj()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: WriteableBuffer) -> int:
        space = memoryview(buffer)
        while True:
            packed = self.zlib.unused_data or self.zlib.unconsumed_tail or self.file.read(2**16)
            if self.zlib.eof:  # another stream may follow
                if not packed:
                    return 0
                self.zlib = zlib.decompressobj()
            if plain := self.zlib.decompress(packed, len(space)):
                space[: len(plain)] = plain
                return len(plain)
            if not packed and not self.zlib.eof:
                raise EOFError("the file ends in the middle of the compressed data")


class _Deflating(io.RawIOBase):
    def __init__(self, file: BinaryIO) -> None:
        self.file, self.zlib = file, zlib.compressobj()

    def writable(self) -> bool:
        return True

    def write(self, data: ReadableBuffer) -> int:
        self.file.write(self.zlib.compress(data))
        return len(memoryview(data))

    def close(self) -> None:
        with self.file:
            self.file.write(self.zlib.flush())
        super().close()
