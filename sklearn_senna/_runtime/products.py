"""Products with a small fixed matrix, for use inside other kernels."""

import numpy as np

from .jit import kernel
from .lanes import LANES, aligned, load, multiply_add, spread, store

BLOCK_ROWS = 48  # as many as stay in the nearest cache


def panels(matrix: np.ndarray, bias: np.ndarray) -> np.ndarray:
    """Cut a matrix, with the bias as its last row, into (panels, rows, LANES)."""
    padded = np.pad(np.vstack([matrix, bias]), [(0, 0), (0, -len(bias) % LANES)])
    packed = aligned(padded.shape[1] // LANES, len(padded), LANES)
    packed[:] = padded.reshape(len(padded), len(packed), LANES).swapaxes(0, 1)
    return packed


@kernel
def multiply(values: np.ndarray, packed: np.ndarray, out: np.ndarray) -> None:
    """Write ``values @ matrix + bias`` to ``out``."""
    last, n_columns, depth = len(out) - 1, out.shape[1], values.shape[1]
    for panel in range(len(packed)):
        start, column = panel * (depth + 1) * LANES, panel * LANES
        # Six rows at a time fill the registers of AVX2. Past the end, the last row is repeated.
        for r0 in range(0, len(out), 6):
            r1, r2, r3 = min(r0 + 1, last), min(r0 + 2, last), min(r0 + 3, last)
            r4, r5 = min(r0 + 4, last), min(r0 + 5, last)
            a = b = c = d = e = f = load(packed, start + depth * LANES, LANES)
            for at in range(depth):
                weights = load(packed, start + at * LANES, LANES)
                a = multiply_add(spread(values, r0 * depth + at), weights, a)
                b = multiply_add(spread(values, r1 * depth + at), weights, b)
                c = multiply_add(spread(values, r2 * depth + at), weights, c)
                d = multiply_add(spread(values, r3 * depth + at), weights, d)
                e = multiply_add(spread(values, r4 * depth + at), weights, e)
                f = multiply_add(spread(values, r5 * depth + at), weights, f)
            for row, total in ((r0, a), (r1, b), (r2, c), (r3, d), (r4, e), (r5, f)):
                store(out, row * n_columns + column, n_columns - column, total)
