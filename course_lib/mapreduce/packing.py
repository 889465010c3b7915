"""Packing a job's functions, with all that they use from the notebook, for another process or machine."""

import inspect
import io
import linecache
import marshal
import operator
import os
import pickle
import site
import sys
import sysconfig
import threading
from collections.abc import Iterator
from types import CodeType, FunctionType, LazyImportType, ModuleType
from typing import Any

import cloudpickle

from course_lib.display import size_text
from course_lib.errors import InvalidJob
from course_lib.mapreduce.task.steps import name_of

MOST_BYTES = 200 * 2**20
# After `../venv/bin/python`, these folders have `..` in their names, and the modules in them do not.
INSTALLED = tuple(
    map(os.path.normpath, [sysconfig.get_path("stdlib"), *site.getsitepackages(), site.getusersitepackages()])
)
_by_value_lock = threading.Lock()  # cloudpickle keeps its list of modules in a global


def pack(code: dict[str, Any]) -> bytes:
    """`code` maps each role, such as "mapper", to a function, a class or None."""
    try:
        pickled, packer = _pickled(code)
    except (pickle.PicklingError, TypeError, AttributeError, RuntimeError) as error:
        raise InvalidJob(
            f"{_culprit(code)}, which cannot be sent to a task.",
            cause=str(error),
            remedy="tasks run in other processes: open files and connections inside the function, "
            "and ship data with Job(..., files=[...])",
        ) from error
    if len(pickled) > MOST_BYTES:
        raise InvalidJob(
            f"this job's functions use {size_text(len(pickled))} of the notebook's variables, "
            f"and the limit is {size_text(MOST_BYTES)}.",
            remedy="make that data the job's input, or ship it with Job(..., files=[...])",
        )
    sources = {file: linecache.getlines(file) for file in packer.source_files}
    return pickle.dumps((sources, packer.submodules(), pickled))


class _Packer(cloudpickle.Pickler):  # type: ignore[misc]
    """Copies the student's own modules into the pickle, since workers have only what is installed."""

    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file)
        self.source_files: set[str] = set()
        self.own_modules: set[ModuleType] = set()
        self._imported: set[str] = set()
        self._names: set[str] = set()

    def submodules(self) -> list[str]:
        """Such as `urllib.parse`. cloudpickle misses one that only a generator or an inner function uses."""
        return [
            name
            for package in self._imported
            for name in list(sys.modules)
            if name.startswith(f"{package}.") and set(name[len(package) + 1 :].split(".")) <= self._names
        ]

    def reducer_override(self, thing: Any) -> Any:
        if isinstance(thing, LazyImportType):  # a `lazy import` that the notebook itself has not yet used
            return operator.getitem, ([thing.resolve()], 0)
        if isinstance(thing, CodeType):
            self.source_files.add(thing.co_filename)
            self._names.update(_names_in(thing))
            return marshal.loads, (marshal.dumps(thing),)  # cloudpickle would drop the name of its file
        if isinstance(thing, ModuleType) and not _is_own(thing):
            self._imported.add(thing.__name__)
        if isinstance(thing, FunctionType | type | ModuleType):
            module = thing if isinstance(thing, ModuleType) else sys.modules.get(thing.__module__)
            if (
                module
                and _is_own(module)
                and module.__name__ not in cloudpickle.list_registry_pickle_by_value()
            ):
                cloudpickle.register_pickle_by_value(module)
                self.own_modules.add(module)
        return super().reducer_override(thing)


def _names_in(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names_in(constant)


def _is_own(module: ModuleType) -> bool:
    file = getattr(module, "__file__", None) or ""
    in_kit = module.__name__.startswith("course_lib")  # workers need not have the kit either
    importable = sys.modules.get(module.__name__) is module
    return importable and file.endswith(".py") and (in_kit or not file.startswith(INSTALLED))


def _pickled(thing: object) -> tuple[bytes, _Packer]:
    file = io.BytesIO()
    packer = _Packer(file)
    with _by_value_lock:
        try:
            packer.dump(thing)
        finally:
            for module in packer.own_modules:
                cloudpickle.unregister_pickle_by_value(module)
    return file.getvalue(), packer


def _culprit(code: dict[str, Any]) -> str:
    """Name the variable that cannot be pickled, if a function uses it directly."""
    for role, function in code.items():
        if inspect.isfunction(function):
            used = inspect.getclosurevars(function)
            for name, value in {**used.globals, **used.nonlocals}.items():
                try:
                    _pickled(value)
                except Exception:
                    return f"your {role} {name_of(function)} uses `{name}`"
    return "this job uses an object"
