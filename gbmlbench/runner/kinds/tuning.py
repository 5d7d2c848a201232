"""Choose among the candidates of `tune`, on training rows only."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from gbmlbench.errors import NotApplicable
from gbmlbench.runner.job import Job
from gbmlbench.runner.kinds.building import classifier


@dataclass
class Choice:
    """The candidate that a run fits, and what choosing it cost."""

    candidate: int = 0
    matches: int = 0
    seconds: float = 0.0


def budget_of_one_fit(job: Job) -> int | None:
    """The fits of `tune` and the final one share the budget equally, so tuning buys no extra matches."""
    candidates = len(job.recipe.candidates)
    if job.budget is None or candidates == 1:
        return job.budget
    fits = candidates * job.inner_folds + 1
    if job.budget < fits:
        raise NotApplicable(f"a budget of {job.budget} cannot be shared by the {fits} fits of `tune`")
    return job.budget // fits


def tune(job: Job, inputs: pd.DataFrame, labels: "pd.Series[Any]", state: int, budget: int | None) -> Choice:
    """The candidate that is right most often in cross-validation on these rows; of equals, the first."""
    choice, correct = Choice(), np.zeros(len(job.recipe.candidates), dtype=int)
    if len(correct) == 1:
        return choice
    for held_out in inner_folds(labels, job.inner_folds, state):
        for candidate in range(len(correct)):
            learner = classifier(job, candidate, state)
            learner.fit(inputs[~held_out], labels[~held_out], budget=budget)
            predicted = np.asarray(learner.predict(inputs[held_out]), dtype=object)
            correct[candidate] += np.sum(predicted == labels[held_out].to_numpy(dtype=object))
            choice.matches += int(learner.matches_ or 0)
            choice.seconds += float(learner.fit_seconds_)
    choice.candidate = int(correct.argmax())
    return choice


def inner_folds(labels: "pd.Series[Any]", folds: int, state: int) -> Iterator[NDArray[np.bool_]]:
    """Deal each class out in turn. Unlike scikit-learn's splitter, this takes classes of any rarity."""
    if len(labels) < folds:
        raise NotApplicable(f"`tune` needs at least {folds} training rows")
    order = np.lexsort((np.random.RandomState(state).permutation(len(labels)), pd.factorize(labels)[0]))
    fold_of_row = np.argsort(order) % folds
    return (fold_of_row == fold for fold in range(folds))
