"""Typed settings and swappable parts, for any learner."""

import dataclasses
import inspect
from collections.abc import Mapping
from functools import cache
from typing import Annotated, Any, ClassVar, Self, dataclass_transform

from numpy.random import RandomState
from pydantic import Field
from sklearn.base import BaseEstimator
from sklearn.utils import check_random_state

from gbmlbench import registry
from gbmlbench.compiled import Rng
from gbmlbench.learner import parts
from gbmlbench.settings import checked

Seed = Annotated[int, Field(ge=0)] | RandomState | None


@dataclass_transform(kw_only_default=True, eq_default=False)
class Configurable(BaseEstimator):  # type: ignore[misc]
    """A subclass declares its settings as annotated class attributes, as in a dataclass."""

    family: ClassVar[str] = "plain"
    citation: ClassVar[str] = ""
    #: The settings that pick a part, each with the Protocol that the part must follow.
    interfaces: ClassVar[dict[str, type]] = {}
    #: Defaults for fields of parts, where this learner has no setting of that name.
    part_defaults: ClassVar[dict[str, Any]] = {}

    def __init_subclass__(cls, **arguments: Any) -> None:
        super().__init_subclass__(**arguments)
        # A plain `name = value` in a subclass changes the default, and keeps the type and the range.
        annotations = cls.__annotations__
        for name, field in getattr(cls, "__dataclass_fields__", {}).items():
            if name in vars(cls):
                annotations.setdefault(name, field.type)
        dataclasses.dataclass(cls, kw_only=True, repr=False, eq=False)

    @classmethod
    def from_settings(cls, settings: Mapping[str, Any]) -> Self:
        """A learner whose settings and parts are known to be valid. Raises SettingError."""
        learner = cls(**checked(cls, settings))
        learner.check_settings()
        return learner

    def check_settings(self) -> None:
        """Raise SettingError for a bad setting. Extend it to refuse a bad combination."""
        checked(type(self), self.get_params(deep=False))
        self.part_classes()

    def part(self, kind: str, **automatic: Any) -> Any:
        """A fresh instance of the part that the setting `kind` picks. `automatic` fills in for "auto"."""
        part = self._build(kind, automatic)
        traced = {other: each for other, each in getattr(self, "_traced", {}).items() if other != kind}
        self._traced: dict[str, Any] = traced | ({kind: part} if hasattr(part, "trace") else {})
        return part

    def traces(self) -> dict[str, dict[str, list[Any]]]:
        """What the parts of the last fit recorded over time, such as adaptive crossover's probability."""
        return {kind: part.trace() for kind, part in getattr(self, "_traced", {}).items()}

    def _build(self, kind: str, automatic: dict[str, Any]) -> Any:
        cls: type = type(self)
        settings = ((name, getattr(self, name)) for name in _setting_names(cls))
        given = {name: value for name, value in settings if not (isinstance(value, str) and value == "auto")}
        shared = automatic | self.part_defaults | given
        return parts.build(kind, shared[kind], registry.parts[kind], self.interfaces[kind], shared)

    def part_classes(self) -> list[type]:
        return [cls for kind in self.interfaces for cls in parts.classes_in(self._build(kind, {}))]


@cache
def _setting_names(cls: type) -> tuple[str, ...]:
    """Those of `get_params`, which reads the signature again at every call."""
    return tuple(inspect.signature(cls).parameters)


def rng_from(random_state: Any) -> Rng:
    """A generator for scikit-learn's `random_state`: None, an integer or a RandomState."""
    if isinstance(random_state, int):
        return Rng.seeded(random_state)
    if getattr(random_state, "shape", None) == ():
        return rng_from(random_state.item())
    return Rng.seeded(int(check_random_state(random_state).randint(2**62)))
