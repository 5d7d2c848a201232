"""XCS against the `xcsf` package (the `peers` extra) on the 20-multiplexer, at equal settings."""

import time
from pathlib import Path

import numpy as np
import pytest
from gbmlbench.algorithms import XCS

from gbmlbench.data import load_tasks

TRIALS = 100_000


def peer_like(ours, xcsf):
    """Its reward is 1 where ours is 1000. Its mutation rate adapts itself, and cannot be set."""
    return xcsf.XCS(
        x_dim=20,
        y_dim=1,
        n_actions=2,
        omp_num_threads=1,
        random_state=1,
        pop_init=False,
        pop_size=ours.population_size,
        e0=ours.error_threshold / 1000,
        alpha=ours.accuracy_falloff,
        nu=ours.accuracy_power,
        beta=ours.learning_rate,
        theta_del=ours.deletion_threshold,
        theta_sub=ours.subsumption_threshold,
        set_subsumption=ours.action_set_subsumption,
        ea={
            "select_type": "tournament",
            "select_size": ours.tournament_size,
            "theta_ea": ours.ga_threshold,
            "p_crossover": ours.crossover_rate,
            "subsumption": ours.ga_subsumption,
        },
        action={"type": "integer"},
        condition={"type": "ternary", "args": {"bits": 1, "p_dontcare": ours.dont_care}},
        prediction={"type": "constant"},
    )


def test_xcs_is_20_times_faster_than_xcsf(benchmark):
    xcsf = pytest.importorskip("xcsf")
    split = load_tasks("mux20", {}, Path(), 2)["mux20"].split(0, 0)
    inputs, test_inputs = (x.to_numpy(float).copy() for x in (split.train_inputs, split.test_inputs))
    labels, test_labels = (y.to_numpy(int) for y in (split.train_labels, split.test_labels))
    ours = XCS(
        population_size=2000, iterations=TRIALS, dont_care=0.5, selection="tournament", crossover="uniform"
    )
    ours.set_params(random_state=1).warm_up(inputs, labels)
    benchmark.pedantic(ours.fit, (inputs, labels), rounds=3)

    peer, random = peer_like(ours, xcsf), np.random.default_rng(1)
    rows, actions = random.integers(len(labels), size=TRIALS), random.integers(2, size=TRIALS)
    trials = list(
        zip(inputs[rows], actions.tolist(), (actions == labels[rows]).astype(float).tolist(), strict=True)
    )
    started = time.process_time()
    for trial in trials:
        peer.fit(*trial)
    peer_seconds = time.process_time() - started

    benchmark.extra_info.update(
        ours_seconds=ours.fit_seconds_,
        peer_seconds=peer_seconds,
        ratio=peer_seconds / ours.fit_seconds_,
        ours_accuracy=ours.score(test_inputs, test_labels),
        peer_accuracy=float(np.mean(peer.predict(test_inputs).argmax(axis=1) == test_labels)),
    )
    print(benchmark.extra_info)
    assert benchmark.extra_info["ours_accuracy"] >= 0.99
    assert benchmark.extra_info["ratio"] >= 20
