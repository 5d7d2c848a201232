"""How long a rule is, as the minimum description length principle counts it."""

from typing import NamedTuple

from gbmlbench.compiled import Floats, Ints, Words, bits, compiled, part
from gbmlbench.rules.adaptive_intervals import unpack
from gbmlbench.rules.grid import Column


@part
class InList(NamedTuple):
    """GAssist's measure of a condition. It has no use for specificity.

    A nominal attribute adds its values, and those rejected once more. A numeric one adds its intervals,
    and its runs of admitted or rejected values from the first admitted to the last.
    """

    is_adaptive: Ints

    def of(self, attribute: int, genes: Floats, admitted: Words, column: Column) -> tuple[float, float]:
        if self.is_adaptive[attribute]:
            _, starts, truth = unpack(genes[0])
            return 0.0, float(bits.popcount(starts) + max(0, bits.popcount(truth ^ truth << 1) - 1))
        if column.ordered:
            inner = max(0, 2 * _runs(admitted, column.cells) - 1)
            ends = int(not bits.has(admitted, 0)) + int(not bits.has(admitted, column.cells - 1))
            return 0.0, float(2 * inner + ends if inner else 1)
        return 0.0, float(2 * column.cells - _admitted_cells(admitted, column))


@part
class Alone(NamedTuple):
    """The share of its cells that a condition rejects, and BioHEL's measure: of its range, if numeric."""

    unused: int = 0

    def of(self, attribute: int, genes: Floats, admitted: Words, column: Column) -> tuple[float, float]:
        kept = _admitted_cells(admitted, column)
        if kept == column.cells:
            return 0.0, 0.0
        length = 1.0 - _width(admitted, column) if column.ordered else (column.cells - kept) / column.cells
        return 1.0 - kept / column.cells, length


@compiled
def _admitted_cells(admitted: Words, column: Column) -> int:
    return bits.count(admitted) - int(bits.has(admitted, column.cells))


@compiled
def _runs(admitted: Words, cells: int) -> int:
    runs, start = 0, bits.next_with(admitted, 0, cells, True)
    while start < cells:
        runs += 1
        start = bits.next_with(admitted, bits.next_with(admitted, start, cells, False), cells, True)
    return runs


@compiled
def _width(admitted: Words, column: Column) -> float:
    """The share of the range that is admitted. A cell reaches half way to its neighbours."""
    width, start = 0.0, bits.next_with(admitted, 0, column.cells, True)
    while start < column.cells:
        stop = bits.next_with(admitted, start, column.cells, False)
        width += _edge(column, stop) - _edge(column, start)
        start = bits.next_with(admitted, stop, column.cells, True)
    return width


@compiled
def _edge(column: Column, cell: int) -> float:
    if 0 < cell < column.cells:
        return float(column.centres[cell - 1] + column.centres[cell]) / 2.0
    return 1.0 if cell else 0.0
