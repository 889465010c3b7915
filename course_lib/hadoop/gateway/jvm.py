"""Java's classes, for the code that runs inside the gateway."""

from functools import cache
from typing import Any


@cache
def java(name: str) -> Any:
    import jpype

    return jpype.JClass(name)


def adopt_thread() -> None:
    """A thread that Python made has no class loader, and Hadoop finds its settings through it."""
    loader = java("java.lang.ClassLoader").getSystemClassLoader()
    java("java.lang.Thread").currentThread().setContextClassLoader(loader)
