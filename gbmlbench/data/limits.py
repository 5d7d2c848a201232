"""The largest data that is accepted."""

from gbmlbench.errors import InputError

MAX_ROWS = 10_000_000
MAX_COLUMNS = 50_000
MAX_CELLS = 250_000_000
MAX_CLASSES = 1_000


def check_size(source: object, rows: int, columns: int) -> None:
    """Refuse a table of this size before the memory for it is spent."""
    sizes = ("columns", columns, MAX_COLUMNS), ("rows", rows, MAX_ROWS), ("cells", rows * columns, MAX_CELLS)
    for what, size, limit in sizes:
        if size > limit:
            raise InputError(f"{source}: at least {size:,} {what}; the limit is {limit:,}")
