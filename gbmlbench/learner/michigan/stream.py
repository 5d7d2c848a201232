"""A Michigan system between batches of examples, for `fit` and `partial_fit` alike."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from gbmlbench.compiled import Cells, Floats, Ints, Rng, cpu_seconds
from gbmlbench.ga import Meter
from gbmlbench.ga.meter import UNLIMITED
from gbmlbench.ga.mutation import PerGene
from gbmlbench.learner import inputs
from gbmlbench.learner.batches import check_classes, refuse_new_values, stream_examples
from gbmlbench.learner.configurable import rng_from
from gbmlbench.learner.genetic import decode
from gbmlbench.learner.michigan.system import System, train
from gbmlbench.rules import RuleSet, Schema

GRID_ROWS = 1000  #: `partial_fit` fixes its ranges and categories once it has seen this many rows.


@dataclass
class Stream:
    system: System
    schema: Schema
    rng: Rng
    class_counts: Ints
    #: All rows so far, while there are too few to fix the grid.
    backlog: tuple[pd.DataFrame, np.ndarray[Any, Any]] | None = field(default=None, repr=False)

    def train(self, cells: Cells, labels: Ints, meter: Meter, trials: int | None = None) -> Iterator[None]:
        """Run `trials` on random rows, or else one on each row in order. Yields after each slice."""
        population = self.system.population
        self.class_counts += np.bincount(labels, minlength=len(self.class_counts))
        until = population.time() + (len(labels) if trials is None else trials)
        while population.time() < until:
            train(self.system, cells, labels, until, trials is None, meter, self.rng)
            yield

    def stop_variation(self) -> None:
        """From now on the GA only copies, so that selection and deletion condense the population."""
        self.system = self.system._replace(
            ga=self.system.ga._replace(crossover_rate=0.0, mutation=PerGene(0.0))
        )

    def rule_set(self) -> RuleSet:
        return rules_of(self.system, self.schema, int(self.class_counts.argmax()))


def rules_of(system: System, schema: Schema, default: int) -> RuleSet:
    """The population, weightiest rules first."""
    population = system.population
    voting = system.credit.voting(population)
    slots = np.flatnonzero(population.numerosity)
    figures = voting.figures | {"numerosity": population.numerosity, "experience": population.experience}
    rules, figures = population.rules[slots], {name: values[slots] for name, values in figures.items()}
    if not system.merges_copies:
        rules, figures = _merged(rules, figures)
    order = np.argsort(-figures["weight"], kind="stable")
    return decode(
        system.encoding,
        schema,
        rules[order],
        default,
        resolution=voting.resolution,
        figures={name: values[order] for name, values in figures.items()},
        unknown_payoff=voting.unknown_payoff,
    )


def _merged(rules: Floats, figures: dict[str, Floats]) -> tuple[Floats, dict[str, Floats]]:
    """Each rule once, voting as its copies did together: weights add up, and weigh the other figures."""
    distinct, group = np.unique(rules, axis=0, return_inverse=True)
    weight = np.maximum(figures["weight"], 1e-300)
    totals = np.bincount(group.ravel(), weight)
    return distinct, {
        name: np.bincount(group.ravel(), values).astype(np.float64)
        if name in ("weight", "numerosity")
        else np.bincount(group.ravel(), values * weight) / totals
        for name, values in figures.items()
    }


def feed(learner: Any, stream: Stream | None, X: Any, y: Any, classes: Any) -> Stream:
    """Do a Michigan learner's `partial_fit`.

    A grid from the first few rows would be useless, so until GRID_ROWS each call starts over on all rows.
    """
    frame = inputs.as_frame(learner, X, reset=stream is None)
    labels = inputs.as_labels(y, frame)
    started = cpu_seconds()
    check_classes(learner, stream is None, labels, classes)
    if stream is None or stream.backlog:
        if stream and stream.backlog:
            frame = pd.concat([stream.backlog[0], frame], ignore_index=True)
            labels = np.concatenate([stream.backlog[1], labels])
        examples = stream_examples(learner, frame, labels, inputs.target_name(y))
        stream, cells = learner.start(examples, rng_from(learner.random_state))
        stream.backlog = (frame.copy(), labels.copy()) if len(frame) < GRID_ROWS else None
        learner.matches_, learner.fit_seconds_ = 0, 0.0
    else:
        examples = inputs.as_examples(stream.schema, frame, labels)
        refuse_new_values(examples, frame)
        cells = stream.system.encoding.grid.locate(examples.columns)
    meter = Meter.of()
    for _ in stream.train(cells, examples.labels, meter):
        meter.start_slice(UNLIMITED)
    learner.matches_ += meter.spent()
    learner.fit_seconds_ += cpu_seconds() - started
    return stream
