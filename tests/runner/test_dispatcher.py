"""Orders of events that a real cluster gives only by chance."""

from unittest.mock import MagicMock

import pytest
from ray.exceptions import RayError

from gbmlbench.runner.actors import Slot
from gbmlbench.runner.backlog import Backlog
from gbmlbench.runner.dispatcher import Dispatcher
from gbmlbench.runner.faults import Remains
from gbmlbench.runner.worker import Greeting
from gbmlbench.runner.workload import Workload
from gbmlbench.suite import Suite


class Cluster:
    """Stands in for `Actors`. A call ends only when a test says so."""

    cores = most_memory = 0

    def __init__(self):
        self.slots, self.on_answer, self.on_error = [], {}, {}
        self.resize = self.listen = self.examine = lambda *_: None

    def add(self, node, workers):
        greeting = Greeting(node, node, "", {}, None, 2**30, True)
        self.slots += [Slot(MagicMock(), greeting) for _ in range(workers)]
        return self.slots[-workers:]

    def expect(self, slot, call, on_answer, on_error, seconds=None):
        self.on_answer[slot], self.on_error[slot] = on_answer, on_error

    def dismiss(self, slot):
        self.slots.remove(slot)

    def fail(self, *slots):
        for slot in slots:
            self.on_error.pop(slot)(slot, RayError())


@pytest.fixture
def cluster(monkeypatch):
    monkeypatch.setattr("gbmlbench.runner.dispatcher.ray", MagicMock())
    return Cluster()


def dispatcher_of(cluster):
    """Of four runs. A node that is lost was ended for memory."""
    backlog = Backlog(Workload(Suite(["majority"], ["iris"], folds=4)).to_do())
    return Dispatcher(backlog, cluster, MagicMock(cores=0, lacked_memory=lambda _: True), None)


def test_a_node_that_a_run_has_just_ended_gets_no_other_run(cluster):
    dispatcher = dispatcher_of(cluster)
    first = cluster.add("first", 2)
    dispatcher.step(0)
    cluster.fail(*first, *first)  # The runs' calls, and then the examinations of their node.
    culprit, idle = cluster.add("second", 2)
    dispatcher.step(0)
    cluster.fail(culprit)
    assert (dispatcher.step(0), idle.run) == ([], None)
    cluster.fail(culprit)
    [(run, outcome)] = dispatcher.step(0)
    assert (run, outcome.status, idle.run) == (first[0].run, "failed", None)
    [fresh] = cluster.add("third", 1)
    dispatcher.step(0)
    assert fresh.run is first[1].run


def test_a_node_that_answers_after_a_kill_takes_the_retry(cluster):
    dispatcher, [killed] = dispatcher_of(cluster), cluster.add("only", 1)
    dispatcher.step(0)
    cluster.fail(killed)
    cluster.on_answer[killed](killed, Remains("", lacked_memory=True))
    [fresh] = cluster.add("only", 1)
    dispatcher.step(0)
    assert fresh.run is killed.run
