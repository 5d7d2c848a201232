"""Bring the driver's code to a worker that shares no files with it, and check that both have the same."""

import hashlib
import importlib.util
import sys
from collections.abc import Sequence
from dataclasses import dataclass, field
from importlib import import_module
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import ModuleType

from filelock import FileLock

from gbmlbench.errors import InputError
from gbmlbench.plugins import load_plugin
from gbmlbench.runner.code import Code
from gbmlbench.runner.modules import Source, installed_version, read_source
from gbmlbench.runner.statements import normalised


@dataclass
class Shipment:
    """The code of a whole suite."""

    plugins: dict[str, bytes]  #: By their path on the driver, in the order to import them.
    roots: set[str] = field(default_factory=set)  #: The modules that define learners, parts and tasks.
    modules: dict[str, Source] = field(default_factory=dict)
    versions: dict[str, str] = field(default_factory=dict)

    def add(self, code: Code) -> None:
        """Include some modules, and the packages that they lie in."""
        self.versions |= code.versions
        self.modules |= code.modules
        for module in code.modules:
            while (module := module.rpartition(".")[0]) and module.split(".")[0] != "gbmlbench":
                if module not in self.modules:
                    self.modules[module] = read_source(module) or Source(b"", is_package=True)


def unpack(shipment: Shipment, folder: Path) -> None:
    """Import the suite's code here, or raise InputError if this machine has another version of it."""
    for package, version in shipment.versions.items():
        if (own := installed_version(package)) != version:
            raise InputError(f"its version of {package} is {own}, and the driver's is {version}")
    plugins = {Path(name).stem for name in shipment.plugins}
    modules = {name: source for name, source in shipment.modules.items() if name not in plugins}
    sys.meta_path.append(_Spares(modules, folder))
    for name, text in shipment.plugins.items():
        path = Path(name)
        load_plugin(path if _holds(path, text) else _write(folder, path.name, text))
    for root in sorted(shipment.roots):
        import_module(root)
    for module, source in modules.items():
        _compare(module, source)


def _holds(path: Path, text: bytes) -> bool:
    """The user's own file is better where it can be seen: tracebacks then point at it."""
    try:
        return path.read_bytes() == text
    except OSError:
        return False


def _compare(module: str, source: Source) -> None:
    own = read_source(module)
    if own is not None and own != source and normalised(own) != normalised(source):
        raise InputError(f"its {module} differs from the one that the driver started with")


def _write(folder: Path, name: str, text: bytes) -> Path:
    """Every worker of a node gets the same path, so they share compiled code."""
    path = folder / hashlib.sha256(text).hexdigest()[:24] / name
    path.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(path.with_suffix(".lock")):
        if not _holds(path, text):
            path.write_bytes(text)
    return path


class _Spares:
    """The importer of last resort, for modules that the driver has and this machine lacks."""

    def __init__(self, modules: dict[str, Source], folder: Path) -> None:
        self._modules, self._folder = modules, folder

    def find_spec(
        self, fullname: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        source = self._modules.get(fullname)
        if source is None:
            return None
        name = "__init__.py" if source.is_package else f"{fullname.rpartition('.')[2]}.py"
        return importlib.util.spec_from_file_location(fullname, _write(self._folder, name, source.text))
