"""The two noisy problems of Breiman, Friedman, Olshen and Stone (1984)."""

from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from gbmlbench.data import Attributes, Cases, Problem, numeric_inputs
from gbmlbench.registry import tasks
from gbmlbench.settings import Probability

SEGMENTS = "top", "upper-left", "upper-right", "middle", "lower-left", "lower-right", "bottom"
DIGITS = "1110111 0010010 1011101 1011011 0111010 1101011 1101111 1010010 1111111 1111011"


@tasks.register("led")
@dataclass(frozen=True)
class Led(Problem):
    """LED display: a digit on seven unreliable segments; further inputs are random bits."""

    inputs: Annotated[int, Field(ge=7, le=1_000)] = 7
    segment_noise: Probability = 0.1
    group = "led"
    usual_sizes = (7, 24)

    def attributes(self) -> Attributes:
        names = [*SEGMENTS, *(f"random{number}" for number in range(1, self.inputs - 6))]
        return dict.fromkeys(names, ("0", "1"))

    def classes(self) -> list[str]:
        return list("0123456789")

    def sample(self, rng: np.random.Generator, size: int) -> tuple[Cases, NDArray[Any]]:
        digits = rng.integers(10, size=size)
        lit = np.array([[segment == "1" for segment in digit] for digit in DIGITS.split()])[digits]
        shown = lit ^ (rng.random(lit.shape) < self.segment_noise)
        return np.hstack([shown, rng.random((size, self.inputs - 7)) < 0.5]), digits


@tasks.register("waveform")
@dataclass(frozen=True)
class Waveform(Problem):
    """Waveform: a noisy blend of two of three triangular waves; inputs after the 21st are pure noise."""

    inputs: Annotated[int, Field(ge=21, le=1_000)] = 21
    group = "waveform"
    usual_sizes = (21, 40)

    def attributes(self) -> Attributes:
        return numeric_inputs(self.inputs)

    def classes(self) -> list[str]:
        return ["0", "1", "2"]

    def sample(self, rng: np.random.Generator, size: int) -> tuple[Cases, NDArray[Any]]:
        places = np.arange(1, self.inputs + 1)
        waves = np.array([np.maximum(6 - abs(places - peak), 0) for peak in (11, 15, 7)])
        classes = rng.integers(3, size=size)
        first, second = np.array([(0, 1), (0, 2), (1, 2)])[classes].T
        share = rng.random((size, 1))
        blend = share * waves[first] + (1 - share) * waves[second]
        return blend + rng.standard_normal(blend.shape), classes
