"""A figure of small panels, each exactly as large as asked."""

import math

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from gbmlbench.report.figures.style import LINE, label, lines_in


def panel_grid(
    names: list[str],
    columns: int,
    size: tuple[float, float],
    axis_labels: tuple[str, str],
    *,
    share_y: bool = False,
) -> tuple[Figure, dict[str, Axes]]:
    """A titled panel of `size` inches for each name. Only the outer ones get the labels of x and y."""
    titles, rows = [label(name, int(13.5 * size[0])) for name in names], math.ceil(len(names) / columns)
    across = columns * (size[0] + (0.2 if share_y else 0.5))
    down = rows * (size[1] + 0.4 + LINE * lines_in(titles))
    figure, panels = Figure(figsize=(across, down)), dict[str, Axes]()
    for position, (name, title) in enumerate(zip(names, titles, strict=True)):
        row, column = divmod(position, columns)
        place = (column / columns, 1 - (row + 1) / rows, size[0] / across, size[1] / down)
        axes = panels[name] = figure.add_axes(place, sharey=panels.get(names[0]) if share_y else None)
        axes.set_title(title, y=1, pad=4)
        axes.locator_params(axis="y", nbins=4)
        axes.tick_params(labelsize=8, length=3, labelleft=not (share_y and column))
        axes.set_xlabel(axis_labels[0] if position + columns >= len(names) else "", labelpad=2)
        axes.set_ylabel("" if column else label(axis_labels[1], 22))
    return figure, panels
