"""The built-in algorithms. Each class imports from here by name: `from gbmlbench.algorithms import XCS`."""

from typing import Any

from gbmlbench import registry


def __getattr__(name: str) -> Any:
    if name[:1].isupper():
        for cls in registry.algorithms.all().values():
            if cls.__name__ == name and cls.__module__.startswith(__name__):
                return cls
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
