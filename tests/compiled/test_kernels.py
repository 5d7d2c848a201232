"""The small kernels, each against NumPy."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from gbmlbench.compiled import Rng, arrays, bits, compiled, lanes, stretches

flags = st.lists(st.booleans(), min_size=1, max_size=200).map(np.array)


@given(flags, st.data())
def test_bitsets_agree_with_boolean_arrays(present, data):
    words, listed = bits.pack(present), np.zeros(len(present), np.int64)
    positions = np.flatnonzero(present)
    assert bits.count(words) == bits.members(words, listed) == len(positions)
    assert listed[: len(positions)].tolist() == positions.tolist()
    assert [bits.nth(words, i) for i in range(len(positions))] == positions.tolist()
    start = data.draw(st.integers(0, len(present)))
    stop = data.draw(st.integers(start, len(present)))
    for wanted in (True, False):
        expected = next((i for i in range(start, stop) if present[i] == wanted), stop)
        assert bits.next_with(words, start, stop, wanted) == expected
    bits.add_range(words, start, stop)
    present[start:stop] = True
    assert words.tolist() == bits.pack(present).tolist()
    assert bits.unpack(words, len(present)).tolist() == present.tolist()


@given(st.lists(st.integers(0, 9), min_size=1, max_size=70), st.integers(-1, 10))
def test_sorting_is_stable_and_search_is_exact(numbers, limit):
    keys, order = np.array(numbers, float), np.arange(len(numbers))
    arrays.sort_descending(order, keys, order.copy())
    assert order.tolist() == np.argsort(-keys, kind="stable").tolist()
    assert arrays.count_below(np.sort(keys), float(limit)) == (keys < limit).sum()


def test_hashes_of_similar_rules_spread_over_the_buckets():
    rules = np.unpackbits(np.arange(256, dtype=np.uint8)[:, None], axis=1).astype(float)
    assert len({arrays.bucket(rule, 4096) for rule in rules}) > 235


def draw(rng, out):
    for row in out:
        row[0], row[1], row[2], row[3] = rng.random(), rng.normal(), rng.failures(0.2), rng.other_than(1, 4)


def test_the_generator_is_the_same_compiled_and_has_the_right_distributions():
    plain, fast = np.zeros((5000, 4)), np.zeros((5000, 4))
    draw(Rng.seeded(1), plain)
    compiled(draw)(Rng.seeded(1), fast)
    assert np.array_equal(plain, fast)
    assert stats.kstest(fast[:, 0], "uniform").pvalue > 0.01
    assert stats.kstest(fast[:, 1], "norm").pvalue > 0.01
    assert abs(fast[:, 2].mean() - 4) < 0.2
    assert set(fast[:, 3]) == {0, 2, 3}


def use_lanes(words, values, count, out):
    first, second = lanes.load(words, 0), lanes.load(words, 8)
    lanes.store(out, 0, (first & second) + (first | ~second) * (first ^ second) + (first >> lanes.repeat(7)))
    lanes.store(out, 8, lanes.popcounts(first))
    lanes.store(out, 16, lanes.load_some(values, 1, count))
    lanes.prefetch(values)
    lanes.move(values[1:], values)
    out[24], out[25], out[26] = lanes.total(second), lanes.nonzero(first), stretches.digest_one(values[0])
    out[27] = bits.any_in_fields(words[0], words[1] | bits.bit(63))


@given(st.lists(st.integers(-(2**63), 2**63 - 1) | st.just(0), min_size=16, max_size=16), st.integers(1, 9))
def test_lanes_are_the_same_compiled_and_as_arrays(words, count):
    (plain, fast), values = np.zeros((2, 28), np.int64), np.tile(np.array(words, float), (2, 1))
    use_lanes(np.array(words), values[0], count, plain)
    USE_LANES(np.array(words), values[1], count, fast)
    assert fast.tolist() == plain.tolist()
    assert values[1].tolist() == values[0].tolist()


USE_LANES = compiled(use_lanes)


@given(st.integers(1, 30), st.integers(0, 31))
def test_a_stretch_of_genes_is_compared_and_hashed_without_its_neighbours(count, changed):
    first, second = np.arange(32.0), np.arange(32.0)
    second[changed] = -1
    is_outside = not 1 <= changed <= count
    assert stretches.same(first, 1, second, 1, count) == is_outside
    assert (stretches.digest(first, 1, count) == stretches.digest(second, 1, count)) == is_outside


@pytest.mark.parametrize("count", [3, 8, 9, 150])
def test_hashes_are_those_of_plain_numpy_and_fill_a_table_evenly(count):
    rules = (
        np.unique(np.random.default_rng(0).integers(0, 2 if count > 9 else 12, (1000, count)), axis=0) / 11
    )
    words = np.pad(rules, [(0, 0), (0, -count % 8)]).view(np.int64).reshape(len(rules), -1, 8)
    multipliers = stretches._MULTIPLIERS + np.arange(words.shape[1])[:, None] * stretches._STEPS
    totals = (((words ^ words >> 32) & 0xFFFFFFFF) * (multipliers & 0xFFFFFFFF)).sum(axis=(1, 2))
    hashes = np.array([stretches.digest(rule, 0, count) for rule in rules])
    assert hashes.tolist() == ((totals >> 40 ^ totals >> 20) & 0xFFFF).tolist()
    assert len(set(hashes % 1024)) > 0.9 * 1024 * (1 - (1 - 1 / 1024) ** len(rules))
