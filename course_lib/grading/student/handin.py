"""Rehearse grading on a student's saved notebook, and pack it as one file to upload."""

import json
import re
import zipfile
from pathlib import Path

from course_lib.display import size_text
from course_lib.errors import CourseError
from course_lib.grading.marks import Mark
from course_lib.grading.notebook import code_cells, saved_checks
from course_lib.grading.plain import Json
from course_lib.grading.public_checks import FORMAT, check_files, read_checks
from course_lib.grading.student.checking import describe
from course_lib.grading.submission import cell_errors, marks_for, sit_here, task_for
from course_lib.lessons.notebook_files import read_notebook

MANIFEST = "handin.json"
MOST_FILE_BYTES = 2**20
MOST_BYTES = 20 * 2**20
NOT_SOURCES = ("checks", "target", "__pycache__", "backups")


def hand_in(path: Path, out: Path | None = None) -> tuple[Path, str]:
    """The file to upload, and a report for the student."""
    notebook = read_notebook(path)
    checks_file = checks_for(path, notebook)
    checks = read_checks(checks_file)
    specs = checks["questions"]
    files, too_large = used_files(path.parent, notebook)
    public = {f"checks/{checks_file.name}": checks_file.read_bytes()}
    result = sit_here(task_for(notebook, specs), files | public)
    marks = marks_for(notebook, specs, result["answers"])

    target = out or path.with_name(f"{checks['exercise']}.handin.zip")
    if target.suffix != ".zip" or not target.parent.is_dir():
        raise CourseError(f"cannot write {target}.", remedy="--out NAME.zip, in a folder that exists")
    name = f"{checks['exercise']}.ipynb"
    version = notebook["metadata"].get("course", checks).get("version")
    about = {"format": FORMAT, "exercise": checks["exercise"], "version": version, "notebook": name}
    with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED) as archive:
        for member, content in {**files, name: path.read_bytes()}.items():
            archive.writestr(member, content)
        archive.writestr(MANIFEST, json.dumps(about))

    lines = _report(notebook, specs, marks, result)
    lines += [f"Left out {name}: it is over {size_text(MOST_FILE_BYTES)}." for name in too_large]
    lines.append(f"Upload {target}. It holds {', '.join([name, *files])}.")
    return target, "\n".join(lines)


def checks_for(path: Path, notebook: Json) -> Path:
    """An exercise is known by its content, so the student may rename it."""
    name, code = notebook["metadata"].get("course", {}).get("exercise"), "\n".join(code_cells(notebook))
    for file in check_files(path.parent):
        ids = [spec["id"] for spec in read_checks(file)["questions"]]
        if file.stem == name or (not name and any(f'check("{each}"' in code for each in ids)):
            return file
    raise CourseError(
        f"{path} is not one of this course's exercises.", remedy="name a notebook in exercises/"
    )


def used_files(folder: Path, notebook: Json) -> tuple[dict[str, bytes], list[str]]:
    """The files and folders beside the notebook that its code names, or that those files name in turn."""
    files: dict[str, bytes] = {}
    too_large = []
    texts = ["\n".join(code_cells(notebook))]
    unused = [
        entry for entry in sorted(folder.iterdir()) if not entry.name.endswith((".ipynb", ".handin.zip"))
    ]
    while texts:
        text = texts.pop()
        for entry in [entry for entry in unused if _is_named(entry, text)]:
            unused.remove(entry)
            for file in _sources(entry):
                name = file.relative_to(folder).as_posix()
                if file.stat().st_size > MOST_FILE_BYTES:
                    too_large.append(name)
                    continue
                files[name] = file.read_bytes()
                texts += [files[name].decode(errors="replace")] if file.suffix in (".py", ".sh") else []
                if sum(map(len, files.values())) > MOST_BYTES:
                    raise CourseError(
                        f"the files that the notebook names come to over {size_text(MOST_BYTES)}.",
                        remedy=f"move data such as {entry.name} out of {folder}",
                    )
    return files, too_large


def _is_named(entry: Path, text: str) -> bool:
    name, module = re.escape(entry.name), re.escape(entry.name.removesuffix(".py"))
    as_path = rf"(?<![\w.-]){name}(?![\w.-])" if entry.is_file() else rf"""["'/ ]{name}["'/]"""
    return bool(re.search(rf"{as_path}|^\s*(from |import (.*, *)?){module}\b", text, re.M))


def _sources(entry: Path) -> list[Path]:
    if entry.name.startswith(".") or entry.name in NOT_SOURCES or (entry / "_SUCCESS").exists():
        return []
    if entry.is_dir() and not entry.is_symlink():
        return [file for inner in sorted(entry.iterdir()) for file in _sources(inner)]
    return [entry] if entry.is_file() else []


def _report(notebook: Json, specs: list[Json], marks: list[Mark], result: Json) -> list[str]:
    lines, saved = [], saved_checks(notebook)
    for spec, mark in zip(specs, marks, strict=True):
        lines.append(describe(spec, mark) if mark.faults else f"{mark.question}: {mark.state}")
        if mark.faults and saved.get(mark.question, {}).get("state") in ("correct", "recorded"):
            lines.append(
                "  It passed in your kernel, but not from a fresh start. It may rest on a cell that\n"
                "  you have since changed or deleted, or on the cluster. Restart the kernel and run all."
            )
    if any(mark.faults for mark in marks):
        for source, error in cell_errors(result):
            is_expected = re.search("^ClusterError|NotImplementedError", error)
            if not is_expected and not re.search(r"^check\(|\bcluster\b", source):
                lines.append(f"The cell that begins `{source.strip().splitlines()[0]}` raised {error}")
    scored = [mark for mark in marks if mark.score is not None]
    total = f"{sum(mark.score or 0 for mark in scored):g} of {sum(mark.points for mark in scored):g} points"
    waiting = sum(mark.points for mark in marks if mark.score is None)
    later = f", and {waiting:g} more to be marked" if waiting else ""
    return [*lines, "", f"The public checks give {total}{later}. Grading uses further data."]
