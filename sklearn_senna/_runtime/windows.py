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
    tokens: tuple[int, int],
    dilation: int,
    bounds: tuple[float, float],
    base: np.ndarray,
) -> np.ndarray:
    """Give ``base`` plus the window of each token in ``range(*tokens)``, clipped to ``bounds``.

    ``shares[rows[i]]`` is what token ``first + i`` adds from each place of a window, and
    ``padding`` what a position outside the sentence adds, both as (window_size * n_units).
    ``base`` has one row, or one for each token.
    """
    start, stop = tokens
    n_units = base.shape[1]
    window_size = len(padding) // n_units
    nothing = np.zeros(n_units, np.float32)

    def share(token: int, place: int, opening: int, closing: int) -> np.ndarray:
        neighbour = token + (place - window_size // 2) * dilation
        inside = place < window_size and opening <= neighbour < closing
        row = shares[rows[neighbour - first]] if inside else padding
        return row[place * n_units : (place + 1) * n_units] if place < window_size else nothing

    # Five places in one loop: the rows come from far apart, and the waits for memory overlap.
    for place in range(0, window_size, 5):
        limits = bounds if place + 5 >= window_size else UNBOUNDED
        low, high = np.float32(limits[0]), np.float32(limits[1])
        out = np.empty((stop - start, n_units), np.float32)
        sentence = np.searchsorted(offsets, start, side="right") - 1
        for token in range(start, stop):
            while offsets[sentence + 1] <= token:
                sentence += 1
            opening, closing = offsets[sentence], offsets[sentence + 1]
            a = share(token, place, opening, closing)
            b = share(token, place + 1, opening, closing)
            c = share(token, place + 2, opening, closing)
            d = share(token, place + 3, opening, closing)
            e = share(token, place + 4, opening, closing)
            so_far, total = base[token - start if len(base) > 1 else 0], out[token - start]
            for unit in range(n_units):
                value = so_far[unit] + a[unit] + b[unit] + c[unit] + d[unit] + e[unit]
                total[unit] = min(max(value, low), high)
        base = out
    return base


def side_by_side(kernel: np.ndarray) -> np.ndarray:
    """Turn a (window_size, n_inputs, n_units) kernel into the matrix that gives shares."""
    return np.hstack(list(kernel))
