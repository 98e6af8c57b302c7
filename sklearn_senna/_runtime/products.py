"""Products with a small fixed matrix, for use inside other kernels."""

import numpy as np

from .jit import inlined_kernel, kernel
from .lanes import LANES, aligned, load, multiply_add, spread, store

BLOCK_ROWS = 48  # as many as stay in the nearest cache


def panels(matrix: np.ndarray, bias: np.ndarray) -> np.ndarray:
    """Cut a matrix, with the bias as its last row, into (panels, rows, LANES)."""
    padded = np.pad(np.vstack([matrix, bias]), [(0, 0), (0, -len(bias) % LANES)])
    packed = aligned(padded.shape[1] // LANES, len(padded), LANES)
    packed[:] = padded.reshape(len(padded), len(packed), LANES).swapaxes(0, 1)
    return packed


@inlined_kernel
def _tile(
    values: np.ndarray, packed: np.ndarray, out: np.ndarray, r0: int, p: int, r3: int, q: int
) -> None:
    """Do three rows from ``r0`` on for panel ``p``, and three from ``r3`` on for panel ``q``.

    Six sums fill the registers of AVX2. Past the end, the last row is repeated.
    """
    last, n_columns, depth = len(out) - 1, out.shape[1], values.shape[1]
    r1, r2, r4, r5 = min(r0 + 1, last), min(r0 + 2, last), min(r3 + 1, last), min(r3 + 2, last)
    first, second = p * (depth + 1) * LANES, q * (depth + 1) * LANES
    a = b = c = load(packed, first + depth * LANES, LANES)
    d = e = f = load(packed, second + depth * LANES, LANES)
    for at in range(depth):
        weights = load(packed, first + at * LANES, LANES)
        a = multiply_add(spread(values, r0 * depth + at), weights, a)
        b = multiply_add(spread(values, r1 * depth + at), weights, b)
        c = multiply_add(spread(values, r2 * depth + at), weights, c)
        weights = load(packed, second + at * LANES, LANES)
        d = multiply_add(spread(values, r3 * depth + at), weights, d)
        e = multiply_add(spread(values, r4 * depth + at), weights, e)
        f = multiply_add(spread(values, r5 * depth + at), weights, f)
    for row, panel, total in (r0, p, a), (r1, p, b), (r2, p, c), (r3, q, d), (r4, q, e), (r5, q, f):
        store(out, row * n_columns + panel * LANES, n_columns - panel * LANES, total)


@kernel
def multiply(values: np.ndarray, packed: np.ndarray, out: np.ndarray) -> None:
    """Write ``values @ matrix + bias`` to ``out``."""
    rest = (len(out) + 2) // 6 * 6
    for panel in range(len(packed)):
        for row in range(0, rest, 6):
            _tile(values, packed, out, row, panel, row + 3, panel)
        # Up to three rows are left over, and take two panels at a time.
        if rest < len(out) and panel % 2 == 0:
            _tile(values, packed, out, rest, panel, rest, min(panel + 1, len(packed) - 1))
