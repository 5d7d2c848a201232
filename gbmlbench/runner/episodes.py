"""What a run does on any sequential task: train in a world, and test the policy at each checkpoint."""

import json
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from gbmlbench.errors import NotApplicable
from gbmlbench.runner.job import Job
from gbmlbench.store.outcome import Outcome

if TYPE_CHECKING:
    from gbmlbench.learner.world import Test, World

_WARM_UP_MATCHES = 20_000

#: The metrics of a test, and of the episodes played in training so far.
Scorer = Callable[["Test", "World"], dict[str, float]]


def warm_up(job: Job, world: "World") -> None:
    from gbmlbench.compiled import Rng

    _learner(job, 0).fit_world(world, budget=_WARM_UP_MATCHES).policy_.test(world, Rng.seeded(0))


def run(job: Job, world: "World", seed: int, fold: int, score: Scorer) -> tuple[Outcome, "Test"]:
    """Tests draw their own random numbers, which depend on the seed alone."""
    from gbmlbench.compiled import Rng
    from gbmlbench.learner.world import EPISODES

    learner, curve = _learner(job, job.random_state(seed, fold)), list[dict[str, float]]()

    def record(matches: int, policy: Any) -> "Test":
        test: Test = policy.test(world, Rng.seeded(seed))
        curve.append({"matches": int(matches), **score(test, world)})
        return test

    learner.fit_world(world, budget=job.budget, watch=record)
    test, rules = record(learner.matches_, learner.policy_), learner.rules_
    outcome = Outcome("ok", n_train=int(world.tally[EPISODES]), n_test=len(test.steps))
    # A checkpoint is shown a slice late, so only the last point's tally is its own.
    outcome.curve = {name: [point[name] for point in curve] for name in curve[0] if "online" not in name}
    outcome.metrics = curve[-1] | {"n_rules": int(rules.n_rules), "n_conditions": int(rules.n_conditions)}
    outcome.metrics |= getattr(learner, "metrics_", {}) | {"fit_seconds": float(learner.fit_seconds_)}
    if traces := learner.traces():
        outcome.details["traces"] = traces
    if hasattr(rules, "to_json"):
        outcome.attach("rules", rules.to_json())
    if (seed, fold) == job.first_run or not hasattr(rules, "to_json"):
        outcome.attach("lines", json.dumps(rules.lines()))
    return outcome, test


def online(world: "World", position: int) -> float:
    """One figure of the world's tally, as a mean over every training episode, exploring or not."""
    from gbmlbench.learner.world import EPISODES

    return float(world.tally[position] / world.tally[EPISODES]) if world.tally[EPISODES] else float("nan")


def _learner(job: Job, random_state: int) -> Any:
    learner = job.recipe.build()
    if not hasattr(learner, "fit_world"):
        raise NotApplicable(f"{type(learner).__name__} cannot learn from delayed reward")
    if len(job.recipe.candidates) > 1:
        raise NotApplicable("`tune` needs training rows to cross-validate, and this task has episodes")
    learner.random_state = random_state
    return learner
