"""What one run does on a regression task: fit, and score on the test rows."""

import json
import time
from typing import Any

import numpy as np

from gbmlbench.data.task import Split, Task
from gbmlbench.errors import NotApplicable
from gbmlbench.runner.job import Job
from gbmlbench.runner.plain import Encoder, set_seeds
from gbmlbench.store.outcome import Outcome
from gbmlbench.suite.recipe import is_rule_learner


def warm_up(job: Job, task: Task, seed: int, fold: int) -> None:
    split, learner = task.split(seed, fold), _learner(job, 0)
    if is_rule_learner(learner):
        learner.warm_up(split.train_inputs, split.train_labels)


def run(job: Job, task: Task, seed: int, fold: int) -> Outcome:
    split, learner = task.split(seed, fold), _learner(job, job.random_state(seed, fold))
    outcome = Outcome("ok", n_train=len(split.train_labels), n_test=len(split.test_labels))
    if is_rule_learner(learner):
        _run_rule_learner(learner, split, job.budget, outcome)
    else:
        encode = Encoder(split.train_inputs)
        numbers, started = encode(split.train_inputs), time.process_time()
        learner.fit(numbers, split.train_labels.to_numpy(copy=True))
        seconds = time.process_time() - started
        outcome.metrics = _scores(split, learner.predict(encode(split.test_inputs))) | {
            "fit_seconds": seconds
        }
    return outcome


def _run_rule_learner(learner: Any, split: Split, budget: int | None, outcome: Outcome) -> None:
    curve: list[dict[str, float]] = []

    def watch(matches: int, rules: Any) -> None:
        curve.append(
            {"matches": int(matches), **_scores(split, learner.predict_with(rules, split.test_inputs))}
        )

    rules = learner.fit(split.train_inputs, split.train_labels, budget=budget, watch=watch).rules_
    watch(learner.matches_, rules)
    outcome.curve = {name: [point[name] for point in curve] for name in curve[0]}
    outcome.metrics = curve[-1] | {"n_rules": rules.n_rules, "n_conditions": rules.n_conditions}
    outcome.metrics["fit_seconds"] = float(learner.fit_seconds_)
    if traces := learner.traces():
        outcome.details["traces"] = traces
    outcome.attach("rules", rules.to_json())
    outcome.attach("lines", json.dumps(rules.lines()))


def _scores(split: Split, predicted: Any) -> dict[str, float]:
    truth, predicted = split.test_labels.to_numpy(), np.asarray(predicted, np.float64).ravel()
    if len(predicted) != len(truth) or not np.isfinite(predicted).all():
        raise ValueError(f"predict should give one finite number for each of {len(truth)} rows")
    errors = predicted - truth
    return {"rmse": float(np.sqrt(np.mean(errors**2))), "mae": float(np.mean(np.abs(errors)))}


def _learner(job: Job, random_state: int) -> Any:
    from sklearn.base import is_classifier

    learner = job.recipe.build()
    is_tagged = hasattr(learner, "__sklearn_tags__")
    if not hasattr(learner, "predict") or (is_tagged and is_classifier(learner)):
        raise NotApplicable(f"{type(learner).__name__} is not a regressor, and this task has numeric targets")
    if len(job.recipe.candidates) > 1:
        raise NotApplicable("`tune` is for classification; compare settings with `grid`")
    set_seeds(learner, random_state)
    return learner
