"""Products with a fixed matrix, on the caller's thread alone.

The BLAS library would start a thread for every core. Those spin while they wait, which slows each
worker of a web server to a quarter, and their number can only be set for the whole process.
"""

from functools import cached_property

import numpy as np

from .jit import USES_VECTORS, kernel
from .lanes import LANES, aligned, load, multiply_add, spread, store

BLOCK_ROWS = 48  # as many as stay in the processor's first-level cache
_OUTER_ROWS = 5 * BLOCK_ROWS  # and in its second-level cache


def panels(matrix: np.ndarray, bias: np.ndarray) -> np.ndarray:
    """Pack a matrix, with the bias as its last row, into (n_panels, n_rows + 1, LANES).

    A panel is a strip of ``LANES`` columns: as many floats as the kernel multiplies at once.
    """
    padded = np.pad(np.vstack([matrix, bias]), [(0, 0), (0, -len(bias) % LANES)])
    packed = aligned(padded.shape[1] // LANES, len(padded), LANES)
    packed[:] = padded.reshape(len(padded), len(packed), LANES).swapaxes(0, 1)
    return packed


@kernel
def multiply(values: np.ndarray, packed: np.ndarray, out: np.ndarray) -> None:
    """Write ``values @ matrix + bias`` to ``out``.

    ``packed`` is ``panels(matrix, bias)``. Rows go six at a time, whose sums fill AVX2's registers.
    A short group repeats its last row, so a row's result never depends on the rows beside it.
    """
    last, n_columns, depth = len(out) - 1, out.shape[1], values.shape[1]
    for panel in range(len(packed)):
        first, column = panel * (depth + 1) * LANES, panel * LANES
        for r0 in range(0, len(out), 6):
            r1, r2, r3 = min(r0 + 1, last), min(r0 + 2, last), min(r0 + 3, last)
            r4, r5 = min(r0 + 4, last), min(r0 + 5, last)
            a = b = c = d = e = f = load(packed, first + depth * LANES, LANES)
            for inner in range(depth):
                weights = load(packed, first + inner * LANES, LANES)
                a = multiply_add(spread(values, r0 * depth + inner), weights, a)
                b = multiply_add(spread(values, r1 * depth + inner), weights, b)
                c = multiply_add(spread(values, r2 * depth + inner), weights, c)
                d = multiply_add(spread(values, r3 * depth + inner), weights, d)
                e = multiply_add(spread(values, r4 * depth + inner), weights, e)
                f = multiply_add(spread(values, r5 * depth + inner), weights, f)
            for row, total in (r0, a), (r1, b), (r2, c), (r3, d), (r4, e), (r5, f):
                store(out, row * n_columns + column, n_columns - column, total)


class Product:
    """Computes ``rows @ matrix + bias``, in the kernel where it can, and otherwise in NumPy."""

    def __init__(self, matrix: np.ndarray, bias: np.ndarray | None = None) -> None:
        self._matrix = matrix
        self._bias = np.zeros(matrix.shape[1], np.float32) if bias is None else bias

    @cached_property
    def _packed(self) -> np.ndarray:
        return panels(self._matrix, self._bias)

    def __call__(self, rows: np.ndarray, out: np.ndarray | None = None) -> np.ndarray:
        if not (USES_VECTORS and rows.ndim == 2 and rows.dtype == np.float32):
            products = np.matmul(rows, self._matrix, out=out)
            products += self._bias
            return products
        if rows.shape[1] != len(self._matrix):  # the kernel checks no bounds
            raise ValueError(
                f"rows of {rows.shape[1]} numbers met a matrix of {self._matrix.shape}."
            )
        if not (rows.flags.c_contiguous and rows.flags.writeable):
            rows = rows.copy()
        out = np.empty((len(rows), len(self._bias)), np.float32) if out is None else out
        if len(rows) <= _OUTER_ROWS:
            multiply(rows, self._packed, out)
            return out
        for first in range(0, len(rows), _OUTER_ROWS):
            block = slice(first, first + _OUTER_ROWS)
            multiply(rows[block], self._packed, out[block])
        return out
