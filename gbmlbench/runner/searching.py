"""What a run does on any task for searchers: see `gbmlbench.learner.searcher`."""

from typing import TYPE_CHECKING, Any

from gbmlbench.errors import NotApplicable
from gbmlbench.runner.job import Job
from gbmlbench.store.outcome import Outcome

if TYPE_CHECKING:
    from gbmlbench.ga.landscapes import Landscape, Trials

#: The first seed's run tracks its schemata throughout. The next few track their first generations, in which
#: several blocks compete.
_TRACKED_SEEDS, _EARLY_GENERATIONS = 10, 60


def warm_up(job: Job, landscape: "Landscape") -> None:
    _searcher(job, 0).solve(landscape, 1000)


def run(job: Job, landscape: "Landscape", cap: int, seed: int, fold: int) -> tuple[Outcome, "Trials"]:
    """Against a suite's budget, one evaluation counts as one match."""
    searcher = _searcher(job, job.random_state(seed, fold))
    track = cap if seed == 0 else _EARLY_GENERATIONS if seed < _TRACKED_SEEDS else 0
    searcher.solve(landscape, min(cap, job.budget or cap), track)
    trials = searcher.trials_
    if not searcher.evaluations_:
        raise ValueError("the searcher made no evaluation; call trials.attempt")
    outcome = Outcome("ok")
    outcome.metrics = {
        "online_performance": trials.online(),
        "offline_performance": trials.offline(),
        "fit_seconds": float(searcher.fit_seconds_),
    }
    if traces := searcher.traces():
        outcome.details["traces"] = traces
    return outcome, trials


def _searcher(job: Job, random_state: int) -> Any:
    searcher = job.recipe.build()
    if not hasattr(searcher, "solve"):
        raise NotApplicable(f"{type(searcher).__name__} is no searcher of bit strings")
    if len(job.recipe.candidates) > 1:
        raise NotApplicable("`tune` needs training rows to cross-validate; compare settings with `grid`")
    searcher.random_state = random_state
    return searcher
