"""Open a user's text file, and turn what can go wrong into a message that names it."""

from collections.abc import Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from pathlib import Path
from typing import TextIO
from unicodedata import normalize

from gbmlbench.errors import InputError

ENCODING = "utf-8-sig"
MAX_BYTES = 2 * 10**9


@contextmanager
def opened(path: Path) -> Iterator[TextIO]:
    """The file as UTF-8 text, with any kind of line end."""
    try:
        if path.exists() and not path.is_file():
            raise InputError(f"{path}: this is not a file")
        if (size := path.stat().st_size) > MAX_BYTES:
            raise InputError(f"{path}: the file has {size:,} bytes; the limit is {MAX_BYTES:,}")
        with path.open(encoding=ENCODING) as file:
            yield file
    except UnicodeDecodeError:
        raise InputError(f"{path}: the file is not UTF-8 text; save it as UTF-8") from None
    except FileNotFoundError:
        nearest = get_close_matches(path.name, [other.name for other in path.parent.glob("*")], n=1)
        raise InputError(
            f"{path}: no such file" + (f"; did you mean {nearest[0]!r}?" if nearest else "")
        ) from None
    except OSError as error:
        raise InputError(f"{path}: cannot read the file: {error.strerror or error}") from None


def tidy(cell: str) -> str:
    """A cell without surrounding blanks, and with one spelling for each accented letter."""
    return normalize("NFC", cell.strip())


def problem(source: object, line: int, cause: str) -> InputError:
    """The error for one line of a file."""
    return InputError(f"{source}, line {line}: {cause}")
