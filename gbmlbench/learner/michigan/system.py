"""The Michigan loop: match, cover, act, assign credit, discover, delete."""

import math
from typing import NamedTuple

from gbmlbench.compiled import Cells, Floats, Ints, Rng, bits, compiled, part
from gbmlbench.credit import OnlineCredit
from gbmlbench.credit.online import REWARD
from gbmlbench.ga import Meter
from gbmlbench.learner.exploration import Exploration
from gbmlbench.learner.michigan.discovery import GA, Nursery, Subsumption
from gbmlbench.learner.michigan.probation import NoProbation, Probation
from gbmlbench.learner.michigan.wheel import Wheel
from gbmlbench.rules import Encoding
from gbmlbench.rules.population import NO_SLOT, Members, Population

_COVER_TRIES = 5  # For each action, in one trial.


@part
class System(NamedTuple):
    """A classifier system. Its methods are the steps of a trial."""

    encoding: Encoding
    credit: OnlineCredit
    exploration: Exploration
    exploitation: Exploration  #: Chooses in exploit trials.
    exploit_trials: int  #: How many follow each explore trial: 0 or 1. They earn credit but run no GA.
    ga: GA
    probation: Probation | NoProbation
    subsumption: Subsumption
    wheel: Wheel
    population_size: int
    min_actions: int
    weak_match_set: float  #: Cover if the match set's fitness is below this share of the mean rule's.
    merges_copies: bool  #: Whether a child joins an identical rule, instead of keeping its own estimates.
    population: Population
    everyone: Members
    match_set: Members
    niche: Members
    previous: Members  #: The last step's niche, in a sequential task.
    nursery: Nursery
    values: Floats  #: Two rows: the value of each action, and scratch.
    record: Ints  #: How many trials have been wrong, and how many right.

    def attempt(self, example: Cells, label: int, exploring: bool, rng: Rng) -> None:
        """Learn from one example."""
        is_right = self.act(example, label, exploring, rng) == label
        self.record[int(is_right)] += 1
        self.credit.update(self.population, self.match_set, self.niche, REWARD if is_right else 0.0)
        self.evolve(self.niche, example, exploring, rng)

    def act(self, example: Cells, label: int, exploring: bool, rng: Rng) -> int:
        """Form the match set, choose an action and form its niche. Only supervised credit sees `label`."""
        if exploring:
            self.population.tick()
        self.form_match_set(example, label, rng)
        if self.credit.is_supervised():
            action = label
        else:
            action = self.exploration.choose(self, rng) if exploring else self.exploitation.choose(self, rng)
            if not 0 <= action < self.encoding.classes:
                raise IndexError("exploration must choose one of the actions")
        self.form_niche(action)
        return action

    def form_match_set(self, example: Cells, label: int, rng: Rng) -> None:
        self.population.match(example, self.match_set.bitset)
        is_weak, absent = self.weak_match_set > 0.0 and self.is_match_set_weak(), 0
        for _ in range(_COVER_TRIES * self.encoding.classes):
            absent = (
                self.uncovered_label(label) if self.credit.is_supervised() else self.uncovered_action(rng)
            )
            if absent < 0 and is_weak:
                absent = label if self.credit.is_supervised() else rng.below(self.encoding.classes)
            if absent < 0:
                return
            self.cover(example, absent, rng)
            is_weak = False
        # Deletion keeps taking the new rules. Delete first, and go on with one that matches.
        self.make_room(rng, 1)
        bits.add(self.match_set.bitset, self.create(example, absent, rng))

    def evolve(self, niche: Members, example: Cells, exploring: bool, rng: Rng) -> None:
        """What follows a niche's credit: subsumption within it, and the GA if that is due."""
        self.probation.review(self.population, niche)
        if self.subsumption.in_niche:
            self.subsumption.absorb_niche(self.population, self.credit, niche)
            for members in (self.match_set, self.niche, self.previous):
                bits.intersect(members.bitset, self.population.alive)
        if exploring and self.ga.is_due(self.population, niche, rng):
            if self.ga.is_panmictic:
                self.everyone.refresh()
            self.discover(self.everyone if self.ga.is_panmictic else niche, example, rng)

    def is_match_set_weak(self) -> bool:
        population, total = self.population, 0.0
        self.match_set.refresh()
        for slot in self.match_set.slots():
            total += population.fitness[slot]
        return total * population.copies() < self.weak_match_set * population.total_fitness()

    def appraise(self) -> Floats:
        """The value of each action, or minus infinity if the match set lacks it. Needs ValuingCredit."""
        values: Floats = self.values[0]
        self.match_set.refresh()
        self.credit.appraise(self.population, self.match_set, values, self.values[1])  # type: ignore[attr-defined]
        for action in range(len(values)):
            values[action] = values[action] if self.is_advocated(action) else -math.inf
        return values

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
        bits.add(self.match_set.bitset, self.create(example, action, rng))
        self.make_room(rng, 0)

    def create(self, example: Cells, action: int, rng: Rng) -> int:
        """Add a new rule that matches `example`, and return its slot."""
        rule, mask = self.nursery.children[0], self.nursery.mask
        self.encoding.cover(rule, example, action, rng)
        self.encoding.express(rule, mask)
        if not self.encoding.matches(mask, example):
            raise ValueError("the representation's cover() wrote a condition that rejects its own cell")
        slot = self.population.add(rule, mask)
        self.credit.begin(self.population, slot)
        self.probation.admit(slot, False, 0.0)
        return slot

    def form_niche(self, action: int) -> None:
        advocates = self.population.of_action[action]
        for i in range(len(advocates)):
            self.niche.bitset[i] = self.match_set.bitset[i] & advocates[i]
        self.niche.refresh()

    def discover(self, candidates: Members, example: Cells, rng: Rng) -> None:
        """Run the GA among the listed candidates."""
        population, parents = self.population, self.nursery.parents
        self.ga.choose_parents(population, candidates, self.nursery, rng)
        crossed = self.ga.vary(population, self.encoding, example, self.nursery, rng)
        bar = max(population.copy_fitness(parents[0]), population.copy_fitness(parents[1]))
        elder = younger = NO_SLOT
        for i in range(2):
            elder = younger
            younger = self.insert(self.nursery.children[i], parents[i], parents[1 - i if crossed else i])
            self.probation.admit(younger, crossed, bar)
        if crossed and self.ga.pools_fitness and elder != NO_SLOT and younger != NO_SLOT:
            share = (population.fitness[elder] + population.fitness[younger]) / 2.0
            population.fitness[elder] = population.fitness[younger] = share
        self.make_room(rng, 0)

    def insert(self, child: Floats, mother: int, father: int) -> int:
        """Return the child's slot, or NO_SLOT if another rule absorbed it."""
        population, mask = self.population, self.nursery.mask
        self.encoding.express(child, mask)
        host = self.subsumption.subsumer(population, self.credit, self.nursery.parents, child, mask)
        if host == NO_SLOT and self.merges_copies:
            host = population.find(child)
        if host != NO_SLOT:
            population.add_copies(host, 1)
            return NO_SLOT
        slot = population.add(child, mask)
        self.credit.inherit(population, slot, mother, father)
        return slot

    def make_room(self, rng: Rng, spare: int) -> None:
        """A deleted rule leaves every set at once, so that the next rule in its slot gets none of its pay."""
        for deleted in range(self.population.copies() + spare - self.population_size):
            victim = self.wheel.delete(self.population, deleted == 0, rng)
            if victim != NO_SLOT:
                bits.discard(self.match_set.bitset, victim)
                bits.discard(self.niche.bitset, victim)
                bits.discard(self.previous.bitset, victim)


@compiled
def populate(system: System, example: Cells, rng: Rng) -> None:
    """Fill the population with random rules. `example` is scratch."""
    while system.population.copies() < system.population_size:
        for attribute in range(len(example)):
            example[attribute] = rng.below(system.encoding.grid.cells(attribute))
        system.create(example, rng.below(system.encoding.classes), rng)


@compiled
def train(
    system: System, cells: Cells, labels: Ints, until: int, in_order: bool, meter: Meter, rng: Rng
) -> None:
    """Run trials up to time `until` for one slice: on random rows, or only exploring on the last in order."""
    population = system.population
    while population.time() < until:
        for turn in range(1 if in_order else 1 + system.exploit_trials):
            if not meter.spend(population.distinct()):
                return
            row = len(labels) - (until - population.time()) if in_order else rng.below(len(labels))
            system.attempt(cells[row], labels[row], turn == 0, rng)
        if meter.should_pause():
            return
