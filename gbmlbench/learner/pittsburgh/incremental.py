"""Batch-incremental learning: store every row, and resume the GA when the best list gets one wrong."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from gbmlbench.compiled import Rng, cpu_seconds
from gbmlbench.ga import Meter
from gbmlbench.ga.meter import UNLIMITED
from gbmlbench.learner import inputs
from gbmlbench.learner.batches import check_classes, stream_examples
from gbmlbench.learner.classifier import Watch
from gbmlbench.learner.configurable import rng_from
from gbmlbench.learner.pittsburgh.learner import Pittsburgh, best_list, slices
from gbmlbench.learner.pittsburgh.lists import Run
from gbmlbench.rules import Encoding, Examples


@dataclass
class Memory:
    """What `partial_fit` carries from call to call."""

    frames: list[pd.DataFrame]
    labels: list[np.ndarray[Any, Any]]
    rng: Rng
    run: Run | None = None
    values: list[tuple[str, ...] | None] | None = None  #: Of each attribute, in that run.
    rows_at_start: int = 0  #: How many rows there were when its population was made.


class BatchIncremental(Pittsburgh):
    """A Pittsburgh learner with `partial_fit`."""

    def fit(self, X: Any, y: Any, budget: int | None = None, watch: Watch | None = None) -> Self:
        super().fit(X, y, budget, watch)
        frame = inputs.as_frame(self, X, reset=False)
        self._memory = Memory([frame.copy()], [np.array(y).ravel()], rng_from(self.random_state))
        return self

    def partial_fit(self, X: Any, y: Any, classes: Any = None) -> Self:
        """Store the rows, and if one of them is misclassified, resume the GA on all stored rows.

        Give all `classes` in the first call, unless `y` has them.
        """
        is_first = not hasattr(self, "_memory")
        frame = inputs.as_frame(self, X, reset=is_first)
        labels = inputs.as_labels(y, frame)
        check_classes(self, is_first, labels, classes)
        started = cpu_seconds()
        if is_first:
            self.matches_, self.fit_seconds_ = 0, 0.0
            memory = Memory([], [], rng_from(self.random_state))
        else:
            memory = self._memory
        frames, all_labels = [*memory.frames, frame.copy()], [*memory.labels, labels.copy()]
        if is_first or not self._is_right(frame, labels):
            frames, all_labels = [pd.concat(frames, ignore_index=True)], [np.concatenate(all_labels)]
            self._resume(memory, stream_examples(self, frames[0], all_labels[0], inputs.target_name(y)))
        memory.frames, memory.labels, self._memory = frames, all_labels, memory
        self.fit_seconds_ += cpu_seconds() - started
        return self

    def _is_right(self, frame: pd.DataFrame, labels: np.ndarray[Any, Any]) -> bool:
        new = inputs.as_examples(self.rules_.schema, frame, labels)
        self.matches_ += self.rules_.n_rules * len(labels)
        return np.array_equal(self.rules_.decide(new.columns), new.labels)

    def _resume(self, memory: Memory, examples: Examples) -> None:
        """Evolve the old population, unless its genes no longer fit or its default class is out of date."""
        judge, old, rows = self.judge(examples, memory.rng), memory.run, len(examples.labels)
        defaults = self.default_classes(examples.labels)
        length = judge.encoding.rule_length()
        values = [attribute.values for attribute in examples.schema.attributes]
        if (
            old is not None
            and old.engine.pool.genes.shape == (2 * self.population_size + 2, self.max_rules * length)
            and values == memory.values
            and np.array_equal(judge.encoding.first_gene, old.judge.encoding.first_gene)
            and np.array_equal(judge.encoding.grid.ordered, old.judge.encoding.grid.ordered)
            and _has_all_cells(judge.encoding, old.judge.encoding)
            and (np.array_equal(defaults, old.niches.defaults) or rows < 2 * memory.rows_at_start)
        ):
            run = self.start(judge, old.niches.defaults, memory.rng)
            _inherit(run, old)
        else:
            run, memory.rows_at_start = self.start(judge, defaults, memory.rng), rows
        meter = Meter.of()
        for _ in slices(run, examples, meter, memory.rng):
            meter.start_slice(UNLIMITED)
        memory.run, memory.values = run, values
        self.rules_ = best_list(run, examples)
        self.matches_ += meter.spent()


def _has_all_cells(new: Encoding, old: Encoding) -> bool:
    """A gene may hold the number of a cell, so no attribute may have fewer than before."""
    return bool((np.diff(new.grid.first_cell) >= np.diff(old.grid.first_cell)).all())


def _inherit(run: Run, old: Run) -> None:
    pool, before = run.engine.pool, old.engine.pool
    pool.genes[:], pool.lengths[:] = before.genes, before.lengths
    pool.slots[:], pool.members[:] = before.slots, before.members
    run.niches.demes.counts[:], run.niches.survivor[:] = old.niches.demes.counts, old.niches.survivor
