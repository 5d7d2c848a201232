"""Functions to approximate. Inputs are uniform in [0, 1)."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from gbmlbench.data.regression import Function, FunctionTask
from gbmlbench.registry import tasks
from gbmlbench.settings import Count, NonNegative

Numbers = NDArray[np.float64]


def _task(name: str, inputs: int, group: str | None = None) -> Callable[[Function], Function]:
    def register(function: Function) -> Function:
        def make(
            train_size: Count = 5_000, test_size: Count = 5_000, noise: NonNegative = 0.0
        ) -> FunctionTask:
            return FunctionTask(function, inputs, train_size, test_size, noise, group or name)

        make.__doc__ = function.__doc__
        tasks.register(name)(make)
        return function

    return register


@_task("sine", 1)
def sine(x: Numbers) -> Numbers:
    """Regression: sin(2πx)."""
    return np.sin(2 * np.pi * x[:, 0])


@_task("four-sines", 1, "sine")
def four_sines(x: Numbers) -> Numbers:
    """Regression: the sum of sin(2πkx) for k from 1 to 4."""
    return np.asarray(np.sin(2 * np.pi * x * np.arange(1, 5)).sum(axis=1))


@_task("diagonal-sine", 2)
def diagonal_sine(x: Numbers) -> Numbers:
    """Regression: sin(2π(x0 + x1)), whose ridges are oblique to every box."""
    return np.asarray(np.sin(2 * np.pi * x.sum(axis=1)))


@_task("crossed-ridge", 2)
def crossed_ridge(x: Numbers) -> Numbers:
    """Regression: two ridges of different widths, with a bump where they cross."""
    a, b = (2 * x.T - 1) ** 2
    return np.asarray(np.max([np.exp(-10 * a), np.exp(-50 * b), 1.25 * np.exp(-5 * (a + b))], axis=0))


@_task("peak", 3)
def peak(x: Numbers) -> Numbers:
    """Regression: a Gaussian bump in three dimensions."""
    return np.asarray(np.exp(-8 * ((x - 0.5) ** 2).sum(axis=1)))


@_task("friedman", 10)
def friedman(x: Numbers) -> Numbers:
    """Regression: Friedman's first function, in which five of ten inputs matter."""
    a, b, c, d, e = x.T[:5]
    return np.asarray(10 * np.sin(np.pi * a * b) + 20 * (c - 0.5) ** 2 + 10 * d + 5 * e)
