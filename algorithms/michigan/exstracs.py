"""ExSTraCS 2.0: a supervised classifier system for noisy data with many attributes, few of which matter.

A trial is `MichiganLoop.trial`. Covering is `expert-knowledge`, with its specificity limit. The credit tracks
which attributes are useful on each row, and the GA's operators feed that back. The manual lists the
departures.
"""

from typing import Any, ClassVar, NamedTuple, Self, cast

import numpy as np

from gbmlbench.compiled import Floats, Ints, Rng, bits, part
from gbmlbench.compiled.arrays import fill, lowest, natural, swap
from gbmlbench.credit import Voting
from gbmlbench.credit.online import average_parents, power, update_niche_sizes
from gbmlbench.errors import SettingError
from gbmlbench.ga import Crossover, Pool
from gbmlbench.ga.variation import mate
from gbmlbench.learner import Michigan, MichiganLoop, Training
from gbmlbench.registry import algorithms, credits
from gbmlbench.rules import Attributes, Encoding
from gbmlbench.rules.population import Clock, Members, Population
from gbmlbench.settings import PREPARED, NonNegative, Probability, Rate, Whole


@credits.register("tracked-accuracy")
@part
class TrackedAccuracy(NamedTuple):
    """Fitness is accuracy ** ν.

    Each row adds up the accuracy of the correct rules that test each attribute.
    """

    learning_rate: Rate = 0.2  #: β, of the estimate of match-set size.
    accuracy_power: NonNegative = 1.0  #: ν
    sums: Floats = PREPARED  #: Rows by attributes.
    tested: Ints = PREPARED  #: By slot: how many attributes the rule tests, and then those.
    rarity: Floats = PREPARED  #: By class: the share of the rows that have another.
    attributes: Attributes = PREPARED

    def prepare(self, data: Training) -> Self:
        tested, rarity = (
            np.zeros((data.slots, data.cells.shape[1] + 1), np.int64),
            1 - data.class_counts / len(data.cells),
        )
        return self._replace(
            sums=np.zeros(data.cells.shape),
            tested=tested,
            rarity=rarity,
            attributes=Attributes.of(data.encoding),
        )

    def is_supervised(self) -> bool:
        return True

    def begin(self, population: Population, slot: int) -> None:
        population.prediction[slot], population.fitness[slot] = 1.0, 0.01
        self.tested[slot, 0] = self.attributes.list_used(population.rules[slot], self.tested[slot][1:])

    def inherit(self, population: Population, child: int, mother: int, father: int) -> None:
        self.begin(population, child)
        average_parents(population, child, mother, father, 0.1)

    def update(self, population: Population, match_set: Members, niche: Members, payoff: float) -> None:
        for i in range(match_set.refresh()):
            slot = natural(match_set.listed[i])
            population.experience[slot] += 1.0
            surprise = bits.has(niche.bitset, slot) - population.prediction[slot]
            population.prediction[slot] += surprise / population.experience[slot]
            population.fitness[slot] = (
                power(population.prediction[slot], self.accuracy_power) * population.numerosity[slot]
            )
        update_niche_sizes(population, match_set.slots(), self.learning_rate)
        sums = self.sums[population.row()]
        for slot in niche.slots():
            tested, accuracy = self.tested[natural(slot)], population.prediction[natural(slot)]
            for i in range(1, 1 + tested[0]):
                sums[natural(tested[i])] += accuracy

    def is_accurate(self, population: Population, slot: int) -> bool:
        return bool(population.prediction[slot] > 0.99)

    def voting(self, population: Population) -> Voting:
        weight = population.fitness * self.rarity[population.rules[:, -1].astype(np.int64)]
        return Voting("vote", {"accuracy": population.prediction, "weight": weight})


