"""The process in which one local contestant runs once. It leaves its times in the folder above its own."""

import json
import pickle
import sys
import time
from pathlib import Path


def main() -> None:
    sys.path.insert(0, str(Path.cwd()))  # the job's side files
    contestant = pickle.loads(Path("../contestant").read_bytes())
    ready = time.monotonic()
    pairs = contestant()
    finished = time.monotonic()
    Path("../finished").touch()

    from course_lib.timing.fingerprint import fingerprint

    Path("../report").write_text(json.dumps([ready, finished, fingerprint(pairs)]))
