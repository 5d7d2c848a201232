"""What one run does on a bandit: play every trial, and take the mean payoff."""

from typing import TYPE_CHECKING

import numpy as np

from gbmlbench.data.search import BanditTask
from gbmlbench.data.streams import stream
from gbmlbench.runner.job import Job
from gbmlbench.runner.kinds import searching
from gbmlbench.store.outcome import Outcome

if TYPE_CHECKING:
    from gbmlbench.ga.landscapes import Arms


def warm_up(job: Job, task: BanditTask, seed: int, fold: int) -> None:
    searching.warm_up(job, _arms(task, seed))


def run(job: Job, task: BanditTask, seed: int, fold: int) -> Outcome:
    """`loss` is the expected payoff that was forgone by not always pulling the best arm."""
    arms = _arms(task, seed)
    outcome, trials = searching.run(job, arms, task.trials, seed, fold)
    if not trials.meter.exhausted() and trials.meter.spent() < trials.meter.budget:
        raise ValueError(f"the searcher stopped after {trials.meter.spent():,} of the trials")
    outcome.metrics["loss"] = float((arms.pulls * (arms.means.max() - arms.means)).sum())
    return outcome


def _arms(task: BanditTask, seed: int) -> "Arms":
    from gbmlbench.compiled import Rng
    from gbmlbench.ga.landscapes import Arms

    noise = Rng.seeded(int(stream("payoffs", seed).integers(2**62)))
    return Arms(task.arms(seed), float(task.deviation), noise, np.zeros(len(task.means), np.int64))
