"""Apply a representation's own operator, `reshape`, to the conditions of a child."""

from typing import NamedTuple

import numpy as np

from gbmlbench.compiled import Floats, Ints, Rng, part
from gbmlbench.compiled.arrays import natural
from gbmlbench.ga import Alphabet, Context, Genome, Mutation, Operator
from gbmlbench.ga.operators import NoOperator
from gbmlbench.rules import Encoding
from gbmlbench.rules.representation import innermost, reshape

_MOST_RESHAPED = 15  # Conditions of a rule. With more, a child would keep little of its parents.


@part
class Reshaping(NamedTuple):
    encoding: Encoding
    attributes: Ints  #: Those whose representation has the operator.

    def apply(self, child: Genome, context: Context, rng: Rng) -> None:
        self.reshape_all(child.genes(), context.progress, rng)

    def reshape_all(self, rules: Floats, progress: float, rng: Rng) -> None:
        """On wide data, each rule has its turn at a run of attributes from a random one."""
        encoding, attributes = self.encoding, self.attributes
        for start in range(0, len(rules), encoding.rule_length()):
            turn = rng.below(len(attributes)) if len(attributes) > _MOST_RESHAPED else 0
            for _ in range(min(len(attributes), _MOST_RESHAPED)):
                attribute = natural(attributes[natural(turn)])
                genes = encoding.genes(rules[start:], attribute)
                reshape(encoding.representation, genes, encoding.grid.column(attribute), progress, rng)
                turn = turn + 1 if turn + 1 < len(attributes) else 0


@part
class MutateAndReshape(NamedTuple):
    """For a loop with no end in sight, whose `progress` stays 0."""

    mutation: Mutation
    reshaping: Reshaping

    def mutate(self, genome: Floats, alphabet: Alphabet, rng: Rng) -> None:
        self.mutation.mutate(genome, alphabet, rng)
        self.reshaping.reshape_all(genome, 0.0, rng)


def reshaping(encoding: Encoding) -> Operator:
    """The operator, if the representation has one."""
    if not innermost(encoding.representation, reshape):
        return NoOperator()
    return Reshaping(
        encoding, np.array([attribute for attribute, *_ in encoding.offering(reshape)], np.int64)
    )


def with_reshaping(mutation: Mutation, encoding: Encoding) -> Mutation:
    operator = reshaping(encoding)
    return MutateAndReshape(mutation, operator) if isinstance(operator, Reshaping) else mutation
