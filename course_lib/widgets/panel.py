"""What every interactive widget shares: a live form, a static form, and errors that are shown."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import cached_property
from typing import Any

import IPython.display
import ipywidgets

from course_lib.display import LIVE_WIDGET, in_notebook
from course_lib.views import fragment, render, stylesheet

display: Any = IPython.display.display


class Panel(ABC):
    """Shown as two outputs, because a reopened notebook would replace a single one with an error.

    The stylesheet hides the static one for as long as the live one works.
    """

    _saved: Any = None

    @abstractmethod
    def _controls(self) -> list[Any]:
        """The live form's widgets, from top to bottom."""

    @abstractmethod
    def _repr_html_(self) -> str:
        """The static form."""

    @cached_property
    def widget(self) -> Any:
        """The live form, for use in a layout of your own."""
        style = ipywidgets.HTML(stylesheet(), layout={"display": "none"})
        return ipywidgets.VBox([style, *self._controls()]).add_class("ck-live")

    def _ipython_display_(self) -> None:
        if not in_notebook():
            print(repr(self))
            return
        display({LIVE_WIDGET: self.widget._repr_mimebundle_()[LIVE_WIDGET]}, raw=True)
        self._saved = display(self._static(), raw=True, display_id=True)

    def _save(self) -> None:
        """Bring the static form up to date. It stays in the cell that showed the panel."""
        if self._saved:
            self._saved.update(self._static(), raw=True)

    def _static(self) -> dict[str, str]:
        html = self._repr_html_().replace('class="ck ', 'class="ck ck-static ', 1)
        return {"text/html": html, "text/plain": repr(self)}


def html(template: str, **values: Any) -> str:
    """For the inside of a panel, which has the stylesheet already."""
    return f'<div class="ck">{fragment(template, **values)}</div>'


def error_html(error: BaseException, *, whole: bool = False) -> str:
    return (render if whole else html)("error", kind=type(error).__name__, text=str(error))


def or_error(draw: Callable[[], str]) -> str:
    """Jupyter would hide an error in a widget's callback in its log, so it is drawn in place."""
    try:
        return draw()
    except Exception as error:
        return error_html(error)


def heading(title: str, hint: str = "") -> Any:
    return ipywidgets.HTML(html("heading", title=title, hint=hint))


def button(label: str, action: Callable[[], object], *, primary: bool = False) -> Any:
    made = ipywidgets.Button(description=label, button_style="primary" if primary else "")
    made.on_click(lambda _: action())
    return made


def labelled(label: str, width: str = "auto") -> dict[str, Any]:
    """Keywords for a control whose label is never cut short."""
    return {"description": label, "style": {"description_width": "initial"}, "layout": {"width": width}}


def in_background(work: Callable[[], object]) -> threading.Thread:
    thread = threading.Thread(target=work, daemon=True)
    thread.start()
    return thread
