"""Charts as transparent pictures in a grey ink, which read on a light or a dark page and on GitHub."""

import base64
import io
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from html import escape
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.figure import Figure

INK, LINE = "#7b7b7b", "#88888840"
BLUE, SKY, ORANGE, GREEN, RED, PINK = "#0072b2", "#56b4e9", "#e69f00", "#009e73", "#d55e00", "#cc79a7"
WIDTH_INCHES, PIXELS_PER_INCH = 8.6, 100
STYLE: Any = {
    **dict.fromkeys(["text.color", "axes.labelcolor", "xtick.color", "ytick.color"], INK),
    **dict.fromkeys(["axes.edgecolor", "grid.color"], LINE),
    **dict.fromkeys(["axes.spines.top", "axes.spines.right", "axes.spines.left", "legend.frameon"], False),
    **dict.fromkeys(["xtick.major.size", "ytick.major.size", "xtick.minor.size", "ytick.minor.size"], 0),
    "axes.axisbelow": True,
    "axes.titlelocation": "left",
    "axes.titlesize": 10,
    "axes.titleweight": "bold",
    "font.size": 9,
    "text.parse_math": False,  # a job's name is text, dollar signs and all
}


@dataclass(frozen=True, repr=False)
class Chart:
    """A picture, a description that is the same on every run, and the numbers that were drawn."""

    png: bytes
    text: str
    data: Any

    @classmethod
    def of(cls, figure: Figure, text: str, data: Any) -> Chart:
        picture = io.BytesIO()
        figure.savefig(picture, format="png", dpi=1.5 * PIXELS_PER_INCH, transparent=True)
        return cls(picture.getvalue(), text, data)

    def save(self, path: Path | str) -> None:
        """Write the picture as a PNG file."""
        Path(path).expanduser().write_bytes(self.png)

    @property
    def tag(self) -> str:
        """As an `img`, for the inside of a panel."""
        source = f"data:image/png;base64,{base64.b64encode(self.png).decode()}"
        return f'<img alt="{escape(self.text)}" style="width:100%" src="{source}">'

    def _repr_png_(self) -> tuple[bytes, dict[str, Any]]:
        return self.png, {"width": round(WIDTH_INCHES * PIXELS_PER_INCH), "alt": self.text}

    def __repr__(self) -> str:
        return self.text


@contextmanager
def drawing(height_inches: float) -> Iterator[Figure]:
    with matplotlib.rc_context(STYLE):
        yield Figure((WIDTH_INCHES, height_inches), layout="constrained")
