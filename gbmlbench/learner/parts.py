"""Build the part that a setting names, and refuse one that does not fit."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from gbmlbench.errors import InputError, SettingError
from gbmlbench.registry import Registry, algorithms
from gbmlbench.settings import checked

#: A registered name, a table such as {use = "tournament", tournament_size = 3}, or a part itself.
PartChoice = Any


def lacking(cls: type, interface: type) -> list[str]:
    """The methods of a Protocol that a class does not have."""
    wanted = [name for name, member in vars(interface).items() if callable(member) and name[0] != "_"]
    return [name for name in wanted if not callable(getattr(cls, name, None))]


def hosts_of(kind: str, cls: type) -> dict[str, Any]:
    """The registered algorithms that a part of this kind fits."""
    return {
        name: learner
        for name, learner in algorithms.all().items()
        if kind in getattr(learner, "interfaces", ()) and not lacking(cls, learner.interfaces[kind])
    }


def settings_of(cls: Any) -> dict[str, Any]:
    """A part's settings with their defaults. A field that holds an array is state, not a setting."""
    return {name: value for name, value in cls._field_defaults.items() if not isinstance(value, np.ndarray)}


def build(
    key: str, choice: PartChoice, registry: Registry, interface: type, shared: Mapping[str, Any]
) -> Any:
    """Each field comes from the table, else from the `shared` setting of the same name, else its default."""
    cls, given = _resolve(key, choice, registry)
    if missing := lacking(cls, interface):
        name = choice if isinstance(choice, str) else cls.__name__
        fitting = [other for other, entry in registry.all().items() if not lacking(entry, interface)]
        raise SettingError(
            key,
            f"{name!r} does not fit this learner, which needs {interface.__name__}.{missing[0]}; "
            f"choose from {', '.join(fitting)}",
        )
    if required := [name for name in cls._fields if name not in cls._field_defaults]:
        raise SettingError(key, f"give {cls.__name__}'s field {required[0]!r} a default")
    defaults = settings_of(cls)
    fields = defaults | {name: shared[name] for name in defaults if name in shared} | given
    inner = {name: fields.pop(name) for name, value in defaults.items() if hasattr(value, "_fields")}
    try:
        fields = checked(cls, fields)
        for name, value in inner.items():
            is_default = value is defaults[name]
            fields[name] = build(name, type(value) if is_default else value, registry, interface, shared)
            if hasattr(fields[name], "hear"):
                raise SettingError(name, "needs feedback, which does not reach a part inside another")
    except SettingError as error:
        raise SettingError(f"{key}.{error.key}", error.cause) from None
    state = {name: value.copy() for name, value in cls._field_defaults.items() if name not in defaults}
    return cls(**fields | state)


def classes_in(part: Any) -> list[type]:
    """The class of a part, and those of the parts it holds."""
    return [type(part), *(cls for field in part if hasattr(field, "_fields") for cls in classes_in(field))]


def _resolve(key: str, choice: PartChoice, registry: Registry) -> tuple[Any, dict[str, Any]]:
    if hasattr(choice, "_fields"):
        if isinstance(choice, type):
            return choice, {}
        return type(choice), {name: getattr(choice, name) for name in settings_of(choice)}
    given = dict(choice) if isinstance(choice, Mapping) else {"use": choice}
    name = given.pop("use", None)
    if not isinstance(name, str):
        raise SettingError(key, f'should be a name, or a table with use = "name", not {choice!r}')
    try:
        return registry.get(name), given
    except InputError as error:
        raise SettingError(key, str(error)) from None
