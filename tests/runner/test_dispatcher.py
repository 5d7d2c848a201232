"""Orders of events that a real cluster gives only by chance."""

from unittest.mock import MagicMock

import pytest
from ray.exceptions import RayError

from gbmlbench.runner.actors import Slot
from gbmlbench.runner.backlog import Backlog
from gbmlbench.runner.dispatcher import Dispatcher
from gbmlbench.runner.worker import Greeting
from gbmlbench.runner.workload import Workload
from gbmlbench.suite import Suite


class Cluster:
    """Stands in for `Actors`. A call ends only when a test says so."""

    cores = most_memory = 0

    def __init__(self):
        self.slots, self.on_error = [], {}
        self.resize = self.listen = self.examine = lambda *_: None

    def add(self, node, workers):
        greeting = Greeting(node, node, "", {}, None, 2**30, True)
        self.slots += [Slot(MagicMock(), greeting) for _ in range(workers)]
        return self.slots[-workers:]

    def expect(self, slot, call, on_answer, on_error, seconds=None):
        self.on_error[slot] = on_error

    def dismiss(self, slot):
        self.slots.remove(slot)

    def fail(self, *slots):
        for slot in slots:
            self.on_error.pop(slot)(slot, RayError())


@pytest.fixture
def cluster(monkeypatch):
    monkeypatch.setattr("gbmlbench.runner.dispatcher.ray", MagicMock())
    return Cluster()


def test_a_bystander_is_not_retried_on_a_node_that_the_culprit_has_just_ended(cluster):
    backlog = Backlog(Workload(Suite(["majority"], ["iris"], folds=2)).to_do())
    dispatcher = Dispatcher(backlog, cluster, MagicMock(cores=0, lacked_memory=lambda _: True), None)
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
