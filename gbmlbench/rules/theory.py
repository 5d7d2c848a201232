"""How long a rule is, as the minimum description length principle counts it."""

from gbmlbench.compiled import Floats, Ints, Words, bits, compiled
from gbmlbench.rules.adaptive_intervals import unpack
from gbmlbench.rules.encoding import Encoding
from gbmlbench.rules.grid import Column


@compiled
def length_in_list(encoding: Encoding, is_adaptive: Ints, rule: Floats, mask: Words) -> float:
    """GAssist's measure.

    A nominal attribute adds its values, and those rejected once more. A numeric one adds its intervals,
    and its runs of admitted or rejected values from the first admitted to the last.
    """
    total = 0
    for attribute in range(encoding.grid.attributes()):
        admitted = mask[encoding.first_word[attribute] : encoding.first_word[attribute + 1]]
        cells = encoding.grid.cells(attribute)
        if is_adaptive[attribute]:
            _, starts, truth = unpack(rule[encoding.first_gene[attribute]])
            total += bits.popcount(starts) + max(0, bits.popcount(truth ^ truth << 1) - 1)
        elif encoding.grid.ordered[attribute]:
            inner = max(0, 2 * _runs(admitted, cells) - 1)
            ends = int(not bits.has(admitted, 0)) + int(not bits.has(admitted, cells - 1))
            total += 2 * inner + ends if inner else 1
        else:
            total += 2 * cells - bits.count(admitted) + int(bits.has(admitted, cells))
    return float(total)


@compiled
def length_alone(encoding: Encoding, mask: Words) -> float:
    """BioHEL's measure: the share of its range, or of its values, that an attribute rejects, on average."""
    total = 0.0
    for attribute in range(encoding.grid.attributes()):
        admitted = mask[encoding.first_word[attribute] : encoding.first_word[attribute + 1]]
        column = encoding.grid.column(attribute)
        rejected = column.cells - bits.count(admitted) + int(bits.has(admitted, column.cells))
        if rejected:
            total += 1.0 - _width(admitted, column) if column.ordered else rejected / column.cells
    return total / encoding.grid.attributes()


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
