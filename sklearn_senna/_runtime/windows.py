"""The kernel under every convolution: sum each token's window of projections.

A token's projection is its vector times the convolution's weights for each place of a window.
Sentence ``i`` is ``offsets[i]:offsets[i + 1]``. ``load`` and ``store`` move ``LANES`` floats.
"""

import numpy as np

from .jit import kernel
from .lanes import LANES, add, aligned, filled, larger, load, multiply_add, prefetch, smaller, store

UNBOUNDED = (-1e30, 1e30)
_AHEAD = 2  # how many tokens ahead a row is prefetched


@kernel
def _sentence_of(offsets: np.ndarray, token: int) -> int:
    """Give the index of a token's sentence. ``searchsorted`` would be far slower to compile."""
    low, high = 0, len(offsets) - 1
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if offsets[middle] <= token else (low, middle)
    return low


@kernel
def sum_windows(
    projections: np.ndarray,
    rows: np.ndarray,
    padding: np.ndarray,
    offsets: np.ndarray,
    first: int,
    tokens: tuple[int, int],
    dilation: int,
    bounds: tuple[float, float],
    base: np.ndarray,
) -> np.ndarray:
    """Give ``base`` plus the window of each token in ``range(*tokens)``, clipped to ``bounds``.

    ``projections[rows[i]]`` is what token ``first + i`` adds from each place of a window, and
    ``padding`` what a position outside the sentence adds, both as (window_size * n_units).
    ``base`` has one row, or one for each token.
    """
    start, stop = tokens
    n_units, stride = base.shape[1], projections.shape[1]
    window_size = len(padding) // n_units
    low, high = filled(bounds[0]), filled(bounds[1])
    out = np.empty((stop - start, n_units), np.float32)
    sources = np.empty(window_size, np.int64)  # where the row of each place's token starts
    sentence = _sentence_of(offsets, start)
    for token in range(start, stop):
        while offsets[sentence + 1] <= token:
            sentence += 1
        for place in range(window_size):
            neighbour = token + (place - window_size // 2) * dilation
            sources[place] = -1  # padding
            if offsets[sentence] <= neighbour < offsets[sentence + 1]:
                sources[place] = rows[neighbour - first] * stride
        coming = rows[min(token + _AHEAD - first, len(rows) - 1)] * stride
        base_row = token - start if len(base) > 1 else 0
        for unit in range(0, n_units, LANES):
            count = n_units - unit
            total = load(base, base_row * n_units + unit, count)
            for place in range(window_size):
                column = place * n_units + unit
                prefetch(projections, coming + column)
                if sources[place] < 0:
                    total = add(total, load(padding, column, count))
                else:
                    total = add(total, load(projections, sources[place] + column, count))
            store(out, (token - start) * n_units + unit, count, smaller(larger(total, low), high))
    return out


@kernel
def add_to_means(values: np.ndarray, offsets: np.ndarray, first: int, means: np.ndarray) -> None:
    """Add each row, from token ``first`` on, divided by its sentence's length, to ``means``."""
    n_units = means.shape[1]
    sentence = _sentence_of(offsets, first)
    for token in range(len(values)):
        while offsets[sentence + 1] <= first + token:
            sentence += 1
        share = filled(np.float32(1 / (offsets[sentence + 1] - offsets[sentence])))
        for unit in range(0, n_units, LANES):
            cell, count = sentence * n_units + unit, n_units - unit
            value = load(values, token * n_units + unit, count)
            store(means, cell, count, multiply_add(share, value, load(means, cell, count)))


def side_by_side(kernel: np.ndarray) -> np.ndarray:
    """Turn a (window_size, n_inputs, n_units) kernel into the matrix that gives projections."""
    window_size, n_inputs, n_units = kernel.shape
    return np.concatenate(list(kernel), axis=1, out=aligned(n_inputs, window_size * n_units))
