"""The way to play a bandit that Holland analysed."""

from collections.abc import Iterator

import numpy as np

from gbmlbench.compiled import Floats, Rng, compiled
from gbmlbench.compiled.arrays import highest
from gbmlbench.errors import NotApplicable
from gbmlbench.ga.landscapes import Arms, Trials
from gbmlbench.learner.searcher import Searcher
from gbmlbench.registry import algorithms
from gbmlbench.settings import Count


@algorithms.register("explore-commit")
class ExploreCommit(Searcher):
    """Try every arm of a bandit equally often, and then stay with the one that looks best."""

    citation = "Holland (1975). Adaptation in natural and artificial systems."

    trials_per_arm: Count = 100  #: n

    def search(self, trials: Trials, rng: Rng) -> Iterator[None]:
        if not isinstance(arms := trials.landscape, Arms):
            raise NotApplicable("explore-commit plays bandits")
        string, earned = np.zeros(arms.length()), np.zeros(len(arms.pulls))
        while True:
            _play(arms, int(self.trials_per_arm), earned, string, trials)
            yield


@compiled
def _play(arms: Arms, trials_per_arm: int, earned: Floats, string: Floats, trials: Trials) -> None:
    while not trials.meter.should_pause():
        turn, arm = divmod(trials.meter.spent(), len(earned))
        if turn < trials_per_arm:
            arms.write(arm, string)
            earned[arm] += trials.attempt(string)
        else:
            arms.write(highest(earned), string)
            trials.attempt(string)
