"""Store a run's outputs in the lesson itself, with nothing of the author or the machine in them."""

from pathlib import Path
from typing import Any

from nbformat import NotebookNode

from course_lib.display import LIVE_WIDGET
from course_lib.drafts import write_whole
from course_lib.errors import CourseError
from course_lib.lessons.masks import Rule, folder_rules, masked, sanitizer_rules
from course_lib.lessons.notebook_files import KERNEL, notebook_text, read_notebook


def store_outputs(path: Path, executed: NotebookNode, working_folder: Path) -> None:
    lesson = read_notebook(path)
    ran = [cell for cell in executed.cells if "injected-parameters" not in cell.metadata.get("tags", [])]
    if [cell.source for cell in lesson.cells] != [cell.source for cell in ran]:
        raise CourseError(
            f"{path.name} was edited while it ran, so it is left as it is.", remedy="run it again"
        )
    rules = folder_rules(working_folder) + sanitizer_rules("user")
    for cell, result in zip(lesson.cells, ran, strict=True):
        for key in ("execution", "papermill"):
            cell.metadata.pop(key, None)
        if cell.cell_type == "code":
            cell.execution_count = result.execution_count
            cell.outputs = _masked_everywhere(_lasting(result.outputs), rules)
    for key in ("papermill", "widgets"):
        lesson.metadata.pop(key, None)
    lesson.metadata.update(kernelspec=KERNEL, language_info={"name": "python"})
    write_whole(path, notebook_text(lesson))


def _lasting(outputs: list[NotebookNode]) -> list[NotebookNode]:
    """Without finished progress bars and live widgets, and with printed text in whole pieces."""
    kept: list[NotebookNode] = []
    for output in outputs:
        output.get("data", {}).pop(LIVE_WIDGET, None)
        if output.output_type != "stream":
            kept += [output] if output.get("data") else []
        elif kept and kept[-1].get("name") == output.name:
            kept[-1].text += output.text
        else:
            kept.append(output)
    return kept


def _masked_everywhere(value: Any, rules: list[Rule]) -> Any:
    if isinstance(value, dict):
        binary = ("image/png", "image/jpeg")
        return {
            key: item if key in binary else _masked_everywhere(item, rules) for key, item in value.items()
        }
    if isinstance(value, list):
        return [_masked_everywhere(item, rules) for item in value]
    return masked(value, rules) if isinstance(value, str) else value
