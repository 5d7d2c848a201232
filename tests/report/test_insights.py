import pandas as pd
import pytest

from gbmlbench.report.analysis import Analysis
from gbmlbench.report.blocks import Figure, every_block
from gbmlbench.report.sections.insights import compaction_section, inside_section, policy_section
from gbmlbench.report.study import Study


def blocks_of(section, runs, **traces):
    runs = pd.DataFrame({"algorithm": "a", "status": "ok"} | runs)
    study = Study("study", runs, {}, {}, traces=traces)
    return list(every_block(section(Analysis(study, None, "kind", None, runs))))


def test_compaction_is_averaged_within_a_task_and_then_over_tasks():
    runs = {"task": list("sst"), "uncompacted_rules": [100, 100, 1000], "n_rules": [10, 30, 10]}
    overall, by_task = blocks_of(compaction_section, runs)
    assert by_task.data["removed"].tolist() == pytest.approx([0.8, 0.99])
    assert [cell.text for cell in overall.rows[0]] == ["a", "2", "550", "15.0", "89.5%"]


def test_a_policy_is_drawn_beside_the_shortest_paths():
    drawn = pd.DataFrame({"algorithm": "a", "task": "m", "row": range(3), "cells": ["OOOO", "O←→F", "OOOO"]})
    table, figure = blocks_of(
        policy_section, {"task": ["m"], "steps": 25.5, "optimal_steps": 1.5}, policy=drawn
    )
    assert [cell.text for cell in table.rows[0]] == ["m", "a", "1.50", "25.50"]
    assert isinstance(figure, Figure)
    assert b"#d55e00" in figure.drawing.svg  # The arrow into the wall.


@pytest.mark.parametrize("section", [policy_section, compaction_section, inside_section])
def test_without_its_metrics_a_section_is_left_out(section):
    assert blocks_of(section, {"task": ["s"], "accuracy": 1.0}) == []
