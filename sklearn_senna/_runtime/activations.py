"""The activation functions, in NumPy."""

import numpy as np
from scipy.special import expit

from .windows import UNBOUNDED

# The activations that only clip a value to (low, high), which compiled kernels can do in passing.
CLIPS = {"hardtanh": (-1.0, 1.0), "relu": (0.0, UNBOUNDED[1])}


def activate(activation: str, values: np.ndarray) -> np.ndarray:
    if activation == "tanh":
        return np.tanh(values)
    if activation == "logistic":
        return expit(values)
    return np.clip(values, *CLIPS[activation])
