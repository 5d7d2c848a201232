"""Learning curves in small panels. `bands` has the columns of `stats.curve_bands`."""

import math
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from gbmlbench.report.figures.panels import panel_grid
from gbmlbench.report.figures.style import (
    drawing,
    legend_below,
    look,
    plain_log_ticks,
)

_PANEL, _CROWDED_PANEL = (1.75, 1.3), (2.5, 2.3)  # Inches.
_MOST_BANDS = 7  # More would hide the lines.


@drawing
def curves_by_algorithm(bands: pd.DataFrame, order: list[str], metric_label: str) -> Figure:
    """A panel for each algorithm, with the others in grey behind it."""
    curves = {name: _corners(curve) for name, curve in bands.groupby("algorithm")}
    figure, panels = _panels(
        [name for name in order if name in curves], bands, metric_label, _PANEL, share_y=True
    )
    for name, axes in panels.items():
        for other in curves.values():
            axes.step(other["matches"], other["mean"], where="post", color="#ccd2d8", linewidth=0.7, zorder=1)
        _curve(axes, curves[name], look(order.index(name)) | {"linestyle": "-"}, band=True)
    return figure


@drawing
def curves_by_task(bands: pd.DataFrame, order: list[str], metric_label: str) -> Figure:
    """A panel for each task."""
    drawn = set(bands["algorithm"])
    size = _PANEL if len(drawn) <= _MOST_BANDS else _CROWDED_PANEL
    figure, panels = _panels(list(bands["task"].unique()), bands, metric_label, size, share_y=False)
    looks = {name: look(position) for position, name in enumerate(order) if name in drawn}
    for (task, algorithm), curve in bands.groupby(["task", "algorithm"]):
        _curve(panels[str(task)], _corners(curve), looks[str(algorithm)], band=len(looks) <= _MOST_BANDS)
    columns = _columns(len(panels))
    legend_below(
        list(panels.values())[(len(panels) - 1) // columns * columns], looks, max(4.0, 2.1 * columns)
    )
    return figure


def _corners(curve: pd.DataFrame) -> pd.DataFrame:
    """The same steps without the points at which nothing changes, which would only fill the file."""
    changes = curve[["mean", "lower", "upper"]].diff().ne(0).any(axis=1)
    changes.iloc[-1] = True
    return curve[changes]


def _curve(axes: Axes, curve: pd.DataFrame, style: dict[str, Any], *, band: bool) -> None:
    ends = [0, len(curve) - 1]
    axes.step(
        curve["matches"], curve["mean"], where="post", linewidth=1.3, markersize=3.5, markevery=ends, **style
    )
    if band:
        shade = {"color": style["color"], "alpha": 0.2, "linewidth": 0}
        axes.fill_between(curve["matches"], curve["lower"], curve["upper"], step="post", **shade)


def _columns(count: int) -> int:
    return 2 if count == 4 else min(count, 3 if count <= 12 else 4)


def _panels(
    names: list[str], bands: pd.DataFrame, metric_label: str, size: tuple[float, float], *, share_y: bool
) -> tuple[Figure, dict[str, Axes]]:
    low, high = math.log10(bands["matches"].min()), math.log10(bands["matches"].max())
    decades = range(math.floor(low), math.ceil(high) + 1)
    ticks = [10.0**power for power in decades[:: math.ceil(len(decades) / 4)]]
    figure, panels = panel_grid(names, _columns(len(names)), size, ("Matches", metric_label), share_y=share_y)
    for axes in panels.values():
        axes.set_xscale("log")
        plain_log_ticks(axes.xaxis, ticks)
        axes.set_xlim(10.0 ** (decades[0] - 0.2), 10 ** (high + 0.3))
    return figure, panels
