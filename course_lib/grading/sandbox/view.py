"""What a sandbox sees: the system's programs, Python, this package and the cache, all read-only."""

import os
import site
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from course_lib.errors import SetupError
from course_lib.folders import LIBRARY, course_cache, course_home
from course_lib.lessons.material import kit_root
from course_lib.limits import usable_cores
from course_lib.toolchain.environment import SYSTEM_FOLDERS, joined
from course_lib.toolchain.prerequisites import find_jdk

SYSTEM = ("usr", "bin", "sbin", "lib*", "etc/alternatives", "etc/java*", "etc/ld.so.cache")
GIVES_AWAY_ANSWERS = ("solutions", "exercises", "tests", ".git")
HOME = "/tmp/student"
SCRATCH_BYTES = 256 * 2**20


def environment() -> dict[str, str]:
    """Made from nothing, since the instructor's own may hold tokens."""
    variables = {
        "HOME": HOME,
        "USER": "student",
        "PATH": joined(Path(sys.executable).parent, *SYSTEM_FOLDERS),
        "LANG": "C.UTF-8",
        "PYTHONHASHSEED": "0",
        "PYTHONUSERBASE": site.getuserbase(),
        "OPENBLAS_NUM_THREADS": "1",
        "COURSE_CACHE": str(course_cache()),
        "COURSE_LIMITS": f"cores={usable_cores()}",
    }
    if kit_root() == LIBRARY.parent:
        variables["PYTHONPATH"] = str(LIBRARY.parent)
    if data := os.environ.get("COURSE_DATA"):
        variables["COURSE_DATA"] = str(Path(data).expanduser().resolve())
    if sys.pycache_prefix:
        variables["PYTHONPYCACHEPREFIX"] = sys.pycache_prefix
    with suppress(SetupError):
        variables["JAVA_HOME"] = str(find_jdk())
    return variables


def mounts(private: Iterable[Path]) -> list[str]:
    """bubblewrap's options. A private path is covered up if it lies inside something that is shown."""
    shown = _shown()
    hidden = {path.resolve() for path in (*private, course_home())}
    hidden |= {kit_root() / name for name in GIVES_AWAY_ANSWERS}
    hidden |= {kit_root()} - {folder.resolve() for folder in shown}
    steps = [(folder, ["--ro-bind", str(folder)]) for folder in shown]
    covers = {
        folder / path.relative_to(folder.resolve()): ["--tmpfs"]
        if path.is_dir()
        else ["--ro-bind", os.devnull]
        for folder in shown
        for path in hidden
        if path.exists() and path.is_relative_to(folder.resolve())
    }
    options = ["--proc", "/proc", "--dev", "/dev"]
    for scratch in ("/tmp", "/dev/shm"):
        options += ["--perms", "1777", "--size", str(SCRATCH_BYTES), "--tmpfs", scratch]
    # Outer paths first: an environment inside a covered clone is then shown again.
    for path, how in sorted([*steps, *covers.items()], key=lambda step: len(step[0].parts)):
        options += ["--dir", str(path.parent), *how, str(path)]
    for link in _links_to_python():
        if not any(map(link.is_relative_to, shown)):
            options += ["--dir", str(link.parent), "--symlink", str(link.resolve()), str(link)]
    for path in (*filter(Path.is_dir, covers), Path("/dev")):
        options += ["--remount-ro", str(path)]
    return options


def _links_to_python() -> list[Path]:
    """A venv's `python` may lead through links that lie elsewhere, such as ~/.local/bin/python3."""
    links = [Path(sys.executable)]
    while links[-1].is_symlink():
        links.append(Path(os.path.normpath(links[-1].parent / links[-1].readlink())))
    return links


def _shown() -> set[Path]:
    python = {Path(sys.prefix), Path(sys.base_prefix), Path(site.getusersitepackages()), LIBRARY}
    python |= {path.resolve() for path in python}
    python |= {link.parent.parent for link in _links_to_python() if link.parent.parent.resolve() in python}
    if sys.pycache_prefix:
        python |= {Path(f"{sys.pycache_prefix}{path}") for path in python}
    named = {Path(text) for name, text in environment().items() if name in ("COURSE_DATA", "JAVA_HOME")}
    system = {path for pattern in SYSTEM for path in Path("/").glob(pattern)}
    return set(filter(Path.exists, system | python | named | {course_cache()}))
