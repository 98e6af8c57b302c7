"""Declarations of a network's weights: each array's name, shape, role and starting values."""

import math
from dataclasses import dataclass
from enum import Enum, auto

import numpy as np

from .._saving.formats import damaged

# The standard deviation of a lookup table's starting values. Adam does better from this than from
# the SENNA paper's larger one: a rare word's row then holds more of what was learned than of noise.
_TABLE_DEVIATION = 0.1
# Far above any trained weight, and low enough that no sum of products overflows.
_LARGEST = 1e6


class Role(Enum):
    """What a weight does in its network, which decides how optimisers treat it."""

    TABLE = auto()  # a batch moves only the rows that it uses
    HIDDEN_KERNEL = auto()  # decays, and is what Muon is for
    OUTPUT_KERNEL = auto()  # decays
    SPARSE_KERNEL = auto()  # has a row for each feature of a sparse matrix
    BIAS = auto()
    TRANSITIONS = auto()


@dataclass(frozen=True)
class Weight:
    """The declaration of one array of weights."""

    path: str  # "layer/weight", unique in its network
    shape: tuple[int, ...]
    role: Role
    fan_in: int = 1  # the number of inputs of a unit in its layer
    starts_at_zero: bool = False

    def drawn(self, rng: np.random.Generator, *, as_paper: bool) -> np.ndarray:
        """Give starting values. The paper's are uniform, with a deviation of 1/sqrt(fan-in)."""
        if self.starts_at_zero:
            return np.zeros(self.shape, np.float32)
        deviation = self.fan_in**-0.5
        if self.role is Role.TABLE and not as_paper:
            deviation = _TABLE_DEVIATION
        centred = rng.random(self.shape, np.float32) - np.float32(0.5)
        return centred * np.float32(math.sqrt(12) * deviation)

    def check(self, values: np.ndarray | None) -> None:
        """Refuse values that do not fit, since compiled kernels check no bounds."""
        is_float32 = isinstance(values, np.ndarray) and values.dtype == np.float32
        if values is None or not is_float32 or values.shape != self.shape or not values.size:
            raise damaged(f"weight {self.path!r} is not a float32 array of shape {self.shape}")
        if not -_LARGEST < values.min() <= values.max() < _LARGEST:
            raise damaged(f"weight {self.path!r} holds NaN or a huge number, as after divergence")
