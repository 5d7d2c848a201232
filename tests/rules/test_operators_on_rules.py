"""Adaptive intervals, the grammar, theory lengths, and the operators that know about rules."""

import re
from collections import Counter
from itertools import compress, groupby, product
from types import SimpleNamespace

import numpy as np
import pytest
from gbmlbench.algorithms.gccl.logenpro import Grammar, derive
from gbmlbench.algorithms.irl.biohel import AttributeList, CentredInterval, Relisting
from gbmlbench.algorithms.pittsburgh.gabil import Bias
from gbmlbench.algorithms.pittsburgh.gassist import GRIDS, AdaptiveIntervals, pack, unpack
from hypothesis import given
from hypothesis import strategies as st

from gbmlbench.compiled import Rng, bits
from gbmlbench.errors import SettingError
from gbmlbench.evaluation.lengths import Alone, InList
from gbmlbench.ga import Genome
from gbmlbench.rules import Column, Encoding, Examples, Schema
from gbmlbench.rules.alphabet import Attributes, RuleAlphabet
from gbmlbench.rules.axis import Axis
from gbmlbench.rules.matching.matcher import Matcher
from gbmlbench.rules.matching.row_index import RowIndex
from gbmlbench.rules.mixed import Mixed
from gbmlbench.rules.schema import Attribute
from gbmlbench.rules.value_set import ValueSet

seeds = st.integers(0, 2**32)
ADI = AdaptiveIntervals(density=0.5)


def encoding_of(representation, classes="abc", rows=101):
    """A number from 0 to 100, and a nominal attribute of four values."""
    schema = Schema((Attribute("x", None), Attribute("v", tuple("pqrs"))), "y", tuple(classes))
    columns = np.array([np.linspace(0, 100, rows), np.arange(rows) % 4])
    return Encoding.of(representation, Examples(schema, columns, np.zeros(rows, np.int64)), 0.0, True)


def mask_of(encoding, rule):
    mask = np.zeros(encoding.mask_length(), np.int64)
    encoding.express(np.array(rule, float), mask)
    return mask


def intervals(gene):
    """The steps and the bit of each interval."""
    grid, starts, truth = unpack(gene)
    numbered = [(bin(starts % (2 << k)).count("1"), truth >> k & 1) for k in range(GRIDS[grid])]
    return [(len(list(steps)), bit) for (_, bit), steps in groupby(numbered)]


