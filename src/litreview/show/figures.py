"""Figures in one style, shown as PNG (which every notebook viewer keeps) and as SVG."""

from base64 import b64encode
from dataclasses import dataclass, field
from io import BytesIO
from typing import Any

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler

# Paul Tol's "muted" colours, which stay apart for colour-blind readers, and three more.
PALETTE = (
    "#332288",
    "#CC6677",
    "#117733",
    "#E69F00",
    "#56B4E9",
    "#882255",
    "#44AA99",
    "#999933",
    "#AA4499",
    "#0072B2",
    "#D55E00",
    "#6B4C2A",
)
GREY = "#B9BEC4"
STYLE: Any = {
    "font.family": "sans-serif",
    "font.sans-serif": ["DejaVu Sans", "Verdana", "Arial"],
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": "#777777",
    "axes.titley": 1.0,  # or every drawing measures the ticks again to place a title
    "axes.prop_cycle": cycler(color=PALETTE),
    "legend.frameon": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "litreview",  # the same figure gives the same file
}


def new_figure(width: float = 7.0, height: float = 3.5) -> tuple[Figure, Axes]:
    """A figure, in inches, that pyplot does not know of and so does not show twice."""
    with mpl.rc_context(STYLE):
        figure = Figure(figsize=(width, height), layout="constrained")
        return figure, figure.add_subplot()


@dataclass(frozen=True)
class Picture:
    """A drawn figure as a cell's output. `details` are for the site, such as a map's scale."""

    png: bytes = field(repr=False)
    svg: str = field(repr=False)
    caption: str
    details: dict[str, Any] = field(repr=False)

    def _repr_mimebundle_(self, **_: Any) -> tuple[dict[str, str], dict[str, Any]]:
        data = {"image/png": b64encode(self.png).decode(), "image/svg+xml": self.svg}
        return data, {"litreview": {"caption": self.caption, **self.details}}


def picture(figure: Figure, caption: str = "", **details: Any) -> Picture:
    png, svg = BytesIO(), BytesIO()
    with mpl.rc_context(STYLE):
        if engine := figure.get_layout_engine():
            engine.execute(figure)
        figure.set_layout_engine(None)  # with one, each savefig would draw twice
        figure.savefig(png, format="png", dpi=100, metadata={"Software": None})
        figure.savefig(svg, format="svg", dpi=200, metadata={"Date": None, "Creator": None})
    return Picture(png.getvalue(), svg.getvalue().decode(), caption, details)
