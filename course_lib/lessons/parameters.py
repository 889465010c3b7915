"""Match `-p NAME VALUE` to the variables in each notebook's cell tagged `parameters`."""

import ast
from contextlib import suppress
from difflib import get_close_matches
from typing import Any

from nbformat import NotebookNode

from course_lib.errors import CourseError


def declared(notebook: NotebookNode) -> dict[str, Any]:
    """Each parameter's default, or None where that is not a plain value."""
    defaults = {}
    for cell in notebook.cells:
        if cell.cell_type == "code" and "parameters" in cell.metadata.get("tags", []):
            with suppress(SyntaxError):  # running the cell reports it
                for node in ast.parse(cell.source).body:
                    match node:
                        case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(ast.Name(name), _, value):
                            defaults[name] = value.value if isinstance(value, ast.Constant) else None
    return defaults


def values_for(notebooks: list[NotebookNode], given: dict[str, str]) -> list[dict[str, Any]]:
    """For each notebook, the given parameters that it has. A name that none of them has is refused."""
    all_defaults = [declared(notebook) for notebook in notebooks]
    known = sorted(set().union(*all_defaults))
    for name in given:
        if name not in known:
            choices = get_close_matches(name.lower(), known, n=1) or known
            remedy = " or ".join(f"-p {choice}" for choice in choices)
            raise CourseError(
                f"no notebook in this run has a parameter named {name}.",
                remedy=remedy or "leave out -p, or set the variable in a cell tagged `parameters`",
            )
    return [
        {name: _typed(name, text, defaults[name]) for name, text in given.items() if name in defaults}
        for defaults in all_defaults
    ]


def _typed(name: str, text: str, default: object) -> object:
    """The default tells how to read the text: 007 stays text for a file's name, and is 7 for a number."""
    if isinstance(default, str):
        return text
    if isinstance(default, bool):
        if text.lower() in ("true", "false"):
            return text.lower() == "true"
        raise CourseError(f"the parameter {name} cannot be {text!r}.", remedy="True or False")
    if isinstance(default, int | float):
        for number in (int, float):
            with suppress(ValueError):
                return number(text)
        raise CourseError(f"the parameter {name} cannot be {text!r}.", remedy=f"a number, such as {default}")
    try:
        return ast.literal_eval(text)
    except ValueError, SyntaxError:
        return text
