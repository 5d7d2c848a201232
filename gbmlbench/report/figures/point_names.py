"""Write each point's name beside it, where it hides no other name and no point."""

import math
from collections.abc import Iterator

import numpy as np
from matplotlib.axes import Axes
from matplotlib.transforms import Bbox

from gbmlbench.report.figures.style import GREY
from gbmlbench.report.wording import visible

_LONGEST = 16  # Characters.
_TYPE, _LETTER, _MARKER = 8, 4.9, 6  # Points: the type's size, a letter's width and a marker's radius.
_DISTANCES = (8, 18, 30, 44)  # Points. Beyond the first, a line leads to the name.
_DEGREES = (0, 180, 90, 270, 45, 315, 135, 225)


def name_points(axes: Axes, points: dict[str, tuple[float, float]]) -> bool:
    """Return False, and write nothing, if some name is too long or finds no room."""
    axes.autoscale_view()
    scale = 72 / axes.figure.dpi
    centres = axes.transData.transform(list(points.values())) * scale
    frame = Bbox(axes.bbox.get_points() * scale).padded(_MARKER)
    taken = [Bbox(np.array([centre - _MARKER, centre + _MARKER])) for centre in centres]
    offsets = {}
    for name, (x, y) in zip(points, centres, strict=True):
        free = (
            (box, distance)
            for box, distance in _places(x, y, _LETTER * len(visible(name)))
            if not box.count_overlaps(taken) and frame.count_contains(box.corners()) == 4
        )
        if len(visible(name)) > _LONGEST or (place := next(free, None)) is None:
            return False
        box, distance = place
        taken.append(box)
        offsets[name] = (box.x0 + box.x1) / 2 - x, (box.y0 + box.y1) / 2 - y, distance
    for name, (right, up, distance) in offsets.items():
        line = {"arrowstyle": "-", "color": GREY, "linewidth": 0.6, "shrinkA": 0, "shrinkB": 4}
        axes.annotate(
            visible(name),
            points[name],
            (right, up),
            textcoords="offset points",
            ha="center",
            va="center",
            fontsize=_TYPE,
            arrowprops=line if distance > _DISTANCES[0] else None,
            bbox={"facecolor": "white", "linewidth": 0, "pad": 0.3},
        )
    return True


def _places(x: float, y: float, width: float) -> Iterator[tuple[Bbox, int]]:
    """Boxes around a point, the nearest first."""
    height = _TYPE + 1
    for distance in _DISTANCES:
        for angle in map(math.radians, _DEGREES):
            right, up = round(math.cos(angle)), round(math.sin(angle))
            left = x + distance * math.cos(angle) + (right - 1) * width / 2
            bottom = y + distance * math.sin(angle) + (up - 1) * height / 2
            yield Bbox.from_bounds(left, bottom, width, height), distance
