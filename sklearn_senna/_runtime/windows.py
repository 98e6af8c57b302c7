"""The kernel under every convolution: sum each token's window of precomputed shares."""

import numpy as np

from .jit import kernel

UNBOUNDED = (-1e30, 1e30)


@kernel
def sum_windows(
    shares: np.ndarray,
    rows: np.ndarray,
    padding: np.ndarray,
    offsets: np.ndarray,
    first: int,
    start: int,
    dilation: int,
    bounds: tuple[float, float],
    base: np.ndarray,
    out: np.ndarray,
) -> None:
    """Fill ``out`` for the tokens from ``start`` on: ``base`` plus their windows, within bounds.

    ``shares[rows[i]]`` is what token ``first + i`` adds from each place of a window, and
    ``padding`` what a position outside the sentence adds, both as (window_size * n_units).
    ``base`` has one row, or one for each row of ``out``.
    """
    n_units = out.shape[1]
    window_size = len(padding) // n_units
    low, high = np.float32(bounds[0]), np.float32(bounds[1])
    total = np.empty(n_units, np.float32)
    sentence = np.searchsorted(offsets, start, side="right") - 1
    for index in range(len(out)):
        token = start + index
        while offsets[sentence + 1] <= token:
            sentence += 1
        source = base[index if len(base) > 1 else 0]
        for unit in range(n_units):
            total[unit] = source[unit]
        for place in range(window_size):
            neighbour = token + (place - window_size // 2) * dilation
            inside = offsets[sentence] <= neighbour < offsets[sentence + 1]
            row = shares[rows[neighbour - first]] if inside else padding
            share = row[place * n_units : (place + 1) * n_units]
            for unit in range(n_units):
                total[unit] += share[unit]
        for unit in range(n_units):
            out[index, unit] = min(max(total[unit], low), high)


def side_by_side(kernel: np.ndarray) -> np.ndarray:
    """Turn a (window_size, n_inputs, n_units) kernel into the matrix that gives shares."""
    return np.hstack(list(kernel))
