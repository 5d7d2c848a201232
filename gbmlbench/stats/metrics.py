"""Metrics and their directions."""

import re
from dataclasses import dataclass

#: The metric by which each kind of task is compared, unless another is asked for.
MAIN_METRICS = {
    "classification": "accuracy",
    "maze": "steps",
    "control": "reward",
    "regression": "rmse",
    "bit-string": "evaluations",
    "stream": "accuracy",
    "bandit": "online_performance",
}

#: What a run records, with its name in prose.
RECORDED_METRICS = {
    "accuracy": "accuracy",
    "balanced_accuracy": "balanced accuracy",
    "kappa": "kappa",
    "train_accuracy": "training accuracy",
    "steps": "steps",
    "online_steps": "steps in training",
    "reward": "reward",
    "online_reward": "reward in training",
    "online_accuracy": "accuracy in training trials",
    "rmse": "RMSE",
    "mae": "MAE",
    "evaluations": "evaluations",
    "best_fitness": "best fitness",
    "online_performance": "online performance",
    "offline_performance": "offline performance",
    "loss": "loss",
    "n_rules": "rules",
    "n_conditions": "conditions",
    "matches": "matches",
    "fit_seconds": "CPU seconds",
}

_HIGHER = re.compile(r"accuracy|acc|auc|auroc|f1|kappa|mcc|precision|r2|recall|fitness|performance|reward")
_LOWER = re.compile(
    r"err(ors?)?|(log)?loss|cost|regret|brier|n?r?mse|map?e|steps|evaluations|matches|rules|conditions"
    r"|size|memory|(run)?time|seconds|duration|latency"
)
_QUALIFIER = re.compile(r"rate|score|mean|avg|median|test|train|pct|percent|s|sec|ms|kb|mb|gb")


@dataclass(frozen=True)
class Metric:
    """A column of scores, and which way is better."""

    name: str
    lower_is_better: bool = False
    assumed: bool = False  #: Neither the name nor the user gave the direction.

    @property
    def label(self) -> str:
        return RECORDED_METRICS.get(self.name, self.name)

    @property
    def direction(self) -> str:
        return "lower is better" if self.lower_is_better else "higher is better"


def metric_named(name: str, lower_is_better: bool | None = None) -> Metric:
    """A metric whose direction, unless given, follows from the last telling word of its name.

    `test_error` and `Time (s)` are lower-is-better; `error_reduction` says nothing.
    """
    if lower_is_better is not None:
        return Metric(name, lower_is_better)
    words = re.findall(r"[a-z0-9]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())
    last = next((word for word in reversed(words) if not _QUALIFIER.fullmatch(word)), "")
    lower = bool(_LOWER.fullmatch(last))
    return Metric(name, lower, assumed=not lower and not _HIGHER.fullmatch(last))
