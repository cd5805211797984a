"""A replication's figures: the effect on every seed, and the curves with their intervals."""

from dataclasses import astuple
from textwrap import fill

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullLocator

from litreview.replications.record import Record
from litreview.replications.verdicts import supported_range
from litreview.replications.wording import capitalised, in_own_units, number
from litreview.show.figures import PALETTE, STYLE, Picture, new_figure, picture

_DASHES = ("-", "--", "-.", ":")


def _plain_ticks(axis: Axis) -> None:
    """Ordinary numbers, which read better than powers of ten and need no typesetting."""
    axis.set_major_formatter(FuncFormatter(lambda value, _: number(value)))
    axis.set_minor_locator(NullLocator())
    low, high = axis.get_view_interval()
    if axis.get_scale() != "log" or high / low < 8:
        axis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
    else:
        axis.set_major_locator(LogLocator(subs=(1, 2, 5) if high / low < 200 else (1,), numticks=9))


def _place_labels(axes: Axes) -> None:
    """At fixed distances, or every drawing would measure the ticks twice."""
    inch = axes.figure.dpi / axes.bbox.height
    axes.xaxis.set_label_coords(0.5, -0.27 * inch)
    if not axes.get_ylabel():
        axes.yaxis.set_label_coords(0, 0.5)


def effect(record: Record) -> Picture | None:
    """The headline claim: each seed's effect, the interval, and where support begins."""
    if not record.claims:
        return None
    claim, interval = record.claims[0].comparison, record.claims[0].interval
    arms = record.measurements[claim.measure]
    effects, label = np.array(arms[claim.arm]), f"{capitalised(claim.measure)}: {claim.arm}"
    if isinstance(claim.versus, str):
        effects = effects / arms[claim.versus] if claim.ratio else effects - arms[claim.versus]
        label += f" {'÷' if claim.ratio else '−'} {claim.versus}"
    mean, low, high, start, end, neutral = (
        in_own_units(claim, value)
        for value in (*astuple(interval), *supported_range(claim), 1 if claim.ratio else 0)
    )

    figure, axes = new_figure(7, 1.8)
    figure.set_layout_engine(None)  # fixed margins are quicker, and a build draws many of these
    axes.set_position((0.21, 0.36, 0.75, 0.61))
    axes.plot(effects, np.linspace(-0.25, 0.25, len(effects)), "o", ms=4, alpha=0.5, mew=0)
    axes.plot([low, high], [1, 1], "|-", color=PALETTE[0], ms=10, lw=2)
    axes.plot(mean, 1, "o", color=PALETTE[0], ms=5)
    axes.axvline(neutral, color="#555555", lw=0.8, ls="--")
    axes.plot([start, end], [0, 0], alpha=0)  # keeps a finite margin in view
    if claim.ratio:
        axes.set_xscale("log")
    left, right = axes.get_xlim()
    axes.axvspan(max(start, left), min(end, right), color=PALETTE[2], alpha=0.12, lw=0)
    axes.set_xlabel(fill(label, 80))
    _place_labels(axes)
    axes.set(xlim=(left, right), ylim=(-0.6, 1.5))
    axes.set_yticks([0, 1], ["Each seed", "Mean, 95% interval"])
    _plain_ticks(axes.xaxis)
    reading = "The claim is supported if the whole interval lies in the shaded range."
    dashed = "no difference" if isinstance(claim.versus, str) else "the reference"
    return picture(figure, f"{reading} The dashed line marks {dashed}.")


def curves(record: Record) -> Picture | None:
    """All curves in one figure, where an arm keeps its colour from panel to panel."""
    if not record.plots:
        return None
    columns = min(len(record.plots), 2)
    rows = -(-len(record.plots) // columns)
    arms = list(dict.fromkeys(arm for plot in record.plots for arm in plot.arms))
    across = max(90 // (max(map(len, arms)) + 7), 1)  # the figure is 90 characters wide
    legend_height = 0.2 + 0.2 * -(-len(arms) // across)
    height = legend_height + 2.9 * rows
    figure, first = new_figure(7, height)
    figure.set_layout_engine(None)
    margins = {"left": 0.135, "right": 0.95, "bottom": 0.5 / height, "wspace": 0.42, "hspace": 0.27}
    grid = figure.add_gridspec(rows, columns, top=1 - legend_height / height, **margins)
    first.set_subplotspec(grid[0])
    with rc_context(STYLE):
        panels = [first, *(figure.add_subplot(grid[i]) for i in range(1, len(record.plots)))]
    lines = {}
    for axes, plot in zip(panels, record.plots, strict=True):
        for arm, band in plot.arms.items():
            place = arms.index(arm)
            colour, dashes = PALETTE[place % len(PALETTE)], _DASHES[place % len(_DASHES)]
            axes.fill_between(band.x, band.low, band.high, color=colour, alpha=0.15, lw=0)
            (lines[capitalised(arm)],) = axes.plot(band.x, band.mean, dashes, color=colour)
        if plot.curve.log_x:
            axes.set_xscale("log")
        if plot.curve.log_y:
            axes.set_yscale("log")
        axes.set_xlabel(capitalised(plot.curve.x))
        axes.set_ylabel(fill(capitalised(plot.curve.measure), 36))
        _plain_ticks(axes.xaxis)
        _plain_ticks(axes.yaxis)
        _place_labels(axes)
    with rc_context(STYLE):
        figure.legend(lines.values(), lines.keys(), loc="upper center", ncols=across)
    reading = f"Means over {len(record.seeds)} seeds, with 95% intervals."
    if any(plot.curve.log_y for plot in record.plots):
        reading += " On a logarithmic axis the mean is geometric."
    return picture(figure, reading)