@given(seeds)
def test_an_adaptive_condition_admits_its_own_equal_steps(seed):
    encoding, gene = encoding_of(Mixed(ValueSet(), ADI), rows=2001), ADI.drawn(Rng.seeded(seed))
    grid, starts, truth = unpack(gene)
    assert 2 <= len(intervals(gene)) == starts.bit_count() <= 5
    values = np.linspace(0, 100, 2001)[1::2]  # Between training values, a bound may be rounded.
    cells = encoding.grid.locate(np.array([values, values * 0]))[:, 0]
    admitted = bits.unpack(mask_of(encoding, [gene, 1, 1, 1, 1, 0]), 64)[cells]
    assert np.array_equal(admitted, truth >> (values * GRIDS[grid] // 100).astype(int) & 1)


@given(seeds)
def test_splitting_keeps_the_meaning_and_merging_follows_the_longer_interval(seed):
    rng = Rng.seeded(seed)
    gene = ADI.drawn(rng)
    for _ in range(6):
        gene, before = ADI.divided(gene, rng), gene
        assert unpack(gene)[2] == unpack(before)[2]
        assert len(intervals(before)) <= len(intervals(gene)) <= 5
    old, new = intervals(gene), intervals(ADI.merged(gene, rng))
    at = next(i for i, interval in enumerate(new) if interval != old[i])
    assert new[at + 1 :] == old[at + 2 :]
    assert new[at][0] == old[at][0] + old[at + 1][0]
    assert new[at][1] in {bit for size, bit in old[at : at + 2] if 2 * size >= new[at][0]}


@pytest.mark.parametrize("values", [[-1e308, 0, 1e308], [1e15, 1e15 + 1, 1e15 + 2], [0, 5e-324, 1e-323]])
@pytest.mark.parametrize("scale", ["rank", "range"])
def test_the_grids_of_awkward_ranges_are_in_order_and_separate_the_ends(values, scale):
    cuts = ADI.cuts(Axis.of(np.array(values, float), np.zeros(3, np.int64), np.ones(3, bool), scale))
    assert values[0] < cuts[0] <= cuts[-1] <= values[-1]
    assert (np.diff(cuts) >= 0).all()


def length(encoding, measure, rule):
    rows = RowIndex.of(np.zeros((1, 2), np.int16), np.zeros(1, np.int64), 1)
    return Matcher.of(encoding, rows, measure).look_up(encoding, rows, rule)[2]


@given(seeds, st.sampled_from([0.5, 1.0]))
def test_a_simplified_gene_admits_the_same_cells_and_its_cuts_make_up_its_length(seed, density):
    encoding = encoding_of(Mixed(ValueSet(), ADI))
    gene, measure = AdaptiveIntervals(density).drawn(Rng.seeded(seed)), InList()
    simple, cuts = ADI.simplified(gene)
    before, after = (np.array([each, 1, 0, 1, 1, 0]) for each in (gene, simple))
    assert np.array_equal(mask_of(encoding, before), mask_of(encoding, after))
    assert length(encoding, measure, before) == length(encoding, measure, after) + cuts
    assert unpack(simple)[1] == 1


def test_theory_lengths():
    encoding = encoding_of(Mixed(ValueSet(), ADI))
    # Five intervals, 0 1 1 0 1: three runs count. Four values, of which one is rejected.
    rule = np.array([pack(1, 0b11111, 0b10110), 1, 0, 1, 1, 0])
    assert length(encoding, InList(), rule) == 5 + 3 + 4 + 1
    encoding = encoding_of(Mixed(ValueSet(), CentredInterval()))
    rule = np.array([0.195, 0.605, 1, 0, 0, 0, 0])
    assert length(encoding, InList(), rule) == 3 + 1 + 4 + 3
    assert length(encoding, Alone(), rule) == pytest.approx(0.59 + 0.75)


@given(seeds, st.integers(0, 100))
def test_a_centred_interval_keeps_its_width_at_the_edges(seed, cell):
    genes = np.zeros(2)
    CentredInterval().cover(genes, Column(101, True, np.linspace(0, 1, 101)), cell, Rng.seeded(seed))
    assert 0.25 <= genes[1] - genes[0] <= 0.75


def test_mutation_picks_attributes_alike_and_never_the_reserved_class():
    alphabet, rng, changed = RuleAlphabet.of(encoding_of(Mixed(ValueSet(), ADI)), 0.1), Rng.seeded(0), []
    alphabet.reserved[0] = 2
    for _ in range(1500):
        genome = np.tile(alphabet.attributes.blank, 2)
        alphabet.mutate(genome, 7, rng)
        changed += np.flatnonzero(genome != np.tile(alphabet.attributes.blank, 2)).tolist()
        assert genome[-1] != 2
    assert np.bincount(changed) / 1500 == pytest.approx([0] * 6 + [0.45, *[0.1125] * 4, 0.1], abs=0.03)


@given(seeds, st.lists(st.booleans(), min_size=4, max_size=4))
def test_the_bias_operators(seed, values):
    encoding, rng = encoding_of(ValueSet()), Rng.seeded(seed)
    added, dropped = np.array([[1, 1, 1, 1, *values, 2]] * 2, float)
    Bias.of(encoding, 1, 0).apply(Genome(added, np.array([len(added)])), None, rng)
    assert (added >= dropped).all()
    assert added[4:].sum() == min(4, sum(values) + 1) + 2
    Bias.of(encoding, 0, 1).apply(Genome(dropped, np.array([len(dropped)])), None, rng)
    assert dropped[4:8].tolist() == ([1] * 4 if sum(values) > 2 else values)


@given(seeds)
def test_relisting_adds_or_removes_one_attribute(seed):
    attributes, rng = Attributes.of(encoding_of(AttributeList())), Rng.seeded(seed)
    rule, listed = attributes.blank.copy(), []
    for rates in [(0.0, 1.0)] * 3 + [(1.0, 0.0)] * 3:
        Relisting(attributes, *rates).apply(Genome(rule, np.array([len(rule)])), None, rng)
        listed.append(attributes.is_used(rule, 0) + attributes.is_used(rule, 1))
    assert listed == [1, 2, 2, 1, 0, 0]


def test_a_grammar_gives_each_derivation_its_chance():
    forms, chances = derive(
        "nominal -> equal  # a; comment\nnumeric -> bound | at-most or bound; bound -> at-most|at-least"
    )
    assert forms.tolist() == [[1, 0, 0], [1, 2, 0], [2, 2, 2], [2, 2, 3], [1, 3, 0]]
    assert chances.tolist() == [[1, 0, 0, 0, 0], [0, 0.25, 0.25, 0.25, 0.25]]


@pytest.mark.parametrize(
    ("genes", "cells"),
    [
        ([0, 2, 0], "..#.."),
        ([1, 2, 0], "##.##"),
        ([2, 1, 4], "##..."),
        ([3, 3, 0], "...##"),
        ([4, 3, 1], ".###."),
    ],
)
def test_the_tests_of_a_grammar(genes, cells):
    grammar = Grammar(255, *derive("nominal -> equal | unequal; numeric -> at-most | at-least | between"))
    words, genes = np.zeros(1, np.int64), np.array(genes, float)
    grammar.express(genes, Column(5, True, np.linspace(0, 1, 5)), words)
    assert bits.unpack(words, 6).tolist() == [symbol == "#" for symbol in cells + "."]
    assert [grammar.admits(genes, cell) for cell in range(5)] == [symbol == "#" for symbol in cells]


@pytest.mark.parametrize(
    ("grammar", "message"),
    [
        ("", "starts with 'nominal ->'"),
        ("nominal = equal", "should be a new symbol"),
        ("nominal -> equal; numeric -> betwen", "did you mean 'between'"),
        ("nominal -> equal; numeric -> between |", "unknown symbol ''"),
        ("nominal -> equal | equal or nominal; numeric -> between", "'nominal' derives itself"),
        ("nominal -> a or a or a; a -> b or b or b; b -> equal; numeric -> equal", "derives too much"),
    ],
)
def test_a_bad_grammar_is_refused(grammar, message):
    with pytest.raises(SettingError, match=re.escape(message)):
        derive(grammar)


NAMES = "divided", "merged", "drawn"


@pytest.mark.parametrize("rates", [(0.05, 0.05, 0.03), (0.6, 0.3, 0.8), (0.0, 1.0, 0.5), (1.0, 0.0, 0.0)])
def test_splitting_merging_and_redrawing_are_independent_and_in_that_order(rates):
    calls, rng, draws = [], Rng.seeded(0), 20_000
    operators = {name: (lambda *_, name=name: calls[-1].append(name) or 0.0) for name in NAMES}
    part = SimpleNamespace(split_rate=rates[0], merge_rate=rates[1], redraw_rate=rates[2], **operators)
    for _ in range(draws):
        calls.append([])
        AdaptiveIntervals.reshape(part, np.zeros(1), None, 0.25, rng)
    counts, chances = Counter(map(tuple, calls)), np.array(rates) * [1, 1, 0.75]
    for happens in product([False, True], repeat=3):
        chance = np.where(happens, chances, 1 - chances).prod()
        count = counts[tuple(compress(NAMES, happens))]
        assert abs(count - draws * chance) <= 4 * np.sqrt(draws * chance * (1 - chance))
