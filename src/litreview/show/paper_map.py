"""The map of the papers: a point per paper, coloured by area, with the topics named."""

import textwrap
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from litreview.analysis.facets import commonest_first
from litreview.show.figures import GREY, PALETTE, Picture, new_figure, picture
from litreview.show.html import Html, say
from litreview.show.prose import plain_text
from litreview.workspace.review import Review

_WIDTH, _HEIGHT = 8.0, 5.8  # inches, without the legend
_LABEL_POINTS = 7.5
_MOST_LABELS = 36
_VECTOR_POINTS = 5000
_FEWEST_PAPERS = 4
_SPARSE_BELOW = 200


def _densest(points: np.ndarray) -> np.ndarray:
    """The point amid the most others: a topic's mean may lie between two islands."""
    sample = points[:: max(len(points) // 300, 1)]
    distances = np.sort(np.linalg.norm(sample[:, None] - sample, axis=2), axis=1)
    return sample[distances[:, : len(sample) // 2 + 2].sum(axis=1).argmin()]


def _label_topics(axes: Axes, topics: pd.Series, points: np.ndarray, sparse: bool) -> None:
    """Names the largest topics first, each where it hides no other. `points` are in inches."""
    taken = [(*point, 0.05, 0.05) for point in points] if sparse else []
    line = _LABEL_POINTS / 72 * 1.25
    for topic in commonest_first(topics[topics != ""]).index[:_MOST_LABELS]:
        lines = textwrap.wrap(plain_text(topic), 22, max_lines=3, placeholder="…")
        half_w = max(map(len, lines)) * _LABEL_POINTS / 72 * 0.29 + 0.04
        half_h = len(lines) * line / 2 + 0.02
        centre = _densest(points[(topics == topic).to_numpy()])
        up, side = half_h + 0.08, half_w + 0.08
        steps = [(0, 0), (0, up), (0, -up), (side, 0), (-side, 0)]
        steps += [(dx, dy) for dx in (side / 2, -side / 2) for dy in (up, -up)]
        further = [(dx * far, dy * far) for far in (1.5, 2, 2.5) for dx, dy in steps[1:]]
        for step in steps + further * sparse:
            x = float(np.clip(centre[0] + step[0], half_w, _WIDTH - half_w))
            y = float(np.clip(centre[1] + step[1], half_h, _HEIGHT - half_h))
            if all(abs(x - a) > half_w + w or abs(y - b) > half_h + h for a, b, w, h in taken):
                taken.append((x, y, half_w, half_h))
                box = {"boxstyle": "round,pad=.15", "color": "white", "alpha": 0.78, "lw": 0}
                style: Any = {"ha": "center", "va": "center", "parse_math": False, "bbox": box}
                axes.text(x, y, "\n".join(lines), size=_LABEL_POINTS, color="#1c2530", **style)
                break


def _join_topics(axes: Axes, topics: pd.Series, points: np.ndarray) -> None:
    """Joins each topic's papers by the shortest tree, since a few points form no visible cloud."""
    from scipy.sparse.csgraph import minimum_spanning_tree

    for topic in topics[topics != ""].unique():
        own = points[(topics == topic).to_numpy()]
        tree = minimum_spanning_tree(np.linalg.norm(own[:, None] - own, axis=2)).tocoo()
        for edge in zip(tree.row, tree.col, strict=True):
            axes.plot(*own[list(edge)].T, color=GREY, linewidth=0.7, zorder=1)


def _scale(papers: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """Factor and offset that take the papers' coordinates to inches."""
    low, high = papers[["x", "y"]].min().to_numpy(), papers[["x", "y"]].max().to_numpy()
    size = np.array([_WIDTH, _HEIGHT])
    factor = (size - (0.9 if len(papers) < _SPARSE_BELOW else 0.3)) / np.where(
        high > low, high - low, 1
    )
    return factor, size / 2 - factor * (low + high) / 2


def draw_map(papers: pd.DataFrame, marker: tuple[float, float] | None = None) -> Figure:
    """The map, with a star at `marker`."""
    papers = papers.dropna(subset=["x", "y"])
    factor, offset = _scale(papers)
    points = papers[["x", "y"]].to_numpy(float) * factor + offset
    areas = commonest_first(papers["area"]).index
    colours = dict(zip(areas, PALETTE, strict=False))
    names = [textwrap.shorten(plain_text(area), 48, placeholder="…") for area in colours]
    names += ["other areas"] * (len(areas) > len(colours))
    columns = 4 if max(map(len, names)) <= 26 else 2
    legend_height = 0.2 * -(-len(names) // columns) + 0.15

    figure, axes = new_figure(_WIDTH, _HEIGHT + legend_height)
    figure.set_layout_engine("none")
    axes.set_position((0, 0, 1, 1))
    axes.set(xlim=(0, _WIDTH), ylim=(-legend_height, _HEIGHT))
    axes.set_axis_off()
    size = float(np.clip(350 / len(papers) ** 0.5, 1.5, 48)) ** 0.5
    for area in areas:
        axes.plot(
            *points[(papers["area"] == area).to_numpy()].T,
            "o",
            color=colours.get(area, GREY),
            markersize=size,
            markeredgewidth=0,
            alpha=0.85,
            rasterized=len(papers) > _VECTOR_POINTS,
        )
    sparse = len(papers) < _SPARSE_BELOW
    if sparse:
        _join_topics(axes, papers["topic"], points)
    _label_topics(axes, papers["topic"], points, sparse)
    if marker is not None:
        at = np.asarray(marker) * factor + offset
        axes.plot(*at, "*", color="black", markeredgecolor="white", markersize=20, zorder=5)
    dots = [Line2D([], [], marker="o", ls="", color=c) for c in (*colours.values(), GREY)]
    style = {"frameon": False, "fontsize": 8, "handletextpad": 0.1, "borderaxespad": 0}
    legend = axes.legend(dots[: len(names)], names, loc="lower center", ncols=columns, **style)
    for text in legend.get_texts():
        text.set_parse_math(False)
    return figure


def map_of_papers(review: Review) -> Picture | Html:
    papers = review.papers.dropna(subset=["x", "y"])
    if len(papers) < _FEWEST_PAPERS:
        return say(f"A map takes at least {_FEWEST_PAPERS} papers.")
    figure, (factor, offset) = draw_map(papers), _scale(papers)
    # The site finds a paper at `left = a x + b`, `top = c y + d`, as shares of the picture.
    height = figure.get_figheight()
    placing = [factor[0] / _WIDTH, offset[0] / _WIDTH, -factor[1] / height]
    placing.append((_HEIGHT - offset[1]) / height)
    description = "Each point is a paper, coloured by area. The labels name the largest topics."
    description += " Lines join the papers of one topic." * (len(papers) < _SPARSE_BELOW)
    return picture(figure, description, map=[round(float(value), 6) for value in placing])
