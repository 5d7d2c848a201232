"""Pittsburgh learning: one individual is a whole decision list."""

from collections.abc import Iterator
from typing import Annotated, ClassVar, Literal

import numpy as np
from pydantic import Field

from gbmlbench.compiled import Ints, Rng
from gbmlbench.credit import RuleSetCredit
from gbmlbench.credit.list_judge import ListJudge
from gbmlbench.credit.windows import Sampler
from gbmlbench.errors import NotApplicable, SettingError
from gbmlbench.ga import Meter, Pool, Replacement, mating
from gbmlbench.ga.demes import Demes
from gbmlbench.ga.evolution import Breeder
from gbmlbench.learner.classifier import Model
from gbmlbench.learner.engine import Engine, Shelf
from gbmlbench.learner.genetic import Genetic, Strata, decode
from gbmlbench.learner.parts import PartChoice
from gbmlbench.learner.pittsburgh.lists import Niches, Run, evolve, populate
from gbmlbench.learner.pittsburgh.policies import PolicyJudge, draw_actions
from gbmlbench.learner.sequential import Reactive, Sequential, Snapshot
from gbmlbench.learner.world import MazeWorld, World
from gbmlbench.rules import Encoding, Examples, RuleSet
from gbmlbench.rules.adaptive_intervals import Reshaping
from gbmlbench.rules.operators import NO_CLASS, Operator, RuleAlphabet
from gbmlbench.rules.row_index import RowIndex
from gbmlbench.settings import Count, Probability, Whole

Size = Annotated[int, Field(ge=1, le=100_000)]


