"""Take each run through a worker, and decide what becomes of it when the worker is lost."""

import math
import time
from collections import defaultdict, deque
from typing import Any

import ray
from ray.exceptions import ActorUnavailableError, OutOfMemoryError, RayError, RayTaskError

from gbmlbench.runner import faults
from gbmlbench.runner.actors import Actors, Slot
from gbmlbench.runner.backlog import BATCH_SECONDS, Backlog, PendingRun
from gbmlbench.runner.steps import Steps
from gbmlbench.runner.worker import KilledForMemory
from gbmlbench.store import Outcome

#: A worker keeps the time limit itself. The driver steps in when a call is overdue by this many seconds.
_OVERDUE = {"prepare": 3600, "execute": 10}
#: A run that is lost this often probably takes its node down itself.
MAX_INTERRUPTIONS = 10
#: How long a run that lacked memory waits for the largest node, on which Ray may have to start again.
_RETURN_SECONDS = 120


class Dispatcher:
    """Call `step` until `is_done`."""

    def __init__(self, backlog: Backlog, actors: Actors, steps: Steps, timeout: float | None) -> None:
        self._backlog, self._actors, self._steps, self._timeout = backlog, actors, steps, timeout
        self.news: list[str] = []  #: For the user. The caller empties it.
        self._data: dict[str, Any] = {}
        self._needing_a_node: deque[PendingRun] = deque()
        self._examined: list[Slot] = []  # Their workers are dead, and their nodes may be too.
        self._patience = 0.0
        self._finished: list[tuple[PendingRun, Outcome]] = []
        self._unfinished = len(backlog)

    @property
    def is_done(self) -> bool:
        """Whether every run has been returned by `step`."""
        return self._unfinished == 0

    def work_in_flight(self) -> list[float]:
        """The seconds that each started run is still expected to take."""
        now = time.monotonic()
        return [max(0, (s.run.pair.seconds or 0) - (now - s.started)) for s in self._actors.slots if s.run]

    def step(self, seconds: float) -> list[tuple[PendingRun, Outcome]]:
        """Give idle workers a run, wait at most this long for answers, and return the runs that ended."""
        self._dispatch()
        waiting = len(self._backlog) + len(self._needing_a_node)
        if self._needing_a_node and not self._roomiest_nodes(self._actors.slots):
            waiting += max(self._actors.cores, self._steps.cores)  # so that one starts on such a node
        self._actors.resize(waiting, self._steps.cores)
        self._actors.listen(seconds)
        self._enforce_deadlines()
        finished, self._finished = self._finished, []
        self._unfinished -= len(finished)
        return finished

    # A run's way through a worker

    def _dispatch(self) -> None:
        ready = [slot for slot in self._actors.slots if slot.greeting]
        reserved = {slot.node for slot in (*ready, *self._examined) if slot.run and slot.run.alone}
        if self._needing_a_node:
            unfit = reserved | {slot.node for slot in self._examined}
            roomy = [slots for slots in self._roomiest_nodes(ready) if slots[0].node not in unfit]
            for slots in roomy[: len(self._needing_a_node)]:
                reserved.add(slots[0].node)
                if not any(slot.run for slot in slots):
                    self._start(slots[0], self._needing_a_node.popleft())
        compiling = defaultdict(set)  # each node compiles a learner once, while its other workers wait
        for slot in ready:
            if slot.run and not slot.prepared:
                compiling[slot.node].add(slot.run.pair.job.recipe.target)
        for slot in ready:
            if slot.run is None and self._backlog and slot.node not in reserved:
                run = self._backlog.take(compiling[slot.node])
                self._start(slot, run)
                if not slot.prepared:
                    compiling[slot.node].add(run.pair.job.recipe.target)

    def _roomiest_nodes(self, slots: list[Slot]) -> list[list[Slot]]:
        """The workers of each node that has about as much memory as any, in an order that lasts."""
        most = max((slot.greeting.memory for slot in slots if slot.greeting), default=0)
        if time.monotonic() < self._patience:
            most = self._actors.most_memory
        by_node = defaultdict(list)
        for slot in slots:
            if slot.greeting and slot.greeting.memory >= 0.95 * most:
                by_node[slot.greeting.node].append(slot)
        return [by_node[node] for node in sorted(by_node)]

    def _start(self, slot: Slot, run: PendingRun) -> None:
        slot.run, pair = run, run.pair
        if slot.prepared == pair.key:
            self._prepared(slot, None)
            return
        fingerprint, slot.prepared = pair.task.fingerprint, None
        if fingerprint not in self._data:  # Ray copies it to a node once, when a worker there asks
            self._data[fingerprint] = ray.put(ray.cloudpickle.dumps(pair.task))
        task = (fingerprint, self._data[fingerprint])
        call = slot.actor.prepare.remote(pair.key, pair.job, task, run.seed, run.fold)
        self._actors.expect(
            slot, call, self._prepared, self._died, (self._timeout or math.inf) + _OVERDUE["prepare"]
        )

    def _prepared(self, slot: Slot, failure: Outcome | None) -> None:
        assert slot.run is not None
        if failure:
            self._finish(slot, failure)
            return
        slot.prepared = slot.run.pair.key
        slot.batch = self._backlog.take_batch(slot.run)
        runs = [(run.seed, run.fold) for run in (slot.run, *slot.batch)]
        call = slot.actor.execute.remote(runs, 2 * BATCH_SECONDS)
        self._actors.expect(
            slot, call, self._executed, self._died, (self._timeout or math.inf) + _OVERDUE["execute"]
        )

    def _executed(self, slot: Slot, outcomes: list[Outcome]) -> None:
        assert slot.run is not None
        runs, slot.batch = [slot.run, *slot.batch], []
        for run, outcome in zip(runs, outcomes, strict=False):
            slot.run = run
            self._finish(slot, outcome)
        for run in runs[len(outcomes) :]:
            self._backlog.give_back(run)

    def _finish(self, slot: Slot, outcome: Outcome) -> None:
        assert slot.run is not None
        assert slot.greeting is not None
        outcome.host = slot.greeting.host
        self._finished.append((slot.run, outcome))
        slot.run, slot.deadline = None, math.inf

    # Faults

    def _enforce_deadlines(self) -> None:
        now = time.monotonic()
        for slot in [slot for slot in self._actors.slots if slot.deadline < now]:
            if ray.wait([slot.call], timeout=0)[0]:
                continue
            if slot.batch:
                self._separate(slot)
            else:
                self._assign_fault(slot, faults.out_of_time(self._timeout))

    def _died(self, slot: Slot, error: RayError) -> None:
        assert slot.run is not None
        if slot.batch:
            self._separate(slot)
        elif isinstance(error, OutOfMemoryError | KilledForMemory):
            self._actors.dismiss(slot)
            self._lacked_memory(slot)
        elif isinstance(error, RayTaskError | ActorUnavailableError):  # the network, unless it left a trace
            self._assign_fault(slot, None)
        else:
            self._assign_fault(slot, faults.outcome_of_crash("", self._timeout))

    def _separate(self, slot: Slot) -> None:
        """There is no telling which run of a batch is to blame, so each is repeated by itself."""
        assert slot.run is not None
        self._actors.dismiss(slot)
        for run in (slot.run, *slot.batch):
            run.interruptions += 1
            self._backlog.give_back(run)

    def _assign_fault(self, slot: Slot, presumed: Outcome | None) -> None:
        """Blame the run only if its node still answers. `presumed` holds if the worker left no trace."""
        assert slot.greeting is not None
        self._actors.dismiss(slot)
        self._examined.append(slot)
        seconds = time.monotonic() - slot.started

        def node_answered(slot: Slot, remains: faults.Remains) -> None:
            self._examined.remove(slot)
            report = remains.crash_report
            outcome = faults.outcome_of_crash(report, self._timeout) if report else presumed
            if remains.lacked_memory and not report:
                self._lacked_memory(slot)
            elif outcome is None or remains.was_terminated:
                self._requeue(slot)
            else:
                outcome.seconds = seconds
                self._finish(slot, outcome)

        def node_was_lost(slot: Slot, _: RayError) -> None:
            self._examined.remove(slot)
            for idle in [each for each in self._actors.slots if each.node == slot.node and not each.run]:
                self._actors.dismiss(idle)  # or a run that it was given would be blamed for the node's end
            (self._lacked_memory if self._steps.lacked_memory(slot.node) else self._requeue)(slot)

        self._actors.expect(slot, self._actors.examine(slot.greeting), node_answered, node_was_lost)

    def _lacked_memory(self, slot: Slot) -> None:
        """The run may have been a bystander, unless it was alone."""
        assert slot.run is not None
        assert slot.greeting is not None
        limit = f"the memory that workers may use on {slot.greeting.host}"
        if slot.greeting.is_in_job:
            limit = f"the job's memory limit (--mem) of {slot.greeting.memory // 2**20:,} MB"
        if slot.run.alone:
            self._finish(slot, faults.out_of_memory(f"it needs more than {limit}"))
            return
        slot.run.alone = True
        self._needing_a_node.append(slot.run)
        self._patience = time.monotonic() + _RETURN_SECONDS
        self.news.append(f"Runs used up {limit}. Those that were killed get a node to themselves.")

    def _requeue(self, slot: Slot) -> None:
        assert slot.run is not None
        slot.run.interruptions += 1
        if slot.run.interruptions >= MAX_INTERRUPTIONS:
            cause = f"its node was lost, or its worker got SIGTERM, {MAX_INTERRUPTIONS} times while it ran"
            self._finish(slot, Outcome("failed", cause))
        elif slot.run.alone:
            self._needing_a_node.append(slot.run)
        else:
            self._backlog.give_back(slot.run)
