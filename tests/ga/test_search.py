import numpy as np
import pytest
from gbmlbench.algorithms import GA, IGA, RMHC, ExploreCommit, NextAscent, SteepestAscent
from gbmlbench.tasks.bit_strings import onemax, royal_road, trap
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import norm, sem

from gbmlbench.compiled import Rng
from gbmlbench.data import load_tasks
from gbmlbench.data.search import BitStringTask, Term
from gbmlbench.errors import InputError, NotApplicable
from gbmlbench.ga.landscapes import Arms, Terms


def harmonic(count):
    return sum(1 / each for each in range(1, count + 1))


def evaluations(cls, task, runs):
    landscape = Terms.of(task)
    return np.array([cls(random_state=seed).solve(landscape).evaluations_ for seed in range(runs)])


def assert_mean(values, expected):
    assert np.mean(values) == pytest.approx(expected, abs=3 * sem(values))


@given(blocks=st.lists(st.sampled_from([255, 255, 255, 254, 127, 0]), min_size=8, max_size=8))
def test_fitness_follows_the_definitions(blocks):
    bits = np.unpackbits(np.array(blocks, np.uint8)).astype(float)
    levels = [size * bits.reshape(-1, size).all(axis=1).sum() for size in (8, 16, 32, 64)]
    ones = bits.reshape(-1, 4).sum(axis=1)
    tasks = royal_road(1), royal_road(2), onemax(), trap(4, 16)
    expected = [levels[0], sum(levels), bits.sum(), np.where(ones == 4, 4, 3 - ones).sum()]
    assert [Terms.of(task).value(bits) for task in tasks] == expected
    assert [Terms.of(task).optimum() for task in tasks] == [64, 256, 64, 64]


def test_r2_with_an_odd_number_of_blocks_rewards_no_group_twice():
    spans = [(term.start, term.stop) for term in royal_road(2, blocks=5, block_size=1).bonuses]
    assert spans == [(0, 2), (2, 4), (0, 4), (0, 5)]


@pytest.mark.parametrize(("cls", "expected"), [(RMHC, 6549), (IGA, 694.9), (GA, 61_334)])
def test_mean_evaluations_on_r1(cls, expected):
    assert_mean(evaluations(cls, royal_road(), 200), expected)


@pytest.mark.parametrize("blocks", [2, 16])
def test_growth_with_the_number_of_blocks(blocks):
    assert_mean(evaluations(RMHC, royal_road(blocks=blocks), 200), 301.2 * blocks * harmonic(blocks))
    assert_mean(evaluations(IGA, royal_road(blocks=blocks), 200), 255.5 * harmonic(blocks))


def test_rmhc_takes_the_same_steps_on_r1_and_r2():
    assert (evaluations(RMHC, royal_road(1), 5) == evaluations(RMHC, royal_road(2), 5)).all()


@pytest.mark.parametrize("cls", [SteepestAscent, NextAscent])
def test_strict_climbers_never_finish_r1(cls):
    assert (evaluations(cls, royal_road(), 3) == 256_000).all()


def test_strict_climbers_take_their_exact_paths():
    """With bit i worth i + 1, steepest ascent sets zeros from the right, and next ascent from the left."""
    landscape = Terms.of(BitStringTask(tuple(Term(i, (0.0, i + 1.0)) for i in range(12))))
    for seed in range(10):
        zeros = np.flatnonzero(NextAscent(random_state=seed).solve(landscape, 1).trials_.best_string == 0)
        assert NextAscent(random_state=seed).solve(landscape).evaluations_ == 2 + zeros[-1]
        assert (
            SteepestAscent(random_state=seed).solve(landscape).evaluations_ == 12 * len(zeros) - 10 + zeros[0]
        )


@pytest.mark.parametrize("cls", [GA, RMHC, IGA, SteepestAscent, NextAscent])
def test_the_count_stops_exactly_at_the_optimum(cls):
    landscape = Terms.of(royal_road(blocks=4, block_size=3))
    needed = cls(random_state=1).solve(landscape).evaluations_
    solved = [cls(random_state=1).solve(landscape, cap).trials_.is_solved() for cap in (needed - 1, needed)]
    assert solved == [False, True]


