"""Reading files whose codec only Hadoop has, such as LZO."""

from course_lib.hadoop.gateway.jvm import java
from course_lib.hadoop.hdfs.calls import explained, filesystem, java_path


def decompress(path: str, target: str) -> None:
    """In the gateway: write the plain bytes of an HDFS file to a local one."""
    with explained("decompress", path):
        codecs = java("org.apache.hadoop.io.compress.CompressionCodecFactory")(filesystem().getConf())
        with (
            filesystem().open(java_path(path)) as packed,
            codecs.getCodec(java_path(path)).createInputStream(packed) as plain,
            java("java.io.FileOutputStream")(target) as copy,
        ):
            plain.transferTo(copy)
