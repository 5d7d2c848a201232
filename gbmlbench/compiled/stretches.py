"""Hash and compare a stretch of genes, for memos. A hash decides where a thing is kept, never a result."""

from typing import Any

import numpy as np

from gbmlbench.compiled.arrays import Floats
from gbmlbench.compiled.decorators import compiled, compiled_for
from gbmlbench.compiled.lanes import WIDTH, Lanes, load, load_some, nonzero, repeat, total

_GOLDEN = 0x9E3779B97F4A7C15
_LOW_HALF = (1 << 32) - 1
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
    state, multipliers = repeat(0), load(_MULTIPLIERS, 0)
    while count > WIDTH:
        state = state + _stirred(load(values, start), multipliers)
        start, count, multipliers = start + WIDTH, count - WIDTH, multipliers + load(_STEPS, 0)
    word = total(state + _stirred(load_some(values, start, count), multipliers))
    return int((word >> 40 ^ word >> 20) & 0xFFFF)


@compiled
def _stirred(lanes: Lanes, multipliers: Lanes) -> Any:
    """Both factors have 32 bits, since only AVX-512 multiplies whole words."""
    return ((lanes ^ lanes >> repeat(32)) & repeat(_LOW_HALF)) * (multipliers & repeat(_LOW_HALF))


@compiled
def same(first: Floats, start: int, second: Floats, other: int, count: int) -> bool:
    """Whether two stretches of `count` values have the same bits."""
    changed = repeat(0)
    while count > WIDTH:
        changed = changed | load(first, start) ^ load(second, other)
        start, other, count = start + WIDTH, other + WIDTH, count - WIDTH
    return bool(nonzero(changed | load_some(first, start, count) ^ load_some(second, other, count)) == 0)
