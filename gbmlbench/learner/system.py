"""The Michigan loop: match, cover, act, assign credit, discover, delete."""

from typing import NamedTuple

from gbmlbench.compiled import Cells, Floats, Ints, Rng, bits, compiled, part
from gbmlbench.credit import OnlineCredit
from gbmlbench.credit.online import REWARD
from gbmlbench.ga import Meter
from gbmlbench.learner.deletion import Deletion, choose_victim
from gbmlbench.learner.discovery import NicheGA, Nursery, Subsumption
from gbmlbench.rules import Encoding
from gbmlbench.rules.population import NO_SLOT, Members, Population


@part
class System(NamedTuple):
    """A classifier system. Its methods are the steps of a trial."""

    encoding: Encoding
    credit: OnlineCredit
    ga: NicheGA
    subsumption: Subsumption
    deletion: Deletion
    population_size: int
    min_actions: int
    population: Population
    match_set: Members
    niche: Members
    nursery: Nursery
    sums: Floats

    def trial(self, example: Cells, label: int, rng: Rng) -> None:
        """Learn from one example."""
        population, supervised = self.population, self.credit.is_supervised()
        population.tick()
        population.match(example, self.match_set.bitset)
        while True:
            absent = self.uncovered_label(label) if supervised else self.uncovered_action(rng)
            if absent < 0:
                break
            self.cover(example, absent, rng)
        action = label if supervised else self.random_action(True, rng)
        self.form_niche(action)
        self.credit.update(population, self.match_set, self.niche, REWARD if action == label else 0.0)
        if self.subsumption.in_niche:
            self.subsumption.absorb_niche(population, self.credit, self.niche)
        if self.ga.is_due(population, self.niche):
            self.discover(example, rng)

    def is_advocated(self, action: int) -> bool:
        return bits.count_common(self.match_set.bitset, self.population.of_action[action]) > 0

    def uncovered_label(self, label: int) -> int:
        return -1 if self.is_advocated(label) else label

    def uncovered_action(self, rng: Rng) -> int:
        """An action to cover, or -1 if the match set has enough."""
        advocated = 0
        for action in range(self.encoding.classes):
            advocated += int(self.is_advocated(action))
        return -1 if advocated >= self.min_actions else self.random_action(False, rng)

    def random_action(self, advocated: bool, rng: Rng) -> int:
        """One of the actions that the match set has, or one of those that it lacks."""
        while True:
            action = rng.below(self.encoding.classes)
            if self.is_advocated(action) == advocated:
                return action

    def cover(self, example: Cells, action: int, rng: Rng) -> None:
        rule, mask = self.nursery.children[0], self.nursery.mask
        self.encoding.cover(rule, example, action, rng)
        self.encoding.express(rule, mask)
        if not self.encoding.matches(mask, example):
            raise ValueError("the representation's cover() wrote a condition that rejects its own cell")
        slot = self.population.add(rule, mask)
        self.credit.begin(self.population, slot)
        bits.add(self.match_set.bitset, slot)
        self.make_room(rng)

    def form_niche(self, action: int) -> None:
        advocates = self.population.of_action[action]
        for i in range(len(advocates)):
            self.niche.bitset[i] = self.match_set.bitset[i] & advocates[i]
        self.niche.refresh()

    def discover(self, example: Cells, rng: Rng) -> None:
        """Run the GA in the niche."""
        self.ga.choose_parents(self.population, self.niche, self.nursery, rng)
        crossed = self.ga.vary(self.population, self.encoding, example, self.nursery, rng)
        parents = self.nursery.parents
        for i in range(2):
            self.insert(self.nursery.children[i], parents[i], parents[1 - i if crossed else i])
        self.make_room(rng)

    def insert(self, child: Floats, mother: int, father: int) -> None:
        population, mask = self.population, self.nursery.mask
        self.encoding.express(child, mask)
        host = self.subsumption.subsumer(population, self.credit, self.nursery.parents, child, mask)
        if host == NO_SLOT:
            host = population.find(child)
        if host == NO_SLOT:
            self.credit.inherit(population, population.add(child, mask), mother, father)
        else:
            population.add_copies(host, 1)

    def make_room(self, rng: Rng) -> None:
        while self.population.copies() > self.population_size:
            victim = choose_victim(self.population, self.deletion, self.sums, rng)
            if self.population.remove_copies(victim, 1):
                bits.discard(self.match_set.bitset, victim)


@compiled
def train(
    system: System, cells: Cells, labels: Ints, until: int, in_order: bool, meter: Meter, rng: Rng
) -> None:
    """Run trials up to time `until`, on random rows or on the last rows in order, for one slice."""
    population = system.population
    while population.time() < until and meter.spend(population.distinct()):
        row = len(labels) - (until - population.time()) if in_order else rng.below(len(labels))
        system.trial(cells[row], labels[row], rng)
        if meter.should_pause():
            return
