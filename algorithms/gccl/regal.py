"""REGAL: a network of GAs for each class, in which the examples elect the parents."""

from collections.abc import Iterator
from typing import Annotated, ClassVar

import numpy as np
from pydantic import Field

from gbmlbench.compiled import Rng, bits
from gbmlbench.credit import RuleCredit
from gbmlbench.credit.rule_judge import RuleJudge
from gbmlbench.errors import SettingError
from gbmlbench.ga import Meter, Pool
from gbmlbench.learner import Model, PartChoice
from gbmlbench.learner.gccl.network import Cover, Network
from gbmlbench.learner.gccl.suffrage import FourCrossovers, Node
from gbmlbench.learner.genetic import Genetic, decode
from gbmlbench.registry import algorithms
from gbmlbench.rules import Examples, RuleSet
from gbmlbench.rules.row_index import RowIndex
from gbmlbench.rules.ternary import Bins
from gbmlbench.rules.value_set import ValueSet
from gbmlbench.settings import Count, NonNegative, Probability, Rate


@algorithms.register("regal")
class REGAL(Genetic):
    """Universal suffrage in a network of nodes, whose supervisor covers each class against the rest."""

    family = "gccl"
    citation = "Giordana and Neri (1995). Search-intensive concept induction."
    interfaces: ClassVar[dict[str, type]] = Genetic.interfaces | {"credit": RuleCredit}

    representation = "value-set"
    credit: PartChoice = "consistency"
    selection: PartChoice = "roulette"  #: Among the rules that cover a voter.
    crossover: PartChoice = "two-point"  #: The one of the four that can be replaced.
    mutation: PartChoice = "per-gene"
    population_size: Annotated[int, Field(ge=2, le=100_000)] = 400  #: For each class, in all nodes together.
    nodes: Annotated[int, Field(ge=1, le=1000)] = 4
    generations: Count = 200
    supervision_interval: Count = 10  #: Generations.
    generation_gap: Rate = 0.9  #: g: the share of a node that each generation replaces.
    migration_rate: Probability = 0.2  #: The share that copies from the next node replace.
    crossover_rate: Probability = 0.6
    logical_share: Probability = 0.5  #: a: of the fittest parents' crossovers, the share by AND or OR.
    uniform_share: Probability = 0.5  #: b: of the others, the share that are uniform.
    mutation_rate: Probability = 0.001  #: For each gene.
    bins: Bins = 4  #: Equal-frequency bins for a numeric attribute.
    density: Probability = 0.5  #: The share of set bits in a seeded condition.
    simplicity_bonus: NonNegative = 0.1

    def check_settings(self) -> None:
        super().check_settings()
        if self.population_size < 2 * self.nodes:
            raise SettingError("population_size", "should be at least twice `nodes`")
        if self.logical_share and self.part_classes()[0] is not ValueSet:
            raise SettingError(
                "representation", "AND and OR need 'value-set'; set logical_share = 0 for another"
            )

    def networks(self, examples: Examples, rng: Rng) -> list[Network]:
        """One for each class."""
        encoding, cells = self.encode(examples, rng)
        judge = RuleJudge.of(
            encoding, RowIndex.of(cells, examples.labels, encoding.classes), self.part("credit")
        )
        shares, genes = (
            (float(self.logical_share), float(self.uniform_share)),
            np.arange(encoding.rule_length()),
        )
        crossovers = FourCrossovers(self.part("crossover"), *shares, genes, encoding.first_gene)
        breeding = self.part("selection"), crossovers, float(self.crossover_rate), self.part("mutation")
        networks = []
        for label in np.unique(examples.labels):
            pool = Pool.of(self.population_size, encoding.rule_length())
            node = Node(pool, judge, *breeding, float(self.generation_gap), *Node.scratch(pool, judge))
            networks.append(Network.of(node, self.nodes, float(self.migration_rate), label))
        return networks

    def learn(self, examples: Examples, meter: Meter, rng: Rng) -> Iterator[Model]:
        networks = self.networks(examples, rng)
        judge = networks[0].node.judge

        def model() -> RuleSet:
            """All covers in one list, the most precise rules first, and among those the widest."""
            rules, fitness, rows = Cover.joined([network.cover for network in networks])
            matched = np.array([bits.count(each) for each in rows])
            right = judge.rows.of_class[rules[:, -1].astype(np.int64)]
            precision = np.array([bits.count(each) for each in rows & right]) / matched
            order = np.lexsort((-matched, -precision))
            figures = {"precision": precision[order], "fitness": fitness[order]}
            return decode(judge.encoding, examples.schema, rules[order], examples.majority, figures=figures)

        for done in range(0, self.generations, self.supervision_interval):
            for network in networks:
                network.run(int(min(self.supervision_interval, self.generations - done)), meter, rng)
                meter.should_pause()
                yield model
