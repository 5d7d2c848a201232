"""Random numbers for tasks."""

from zlib import crc32

import numpy as np


def stream(purpose: str, *numbers: int) -> np.random.Generator:
    """A generator that depends on its arguments alone, and is independent of every other purpose's."""
    return np.random.default_rng([crc32(purpose.encode()), *numbers])
