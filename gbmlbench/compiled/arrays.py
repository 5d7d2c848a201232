"""Array types, and what NumPy would do for compiled code if it did not allocate."""

from typing import Any

import numpy as np
from numba import literal_unroll
from numpy.typing import NDArray

from gbmlbench.compiled.decorators import compiled, compiled_for

# Floats are 64-bit throughout: NumPy and Numba promote 32-bit ones differently, and a run must give the
# same result as plain Python.
Floats = NDArray[np.float64]  #: An array of 64-bit floats.
Ints = NDArray[np.int64]  #: An array of 64-bit integers.
Words = NDArray[np.int64]  #: A bitset, 64 members a word.
Cells = NDArray[np.int16]  #: Examples, as the grid cell of each attribute.


@compiled
def natural(index: int) -> int:
    """The same index, which must not be negative. Compiled code then skips that check at each use."""
    return int(index) & (1 << 62) - 1


@compiled
def copy(source: NDArray[Any], target: NDArray[Any]) -> None:
    """Copy `source` to the start of `target`."""
    for i in range(len(source)):
        target[i] = source[i]


@compiled
def unpack(values: tuple[float, ...], target: Floats) -> None:
    """Copy a tuple, which may mix integers and floats, to the start of `target`."""
    position = 0
    for value in literal_unroll(values):
        target[position] = value
        position += 1  # noqa: SIM113 (Numba cannot unroll `enumerate`)


@compiled
def fill(target: NDArray[Any], value: float) -> None:
    """Set every element."""
    for i in range(len(target)):
        target[i] = value


@compiled
def equal(first: NDArray[Any], second: NDArray[Any]) -> bool:
    """Whether two arrays of one length hold the same."""
    differences = 0
    for i in range(len(first)):
        differences += first[i] != second[i]
    return differences == 0


@compiled
def swap(first: NDArray[Any], second: NDArray[Any], start: int, stop: int) -> None:
    """Exchange positions `start` up to `stop` between two arrays."""
    for i in range(start, stop):
        first[i], second[i] = second[i], first[i]


@compiled
def highest(values: NDArray[Any]) -> int:
    """The position of the first maximum."""
    best = 0
    for i in range(1, len(values)):
        if values[i] > values[best]:
            best = i
    return best


@compiled
def lowest(values: NDArray[Any]) -> int:
    """The position of the first minimum."""
    best = 0
    for i in range(1, len(values)):
        if values[i] < values[best]:
            best = i
    return best


@compiled
def count_below(ascending: Floats, limit: float) -> int:
    """How many of the sorted values, at least one, are less than `limit`."""
    start, size = 0, len(ascending)
    while size > 1:
        half = size >> 1
        start += half if ascending[natural(start + half - 1)] < limit else 0
        size -= half
    return start + (1 if ascending[start] < limit else 0)


@compiled
def sort_descending(order: Ints, keys: Floats, scratch: Ints) -> None:
    """Sort `order` by falling `keys[order]`, keeping ties in place."""
    size, width = len(order), 1
    while width < size:
        copy(order, scratch)
        for start in range(0, size - width, 2 * width):
            left, middle, right, stop = start, start + width, start + width, min(start + 2 * width, size)
            for i in range(start, stop):
                if right == stop or (left < middle and keys[scratch[left]] >= keys[scratch[right]]):
                    order[i] = scratch[left]
                    left += 1
                else:
                    order[i] = scratch[right]
                    right += 1
        width *= 2


def _scramble(word: Any, position: Any) -> Any:
    word = word ^ (word >> np.uint64(32)) ^ (position * np.uint64(0x9E3779B97F4A7C15))
    word *= np.uint64(0xBF58476D1CE4E5B9)
    return word ^ (word >> np.uint64(29))


_scrambled = compiled(_scramble)


def _plain_bucket(values: Floats, buckets: int) -> int:
    words = _scramble(values.view(np.uint64), np.arange(1, len(values) + 1, dtype=np.uint64))
    return (int(words.sum()) & 0xFFFFFFFF) * buckets >> 32


@compiled_for(_plain_bucket)
def bucket(values: Floats, buckets: int) -> int:
    """A hash of the values, below `buckets`."""
    total = np.uint64(0)
    for i in range(len(values)):
        total += _scrambled(np.float64(values[i]).view(np.uint64), np.uint64(i + 1))
    return int(np.int64(total & np.uint64(0xFFFFFFFF))) * buckets >> 32
