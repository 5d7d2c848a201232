"""What one run does on a classification task: split, tune, fit and score."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from gbmlbench.data.task import Split, Task
from gbmlbench.errors import NotApplicable
from gbmlbench.runner.job import Job
from gbmlbench.runner.plain import PlainLearner
from gbmlbench.store.outcome import Outcome
from gbmlbench.suite.recipe import is_rule_learner

Codes = NDArray[np.intp]


@dataclass
class _Choice:
    """The candidate that a run fits, and what choosing it cost."""

    candidate: int = 0
    matches: int = 0
    seconds: float = 0.0


def warm_up(job: Job, task: Task, seed: int, fold: int) -> None:
    """Compile or load the code of every candidate."""
    split = task.split(seed, fold)
    for candidate in range(len(job.recipe.candidates)):
        _learner(job, candidate, 0).warm_up(split.train_inputs, split.train_labels)


def run(job: Job, task: Task, seed: int, fold: int) -> Outcome:
    """Only `Scorer` and `predict` ever see test rows."""
    split, state = task.split(seed, fold), job.random_state(seed, fold)
    budget = _budget_of_one_fit(job)
    choice = _tune(job, split.train_inputs, split.train_labels, state, budget)
    learner = _learner(job, choice.candidate, state)
    scorer, curve = Scorer(split), list[dict[str, float]]()

    def watch(matches: int, rules: Any) -> None:
        predicted = scorer.codes(learner.predict_with(rules, split.test_inputs), len(scorer.test))
        curve.append({"matches": choice.matches + int(matches), **scores(scorer.test, predicted)})

    learner.fit(split.train_inputs, split.train_labels, budget=budget, watch=watch)
    predicted = scorer.codes(learner.predict(split.test_inputs), len(scorer.test))
    outcome = Outcome("ok", n_train=len(scorer.train), n_test=len(scorer.test))
    outcome.metrics = scores(scorer.test, predicted)
    if learner.matches_ is not None:
        curve.append({"matches": choice.matches + int(learner.matches_), **outcome.metrics})
        outcome.curve = {name: [point[name] for point in curve] for name in curve[0]}
        outcome.metrics["matches"] = curve[-1]["matches"]
    on_training_rows = scorer.codes(learner.predict(split.train_inputs), len(scorer.train))
    outcome.metrics["train_accuracy"] = float(np.mean(on_training_rows == scorer.train))
    outcome.metrics["fit_seconds"] = choice.seconds + float(learner.fit_seconds_)
    if tuned := job.recipe.candidates[choice.candidate].choices:
        outcome.details["tuned"] = tuned
    if is_rule_learner(learner):
        outcome.metrics |= learner.insights(task, split)
        if traces := learner.traces():
            outcome.details["traces"] = traces
    outcome.attach("predictions", scorer.as_json(predicted, split.test_rows))
    keep_rules(outcome, learner.rules_, as_text=(seed, fold) == job.first_run)
    return outcome


def scores(truth: Codes, predicted: Codes) -> dict[str, float]:
    """Accuracy, mean recall over the classes present, and Cohen's kappa (NaN if chance alone is perfect)."""
    n_classes = max(truth.max(), predicted.max()) + 1
    actual, guessed, correct = (
        np.bincount(codes, minlength=n_classes) for codes in (truth, predicted, truth[truth == predicted])
    )
    rows, hits, by_chance = len(truth), int(correct.sum()), int(actual @ guessed)
    return {
        "accuracy": hits / rows,
        "balanced_accuracy": float(np.mean(correct[actual > 0] / actual[actual > 0])),
        "kappa": (hits * rows - by_chance) / (rows**2 - by_chance) if by_chance < rows**2 else float("nan"),
    }


class Scorer:
    """Numbers the classes of a split."""

    def __init__(self, split: Split) -> None:
        train, test = split.train_labels.tolist(), split.test_labels.tolist()
        self._classes = sorted({*train, *test})
        self._code = {label: code for code, label in enumerate(self._classes)}
        self.train, self.test = self.codes(train, len(train)), self.codes(test, len(test))

    def codes(self, labels: Any, rows: int) -> Codes:
        labels = labels if isinstance(labels, list) else np.asarray(labels).tolist()
        if len(labels) != rows:
            raise ValueError(f"predict gave {len(labels)} labels for {rows} rows")
        try:
            return np.array([self._code[label] for label in labels], dtype=np.intp)
        except KeyError as error:
            raise ValueError(f"predict gave {error}, which is not a class of this task") from None

    def as_json(self, predicted: Codes, rows: list[int] | None) -> str:
        names = np.array(self._classes, dtype=object)
        columns = {"truth": names[self.test].tolist(), "predicted": names[predicted].tolist()}
        return json.dumps(columns if rows is None else {"row": rows} | columns)


def _learner(job: Job, candidate: int, random_state: int) -> Any:
    estimator = job.recipe.build(candidate)
    if not is_rule_learner(estimator):
        return PlainLearner(estimator, random_state)
    if not hasattr(estimator, "predict_with"):
        raise NotApplicable(f"{type(estimator).__name__} is not a classifier")
    estimator.random_state = random_state
    return estimator


def keep_rules(outcome: Outcome, rules: Any, as_text: bool) -> None:
    """Record the size of a rule set, if there is one, and attach it."""
    if rules is None:
        return
    outcome.metrics |= {"n_rules": int(rules.n_rules), "n_conditions": int(rules.n_conditions)}
    if hasattr(rules, "to_json"):
        outcome.attach("rules", rules.to_json())
    if as_text or not hasattr(rules, "to_json"):
        outcome.attach("lines", json.dumps(rules.lines()))


def _budget_of_one_fit(job: Job) -> int | None:
    """The fits of `tune` and the final one share the budget equally, so tuning buys no extra matches."""
    candidates = len(job.recipe.candidates)
    if job.budget is None or candidates == 1:
        return job.budget
    fits = candidates * job.inner_folds + 1
    if job.budget < fits:
        raise NotApplicable(f"a budget of {job.budget} cannot be shared by the {fits} fits of `tune`")
    return job.budget // fits


def _tune(
    job: Job, inputs: pd.DataFrame, labels: "pd.Series[Any]", state: int, budget: int | None
) -> _Choice:
    """The candidate that is right most often in cross-validation on these rows; of equals, the first."""
    choice, correct = _Choice(), np.zeros(len(job.recipe.candidates), dtype=int)
    if len(correct) == 1:
        return choice
    for held_out in _inner_folds(labels, job.inner_folds, state):
        for candidate in range(len(correct)):
            learner = _learner(job, candidate, state)
            learner.fit(inputs[~held_out], labels[~held_out], budget=budget)
            predicted = np.asarray(learner.predict(inputs[held_out]), dtype=object)
            correct[candidate] += np.sum(predicted == labels[held_out].to_numpy(dtype=object))
            choice.matches += int(learner.matches_ or 0)
            choice.seconds += float(learner.fit_seconds_)
    choice.candidate = int(correct.argmax())
    return choice


def _inner_folds(labels: "pd.Series[Any]", folds: int, state: int) -> Iterator[NDArray[np.bool_]]:
    """Deal each class out in turn. Unlike scikit-learn's splitter, this takes classes of any rarity."""
    if len(labels) < folds:
        raise NotApplicable(f"`tune` needs at least {folds} training rows")
    order = np.lexsort((np.random.RandomState(state).permutation(len(labels)), pd.factorize(labels)[0]))
    fold_of_row = np.argsort(order) % folds
    return (fold_of_row == fold for fold in range(folds))