def test_plain_python_gives_the_same_search(python):
    script = """
        from gbmlbench import registry
        from gbmlbench.ga.landscapes import Terms
        from gbmlbench.tasks.bit_strings import trap
        for name in ("ga", "rmhc", "iga", "steepest-ascent", "next-ascent"):
            trials = registry.algorithms.get(name)(random_state=0).solve(Terms.of(trap()), 600).trials_
            print(trials.totals.tolist(), trials.best_string.tolist())
    """
    assert python(script, NUMBA_DISABLE_JIT="1") == python(script)


@pytest.mark.parametrize("n", [2, 10, 40])
def test_the_loss_on_two_arms_matches_its_formula(outcomes, n):
    runs = outcomes({"use": "explore-commit", "trials_per_arm": n}, {"use": "bandit2", "trials": 1000}, 2000)
    wrong, losses = norm.cdf(-0.5 * np.sqrt(n / 2)), [run.metrics["loss"] for run in runs]
    loss = 0.5 * (wrong * (1000 - n) + (1 - wrong) * n)
    print(f"n = {n}: loss {np.mean(losses):.1f} ± {sem(losses):.1f}, by the formula {loss:.1f}")
    assert_mean(losses, loss)
    assert_mean([run.metrics["online_performance"] for run in runs], 1.5 - loss / 1000)


def test_online_and_offline_performance():
    arms = Arms(np.array([1.0, 5.0, 3.0]), 0.0, Rng.seeded(0), np.zeros(3, np.int64))
    trials = ExploreCommit(trials_per_arm=1).solve(arms, 5).trials_
    assert (trials.online(), trials.offline(), arms.pulls.tolist()) == (19 / 5, 21 / 5, [1, 3, 1])


def test_a_run_at_its_cap_is_ok_and_censored(outcomes):
    [capped] = outcomes({"use": "rmhc"}, {"use": "royal-road1", "max_evaluations": 50})
    [budgeted] = outcomes({"use": "rmhc"}, {"use": "royal-road1"}, budget=40)
    [solved] = outcomes({"use": "rmhc"}, {"use": "royal-road1"})
    assert (capped.status, capped.metrics["evaluations"], capped.metrics["censored"]) == ("ok", 50, True)
    assert (budgeted.metrics["evaluations"], budgeted.metrics["censored"]) == (40, True)
    assert (solved.metrics["censored"], solved.details["best_string"]) == (False, "1" * 64)


@pytest.mark.parametrize(
    ("algorithm", "task", "reason"),
    [
        ({"use": "ga"}, "iris", "not a classifier"),
        ({"use": "ga"}, "maze4", "delayed reward"),
        ({"use": "rmhc"}, "stagger", "no partial_fit"),
        ({"use": "xcs"}, "royal-road1", "no searcher"),
        ({"use": "sklearn.tree:DecisionTreeClassifier"}, "bandit2", "no searcher"),
        ({"use": "iga"}, "bandit2", "building blocks"),
        ({"use": "explore-commit"}, "onemax", "plays bandits"),
        ({"use": "ga", "schemata": ["*****1"]}, "onemax5", "longer than this task's 5 bits"),
        ({"use": "ga", "crossover_rate": {"tune": [0.1, 0.2]}}, "onemax", "grid"),
    ],
)
def test_what_does_not_apply_is_skipped(outcomes, algorithm, task, reason):
    with pytest.raises(NotApplicable, match=reason):
        outcomes(algorithm, {"use": task})


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"use": "royal-road3"}, "variant: should be 1 or 2"),
        ({"use": "royal-road1", "blocks": 9999, "block_size": 9999}, "more than 10,000 bits"),
        ({"use": "royal-road1", "folds": 3}, "folds: does not apply"),
        ({"use": "bandit3", "means": [1, 2]}, "each of the 3 arms"),
        ({"use": "trap1"}, "block_size: should be greater"),
    ],
)
def test_bad_tasks_are_refused(settings, message, tmp_path):
    with pytest.raises(InputError, match=message):
        load_tasks("t", settings, tmp_path, 10)


def test_blocks_with_a_gap_are_refused():
    with pytest.raises(InputError, match="without gap"):
        BitStringTask((Term(0, (0, 1)), Term(2, (0, 1))))
