"""What the four families share: a representation, laid over the training rows."""

from typing import Annotated, Any, ClassVar, Literal

import numpy as np
from pydantic import Field
from scipy.optimize import brentq

from gbmlbench.compiled import Cells, Floats, Rng, Words, bits, compiled
from gbmlbench.ga import Crossover, Mutation, Selection
from gbmlbench.learner.classifier import RuleClassifier
from gbmlbench.learner.configurable import Configurable
from gbmlbench.learner.parts import PartChoice
from gbmlbench.rules import Encoding, Examples, Representation, RuleSet, Schema
from gbmlbench.rules.conditions import Conditions
from gbmlbench.rules.value_set import ValueSet
from gbmlbench.settings import Probability, Rate

DontCare = Probability | Literal["auto"]
Strata = Annotated[int, Field(ge=1, le=1000)]


class Represented(Configurable):
    """The settings of a learner that evolves conditions, whatever it predicts."""

    interfaces: ClassVar[dict[str, type]] = {
        "representation": Representation,
        "selection": Selection,
        "crossover": Crossover,
        "mutation": Mutation,
    }
    #: The paper's values, which bound what "auto" gives: P# for ternary genes, and r0 for intervals.
    least_dont_care: ClassVar[float] = 0.0
    most_cover_spread: ClassVar[float] = 0.6

    representation: PartChoice = "mixed"
    #: P#: the chance that a new rule ignores an attribute. "auto" raises the paper's value until
    #: a new rule can be expected to match `cover_share` of the training rows.
    dont_care: DontCare = "auto"
    cover_share: Rate = 0.05
    missing_matches: bool = True  #: Whether a missing value passes every test, or only a wildcard.

    def encode(self, examples: Examples, rng: Rng) -> tuple[Encoding, Cells]:
        """The representation laid over these rows, and the rows as its cells."""
        # Tests this wide on every attribute pass about `cover_share` of evenly spread rows.
        width = self.cover_share ** (1 / len(examples.columns))
        values = max(3, *(len(attribute.values or ()) for attribute in examples.schema.attributes))
        density = min(max(0.0, (width * values - 1) / (values - 1)), ValueSet().density)
        spread = min(width, self.most_cover_spread)
        representation = self.part("representation", cover_spread=spread, density=density)
        dont_care = 0.0 if self.dont_care == "auto" else float(self.dont_care)
        encoding = Encoding.of(representation, examples, dont_care, bool(self.missing_matches))
        cells = encoding.grid.locate(examples.columns)
        if self.dont_care == "auto":
            encoding.dont_care[:] = self._scaled_dont_care(encoding, _passing_shares(encoding, cells, rng))
        return encoding, cells

    def _scaled_dont_care(self, encoding: Encoding, passing: Floats) -> Floats:
        is_ternary = (np.diff(encoding.first_gene) == 1) & (encoding.grid.ordered == 0)
        least = np.where(is_ternary, self.least_dont_care, 0.0)

        def surplus(level: float) -> float:
            dont_care = np.maximum(least, level)
            return float(np.log(dont_care + (1 - dont_care) * passing).sum() - np.log(self.cover_share))

        # Rounded, so that the last bit of a vectorised logarithm cannot change a run.
        return np.maximum(least, 0.0 if surplus(0.0) >= 0 else round(brentq(surplus, 0.0, 1.0), 4))


class Genetic(Represented, RuleClassifier):
    """The base of the four families."""


def decode(encoding: Encoding, schema: Schema, rules: Floats, default: int, **fields: Any) -> RuleSet:
    """The `RuleSet` of these rules, one a row: a decision list, unless `fields` say otherwise."""
    masks = np.zeros((len(rules), encoding.mask_length()), np.int64)
    _express_all(encoding, np.ascontiguousarray(rules), masks)
    conditions, labels = Conditions.decode(encoding, masks), rules[:, -1].astype(np.int64)
    return RuleSet(schema, conditions, labels, default, missing_matches=encoding.missing_matches, **fields)


@compiled
def _express_all(encoding: Encoding, rules: Floats, masks: Words) -> None:
    for i in range(len(rules)):
        encoding.express(rules[i], masks[i])


def _passing_shares(encoding: Encoding, cells: Cells, rng: Rng) -> Floats:
    """For each attribute, the share of rows that pass a test made by covering, from the cells' counts."""
    masks = np.zeros((100, encoding.mask_length()), np.int64)
    _cover_random_rows(encoding, cells, np.zeros(encoding.rule_length()), masks, rng)
    admitted = bits.unpack(masks, 64 * masks.shape[1]).sum(axis=0)
    passes = [
        admitted[64 * word :][column].sum()
        for word, column in zip(encoding.first_word, cells.T, strict=False)
    ]
    return np.array([count / (len(masks) * len(cells)) for count in passes])


@compiled
def _cover_random_rows(encoding: Encoding, cells: Cells, rule: Floats, masks: Words, rng: Rng) -> None:
    for i in range(len(masks)):
        encoding.cover(rule, cells[rng.below(len(cells))], 0, rng)
        encoding.express(rule, masks[i])
