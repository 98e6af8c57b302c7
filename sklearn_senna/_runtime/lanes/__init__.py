"""Several neighbouring floats as one value inside a kernel.

``at`` counts floats from the start of a contiguous float32 array, and only the first ``count``
lanes touch memory. ``vector`` has sixteen lanes, built on Numba's internals. ``plain`` has one, and
uses nothing but Numba's public interface; ``jit.USES_VECTORS`` chooses.
"""

import numpy as np

from ..jit import USES_VECTORS

if USES_VECTORS:
    from . import vector as _lanes
else:
    from . import plain as _lanes  # type: ignore[no-redef]

LANES: int = _lanes.LANES
load, store, spread, prefetch = _lanes.load, _lanes.store, _lanes.spread, _lanes.prefetch
filled, largest, place_of = _lanes.filled, _lanes.largest, _lanes.place_of
add, multiply_add, larger, smaller = _lanes.add, _lanes.multiply_add, _lanes.larger, _lanes.smaller

_CACHE_LINE = 16  # floats


def aligned(*shape: int) -> np.ndarray:
    """Give an empty array that starts a cache line, so that no load straddles two."""
    size = int(np.prod(shape))
    block = np.empty(size + _CACHE_LINE, np.float32)
    skipped = -block.ctypes.data // block.itemsize % _CACHE_LINE
    return block[skipped : skipped + size].reshape(shape)
