"""The processes that run a student's code: starting a fresh Python, and ending all that one has started."""

import sys
from contextlib import suppress

lazy import psutil

from course_lib.folders import LIBRARY

# Importing from the kit's folder, and then forgetting it, keeps a student's modules there out of sight.
START = (
    "import sys; sys.path.append(sys.argv[1]); import course_lib; sys.path.pop(); "
    "from course_lib.mapreduce.task.garbage import collect_rarely; collect_rarely(); "
    "from {module} import {function}; {function}()"
)


def fresh_python(module: str, function: str) -> list[str]:
    """The command that calls one of the kit's functions in a new process, set up as a Hadoop task is."""
    code = START.format(module=module, function=function)
    return [sys.executable, "-P", "-X", "utf8", "-c", code, str(LIBRARY.parent)]


def family_of(pid: int) -> list[psutil.Process]:
    """The process and all its descendants, whichever process groups they are in."""
    with suppress(psutil.Error):
        process = psutil.Process(pid)
        return [process, *process.children(recursive=True)]
    return []


def kill_family(pid: int) -> None:
    for member in family_of(pid):
        with suppress(psutil.Error):
            member.kill()