@part
class AttributeFeedback(NamedTuple):
    """Crossover and mutation that add and drop whole conditions, guided by expert knowledge and tracking."""

    crossover: Crossover  #: Not used.
    crossover_rate: float
    mutation_rate: float
    knowledge: Any  #: The covering, with its `scores` and its `specificity_limit`.
    tracking: TrackedAccuracy
    feedback_step: float  #: What each trial adds to the chance that an operator is guided by `sums`.
    clock: Clock
    usefulness: Floats  #: p, by attribute, from one row's sums.
    weights: Floats

    def vary(self, pool: Pool, first: int, children: int, alphabet: Encoding, rng: Rng) -> None:
        sums = self.tracking.sums[rng.below(len(self.tracking.sums))]
        low, spread = sums.min(), 1.01 * (sums.max() - sums.min())
        for attribute in range(len(sums)):
            self.usefulness[attribute] = (sums[attribute] - low) / spread if spread > 0.0 else 0.5
        mate(self.crossover, self, pool, first, rng.chance(self.crossover_rate), rng)
        for child in range(first, first + children):
            self.mutate(pool.genome(child), alphabet, rng.chance(self.feedback_step * self.clock.time()), rng)

    def cross(self, crossover: Crossover, pool: Pool, position: int, rng: Rng) -> int:
        first, second, encoding = (
            pool.genome(position),
            pool.genome(position + 1),
            self.tracking.attributes.encoding,
        )
        is_guided = rng.chance(self.feedback_step * self.clock.time())
        for attribute in range(len(self.weights)):
            one, other = encoding.genes(first, attribute), encoding.genes(second, attribute)
            in_first, in_second = (
                self.tracking.attributes.is_used(first, attribute),
                self.tracking.attributes.is_used(second, attribute),
            )
            if (
                in_first != in_second
                and rng.chance(self.usefulness[attribute] if is_guided else 0.5) != in_first
            ):
                swap(one, other, 0, len(one))
            elif in_first and in_second and len(one) == 2:
                way = rng.below(4)
                if way < 2:
                    swap(one, other, way, way + 1)
                else:
                    one[0], one[1] = other[0], other[1] = min(one[0], other[0]), max(one[1], other[1])
                    encoding.drop(first if way == 2 else second, attribute)
        return -1

    def mutate(self, rule: Floats, encoding: Encoding, is_guided: bool, rng: Rng) -> None:
        """Draw a new specificity near the old. If it is the same, nearly always exchange one attribute."""
        size, steps = max(1, self.trim(rule, is_guided, rng)), rng.failures(1.0 - self.mutation_rate)
        low, high = max(1, size - steps), min(self.knowledge.specificity_limit, size + steps)
        change = low + rng.below(high - low + 1) - size
        exchanges = int(change == 0 and not rng.chance(self.mutation_rate))
        for turn in range(-max(exchanges, -change), max(exchanges, change)):  # Drop, and from 0 on add.
            attribute = self.pick(rule, turn < 0, rng)
            if attribute < 0:
                continue
            is_useful = rng.chance(self.usefulness[attribute])
            if turn >= 0 and (is_useful or not is_guided):
                encoding.specify(rule, attribute, encoding.focus[attribute], rng)
            elif turn < 0 and len(encoding.genes(rule, attribute)) == 2 and rng.chance(0.5):
                if is_useful if is_guided else rng.chance(0.5):
                    encoding.mutate(rule, encoding.first_gene[attribute] + rng.below(2), rng)
            elif turn < 0 and not (is_useful and is_guided):
                encoding.drop(rule, attribute)
        if self.trim(rule, is_guided, rng) == 0:
            encoding.covering.cover(encoding, rule, encoding.focus, rng)

    def pick(self, rule: Floats, used: bool, rng: Rng) -> int:
        """An attribute to drop or to add, or -1: half the time any, and otherwise by expert knowledge."""
        if rng.chance(0.5):
            return self.tracking.attributes.draw(rule, used, rng)
        for attribute, score in enumerate(self.knowledge.scores):
            weight = 1.0 / (score + 1.0) if used else score
            self.weights[attribute] = (
                weight if self.tracking.attributes.is_used(rule, attribute) == used else 0.0
            )
        return rng.spin(self.weights) if self.weights.max() > 0.0 else -1

    def trim(self, rule: Floats, is_guided: bool, rng: Rng) -> int:
        """Drop the least useful conditions beyond the limit, and return how many are left."""
        size = 0
        fill(self.weights, 2.0)
        for attribute in range(len(self.weights)):
            if self.tracking.attributes.is_used(rule, attribute):
                self.weights[attribute], size = (
                    self.usefulness[attribute] if is_guided else rng.random(),
                    size + 1,
                )
        for _ in range(size - self.knowledge.specificity_limit):
            attribute = lowest(self.weights)
            self.tracking.attributes.encoding.drop(rule, attribute)
            self.weights[attribute] = 2.0
        return min(size, self.knowledge.specificity_limit)


@algorithms.register("exstracs")
class ExSTraCS(Michigan):
    """Supervised classifier system with a specificity limit, expert knowledge and attribute tracking."""

    citation = (
        "Urbanowicz and Moore (2015). ExSTraCS 2.0: description and evaluation of a scalable learning "
        "classifier system. Evolutionary Intelligence 8(2), 89-116."
    )
    part_defaults: ClassVar[dict[str, Any]] = {"numeric": "centred-interval", "discrete_up_to": 10}

    covering = "expert-knowledge"
    credit = "tracked-accuracy"
    selection = "tournament"
    compaction = "qrf"
    row_order = "shuffled"

    population_size = 2000  # N
    iterations = 200_000
    accuracy_power: NonNegative = 1.0  #: ν: 1 for noisy data, and 5 to 10 for clean.
    specificity_limit: Whole = 0  #: L. With 0, the fewest attributes that have a combination for each row.
    relief_rows: Whole = 2000  #: The most rows that expert knowledge compares. 0 turns it off.
    attribute_feedback: bool = True  #: Whether tracking guides the GA.
    tournament_size = 0.5
    mutation_rate: Probability = 0.04  #: μ
    mutation_spread = 0.5
    niche_mutation = True
    ga_threshold = 25  # θGA
    deletion_threshold = 20  # θdel
    subsumption_threshold = 20  # θsub
    action_set_subsumption = True

    def unread_settings(self) -> dict[str, str]:
        own = dict.fromkeys(["crossover", "mutation", "niche_mutation"], "ExSTraCS has its own operators")
        return super().unread_settings() | own

    def check_settings(self) -> None:
        super().check_settings()
        for kind, field in {"covering": "scores", "credit": "sums"}.items():
            if not hasattr(self.chosen(kind), field):
                raise SettingError(
                    kind, f"ExSTraCS's operators read the {field} of its own; start from ucs instead"
                )

    def build(self, data: Training) -> MichiganLoop:
        loop = super().build(data)
        covering, credit = cast(Any, loop.encoding.covering), cast(TrackedAccuracy, loop.credit)
        variation = AttributeFeedback(
            loop.discovery.variation.crossover,
            float(self.crossover_rate),
            float(self.mutation_rate),
            covering,
            credit,
            self.attribute_feedback / self.iterations,
            data.clock,
            *np.zeros((2, len(covering.scores))),
        )
        self.attribute_tracking_ = credit.sums
        return loop._replace(discovery=loop.discovery._replace(variation=variation))

    def record_run(self, run: Any) -> None:
        if self.attribute_tracking_.size <= 20_000_000:  # The most that a run can store.
            names = [attribute.name for attribute in self.rules_.schema.attributes]
            run.array("attribute_tracking", self.attribute_tracking_.astype(np.float32), columns=names)
