"""Run the C or C++ compiler."""

import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

from course_lib.toolchain.cache import run_step

REMEDY = (
    "if `cc --version` is older than GCC 16, install that, or use COURSE_ROUTE=conda, which brings it\n"
    "otherwise run `course doctor`, and send its report to the course staff"
)


def compile_native(what: str, compiler: Path, arguments: Sequence[str | Path], folder: Path) -> None:
    with tempfile.NamedTemporaryFile(dir=folder, suffix=".specs") as specs:
        if "-conda-linux-" in compiler.resolve().name:
            # conda pastes its folder into gcc's rules without quotes, so a space there breaks every
            # compilation. gcc's built-in rules are all that is needed here.
            subprocess.run([compiler, "-dumpspecs"], stdout=specs, timeout=60)
            arguments = [f"-specs={Path(specs.name).name}", *arguments]
        run_step(f"compile {what}", [compiler, *arguments], folder, remedy=REMEDY)
