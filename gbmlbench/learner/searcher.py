"""The base of the searchers, which optimise bit strings and learn no rules."""

from collections.abc import Iterator
from typing import Self

from gbmlbench.compiled import Rng, cpu_seconds
from gbmlbench.ga.landscapes import Landscape, Trials
from gbmlbench.ga.meter import UNLIMITED
from gbmlbench.learner.configurable import Configurable, Seed, rng_from
from gbmlbench.settings import Count, Whole, checked


class Searcher(Configurable):
    """Subclass this and write `search`. After `solve` it has `trials_`, `evaluations_` and `fit_seconds_`."""

    family = "search"

    random_state: Seed = None

    def search(self, trials: Trials, rng: Rng) -> Iterator[None]:
        """Evaluate strings with `trials.attempt`, without end, and yield when `trials.meter.should_pause()`.

        Raise NotApplicable for a landscape that does not suit.
        """
        raise NotImplementedError

    def solve(self, landscape: Landscape, max_evaluations: Count = 256_000, track: Whole = 0) -> Self:
        """Search up to the optimum or the cap.

        A GA records the schemata of its first `track` generations in `traces()`, which changes no result.
        """
        self.check_settings()
        checked(Searcher.solve, {"max_evaluations": max_evaluations, "track": track})
        self.trials_, self._tracked_generations = Trials.of(landscape, max_evaluations), track
        self.fit_seconds_ = -cpu_seconds()
        for _ in self.search(self.trials_, rng_from(self.random_state)):
            if self.trials_.meter.exhausted():
                break
            self.trials_.meter.start_slice(UNLIMITED)
        self.fit_seconds_ += cpu_seconds()
        self.evaluations_ = self.trials_.meter.spent()
        return self
