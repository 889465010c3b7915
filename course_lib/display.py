"""How the kit shows lists, sizes and progress, in a terminal and in a notebook."""

import os
import re
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from html import escape
from typing import Any

lazy import IPython.display
lazy from rich import markup
lazy from rich.console import Console
lazy from rich.progress import BarColumn, Progress, TaskProgressColumn, TimeElapsedColumn

Advance = Callable[[int], None]
_IMPORTED_BY = os.getpid()
SECONDS_BETWEEN_REDRAWS = 0.2
LIVE_WIDGET = "application/vnd.jupyter.widget-view+json"


class Rows(list):  # type: ignore[type-arg]
    """A list that shows an item on each line."""

    def __repr__(self) -> str:
        return "\n".join(map(repr, self)) or "[]"


def size_text(size_bytes: float) -> str:
    """A size as Hadoop counts it, in powers of 1024: `size_text(1_573_044) == "1.5 MB"`."""
    for unit in ("B", "KB", "MB", "GB", "TB"):  # noqa: B007
        if size_bytes < 1024:
            break
        size_bytes /= 1024
    return f"{size_bytes:.0f} B" if unit == "B" else f"{size_bytes:.1f} {unit}"


def bytes_in(size: int | str) -> int | None:
    """The other way round, or None if it is no size: `bytes_in("64k") == 65536`."""
    found = re.fullmatch(r"(\d+(?:\.\d+)?)\s*([kmg]?)(?:i?b)?", str(size).strip().lower())
    return int(float(found[1]) * 1024 ** ("", "k", "m", "g").index(found[2])) if found else None


def count_text(count: int, noun: str) -> str:
    """`count_text(1200, "record") == "1,200 records"`."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def in_notebook() -> bool:
    ipython = sys.modules.get("IPython")
    is_fork = os.getpid() != _IMPORTED_BY  # as in `check`: it must not write to the kernel's sockets
    return ipython is not None and hasattr(ipython.get_ipython(), "kernel") and not is_fork


@contextmanager
def passing_html() -> Iterator[Callable[[str], None]]:
    """A place in the cell's output that can be redrawn, and that is empty again afterwards.

    It starts and ends empty, so a saved notebook, papermill and nbval never see it.
    """
    display: Any = IPython.display.display
    place = display({}, raw=True, display_id=True)
    try:
        yield lambda html: place.update({"text/html": html}, raw=True)
    finally:
        place.update({}, raw=True)


def progress(label: str, total: int | None = None) -> AbstractContextManager[Advance]:
    """Show that work is going on. Call what it yields with each amount done."""
    if threading.current_thread().daemon:  # a widget's work, whose output would land in some other cell
        return nullcontext(lambda amount: None)
    return _notebook_progress(label, total) if in_notebook() else _terminal_progress(label, total)


@contextmanager
def _notebook_progress(label: str, total: int | None) -> Iterator[Advance]:
    done, drawn_at = 0, time.monotonic()

    def advance(amount: int) -> None:
        nonlocal done, drawn_at
        done += amount
        if total and time.monotonic() - drawn_at > SECONDS_BETWEEN_REDRAWS:
            drawn_at = time.monotonic()
            draw(f'<progress max="{total}" value="{done}"></progress> {escape(label)} {done / total:.0%}')

    with passing_html() as draw:
        if total is None:
            draw(f"<progress></progress> {escape(label)}")
        yield advance


@contextmanager
def _terminal_progress(label: str, total: int | None) -> Iterator[Advance]:
    if not sys.stderr.isatty():
        if total is None:  # a log still says what a long step is
            print(f"{label} ...", file=sys.stderr, flush=True)
        yield lambda amount: None
        return

    with terminal_bars() as bars:
        bar = bars.add_task(markup.escape(label), total=total)
        yield lambda amount: bars.advance(bar, amount)


def terminal_bars() -> Progress:
    """Bars on stderr that vanish when their `with` block ends."""
    columns = ("{task.description}", BarColumn(), TaskProgressColumn(), TimeElapsedColumn())
    return Progress(*columns, console=Console(stderr=True), transient=True)
