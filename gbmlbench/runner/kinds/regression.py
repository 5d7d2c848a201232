"""What one run does on a regression task: fit, and score on the test rows."""

import time
from typing import Any

import numpy as np

from gbmlbench.data.task import Split, Task
from gbmlbench.runner.encoder import Encoder
from gbmlbench.runner.job import Job
from gbmlbench.runner.kinds.building import untuned
from gbmlbench.runner.kinds.recording import keep_curve, keep_rules, keep_traces
from gbmlbench.runner.plain import set_seeds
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
    keep_curve(outcome, curve)
    outcome.metrics = dict(curve[-1])
    keep_rules(outcome, rules, as_text=True)
    outcome.metrics["fit_seconds"] = float(learner.fit_seconds_)
    keep_traces(outcome, learner.traces())


def _scores(split: Split, predicted: Any) -> dict[str, float]:
    truth, predicted = split.test_labels.to_numpy(), np.asarray(predicted, np.float64).ravel()
    if len(predicted) != len(truth) or not np.isfinite(predicted).all():
        raise ValueError(f"predict should give one finite number for each of {len(truth)} rows")
    errors = predicted - truth
    return {"rmse": float(np.sqrt(np.mean(errors**2))), "mae": float(np.mean(np.abs(errors)))}


def _learner(job: Job, random_state: int) -> Any:
    learner = untuned(job, _predicts_numbers, "is not a regressor, and this task has numeric targets")
    set_seeds(learner, random_state)
    return learner


def _predicts_numbers(learner: Any) -> bool:
    from sklearn.base import is_classifier

    return hasattr(learner, "predict") and not (
        hasattr(learner, "__sklearn_tags__") and is_classifier(learner)
    )