class Pittsburgh(Genetic, Sequential):
    """The family's settings. The first matching rule decides, and otherwise the default class."""

    family = "pittsburgh"
    interfaces: ClassVar[dict[str, type]] = Genetic.interfaces | {
        "credit": RuleSetCredit,
        "replacement": Replacement,
    }

    representation: PartChoice = "value-set"
    credit: PartChoice = "squared-accuracy"
    selection: PartChoice = "tournament"
    crossover: PartChoice = "two-point"
    mutation: PartChoice = "per-gene"
    replacement: PartChoice = "generational"
    population_size: Annotated[int, Field(ge=2, le=100_000)] = 100
    generations: Count = 500
    crossover_rate: Probability = 0.6
    whole_attributes: bool = False  #: Crossover cuts only between attributes; else between any genes.
    mutation_rate: Probability = 0.001  #: For each gene.
    #: The share of mutations that change a class; the others pick an attribute. "by-gene" treats all alike.
    class_mutation_share: Probability | Literal["by-gene"] = "by-gene"
    fewest_initial_rules: Size = 2
    most_initial_rules: Size = 10
    seed_by_class: bool = False  #: The first rules cover rows of each class equally often.
    max_rules: Size = 50  #: A longer child loses its last rules.
    #: "auto" tries each class in a niche. With "none", a training row that no rule matches is an error.
    default_class: Literal["majority", "minority", "auto", "none"] = "majority"
    reserve_default: bool = True  #: Rules describe only the other classes, never the default class.
    strata: Strata = 1  #: Windowing: each generation but the last sees one of this many parts of the rows.
    deletion_from: Whole | Literal["never"] = "never"  #: From this generation, unused rules are deleted.
    deletion_floor: Size = 12  #: Deletion leaves this many rules, except in the last generation.
    stop_when_perfect: bool = True  #: Stop once the best list classifies every training row correctly.

    def check_settings(self) -> None:
        super().check_settings()
        if not self.fewest_initial_rules <= self.most_initial_rules <= self.max_rules:
            raise SettingError("most_initial_rules", "should lie between fewest_initial_rules and max_rules")

    def operator(self, encoding: Encoding) -> Operator:
        """What is done to each child after its mutation."""
        return Reshaping.of(encoding)

    def default_classes(self, labels: Ints) -> Ints:
        """The default class of each niche. A niche has at least two members."""
        counts = np.bincount(labels)
        commonest_first = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
        return {
            "majority": commonest_first[:1],
            "minority": commonest_first[-1:],
            "auto": commonest_first[: self.population_size // 2],
            "none": np.array([NO_CLASS]),
        }[self.default_class].copy()

    def engine(self, judge: ListJudge | PolicyJudge, niches: int) -> Engine:
        encoding, length = judge.encoding, judge.encoding.rule_length()
        loci = np.append(encoding.first_gene, length) if self.whole_attributes else np.arange(length + 1)
        lists = mating.for_lists(self.part("crossover"), loci)
        class_share = None if self.class_mutation_share == "by-gene" else self.class_mutation_share
        return Engine.of(
            Pool.of(self.population_size, self.max_rules * length),
            Breeder(self.part("selection"), lists, float(self.crossover_rate), self.part("mutation")),
            self.part("replacement"),
            RuleAlphabet.of(encoding, class_share),
            self.operator(encoding),
            judge.rows,
            self.strata if isinstance(judge, ListJudge) else 1,
            self.generations,
            niches,
        )

    def start(self, judge: ListJudge | PolicyJudge, defaults: Ints, rng: Rng) -> Run:
        """A run with its first population."""
        engine, labels = self.engine(judge, len(defaults)), judge.rows.labels
        is_reserved = bool(self.reserve_default and (labels != labels[0]).any())
        run = Run(
            engine,
            judge,
            Niches.of(Demes.of(engine.pool, len(defaults)), defaults, is_reserved),
            int(self.generations + 1 if self.deletion_from == "never" else self.deletion_from),
            int(self.deletion_floor),
            bool(self.stop_when_perfect),
            Shelf.of(2, engine.pool),
            np.zeros(1, np.int64),
            np.zeros(1, np.int64),
        )
        sampler = Sampler.of(judge.rows, bool(self.seed_by_class))
        populate(run, sampler, int(self.fewest_initial_rules), int(self.most_initial_rules), rng)
        return run

    def judge(self, examples: Examples, rng: Rng) -> ListJudge:
        encoding, cells = self.encode(examples, rng)
        rows = RowIndex.of(cells, examples.labels, encoding.classes)
        return ListJudge.of(encoding, rows, self.part("credit"), examples.majority, self.max_rules)

    def learn(self, examples: Examples, meter: Meter, rng: Rng) -> Iterator[Model]:
        run = self.start(self.judge(examples, rng), self.default_classes(examples.labels), rng)
        return slices(run, examples, meter, rng)

    def learn_policy(self, world: World, meter: Meter, rng: Rng) -> Iterator[Snapshot]:
        if not isinstance(world, MazeWorld):
            raise NotApplicable("a Pittsburgh learner is scored from every start cell, which needs a maze")
        examples = world.examples
        judge = PolicyJudge.of(self.judge(examples, rng), world)
        run = self.start(judge, self.default_classes(np.arange(judge.encoding.classes)), rng)
        draw_actions(run.engine.pool, judge.encoding, rng)
        for _ in slices(run, examples, meter, rng):
            yield lambda: Reactive(best_list(run, examples))


def best_list(run: Run, examples: Examples) -> RuleSet:
    encoding, default = run.judge.encoding, int(run.niches.defaults[run.best_niche[0]])
    rules = run.best.genome(0).reshape(-1, encoding.rule_length())
    return decode(encoding, examples.schema, rules, examples.majority if default == NO_CLASS else default)


def slices(run: Run, examples: Examples, meter: Meter, rng: Rng) -> Iterator[Model]:
    """Evolve to the end, yielding the model after each slice."""
    generation, is_perfect = 0, False
    while generation <= run.engine.generations and not is_perfect:
        generation, is_perfect = evolve(run, generation, meter, rng)
        if is_perfect and run.engine.windows.strata() > 1:
            is_perfect = np.array_equal(best_list(run, examples).decide(examples.columns), examples.labels)
        yield lambda: best_list(run, examples)
