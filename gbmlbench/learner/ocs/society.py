"""An episode of the organizational classifier system: act, credit, discover."""

from typing import NamedTuple

from gbmlbench.compiled import Cells, Floats, Ints, Rng, Words, bits, compiled, part
from gbmlbench.compiled.arrays import copy
from gbmlbench.credit.online import REWARD
from gbmlbench.ga import Meter
from gbmlbench.learner.michigan.discovery import GA, Nursery
from gbmlbench.learner.michigan.probation import NoProbation, Probation
from gbmlbench.learner.ocs.organizations import Organizations
from gbmlbench.learner.world import Environment
from gbmlbench.rules import Encoding
from gbmlbench.rules.population import NO_SLOT, Members

EVERYONE = UNKNOWN = -1
_INHERITED = 0.5  # A child's share of its parents' mean strength.


@part
class Rows(NamedTuple):
    """Training rows as episodes of one step."""

    cells: Cells
    labels: Ints
    state: Ints  #: The row's class, the row, and whether it has been answered.

    def reset(self, rng: Rng) -> None:
        row = rng.below(len(self.labels))
        self.state[0], self.state[1], self.state[2] = self.labels[row], row, 0

    def percept(self) -> Cells:
        example: Cells = self.cells[self.state[1]]
        return example

    def step(self, action: int) -> float:
        self.state[2] = 1
        return REWARD if action == self.state[0] else 0.0

    def has_ended(self) -> bool:
        return bool(self.state[2])

    def is_over(self) -> bool:
        return self.has_ended()


@part
class Society(NamedTuple):
    """With `solutions`, the first so many organizations are whole solutions, and each plays alone."""

    encoding: Encoding
    environment: Environment
    label: Ints  #: Its first number is the action that covering must supply, or UNKNOWN.
    min_actions: int
    organizations: Organizations
    solutions: int
    room: int  #: For rules, in each solution or else in all.
    learning_rate: float
    discount: float
    ga: GA
    probation: Probation | NoProbation
    nursery: Nursery
    match_set: Members
    action_set: Members
    niche: Members  #: The action set of an episode's first step.

    def players(self, solution: int) -> Words:
        rules: Words = self.organizations.members[max(solution, 0)]
        return self.organizations.population.alive if solution == EVERYONE else rules

    def match(self, solution: int, meter: Meter) -> bool:
        """Form the match set, if the budget allows."""
        if not meter.spend(max(1, bits.count(self.players(solution)))):
            return False
        self.organizations.population.match(self.environment.percept(), self.match_set.bitset)
        bits.intersect(self.match_set.bitset, self.players(solution))
        self.match_set.refresh()
        return True

    def episode(self, meter: Meter, rng: Rng) -> None:
        """The first action is any that a rule proposes. The organizations decide on the others."""
        organizations, population = self.organizations, self.organizations.population
        solution = rng.below(self.solutions) if self.solutions else EVERYONE
        self.environment.reset(rng)
        start, is_first, reward, earned = self.environment.percept(), True, 0.0, 0.0
        population.tick()
        while not self.environment.is_over():
            if not self.match(solution, meter):
                return
            self.cover(solution, rng)
            decider = organizations.decide(self.match_set)
            organizations.last_used[decider] = population.time()
            if not is_first:
                self.pay(reward + self.discount * population.fitness[decider])
            reward = self.act(self.any_action(True, rng) if is_first else population.action(decider))
            if is_first:
                copy(self.action_set.bitset, self.niche.bitset)
            is_first, earned = False, earned + reward
        self.pay(reward)
        organizations.rules.settle()
        organizations.groups.settle()
        if self.niche.refresh() and earned > 0.0:
            self.discover(start, solution, rng)

    def act(self, action: int) -> float:
        organizations = self.organizations
        copy(self.match_set.bitset, self.action_set.bitset)
        bits.intersect(self.action_set.bitset, organizations.population.of_action[action])
        organizations.note(self.match_set, action)
        reward = self.environment.step(action)
        organizations.rules.earn(reward, self.discount)
        organizations.groups.earn(reward, self.discount)
        return reward

    def pay(self, payoff: float) -> None:
        """The bucket brigade: the last action set moves towards its reward plus its successor's strength."""
        population = self.organizations.population
        self.action_set.refresh()
        for slot in self.action_set.slots():
            population.fitness[slot] += self.learning_rate * (payoff - population.fitness[slot])
            population.experience[slot] += 1.0
        self.probation.review(population, self.action_set)

    def is_advocated(self, action: int) -> bool:
        return bits.count_common(self.match_set.bitset, self.organizations.population.of_action[action]) > 0

    def any_action(self, advocated: bool, rng: Rng) -> int:
        action = rng.below(self.encoding.classes)
        while self.is_advocated(action) != advocated:
            action = rng.below(self.encoding.classes)
        return action

    def cover(self, solution: int, rng: Rng) -> None:
        """Add one rule, if the right class or enough actions are lacking."""
        action, advocated = int(self.label[0]), 0
        if action == UNKNOWN:
            for each in range(self.encoding.classes):
                advocated += int(self.is_advocated(each))
            action = self.any_action(False, rng) if advocated < self.min_actions else UNKNOWN
        if action != UNKNOWN and not self.is_advocated(action):
            self.encoding.cover(self.nursery.children[0], self.environment.percept(), action, rng)
            slot = self.insert(self.nursery.children[0], solution, solution, 0.0)
            self.probation.admit(slot, False, 0.0)
            bits.add(self.match_set.bitset, slot)
            self.match_set.refresh()

    def discover(self, example: Cells, solution: int, rng: Rng) -> None:
        """Breed within the organization of a random rule of the niche. Loners breed with the whole niche."""
        organizations, population, nursery = self.organizations, self.organizations.population, self.nursery
        group = int(organizations.home[self.niche.slots()[rng.below(len(self.niche.slots()))]])
        if organizations.size[group] > 1 or self.solutions:
            bits.intersect(self.niche.bitset, organizations.members[group])
            self.niche.refresh()
        else:
            group = EVERYONE
        if not self.ga.is_due(population, self.niche, rng):
            return
        self.ga.choose_parents(population, self.niche, nursery, rng)
        crossed = self.ga.vary(population, self.encoding, example, nursery, rng)
        mother, father = population.fitness[nursery.parents[0]], population.fitness[nursery.parents[1]]
        for i in range(2):
            slot = NO_SLOT
            if not organizations.holds(self.players(solution), nursery.children[i]):
                slot = self.insert(nursery.children[i], solution, group, _INHERITED * (mother + father) / 2.0)
            self.probation.admit(slot, crossed, max(mother, father))

    def insert(self, rule: Floats, solution: int, group: int, strength: float) -> int:
        """The rule that has gone longest without deciding makes way. A rule without a group founds one."""
        organizations = self.organizations
        if bits.count(self.players(solution)) >= self.room:
            victim = organizations.longest_idle(self.players(solution))
            organizations.remove(victim)
            for rules in (self.match_set, self.action_set, self.niche):
                bits.discard(rules.bitset, victim)
        self.encoding.express(rule, self.nursery.mask)
        group = organizations.found() if group == EVERYONE else group
        return organizations.add(rule, self.nursery.mask, group, strength)


@compiled
def plant(society: Society, rule: Floats, solution: int) -> None:
    society.insert(rule, solution, solution, 0.0)
