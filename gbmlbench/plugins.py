"""Import a user's file of algorithms, parts or tasks."""

import importlib.util
import linecache
import sys
import traceback
from pathlib import Path
from types import ModuleType

from gbmlbench.errors import InputError

#: The bytes that each plugin was imported from, by module name. Its file may have changed since.
sources: dict[str, bytes] = {}


def load_plugin(path: Path) -> ModuleType:
    """Import the file as a module named after its stem. A file is imported again only once it changes."""
    file, name = path.resolve(), path.stem
    if path.suffix != ".py" or "." in name:
        raise InputError(f"{path}: a plugin is a Python file with a name such as my_lcs.py")
    try:
        source = path.read_bytes()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    loaded = sys.modules.get(name)
    if sources.get(name) == source and loaded and loaded.__file__ == str(file):
        return loaded
    if name not in sources and _hides_another_module(name, file):
        raise InputError(f"{path}: the name {name!r} belongs to another module; rename the file")
    try:
        module = _execute(name, file, source)
    except (Exception, SystemExit) as error:
        sys.modules.pop(name, None)
        raise InputError(_explain(error, path)) from error
    sources[name] = source
    return module


def _hides_another_module(name: str, file: Path) -> bool:
    if name in sys.modules:
        origin = getattr(sys.modules[name], "__file__", None) or "built-in"
    else:
        spec = importlib.util.find_spec(name)
        origin = spec and spec.origin  # a folder that merely has this name has no origin
    return origin is not None and Path(origin).resolve() != file


def _execute(name: str, file: Path, source: bytes) -> ModuleType:
    """Run exactly these bytes: a .pyc file can miss an edit made within the second."""
    spec = importlib.util.spec_from_file_location(name, file)
    assert spec is not None
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    linecache.checkcache(str(file))
    exec(compile(source, file, "exec", dont_inherit=True), module.__dict__)
    return module


def _explain(error: BaseException, path: Path) -> str:
    """The last line of the plugin that was running, and what went wrong there."""
    file = str(path.resolve())
    if isinstance(error, SyntaxError) and error.filename in (file, None):
        return f"{path}, line {error.lineno or 1}: {error.msg}"
    lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == file]
    place = f"{path}, line {lines[-1]}" if lines else str(path)
    cause = str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
    if isinstance(error, ModuleNotFoundError) and (path.parent / f"{error.name}.py").is_file():
        cause += f"; list {error.name}.py before {path.name} under `plugins`"
    return f"{place}: {cause}"
