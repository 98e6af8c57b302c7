"""SIMD for Numba kernels: several neighbouring floats, the "lanes", as one value.

``offset`` counts floats from the start of a contiguous float32 array, and only the first ``count``
lanes touch memory. ``vector`` has sixteen lanes, and is built on Numba's internals. ``plain`` has
one, uses nothing but Numba's public interface, and serves wherever ``vector`` cannot.
"""

import os
import platform
from types import ModuleType

import numpy as np

from . import plain

# The processors on which the vector lanes have been tested.
_VECTOR_MACHINES = ("x86_64", "amd64")


def _chosen_lanes() -> ModuleType:
    """Give ``vector`` where it works and else ``plain``, unless ``SENNA_KERNELS`` names one."""
    wanted = os.environ.get("SENNA_KERNELS", "")
    if wanted not in ("", "plain", "vector"):
        raise ValueError(f"SENNA_KERNELS must be 'plain' or 'vector', not {wanted!r}.")
    if wanted == "plain" or (not wanted and platform.machine().lower() not in _VECTOR_MACHINES):
        return plain
    try:
        from . import vector
    except Exception:  # Numba has changed one of its internals
        if wanted:
            raise
        return plain
    return vector


_lanes = _chosen_lanes()
USES_VECTORS = _lanes is not plain
LANES: int = _lanes.LANES
load, store, spread, prefetch = _lanes.load, _lanes.store, _lanes.spread, _lanes.prefetch
filled, largest, place_of = _lanes.filled, _lanes.largest, _lanes.place_of
add, multiply_add, larger, smaller = _lanes.add, _lanes.multiply_add, _lanes.larger, _lanes.smaller
exponential = _lanes.exponential

_CACHE_LINE = 16  # floats


def aligned(*shape: int) -> np.ndarray:
    """Give an empty array that starts a cache line, so that no load straddles two."""
    size = int(np.prod(shape))
    block = np.empty(size + _CACHE_LINE, np.float32)
    skipped = -block.ctypes.data // block.itemsize % _CACHE_LINE
    return block[skipped : skipped + size].reshape(shape)
