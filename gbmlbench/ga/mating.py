"""Apply a crossover to genomes of one shape: fixed strings, or lists of any number of equal records."""

from typing import NamedTuple, Protocol

from gbmlbench.compiled import Floats, Ints, Rng, compiled, lanes, part
from gbmlbench.ga.adaptive import Adaptive
from gbmlbench.ga.crossover import Crossover, OnePoint, TwoPoint
from gbmlbench.ga.pool import Pool


class Mating(Protocol):
    def mate(self, pool: Pool, mother: int, father: int, child: int, rng: Rng) -> None:
        """Turn the parents' clones, at `child` and `child + 1`, into their children."""


@part
class Strings(NamedTuple):
    """Genomes of one length."""

    crossover: Crossover
    loci: Ints

    def mate(self, pool: Pool, mother: int, father: int, child: int, rng: Rng) -> None:
        self.crossover.cross(pool.genome(child), pool.genome(child + 1), self.loci, rng)


@part
class PairedLists(NamedTuple):
    """Cross the records that stand at the same place in both lists. Lengths do not change."""

    crossover: Crossover
    loci: Ints  #: Within one record.

    def mate(self, pool: Pool, mother: int, father: int, child: int, rng: Rng) -> None:
        first, second, record = pool.genome(child), pool.genome(child + 1), self.loci[-1]
        for start in range(0, min(len(first), len(second)), record):
            self.crossover.cross(
                first[start : start + record], second[start : start + record], self.loci, rng
            )


@part
class SplicedLists(NamedTuple):
    """Cut each list in any records but at the same offsets, so children hold whole records (GABIL).

    A child that is too long for the pool loses its last records.
    """

    cuts: int
    loci: Ints  #: Within one record.

    def mate(self, pool: Pool, mother: int, father: int, child: int, rng: Rng) -> None:
        first, second, record = pool.genome(mother), pool.genome(father), self.loci[-1]
        start, stop = self.anywhere(len(first), rng), len(first)
        other_start, other_stop = self.at_offset(len(second), start, rng), len(second)
        if self.cuts == 2:
            stop = self.anywhere(len(first), rng)
            start, stop = min(start, stop), max(start, stop)
            if len(second) == record and start % record > stop % record:
                return  # One record has no room for these two offsets in this order.
            other_start, other_stop = 1, 0
            while other_start > other_stop:
                other_start = self.at_offset(len(second), start, rng)
                other_stop = self.at_offset(len(second), stop, rng)
        _join(pool, child, start, second[other_start:other_stop], first[stop:])
        _join(pool, child + 1, other_start, first[start:stop], second[other_stop:])

    def anywhere(self, length: int, rng: Rng) -> int:
        return self.at_offset(length, self.loci[rng.below(len(self.loci) - 1)], rng)

    def at_offset(self, length: int, like: int, rng: Rng) -> int:
        record = self.loci[-1]
        return int(record * rng.below(length // record) + like % record)


@part
class EitherMating(NamedTuple):
    """Let an adaptive crossover choose once for a whole pair of lists."""

    crossover: Adaptive
    first: Mating
    second: Mating

    def mate(self, pool: Pool, mother: int, father: int, child: int, rng: Rng) -> None:
        if self.crossover.choose(rng) == 0:
            self.first.mate(pool, mother, father, child, rng)
        else:
            self.second.mate(pool, mother, father, child, rng)


@compiled
def _join(pool: Pool, child: int, kept: int, middle: Floats, tail: Floats) -> None:
    """Keep the clone's first genes, and append the others."""
    pool.set_length(child, min(kept + len(middle) + len(tail), pool.genes.shape[1]))
    room = pool.genome(child)[kept:]
    for piece in (middle, tail):
        lanes.move(piece[: len(room)], room)
        room = room[len(piece) :]


def for_lists(crossover: Crossover, loci: Ints) -> Mating:
    """Point crossovers splice lists; any other works record by record."""
    if isinstance(crossover, Adaptive):
        return EitherMating(crossover, for_lists(crossover.first, loci), for_lists(crossover.second, loci))
    if isinstance(crossover, OnePoint | TwoPoint):
        return SplicedLists(crossover.cuts, loci)
    return PairedLists(crossover, loci)
