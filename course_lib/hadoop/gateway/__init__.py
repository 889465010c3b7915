"""The helper process that holds a cluster's client JVM. Its `server` runs what its `client` sends."""
