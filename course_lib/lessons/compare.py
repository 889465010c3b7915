"""Check with nbval that a lesson still gives its stored outputs."""

import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from course_lib.errors import CourseError
from course_lib.lessons.masks import folder_rules, nbval_file_text, sanitizer_rules
from course_lib.lessons.material import working_folder
from course_lib.lessons.notebook_files import read_notebook

CELL_TIMEOUT_S = 600


def require_outputs(path: Path) -> None:
    """nbval passes a cell that was saved unrun without comparing anything, so that is refused here."""
    for number, cell in enumerate(read_notebook(path).cells, start=1):
        marked = {"nbval-skip", "nbval-ignore-output"} & set(cell.metadata.get("tags", []))
        if cell.cell_type == "code" and cell.source.strip() and cell.execution_count is None and not marked:
            raise CourseError(
                f"cell {number} of {path.name} has no stored output to compare with.",
                remedy=f"course run --refresh {path.stem}",
            )


def gives_stored_outputs(path: Path) -> bool:
    with working_folder(path) as folder, TemporaryDirectory(prefix="course-") as settings:
        sanitizer = Path(settings, "sanitize.cfg")
        sanitizer.write_text(nbval_file_text(folder_rules(folder) + sanitizer_rules()), "utf-8")
        no_settings = Path(settings, "pytest.ini")
        no_settings.touch()
        command = [sys.executable, "-m", "pytest", "-q", "-x", "-p", "no:cacheprovider", "--noconftest"]
        command += ["-c", str(no_settings), "--rootdir=.", "--nbval", "--nbval-current-env"]
        command += [f"--nbval-sanitize-with={sanitizer}", f"--nbval-cell-timeout={CELL_TIMEOUT_S}"]
        return subprocess.run([*command, path.name], cwd=folder).returncode == 0
