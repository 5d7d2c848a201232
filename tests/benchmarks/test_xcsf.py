"""XCSF against the `xcsf` package, which is written in C: the same functions, rows and settings."""

import time
from pathlib import Path

import numpy as np
import pytest
from gbmlbench.algorithms import XCSF

from gbmlbench.data import load_tasks

xcsf = pytest.importorskip("xcsf")

SEEDS = range(50)  # The error on four-sines varies sixfold between seeds, in both programs.
POPULATION, TRIALS = 800, 20_000
MUTATION, GA_THRESHOLD = 0.2, 25  # With the defaults, so short a run is still mostly its first random rules.


def ours(rule, seed):
    return XCSF(
        credit=rule,
        population_size=POPULATION,
        iterations=TRIALS,
        dont_care=0.0,
        mutation_rate=MUTATION,
        ga_threshold=GA_THRESHOLD,
        cover_spread=0.5,
        mutation_spread=0.1 * 3**0.5,  # Uniform steps with the standard deviation of their Gaussian ones.
        random_state=seed,
    )


def theirs(rule, seed, inputs):
    """Their defaults for β, ε0, α, ν, θdel, δ, χ, selection and subsumption are also ours."""
    fitting = {"nlms": {"eta": 0.2, "evolve_eta": False}, "rls": {"scale_factor": 1000, "lambda": 1}}
    covering = {"eta": 0, "min": 0, "max": 1, "spread_min": 0.0, "p_mu": MUTATION, "mu": 0.1, "sam": False}
    return xcsf.XCS(
        x_dim=inputs,
        y_dim=1,
        n_actions=1,
        omp_num_threads=1,
        random_state=seed + 1,
        pop_init=False,
        pop_size=POPULATION,
        max_trials=TRIALS,
        perf_trials=TRIALS,
        ea={"theta_ea": GA_THRESHOLD},
        condition={"type": "hyperrectangle_ubr", "args": covering},
        prediction={"type": f"{rule}_linear", "args": {"x0": 1} | fitting[rule]},
    )


def measure(learner, split, **arguments):
    """Test RMSE as a share of the range of the targets, which both see scaled to [0, 1]; and CPU seconds."""
    low, span = split.train_labels.min(), np.ptp(split.train_labels)
    train, test = (np.ascontiguousarray(rows) for rows in (split.train_inputs, split.test_inputs))
    targets = (split.train_labels.to_numpy() - low) / span
    started = time.process_time()
    learner.fit(train, targets if isinstance(learner, XCSF) else targets[:, None], **arguments)
    seconds = time.process_time() - started
    errors = learner.predict(test).ravel() - (split.test_labels.to_numpy() - low) / span
    return np.sqrt(np.mean(errors**2)), seconds


@pytest.mark.parametrize("rule", ["nlms", "rls"])
@pytest.mark.parametrize("name", ["four-sines", "diagonal-sine", "crossed-ridge"])
def test_xcsf_against_the_package(benchmark, name, rule):
    task = load_tasks(name, {"test_size": 1000}, Path(), 10)[name]
    splits = [task.split(seed, 0) for seed in SEEDS]
    measure(ours(rule, 0), splits[0])
    own = benchmark.pedantic(lambda: [measure(ours(rule, s), splits[s]) for s in SEEDS], rounds=1)
    other = [measure(theirs(rule, s, task.inputs), splits[s], verbose=False) for s in SEEDS]
    (rmse, seconds), (their_rmse, their_seconds) = np.mean(own, axis=0), np.mean(other, axis=0)
    error = np.std(np.subtract(own, other)[:, 0], ddof=1) / len(own) ** 0.5  # Of the difference in RMSE.
    benchmark.extra_info |= {
        "rmse": rmse,
        "their_rmse": their_rmse,
        "standard_error": error,
        "cpu_seconds": seconds,
        "their_cpu_seconds": their_seconds,
        "times_faster": their_seconds / seconds,
    }
    print(f"\n{name}, {rule}:", {key: round(float(value), 4) for key, value in benchmark.extra_info.items()})
    assert rmse <= their_rmse + 2 * error
