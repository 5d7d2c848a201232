"""Ray actors with one run in flight each. The pool follows the cluster's size and survives its faults."""

import math
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import ray
from ray.exceptions import ActorUnavailableError, OutOfMemoryError, RayError, RayTaskError
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from gbmlbench.runner import inquest
from gbmlbench.runner.backlog import BATCH_SECONDS, Backlog, Run
from gbmlbench.runner.cluster import ClusterError
from gbmlbench.runner.shipping import Shipment
from gbmlbench.runner.worker import Greeting, Worker
from gbmlbench.store import Outcome

#: A worker keeps the time limit itself. The driver steps in when a call is overdue by this many seconds.
_OVERDUE = {"prepare": 3600, "execute": 10}
#: A run that is lost this often probably takes its node down itself.
MAX_INTERRUPTIONS = 10
_MAX_FAILED_STARTS = 5


@dataclass(eq=False)
class _Slot:
    """One actor, as the driver sees it."""

    actor: Any
    greeting: Greeting | None = None  #: None while it starts, or waits for a free core.
    prepared: str | None = None
    run: Run | None = None
    company: list[Run] = field(default_factory=list)  #: Quick runs that share the call with `run`.
    call: Any = None
    started: float = 0.0
    deadline: float = math.inf

    @property
    def node(self) -> str | None:
        return self.greeting.node if self.greeting else None


