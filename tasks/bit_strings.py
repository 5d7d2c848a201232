"""Fitness functions on bit strings, and bandits."""

from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from gbmlbench.data.search import MAX_BITS, BanditTask, BitStringTask, Term
from gbmlbench.errors import SettingError
from gbmlbench.registry import tasks
from gbmlbench.settings import Count, NonNegative

Size = Annotated[int, Field(ge=1, le=MAX_BITS)]
Mean = Annotated[float, Field(ge=-1e12, le=1e12)]
MAX_ARMS = 4096


@tasks.register("royal-road")
def royal_road(
    variant: Literal[1, 2] = 1, blocks: Size = 8, block_size: Size = 8, max_evaluations: Count = 256_000
) -> BitStringTask:
    """Royal Road: a block of ones pays its length; in variant 2 so do aligned pairs, fours and so on."""
    length = _length(blocks, block_size)
    bonuses, half = [], block_size
    while variant == 2 and half < length:
        # A last group without a second half would only repeat a term of the level below.
        starts = range(0, length - half, 2 * half)
        bonuses += [_all_ones(start, min(2 * half, length - start)) for start in starts]
        half *= 2
    basic = tuple(_all_ones(start, block_size) for start in range(0, length, block_size))
    return BitStringTask(basic, tuple(bonuses), max_evaluations, "royal-road")


royal_road.usual_sizes = (1, 2)  # type: ignore[attr-defined]


@tasks.register("onemax")
def onemax(bits: Size = 64, max_evaluations: Count = 256_000) -> BitStringTask:
    """OneMax: the number of ones."""
    return BitStringTask(tuple(_all_ones(bit, 1) for bit in range(bits)), (), max_evaluations, "onemax")


@tasks.register("trap")
def trap(
    block_size: Annotated[int, Field(ge=2, le=MAX_BITS)] = 4,
    blocks: Size = 8,
    max_evaluations: Count = 256_000,
) -> BitStringTask:
    """Deceptive trap: k ones in a block of k pay k, and otherwise u ones pay k - 1 - u."""
    payoffs = tuple(map(float, [*range(block_size - 1, -1, -1), block_size]))
    starts = range(0, _length(blocks, block_size), block_size)
    return BitStringTask(tuple(Term(start, payoffs) for start in starts), (), max_evaluations, "trap")


@tasks.register("bandit")
def bandit(
    arms: Annotated[int, Field(ge=2, le=MAX_ARMS)] | None = None,
    means: Annotated[list[Mean], Field(min_length=2, max_length=MAX_ARMS)] | None = None,
    deviation: Annotated[NonNegative, Field(le=1e12)] = 1.0,
    trials: Count = 10_000,
) -> BanditTask:
    """Bandit: arms with normal payoffs, whose means are by default evenly spaced from 1 to 1.5."""
    if means is None:
        means = np.linspace(1.0, 1.5, arms or 2).tolist()
    if arms not in (None, len(means)):
        raise SettingError("means", f"should have one number for each of the {arms} arms, not {len(means)}")
    return BanditTask(tuple(means), deviation, trials)


bandit.usual_sizes = (2, 8)  # type: ignore[attr-defined]


def _all_ones(start: int, size: int) -> Term:
    return Term(start, (0.0,) * size + (float(size),))


def _length(blocks: int, block_size: int) -> int:
    if blocks * block_size > MAX_BITS:
        raise SettingError("blocks", f"{blocks:,} blocks of {block_size:,} are more than {MAX_BITS:,} bits")
    return blocks * block_size
