"""An OCS-inspired hybrid. It follows the idea of Wilcox's thesis; the formulas and the defaults are ours."""

from collections.abc import Iterator
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from gbmlbench.compiled import Floats, Ints, Rng, bits
from gbmlbench.errors import NotApplicable, SettingError
from gbmlbench.ga import Meter
from gbmlbench.ga.meter import UNLIMITED
from gbmlbench.ga.selection import TournamentSize
from gbmlbench.learner import Model, PartChoice
from gbmlbench.learner.genetic import Genetic, decode
from gbmlbench.learner.michigan.discovery import GA, Nursery
from gbmlbench.learner.michigan.probation import probation_for
from gbmlbench.learner.ocs.organizations import Organizations
from gbmlbench.learner.ocs.reorganizer import Reorganizer, train
from gbmlbench.learner.ocs.society import EVERYONE, UNKNOWN, Rows, Society, plant
from gbmlbench.learner.sequential import Reactive, Sequential, Snapshot
from gbmlbench.learner.world import Environment, World
from gbmlbench.registry import algorithms
from gbmlbench.rules import Encoding, Examples, RuleSet
from gbmlbench.rules.population import Members
from gbmlbench.settings import Count, Probability, Rate, Whole

_PROBATION = 20  # Payments after which adaptive crossover hears how a child did.


@algorithms.register("ocs")
class OCS(Genetic, Sequential):
    """OCS-inspired hybrid: rules form organizations, which merge and split."""

    family = "hybrid"
    citation = "Inspired by Wilcox (1995). Organizational learning within a learning classifier system."
    least_dont_care = 0.33

    #: The controls fix an organization's size: "michigan" at one rule, "pittsburgh" at a whole solution.
    sizing: Literal["adaptive", "michigan", "pittsburgh"] = "adaptive"
    solutions: Annotated[int, Field(ge=2, le=1000)] = 4  #: How many the Pittsburgh control has.
    population_size: Annotated[int, Field(ge=2, le=20_000)] = 1000  #: Rules in all.
    iterations: Count = 100_000  #: Training rows shown, or episodes, besides those of trial periods.
    learning_rate: Rate = 0.1  #: Of strength.
    reputation_rate: Rate = 0.01
    #: Below 1, general rules that are right near the food outrank all rules far from it.
    discount: Probability = 1.0
    min_actions: Count = 8  #: In a maze, cover while the matching rules propose fewer actions.
    reorganize_every: Count = 200  #: Episodes between two attempts to merge or split.
    trial_episodes: Annotated[int, Field(ge=1, le=100_000)] = 100  #: Played before and after each attempt.
    selection: PartChoice = "tournament"
    crossover: PartChoice = "two-point"
    mutation: PartChoice = "per-gene"
    ga_threshold: Whole = 50
    tournament_size: TournamentSize = 0.4
    crossover_rate: Probability = 0.8
    mutation_rate: Probability = 0.04

    def check_settings(self) -> None:
        super().check_settings()
        if self.sizing == "pittsburgh" and self.population_size < self.solutions:
            raise SettingError("population_size", "should be at least the number of solutions")

    def planted(self, encoding: Encoding) -> Floats:
        """Override this to start with some rules, one a row: each alone, or all in every whole solution."""
        return np.zeros((0, encoding.rule_length()))

    def learn(self, examples: Examples, meter: Meter, rng: Rng) -> Iterator[Model]:
        encoding, cells = self.encode(examples, rng)
        rows = Rows(cells, examples.labels, np.zeros(3, np.int64))
        return self._train(self._society(encoding, rows, rows.state), examples, meter, rng)

    def learn_policy(self, world: World, meter: Meter, rng: Rng) -> Iterator[Snapshot]:
        if not world.is_compiled or world.has_penalties:
            raise NotApplicable("OCS replays episodes and breeds after a reward, which suits only mazes")
        encoding, _ = self.encode(world.examples, rng)
        society = self._society(encoding, world.environment(encoding.grid), np.array([UNKNOWN]))
        for model in self._train(society, world.examples, meter, rng):
            yield lambda: Reactive(model())  # noqa: B023

    def _society(self, encoding: Encoding, environment: Environment, label: Ints) -> Society:
        size, solutions = int(self.population_size), int(self.solutions) * (self.sizing == "pittsburgh")
        organizations = Organizations.of(encoding, size, float(self.reputation_rate))
        ga = GA(
            self.part("selection"),
            self.part("crossover"),
            self.part("mutation"),
            loci=encoding.first_gene,
            threshold=int(self.ga_threshold),
            crossover_rate=float(self.crossover_rate),
        )
        society = Society(
            encoding,
            environment,
            label,
            min(int(self.min_actions), encoding.classes),
            organizations,
            solutions,
            size // max(1, solutions),
            float(self.learning_rate),
            float(self.discount),
            ga,
            probation_for(ga.crossover, organizations.population, _PROBATION),
            Nursery.of(encoding, size),
            *(Members.of(organizations.population) for _ in range(3)),
        )
        for solution in range(solutions) or [EVERYONE]:
            for rule in self.planted(encoding):
                plant(society, np.ascontiguousarray(rule, np.float64), solution)
        return society

    def _train(self, society: Society, examples: Examples, meter: Meter, rng: Rng) -> Iterator[Model]:
        population = society.organizations.population
        every = UNLIMITED if self.sizing == "michigan" else int(self.reorganize_every)
        moved = np.zeros_like(population.alive)
        reorganizer = Reorganizer(every, int(self.trial_episodes), moved, Rng.seeded(0))
        while population.time() < self.iterations:
            train(society, reorganizer, int(self.iterations), meter, rng)
            yield lambda: _decision_list(society, examples)


def _decision_list(society: Society, examples: Examples) -> RuleSet:
    """By reputation, and within an organization by strength. Of whole solutions, only the most reputable."""
    organizations, population = society.organizations, society.organizations.population
    reputation = organizations.groups.reputation
    solution = int(reputation[: society.solutions].argmax()) if society.solutions else EVERYONE
    slots = np.flatnonzero(bits.unpack(society.players(solution), len(population.rules)))
    slots = slots[np.lexsort((-population.fitness[slots], -reputation[organizations.home[slots]]))]
    figures = {
        "organization": organizations.home[slots].astype(np.float64),
        "reputation": reputation[organizations.home[slots]],
        "strength": population.fitness[slots],
    }
    rules = population.rules[slots]
    return decode(society.encoding, examples.schema, rules, examples.majority, figures=figures)
