"""Dense layers and activations."""

from collections.abc import Mapping

import numpy as np
from scipy.special import expit

from .windows import UNBOUNDED

# Two of the activations are clips, which the window network's kernel does on its way.
BOUNDS = {"hardtanh": (-1.0, 1.0), "relu": (0.0, UNBOUNDED[1]), "tanh": UNBOUNDED}
FLOORS = {"relu": 0.0, "tanh": -1.0}


def activate(activation: str, values: np.ndarray) -> np.ndarray:
    """Apply an activation in place."""
    if activation == "tanh":
        return np.tanh(values, out=values)
    if activation == "logistic":
        return expit(values, out=values)
    return np.clip(values, *BOUNDS[activation], out=values)


def dense(weights: Mapping[str, np.ndarray], name: str, values: np.ndarray) -> np.ndarray:
    out = values @ weights[name + "/kernel"]
    out += weights[name + "/bias"]
    return out
