import numpy as np
import pytest

from gbmlbench.compiled import Rng
from gbmlbench.learner.inputs import as_examples
from gbmlbench.rules import Encoding, Schema


@pytest.fixture(scope="session")
def encoded(mixed_rows):
    """Make a frame, its examples, their encoding and cells, and some mutated rules with their masks."""

    def make(representation, seed, missing_matches=True, rows=150, n_rules=8):
        frame, labels = mixed_rows(rows, seed=seed)
        schema = Schema.learn(frame, "outcome", tuple(sorted(set(labels))))
        examples = as_examples(schema, frame, labels.to_numpy())
        encoding = Encoding.of(representation, examples, 0.6, missing_matches)
        cells, rng = encoding.grid.locate(examples.columns), Rng.seeded(seed)
        rules = np.zeros((n_rules, encoding.rule_length()))
        masks = np.zeros((n_rules, encoding.mask_length()), np.int64)
        for row, (rule, mask) in enumerate(zip(rules, masks, strict=True)):
            encoding.cover(rule, cells[row], examples.labels[row], rng)
            for _ in range(row % 3):
                encoding.mutate(rule, rng.below(len(rule)), rng)
            encoding.express(rule, mask)
        return frame, examples, encoding, cells, rules, masks

    return make
