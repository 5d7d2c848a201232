"""Hash and compare a stretch of genes, for memos. A hash decides where a thing is kept, never a result."""

from typing import Any

import numpy as np

from gbmlbench.compiled.arrays import Floats
from gbmlbench.compiled.decorators import compiled, compiled_for
from gbmlbench.compiled.lanes import WIDTH, Lanes, load, load_some, nonzero, repeat, total

_GOLDEN = 0x9E3779B97F4A7C15
_NOISE = np.random.SeedSequence(0).generate_state(2 * WIDTH, np.uint64).view(np.int64)
_MULTIPLIERS, _STEPS = _NOISE[:WIDTH] | 1, _NOISE[WIDTH:] << 1


def _plain_digest_one(value: float) -> int:
    word = int(np.float64(value).view(np.uint64))
    return (word ^ word >> 32) * _GOLDEN >> 48 & 0xFFFF


@compiled_for(_plain_digest_one)
def digest_one(value: float) -> int:
    """A hash of one value, in 16 bits."""
    word = np.float64(value).view(np.uint64)
    return int(np.int64((word ^ word >> np.uint64(32)) * np.uint64(_GOLDEN) >> np.uint64(48)))


@compiled
def digest(values: Floats, start: int, count: int) -> int:
    """A hash of `count` values, in 16 bits."""
    multipliers = load(_MULTIPLIERS, 0)
    state = _stirred(load_some(values, start, count), multipliers)
    while count > WIDTH:
        start, count, multipliers = start + WIDTH, count - WIDTH, multipliers + load(_STEPS, 0)
        state = state + _stirred(load_some(values, start, count), multipliers)
    return int(total(state) >> 48 & 0xFFFF)


@compiled
def _stirred(lanes: Lanes, multipliers: Lanes) -> Any:
    return (lanes ^ lanes >> repeat(32)) * multipliers


@compiled
def same(first: Floats, start: int, second: Floats, other: int, count: int) -> bool:
    """Whether two stretches of `count` values have the same bits."""
    changed = load_some(first, start, count) ^ load_some(second, other, count)
    while count > WIDTH:
        start, other, count = start + WIDTH, other + WIDTH, count - WIDTH
        changed = changed | load_some(first, start, count) ^ load_some(second, other, count)
    return bool(nonzero(changed) == 0)
