"""Where a module's source is, and which installed package it belongs to."""

import importlib.util
from dataclasses import dataclass
from functools import cache
from importlib import metadata
from pathlib import Path


@dataclass(frozen=True)
class Source:
    """One module's file."""

    text: bytes
    is_package: bool = False


def entry_point_modules() -> list[str]:
    """The modules that installed packages offer as plugins."""
    return sorted({point.module for point in metadata.entry_points(group="gbmlbench.plugins")})


def file_of(module: str) -> Path | None:
    try:
        spec = importlib.util.find_spec(module)
    except (ImportError, ValueError):
        return None
    return Path(spec.origin) if spec and spec.origin else None


def read_source(module: str) -> Source | None:
    """The file that importing the module would run here, if it is Python."""
    origin = file_of(module)
    if origin is None or origin.suffix != ".py" or not origin.is_file():
        return None
    return Source(origin.read_bytes(), origin.name == "__init__.py")


def is_installed(package: str) -> bool:
    origin = file_of(package)
    return origin is not None and not {"site-packages", "dist-packages"}.isdisjoint(origin.parts)


@cache
def installed_version(package: str) -> str:
    """The version of whatever installed a top-level package."""
    try:
        return metadata.version({"sklearn": "scikit-learn"}.get(package, package))
    except metadata.PackageNotFoundError:
        owners = metadata.packages_distributions().get(package, [])  # slow, so not tried first
        return " ".join(sorted(set(map(metadata.version, owners)))) or "none"
