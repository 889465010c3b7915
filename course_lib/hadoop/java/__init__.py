"""Java programs: a `job` is one. `build` it, then run it on the cluster (`driver`) or with none (`local`)."""
