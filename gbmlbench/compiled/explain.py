"""Turn Numba's pages of nested errors into the user's line and what to change there."""

import linecache
import re
from pathlib import Path

_PLACE = re.compile(r'File "([^"]+)", line (\d+)| at (\S+\.py) \((\d+)\)')
_ADVICE = {
    r"NRT required|only accept returning of array|Only accept returning of array": (
        "compiled code cannot create an array, list, dict or string, or assign one slice to another; "
        "loop over the elements, and keep scratch arrays as fields of the part"
    ),
    r"Untyped global name '(\w+)'": "`{0}` is plain Python; decorate it with @compiled, or do without it",
    r"NameError: name '(\w+)' is not defined": "`{0}` is not defined; check its spelling and the imports",
    r"Unknown attribute '(\w+)' of type (\w+)": (
        "{1} has no field or method `{0}` in compiled code; check the spelling, and that a class of "
        "yours is decorated with @part"
    ),
    r"Cannot unify (.+?) and (.+?) for '(\w+)": "`{2}` is both {0} and {1}; give each variable one type",
    r"Can't unify return type": "every `return` of a function must give the same type",
    r"(?:getitem|setitem)\(array\(.*?\), float": "an index is a float; wrap it in int(), or divide with //",
    r"(missing a required argument: '\w+'|too many positional arguments)": (
        "{0}; compare the call with the method's signature"
    ),
}


class CompileError(Exception):
    """Code that Numba cannot compile. Numba's own message is the exception's cause."""


def explain(error: Exception) -> CompileError:
    """A short error at the innermost line that is not the library's or Numba's."""
    text = re.sub(r"\x1b\[[0-9;]*m", "", str(error))
    places = [(Path(a or c), int(b or d)) for a, b, c, d in _PLACE.findall(text)]
    library = Path(__file__).resolve().parent.parent
    foreign = [p for p in places if "numba" not in p[0].parts and library not in p[0].resolve().parents]
    where = ""
    for path, line in (foreign or places)[:1]:
        where = f"{path}, line {line}: "
        if source := linecache.getline(str(path), line).strip():
            where += f"`{source}`: "
    return CompileError(f"{where}{_advice(text)}. NUMBA_DISABLE_JIT=1 runs it as plain Python.")


def _advice(text: str) -> str:
    for pattern, advice in _ADVICE.items():
        if found := re.search(pattern, text):
            return advice.format(*found.groups())
    calls = re.findall(r">>> (.+)", text)
    lines = [line for line in text.splitlines() if line.strip() and not line.startswith("Failed in")]
    cause = f"no compiled version of {calls[-1][:200]}" if calls else lines[0][:200]
    return f"{cause}; compiled code takes numbers, arrays and parts"
