"""Schemata through the generations of single runs: the theorem's bound, hitchhiking, and their number."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd

from gbmlbench.report.analysis import Analysis
from gbmlbench.report.blocks import Block, Data, Details, Figure, Paragraph, text_table
from gbmlbench.report.figures.traces import hitchhiking, schema_panels
from gbmlbench.report.sections.over_time import trace_of

_CELL = ["task", "algorithm"]
_MOST_DRAWN = 4  # Pairs of a task and a GA.
_WITHIN, _LEAST_MOVE = 20, 0.15  # Generations, and a share of the population.


class Dip(NamedTuple):
    """One schema fell while its neighbour rose."""

    size: float  #: The lesser of the two moves.
    rising: str
    falling: str
    start: int
    stop: int


def section(analysis: Analysis) -> Iterator[Block]:
    if (instances := trace_of(analysis, "schema-instances")).empty:
        return
    schemata = trace_of(analysis, "schemata").drop(columns=["seed", "fold"]).drop_duplicates()
    counts = trace_of(analysis, "schema-counts")
    rows = instances.merge(schemata.assign(name=_names(schemata))[[*_CELL, "schema", "name"]])
    cells = dict(list(rows.groupby(_CELL)))
    order = [(task, name) for task in analysis.cells.state.index for name in analysis.algorithms]
    drawn = [cell for cell in order if cell in cells][:_MOST_DRAWN]
    yield Paragraph(
        "These are single runs, and so illustrations. The schema theorem bounds an expectation, which one "
        "run may fall below, and applies only to roulette selection, one-point crossover, mutation of each "
        "bit and no elites. Only the first seed is followed to its end, and after generation 100 with gaps."
        + (
            f" The first {len(drawn)} of {len(cells)} tracked pairs are drawn."
            if len(cells) > len(drawn)
            else ""
        )
    )
    for number, (task, name) in enumerate(drawn, 1):
        yield from _hitchhiking(f"hitchhiking-{number}", f"{name} on {task}", cells[task, name])
        blocks = list(_first_run(number, cells[task, name], schemata, counts))
        yield Details(f"Schemata of {name} on {task}", blocks)
    yield Data("schema-instances", "Every tracked schema in every tracked run:", rows.drop(columns="name"))
    yield Data("schemata", "Their patterns:", schemata)
    if len(counts):
        yield Data("schema-counts", "The number of schemata in each tracked population:", counts)


def _names(schemata: pd.DataFrame) -> list[str]:
    """A block of ones is named by its bits, counting from 1, and any other schema by its number."""
    return [
        f"bits {len(pattern) - order + 1}–{len(pattern)}"
        if order > 1 and pattern.lstrip("*") == "1" * order
        else f"bit {len(pattern)}"
        if pattern.lstrip("*") == "1"
        else f"schema {number + 1}"
        for number, pattern, order in zip(
            schemata["schema"], schemata["pattern"], schemata["order"], strict=True
        )
    ]


def _first_run(
    number: int, rows: pd.DataFrame, schemata: pd.DataFrame, counts: pd.DataFrame
) -> Iterator[Block]:
    task, name, seed = rows["task"].iloc[0], rows["algorithm"].iloc[0], rows["seed"].min()
    rows, where = rows[rows["seed"] == seed], f"{name} on {task}, seed {seed}"
    series = {"instances": "instances"} | ({"bound": "the theorem's bound"} if rows["bound"].count() else {})
    caption = f"Instances of each schema ({where})."
    caption += " The bound follows from the generation before." if "bound" in series else ""
    yield Figure(f"schema-instances-{number}", caption, schema_panels(rows, series, "Instances"))
    series = {"observed_fitness": "its instances", "mean_fitness": "the population"}
    caption = f"Observed fitness: the mean of each schema's instances, where it has any ({where})."
    yield Figure(f"schema-fitness-{number}", caption, schema_panels(rows, series, "Mean fitness"))
    own = schemata[(schemata["task"] == task) & (schemata["algorithm"] == name)]
    facts = own.assign(schema=_names(own))[["schema", "order", "defining_length"]]
    yield text_table("", "The tracked schemata.", facts, text_columns=1)
    if len(counts) and len(own := counts[(counts[[*_CELL, "seed"]] == [task, name, seed]).all(axis=1)]):
        texts = own["present"].map("{:,}".format) + " of " + own["possible"].map("{:,}".format)
        table = own.assign(text=texts).pivot(index="generation", columns="order", values="text")
        caption = f"Schemata with an instance in the population, of all that there are ({where})."
        yield text_table("", caption, table.add_prefix("order ").reset_index(), text_columns=1)


def _hitchhiking(name: str, where: str, rows: pd.DataFrame) -> Iterator[Block]:
    runs = {seed: _shares(own) for seed, own in rows.groupby("seed")}
    dips = {seed: dip for seed, shares in runs.items() if (dip := deepest_dip(shares))}
    if not dips:
        return
    seed, dip = max(dips.items(), key=lambda item: item[1].size)
    caption = (
        f"The mark of hitchhiking ({where}, seed {seed!s}): from generation {dip.start} to {dip.stop}, the "
        f"strings that carry {dip.rising} spread, and with them whatever else they hold, at the expense of "
        f"{dip.falling}. This is the deepest such dip in {len(runs)} tracked runs; drift can cause dips too."
    )
    near = runs[seed].loc[dip.start - 3 * _WITHIN : dip.stop + 3 * _WITHIN]
    yield Figure(name, caption, hitchhiking(near, *dip[1:]))


def _shares(run: pd.DataFrame) -> pd.DataFrame:
    shares = run.assign(share=run["instances"] / run["population_size"])
    return shares.pivot_table(index="generation", columns="name", values="share", sort=False)


def deepest_dip(shares: pd.DataFrame) -> Dip | None:
    """Among neighbouring columns, the largest opposite moves within a few generations, if any is large."""
    generations, best = shares.index.to_numpy(), None
    apart = generations - generations[:, None]
    for left, right in pairwise(shares.columns):
        for rising, falling in (left, right), (right, left):
            up, down = shares[rising].to_numpy(), shares[falling].to_numpy()
            moves = np.minimum(up - up[:, None], down[:, None] - down) * ((apart > 0) & (apart <= _WITHIN))
            start, stop = np.unravel_index(moves.argmax(), moves.shape)
            if moves.max() >= (best.size if best else _LEAST_MOVE):
                best = Dip(moves.max(), rising, falling, int(generations[start]), int(generations[stop]))
    return best