class Pool:
    """Call `step` until `is_done`, then `close`."""

    def __init__(
        self,
        backlog: Backlog,
        shipment: Shipment,
        limit: int | None,
        timeout: float | None,
        on_greeting: Callable[[Greeting], None],
    ) -> None:
        self._backlog, self._limit, self._on_greeting = backlog, limit, on_greeting
        self._timeout = timeout
        self._shipment = ray.put(shipment)
        self._actor_class: Any = ray.remote(num_cpus=1)(Worker)
        self._examine: Any = ray.remote(num_cpus=0, max_retries=0)(inquest.examine)
        self._cores = int(ray.cluster_resources().get("CPU", 0))
        self._slots: list[_Slot] = []
        self._unfit: list[_Slot] = []  # they keep their cores, or Ray would put new actors there again
        self._calls: dict[Any, tuple[Callable[[Any], None], Callable[[RayError], None]]] = {}
        self._data: dict[str, Any] = {}
        self._needing_a_node: deque[Run] = deque()
        self._finished: list[tuple[Run, Outcome]] = []
        self._unfinished = len(backlog)
        self._failed_starts = 0
        self._next_start = 0.0

    @property
    def is_done(self) -> bool:
        """Whether every run has been returned by `step`."""
        return self._unfinished == 0

    @property
    def n_workers(self) -> int:
        """Workers that can take runs."""
        return sum(slot.greeting is not None for slot in self._slots)

    def work_in_flight(self) -> list[float]:
        """The seconds that each started run is still expected to take."""
        now = time.monotonic()
        return [max(0, (s.run.pair.seconds or 0) - (now - s.started)) for s in self._slots if s.run]

    def step(self, seconds: float) -> list[tuple[Run, Outcome]]:
        """Give idle workers a run, wait at most this long for answers, and return the runs that ended."""
        self._dispatch()
        self._resize()
        for call in self._answers(seconds):
            if handlers := self._calls.pop(call, None):
                try:
                    value = ray.get(call)
                except RayError as error:
                    handlers[1](error)
                else:
                    handlers[0](value)
        self._enforce_deadlines()
        finished, self._finished = self._finished, []
        self._unfinished -= len(finished)
        return finished

    def close(self) -> None:
        """End every worker, busy or not."""
        for slot in [*self._slots, *self._unfit]:
            ray.kill(slot.actor)

    def _answers(self, seconds: float) -> list[Any]:
        calls = list(self._calls)
        if not calls:
            time.sleep(seconds)
            return []
        ready, waiting = ray.wait(calls, timeout=seconds)
        if ready and len(waiting) > 2:
            ready += ray.wait(waiting, num_returns=len(waiting), timeout=0)[0]
        return ready

    # Growing and shrinking

    def _resize(self) -> None:
        """Actors that wait for a core are what an autoscaler sees, and they start as soon as a node joins.

        Unlike `request_resources`, this demand ends with the driver, however that ends.
        """
        wanted = len(self._backlog) + len(self._needing_a_node) + sum(s.run is not None for s in self._slots)
        wanted = min(wanted, self._limit or max(2 * self._cores, 2 * self.n_workers, 8))
        while len(self._slots) < wanted and time.monotonic() >= self._next_start:
            slot = _Slot(self._actor_class.remote(self._timeout))
            self._slots.append(slot)
            self._expect(slot, slot.actor.start.remote(self._shipment), self._greeted, self._did_not_start)
        if len(self._slots) > wanted:
            spare = sorted((s for s in self._slots if s.run is None), key=lambda s: s.greeting is not None)
            for slot in spare[: len(self._slots) - wanted]:
                self._dismiss(slot)

    def _greeted(self, slot: _Slot, greeting: Greeting) -> None:
        slot.greeting, self._failed_starts = greeting, 0
        self._on_greeting(greeting)
        if greeting.problem is None:
            return
        self._slots.remove(slot)
        self._unfit.append(slot)
        if not self.n_workers and len(self._unfit) >= int(ray.cluster_resources().get("CPU", 0)):
            raise ClusterError(
                f"no worker can run this suite. On {greeting.host}, {greeting.problem}. Every node needs "
                "the driver's packages. If you edited code during the run, the same command goes on"
            )

    def _did_not_start(self, slot: _Slot, error: RayError) -> None:
        self._dismiss(slot)
        if "never ran" in str(error):  # Ray placed it on a node that was already lost: no fault of the code
            self._next_start = time.monotonic() + 1
            return
        self._failed_starts += 1
        if self._failed_starts < _MAX_FAILED_STARTS:
            return
        if not self.n_workers and self._failed_starts >= _MAX_FAILED_STARTS + len(self._slots):
            cause = str(error).strip().splitlines()[-1]
            raise ClusterError(
                f"workers cannot start; is the same gbmlbench installed on every node? {cause}"
            )
        self._next_start = time.monotonic() + 10

    def _dismiss(self, slot: _Slot) -> None:
        self._calls.pop(slot.call, None)
        self._slots.remove(slot)
        ray.kill(slot.actor)

    # A run's way through a worker

    def _dispatch(self) -> None:
        ready = [slot for slot in self._slots if slot.greeting]
        reserved = {slot.node for slot in ready if slot.run and slot.run.alone}
        if self._needing_a_node and ready and not reserved:
            reserved = {ready[0].node}
            if not any(slot.run for slot in ready if slot.node in reserved):
                self._start(ready[0], self._needing_a_node.popleft())
        for slot in ready:
            if slot.run is None and self._backlog and slot.node not in reserved:
                self._start(slot, self._backlog.take())

    def _start(self, slot: _Slot, run: Run) -> None:
        slot.run, pair = run, run.pair
        if slot.prepared == pair.key:
            self._prepared(slot, None)
            return
        fingerprint, slot.prepared = pair.task.fingerprint, None
        if fingerprint not in self._data:  # Ray copies it to a node once, when a worker there asks
            self._data[fingerprint] = ray.put(ray.cloudpickle.dumps(pair.task))
        task = (fingerprint, self._data[fingerprint])
        call = slot.actor.prepare.remote(pair.key, pair.job, task, run.seed, run.fold)
        self._expect(
            slot, call, self._prepared, self._died, (self._timeout or math.inf) + _OVERDUE["prepare"]
        )

    def _prepared(self, slot: _Slot, failure: Outcome | None) -> None:
        assert slot.run is not None
        if failure:
            self._finish(slot, failure)
            return
        slot.prepared = slot.run.pair.key
        slot.company = self._backlog.take_company(slot.run)
        runs = [(run.seed, run.fold) for run in (slot.run, *slot.company)]
        call = slot.actor.execute.remote(runs, 2 * BATCH_SECONDS)
        self._expect(
            slot, call, self._executed, self._died, (self._timeout or math.inf) + _OVERDUE["execute"]
        )

    def _executed(self, slot: _Slot, outcomes: list[Outcome]) -> None:
        assert slot.run is not None
        runs, slot.company = [slot.run, *slot.company], []
        for run, outcome in zip(runs, outcomes, strict=False):
            slot.run = run
            self._finish(slot, outcome)
        for run in runs[len(outcomes) :]:
            self._backlog.give_back(run)

    def _finish(self, slot: _Slot, outcome: Outcome) -> None:
        assert slot.run is not None
        assert slot.greeting is not None
        outcome.host = slot.greeting.host
        self._finished.append((slot.run, outcome))
        slot.run, slot.deadline = None, math.inf

    def _expect(
        self,
        slot: _Slot,
        call: Any,
        on_answer: Callable[[_Slot, Any], None],
        on_error: Callable[[_Slot, RayError], None],
        seconds: float = math.inf,
    ) -> None:
        slot.call, slot.started = call, time.monotonic()
        slot.deadline = slot.started + seconds
        self._calls[call] = partial(on_answer, slot), partial(on_error, slot)

    # Faults

    def _enforce_deadlines(self) -> None:
        now = time.monotonic()
        for slot in [slot for slot in self._slots if slot.deadline < now]:
            if ray.wait([slot.call], timeout=0)[0]:
                continue
            if slot.company:
                self._separate(slot)
            else:
                self._hold_inquest(slot, inquest.out_of_time(self._timeout))

    def _died(self, slot: _Slot, error: RayError) -> None:
        assert slot.run is not None
        if slot.company:
            self._separate(slot)
        elif isinstance(error, OutOfMemoryError):
            self._dismiss(slot)
            if slot.run.alone:
                self._finish(slot, Outcome("failed", "out of memory, even with its node to itself"))
            else:  # Ray may have killed a bystander
                slot.run.alone = True
                self._needing_a_node.append(slot.run)
        elif isinstance(error, RayTaskError | ActorUnavailableError):  # the network, unless it left a trace
            self._hold_inquest(slot, None)
        else:
            self._hold_inquest(slot, inquest.cause_of_death("", self._timeout))

    def _separate(self, slot: _Slot) -> None:
        """There is no telling which run of a batch is to blame, so each is repeated by itself."""
        assert slot.run is not None
        self._dismiss(slot)
        for run in (slot.run, *slot.company):
            run.interruptions += 1
            self._backlog.give_back(run)

    def _hold_inquest(self, slot: _Slot, presumed: Outcome | None) -> None:
        """Blame the run only if its node still answers. `presumed` holds if the worker left no trace."""
        assert slot.greeting is not None
        self._dismiss(slot)
        seconds = time.monotonic() - slot.started

        def node_answered(slot: _Slot, last_words: str) -> None:
            if outcome := inquest.cause_of_death(last_words, self._timeout) if last_words else presumed:
                outcome.seconds = seconds
                self._finish(slot, outcome)
            else:
                self._requeue(slot)

        on_that_node = NodeAffinitySchedulingStrategy(slot.greeting.node, soft=False)
        call = self._examine.options(scheduling_strategy=on_that_node).remote(slot.greeting.crash_file)
        self._expect(slot, call, node_answered, lambda slot, _: self._requeue(slot))

    def _requeue(self, slot: _Slot) -> None:
        assert slot.run is not None
        slot.run.interruptions += 1
        if slot.run.interruptions >= MAX_INTERRUPTIONS:
            self._finish(slot, Outcome("failed", f"its node was lost {MAX_INTERRUPTIONS} times while it ran"))
        elif slot.run.alone:
            self._needing_a_node.append(slot.run)
        else:
            self._backlog.give_back(slot.run)
