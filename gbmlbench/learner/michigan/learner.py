"""Michigan classifier systems: one individual is one rule, and rules learn one example at a time."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any, ClassVar, Literal, Self

import numpy as np

from gbmlbench.compiled import Cells, Rng
from gbmlbench.credit.backup import Backup
from gbmlbench.credit.online import DelayedCredit, ValuingCredit
from gbmlbench.errors import NotApplicable, SettingError
from gbmlbench.ga import Meter
from gbmlbench.ga.selection import Random as RandomSelection
from gbmlbench.learner.classifier import Model
from gbmlbench.learner.exploration import EpsilonGreedy, Exploration, Random
from gbmlbench.learner.genetic import Genetic
from gbmlbench.learner.michigan.agent import Agent, RoulettePolicy
from gbmlbench.learner.michigan.assembly import Assembly
from gbmlbench.learner.michigan.stream import Stream, feed, rules_of
from gbmlbench.learner.michigan.system import System
from gbmlbench.learner.parts import PartChoice, lacking
from gbmlbench.learner.sequential import Policy, Reactive, Sequential, Snapshot
from gbmlbench.learner.world import World
from gbmlbench.rules import Encoding, Examples, RuleSet
from gbmlbench.rules.compaction import compact
from gbmlbench.settings import Count, Probability

DEFAULT_COMPACTION = "qrc"


class Michigan(Assembly, Genetic, Sequential):
    """A Michigan classifier. With credit that learns from reward, it also runs on sequential tasks."""

    interfaces: ClassVar[dict[str, type]] = (
        Genetic.interfaces | Assembly.interfaces | {"exploration": Exploration, "backup": Backup}
    )
    least_dont_care = 0.33

    exploration: PartChoice = "random"
    #: Follow each explore trial with a greedy one. "auto" does so in sequential tasks only.
    exploit_trials: bool | Literal["auto"] = "auto"
    backup: PartChoice = "q-learning"  #: For sequential tasks, as are the next two.
    discount: Probability = 0.71  #: γ
    test_policy: Literal["greedy", "roulette"] = "greedy"
    #: Cut the final population down, on the training rows. True is DEFAULT_COMPACTION.
    compaction: bool | Literal["qrc", "cra", "dixon-weak", "dixon-strong", "condensation"] = False
    condensation_trials: Count = 100_000

    def check_settings(self) -> None:
        super().check_settings()
        if isinstance(self.part("selection"), RandomSelection):
            raise SettingError("selection", "'random' would leave a classifier system's GA with no pressure")
        credit = self.part("credit")
        if lacking(type(credit), ValuingCredit):
            cause = f"needs credit that values actions, and {type(credit).__name__} has no `appraise`"
            if not isinstance(self.part("exploration"), Random):
                raise SettingError("exploration", cause)
            if self.exploit_trials != "auto" and self.exploit_trials:
                raise SettingError("exploit_trials", cause)

    def _system(self, encoding: Encoding, is_sequential: bool, rng: Rng) -> System:
        parts = {"exploration": self.part("exploration")}
        if is_sequential if self.exploit_trials == "auto" else self.exploit_trials:
            parts |= {"exploitation": EpsilonGreedy(0.0), "exploit_trials": 1}
        return self.populated(self.system(encoding, **parts), rng)

    def start(self, examples: Examples, rng: Rng) -> tuple[Stream, Cells]:
        """A new system whose grid comes from these rows, and the rows as its cells."""
        encoding, cells = self.encode(examples, rng)
        system = self._system(encoding, False, rng)
        return Stream(system, examples.schema, rng, np.zeros(encoding.classes, np.int64)), cells

    def learn(self, examples: Examples, meter: Meter, rng: Rng) -> Iterator[Model]:
        stream, cells = self.start(examples, rng)
        self._stream = stream
        self.uncompacted_: RuleSet | None = None
        for _ in stream.train(cells, examples.labels, meter, trials=int(self.iterations)):
            yield partial(self._model, examples)
        if self.compaction == "condensation":
            self.uncompacted_ = stream.rule_set()
            stream.stop_variation()
            for _ in stream.train(cells, examples.labels, meter, trials=int(self.condensation_trials)):
                yield stream.rule_set

    def _model(self, examples: Examples) -> RuleSet:
        rules = self._stream.rule_set()
        if not self.compaction or self.compaction == "condensation":
            return rules
        self.uncompacted_ = rules
        return compact(
            rules, examples, self.compaction if isinstance(self.compaction, str) else DEFAULT_COMPACTION
        )

    @property
    def metrics_(self) -> dict[str, float]:
        """For a system that learns classes from reward: the share of all its trials that it got right."""
        system = self._stream.system
        if system.credit.is_supervised() or not system.record.any():
            return {}
        return {"online_accuracy": float(system.record[1] / system.record.sum())}

    def learn_policy(self, world: World, meter: Meter, rng: Rng) -> Iterator[Snapshot]:
        """`iterations` counts explore episodes. Without training rows, "auto" is at most the paper's P#."""
        credit, examples = self.part("credit"), world.examples
        if credit.is_supervised() or lacking(type(credit), DelayedCredit):
            raise NotApplicable(f"{type(credit).__name__} credit cannot learn from delayed reward")
        if world.has_penalties and getattr(credit, "is_currency", False):
            raise NotApplicable("strength cannot be negative, and this task has negative rewards")
        if self.compaction:
            raise NotApplicable("compaction needs training rows, and this task has episodes")
        self.__dict__.pop("_stream", None)  # Of an earlier `fit`.
        encoding, _ = self.encode(examples, rng)
        if self.dont_care == "auto":
            # On few attributes, rules that match everything would stop covering for their action for good.
            encoding.dont_care[:] = min(self.least_dont_care, round(0.001 ** (1 / len(examples.columns)), 4))
        system = self._system(encoding, True, rng)

        def policy() -> Policy:
            rules = rules_of(system, examples.schema, 0)
            # An action that no matching rule names is never taken.
            rules = replace(rules, unknown_payoff=np.min(rules.figures.get("payoff", 0.0), initial=0.0) - 1.0)
            return RoulettePolicy(rules) if self.test_policy == "roulette" else Reactive(rules)

        for _ in Agent.of(system, self.part("backup")).train(world, int(self.iterations), meter, rng):
            yield policy

    def partial_fit(self, X: Any, y: Any, classes: Any = None) -> Self:
        """One trial on each row, in order. Give all `classes` in the first call, unless `y` has them."""
        if self.compaction:
            raise NotApplicable("compaction needs all training rows, which partial_fit does not keep")
        self._stream = feed(self, getattr(self, "_stream", None), X, y, classes)
        self.rules_ = self._stream.rule_set()
        return self
