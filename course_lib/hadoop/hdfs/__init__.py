"""HDFS. `client` is `cluster.hdfs`. What touches Java runs inside the gateway."""
