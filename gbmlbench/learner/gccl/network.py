"""REGAL's network for one class: nodes that trade migrants, and a supervisor that keeps the best cover."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from gbmlbench.compiled import Floats, Ints, Rng, Words, bits, compiled
from gbmlbench.credit.coverage import CoverageFilter
from gbmlbench.ga import Meter
from gbmlbench.ga.demes import Demes
from gbmlbench.learner.gccl.suffrage import Node


class Cover(NamedTuple):
    """Rules, one a row."""

    rules: Floats
    fitness: Floats
    rows: Words  #: Those that each rule matches.

    @staticmethod
    def joined(covers: list["Cover"]) -> "Cover":
        return Cover._make(map(np.concatenate, zip(*covers, strict=True)))


@dataclass
class Network:
    """Learns one class against the rest."""

    node: Node
    demes: Demes
    migration_rate: float
    positives: Words
    cover: Cover
    assigned: Words  #: The positive rows that vote in each node.

    @staticmethod
    def of(node: Node, nodes: int, migration_rate: float, label: int) -> "Network":
        node.pool.genes[:, -1] = label
        positives = node.judge.rows.of_class[label]
        nothing = Cover(node.pool.genes[:0], np.zeros(0), node.covered[:0])
        demes = Demes.of(node.pool, nodes)
        return Network(node, demes, migration_rate, positives, nothing, np.tile(positives, (nodes, 1)))

    def run(self, generations: int, meter: Meter, rng: Rng) -> None:
        """Evolve every node, and then let the supervisor act."""
        spent, voters = meter.spent(), np.zeros_like(self.node.judge.rows.labels)
        _evolve(self.node, self.demes, self.assigned, voters, self.migration_rate, generations, meter, rng)
        if meter.spent() > spent:
            self.supervise()

    def supervise(self) -> None:
        """Build a greedy cover from the last one and all nodes' rules, and share out its positives."""
        pool, nodes = self.node.pool, len(self.assigned)
        members = (self.demes.home(0) if nodes > 1 else 0) + np.arange(nodes * pool.size())
        members = members[np.isfinite(pool.fitness[members])]
        slots = pool.slots[members]
        evolved = Cover(pool.genes[slots], pool.fitness[members], self.node.covered[slots])
        offered = Cover.joined([self.cover, evolved])
        merit = offered.fitness * np.bitwise_count((offered.rows & self.positives).view(np.uint64)).sum(
            axis=1
        )
        order, free = np.argsort(-merit, kind="stable"), self.positives.copy()
        kept = order[: _keep_winners(order, offered.rows, self.positives, free)]
        self.cover = Cover._make(each[kept] for each in offered)
        for node in range(nodes):
            # With fewer rules than nodes, several nodes refine the same rule.
            own = self.cover.rows[node % max(1, len(kept)) :: nodes]
            self.assigned[node] = np.bitwise_or.reduce(own, axis=0) & self.positives | free


@compiled
def _keep_winners(order: Ints, rows: Words, positives: Words, free: Words) -> int:
    """Move to the front of `order` the rules that cover a positive which no earlier one does."""
    kept = 0
    for rule in order:
        if CoverageFilter(True).claim(rows[rule], positives, free):
            order[kept] = rule
            kept += 1
    return kept


@compiled
def _evolve(
    node: Node,
    demes: Demes,
    assigned: Words,
    voters: Ints,
    migration_rate: float,
    generations: int,
    meter: Meter,
    rng: Rng,
) -> None:
    """The nodes form a ring. They start with empty places, which cover nothing, so that voters seed."""
    size, nodes = node.pool.size(), demes.number()
    for _ in range(generations):
        for deme in range(nodes):
            demes.swap(deme)
            for _ in range(int(migration_rate * size + 0.5) if nodes > 1 else 0):
                node.duplicate(demes.home((deme + 1) % nodes) + rng.below(size), rng.below(size))
            node.step(voters[: bits.members(assigned[deme], voters)], meter, rng)
            demes.swap(deme)
            if meter.exhausted():
                return
