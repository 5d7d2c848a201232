"""What one run does on a fitness function: count the evaluations up to the optimum."""

from typing import TYPE_CHECKING

from gbmlbench.data.search import BitStringTask
from gbmlbench.runner.job import Job
from gbmlbench.runner.kinds import searching
from gbmlbench.store.outcome import Outcome

if TYPE_CHECKING:
    from gbmlbench.ga.landscapes import Terms


def warm_up(job: Job, task: BitStringTask, seed: int, fold: int) -> None:
    searching.warm_up(job, _terms(task))


def run(job: Job, task: BitStringTask, seed: int, fold: int) -> Outcome:
    """A run that does not reach the optimum is `censored`, and counts as the cap."""
    outcome, trials = searching.run(job, _terms(task), task.max_evaluations, seed, fold)
    outcome.metrics |= {
        "evaluations": trials.meter.spent() if trials.is_solved() else trials.meter.budget,
        "censored": not trials.is_solved(),
        "best_fitness": trials.best(),
    }
    outcome.details["best_string"] = "".join(str(int(bit)) for bit in trials.best_string)
    return outcome


def _terms(task: BitStringTask) -> "Terms":
    from gbmlbench.ga.landscapes import Terms

    return Terms.of(task)
