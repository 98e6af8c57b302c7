"""The kernel under every convolution: sum each token's window of precomputed shares."""

import numpy as np

from .jit import kernel
from .lanes import LANES, add, aligned, filled, larger, load, multiply_add, prefetch, smaller, store
from .products import BLOCK_ROWS, multiply

UNBOUNDED = (-1e30, 1e30)
_AHEAD = 4  # how many tokens early a row is asked for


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
    (start, stop), n_units, stride = tokens, base.shape[1], shares.shape[1]
    window_size, low, high = len(padding) // n_units, filled(bounds[0]), filled(bounds[1])
    out, sources = np.empty((stop - start, n_units), np.float32), np.empty(window_size, np.int64)
    sentence = np.searchsorted(offsets, start, side="right") - 1
    for token in range(start, stop):
        while offsets[sentence + 1] <= token:
            sentence += 1
        for place in range(window_size):
            at, sources[place] = token + (place - window_size // 2) * dilation, -1
            if offsets[sentence] <= at < offsets[sentence + 1]:
                sources[place] = rows[at - first] * stride
        coming = rows[min(token + _AHEAD - first, len(rows) - 1)] * stride
        own = token - start if len(base) > 1 else 0
        for unit in range(0, n_units, LANES):
            count = n_units - unit
            total = load(base, own * n_units + unit, count)
            for place in range(window_size):
                at = place * n_units + unit
                prefetch(shares, coming + at)
                if sources[place] < 0:
                    total = add(total, load(padding, at, count))
                else:
                    total = add(total, load(shares, sources[place] + at, count))
            store(out, (token - start) * n_units + unit, count, smaller(larger(total, low), high))
    return out


@kernel
def add_to_means(values: np.ndarray, offsets: np.ndarray, first: int, means: np.ndarray) -> None:
    """Add the part of each token, from ``first`` on, to its sentence's row of ``means``."""
    n_units = means.shape[1]
    sentence = np.searchsorted(offsets, first, side="right") - 1
    for token in range(len(values)):
        while offsets[sentence + 1] <= first + token:
            sentence += 1
        part = filled(np.float32(1 / (offsets[sentence + 1] - offsets[sentence])))
        for unit in range(0, n_units, LANES):
            at, count = sentence * n_units + unit, n_units - unit
            value = load(values, token * n_units + unit, count)
            store(means, at, count, multiply_add(part, value, load(means, at, count)))


@kernel
def window_scores(
    shares: np.ndarray,
    rows: np.ndarray,
    offsets: np.ndarray,
    padding: np.ndarray,
    bounds: tuple[float, float],
    bias: np.ndarray,
    top: np.ndarray,
    from_mean: np.ndarray,
    n_tags: int,
) -> np.ndarray:
    """The whole of a network of one hidden layer, whose units never leave the nearest cache.

    ``top`` and ``from_mean`` are panels; a network with no sentence mean has none of the latter.
    """
    scores = np.empty((len(rows), n_tags), np.float32)
    means = np.zeros((len(offsets) - 1 if len(from_mean) else 0, bias.shape[1]), np.float32)
    for start in range(0, len(rows), BLOCK_ROWS):
        stop = min(start + BLOCK_ROWS, len(rows))
        where = offsets, np.int64(0), (start, stop), np.int64(1)
        hidden = sum_windows(shares, rows, padding, *where, bounds, bias)
        multiply(hidden, top, scores[start:stop])
        if len(means):
            add_to_means(hidden, offsets, start, means)
    shifts = np.empty((len(means), n_tags), np.float32)
    multiply(means, from_mean, shifts)
    for sentence in range(len(means)):
        for tag in range(0, n_tags, LANES):
            shift = load(shifts, sentence * n_tags + tag, n_tags - tag)
            for token in range(offsets[sentence], offsets[sentence + 1]):
                at = token * n_tags + tag
                store(scores, at, n_tags - tag, add(load(scores, at, n_tags - tag), shift))
    return scores


def side_by_side(kernel: np.ndarray) -> np.ndarray:
    """Turn a (window_size, n_inputs, n_units) kernel into the matrix that gives shares."""
    window_size, n_inputs, n_units = kernel.shape
    return np.concatenate(list(kernel), axis=1, out=aligned(n_inputs, window_size * n_units))
