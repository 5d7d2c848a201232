import re

import pytest
from gbmlbench.algorithms import COGIN, GABIL, SIA, UCS, XCS

from gbmlbench.errors import SettingError
from gbmlbench.ga.selection import Rank, Tournament
from gbmlbench.rules.value_set import ValueSet


@pytest.mark.parametrize(
    ("cls", "settings", "message"),
    [
        (XCS, {"populaton_size": 9}, "did you mean 'population_size'"),
        (XCS, {"population_size": "400"}, "population_size: should be a valid integer"),
        (XCS, {"dont_care": 1.5}, "dont_care: should be less than or equal to 1 or 'auto', not 1.5"),
        (XCS, {"cover_spread": -1}, "cover_spread: should be greater than or equal to 0"),
        (XCS, {"random_state": -1}, "random_state: should be"),
        (
            UCS,
            {"selection": "turnament"},
            "selection: unknown selection 'turnament'; did you mean 'tournament'",
        ),
        (XCS, {"selection": "random"}, "selection: 'random' would leave"),
        (UCS, {"selection": 3}, "selection: should be a name"),
        (UCS, {"selection": {"use": "rank", "pressure": 3}}, "selection.pressure: should be less than"),
        (UCS, {"representation": {"use": "mixed", "nominal": "x"}}, "representation.nominal: unknown"),
        (XCS, {"credit": "mdl"}, "credit: 'mdl' does not fit this learner"),
        (XCS, {"replacement": "generational"}, "choose from niche-deletion"),
        (GABIL, {"credit": "sia-score"}, "'sia-score' does not fit"),
        (GABIL, {"max_rules": 5}, "between fewest_initial_rules and max_rules"),
        (SIA, {"creation_rate": 0.9}, "add up to at most 1"),
        (COGIN, {"credit": "accuracy"}, "'accuracy' does not fit"),
    ],
)
def test_bad_settings_are_refused_by_name(cls, settings, message):
    with pytest.raises(SettingError, match=re.escape(message)):
        cls.from_settings(settings)


def test_a_field_comes_from_the_table_then_the_learner_then_its_default():
    assert XCS(selection="tournament").part("selection") == Tournament(0.4)
    assert XCS(selection={"use": "tournament", "tournament_size": 5}).part("selection") == Tournament(5.0)
    assert XCS(selection=Rank(1.2)).part("selection") == Rank(1.2)
    assert GABIL(selection="tournament").part("selection") == Tournament()
    mixed = XCS(representation={"use": "mixed", "nominal": "value-set"}, cover_spread=0.3).part(
        "representation"
    )
    assert (mixed.nominal, mixed.numeric.cover_spread) == (ValueSet(), 0.3)


def test_a_parts_state_is_fresh_for_each_fit():
    learner = GABIL(credit="mdl")
    learner.part("credit").state[:] = 1
    assert not learner.part("credit").state.any()
