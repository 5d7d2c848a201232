from itertools import combinations

import numpy as np
from matplotlib.text import Text

from gbmlbench.report.figures.point_names import name_points
from gbmlbench.report.figures.style import plot_area

NAMES = ["xcs", "ucs", "holland", "gabil", "gassist", "sia", "biohel", "logenpro", "neighbours", "forest"]


def named(points):
    figure, axes = plot_area(5.6, 3.8)
    axes.set(xlim=(0, 1), ylim=(0, 1))
    done = name_points(axes, points)
    figure.draw_without_rendering()
    return done, axes


def test_crowded_names_hide_neither_each_other_nor_a_point():
    places = np.random.default_rng(0).normal(0.7, 0.06, (len(NAMES), 2))
    done, axes = named(dict(zip(NAMES, map(tuple, places), strict=True)))
    boxes = [Text.get_window_extent(text) for text in axes.texts]
    assert (done, [text.get_text() for text in axes.texts]) == (True, NAMES)
    assert not any(first.overlaps(second) for first, second in combinations(boxes, 2))
    assert not any(box.count_contains(axes.transData.transform(places)) for box in boxes)


def test_no_name_is_written_unless_all_find_room():
    done, axes = named({f"variant-{number}": (0.5, 0.5) for number in range(40)})
    assert (done, list(axes.texts)) == (False, [])
