"""The scalar fallback for the SIMD operations of ``vector``: a value is one float, or "lane".

``offset`` indexes the flattened array. ``count``, the number of lanes to touch, is ignored here.
"""

import numpy as np
from numba.extending import register_jitable

LANES = 1


@register_jitable
def load(array: np.ndarray, offset: int, count: int) -> np.float32:
    return array.flat[offset]


@register_jitable
def store(array: np.ndarray, offset: int, count: int, value: np.float32) -> None:
    array.flat[offset] = value


@register_jitable
def prefetch(array: np.ndarray, offset: int) -> None:
    """Ask for memory that will soon be read. It is only a hint, so doing nothing is right."""


@register_jitable
def spread(array: np.ndarray, offset: int) -> np.float32:
    """Put one float of an array in every lane."""
    return array.flat[offset]


@register_jitable
def filled(value: float) -> np.float32:
    return np.float32(value)


@register_jitable
def largest(value: np.float32) -> np.float32:
    """Give the largest of the lanes."""
    return value


@register_jitable
def place_of(wanted: np.float32, value: np.float32) -> int:
    """Give the first lane in which two values are equal, or ``LANES``."""
    return 0 if wanted == value else LANES


@register_jitable
def add(a: np.float32, b: np.float32) -> np.float32:
    return a + b


@register_jitable
def multiply_add(a: np.float32, b: np.float32, total: np.float32) -> np.float32:
    return a * b + total


@register_jitable
def exponential(value: np.float32, least: np.float32) -> np.float32:
    return np.exp(value) if value > least else np.float32(0)


@register_jitable
def larger(a: np.float32, b: np.float32) -> np.float32:
    return a if a > b else b


@register_jitable
def smaller(a: np.float32, b: np.float32) -> np.float32:
    return a if a < b else b
