"""Kernels that look beyond a window, in time linear in a sentence's length.

``values`` is (n_tokens, n_units). ``by_distance[reach + d]`` is added to a word ``d`` positions
from the tagged word, and its first and last rows to all words that far or farther.
"""

import numpy as np

from .jit import kernel


def convolved_distances(table: np.ndarray, kernel: np.ndarray) -> np.ndarray:
    """Give ``by_distance``: the convolution over the clipped distances of a window's words."""
    margin, farthest = len(kernel) // 2, len(table) // 2
    centres = np.arange(-farthest - margin, farthest + margin + 1)
    distances = (centres[:, None] + np.arange(-margin, margin + 1)).clip(-farthest, farthest)
    return np.tensordot(table[distances + farthest], kernel, 2)


@kernel
def max_pool(values: np.ndarray, offsets: np.ndarray, by_distance: np.ndarray) -> np.ndarray:
    reach, n_units = len(by_distance) // 2, values.shape[1]
    out = values + by_distance[reach]
    far = np.empty(n_units, np.float32)
    for sentence in range(len(offsets) - 1):
        first, stop = offsets[sentence], offsets[sentence + 1]
        for side in (-1, 1):
            far[:] = -1e30
            for token in range(first, stop) if side < 0 else range(stop - 1, first - 1, -1):
                best = out[token]
                for steps in range(1, reach + 1):
                    if not first <= token + side * steps < stop:
                        break
                    source, bonus = values[token + side * steps], by_distance[reach + side * steps]
                    if steps == reach:
                        for unit in range(n_units):
                            far[unit] = max(far[unit], source[unit])
                        source = far
                    for unit in range(n_units):
                        best[unit] = max(best[unit], source[unit] + bonus[unit])
    return out


def mean_pool(values: np.ndarray, offsets: np.ndarray, by_distance: np.ndarray) -> np.ndarray:
    reach, bounds = len(by_distance) // 2, np.unique(offsets)
    sizes = np.diff(bounds)
    sums = np.repeat(np.add.reduceat(values, bounds[:-1], dtype=float), sizes, axis=0)
    lengths = np.repeat(sizes, sizes)[:, None]
    places = (np.arange(len(values)) - np.repeat(bounds[:-1], sizes))[:, None]
    # How many of the sentence's words stand at each distance or before it, then at each.
    up_to = np.clip(places + np.arange(-reach, reach) + 1, 0, lengths)
    counts = np.diff(up_to, prepend=0, append=lengths)
    return ((sums + counts @ by_distance) / lengths).astype(np.float32)


def _sigmoid(values: np.ndarray) -> np.ndarray:
    """Several times as fast as SciPy's, since NumPy's tanh is vectorised."""
    return np.tanh(values / 2) / 2 + 0.5


@kernel
def _carry(kept: np.ndarray, states: np.ndarray, offsets: np.ndarray) -> None:
    half = states.shape[1] // 2
    for sentence in range(len(offsets) - 1):
        first, last = offsets[sentence], offsets[sentence + 1] - 1
        for step in range(1, last - first + 1):
            for token, source, start, stop in (
                (first + step, first + step - 1, 0, half),
                (last - step, last - step + 1, half, states.shape[1]),
            ):
                state, share = states[token, start:stop], kept[token, start:stop]
                earlier = states[source, start:stop]
                for unit in range(len(state)):
                    state[unit] += share[unit] * earlier[unit]


def gated_recurrence(gates: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """Repeat ``layers.GatedRecurrence``."""
    forget, candidates, output = np.split(gates, 3, axis=1)
    kept = _sigmoid(forget + 1)
    states = (1 - kept) * candidates
    _carry(kept, states, offsets)
    return states * output * _sigmoid(output)


@kernel
def predicate_context(values: np.ndarray, offsets: np.ndarray, steps: np.ndarray) -> np.ndarray:
    """Give each token its predicate's values, then the mean of those from there to itself."""
    n_units = values.shape[1]
    out = np.empty((len(values), 2 * n_units), np.float32)
    total = np.empty(n_units, np.float32)
    for sentence in range(len(offsets) - 1):
        first, stop = offsets[sentence], offsets[sentence + 1]
        if first == stop:
            continue
        predicate = first + steps[first]
        for side, end in ((1, stop), (-1, first - 1)):
            total[:] = 0
            for token in range(predicate, end, side):
                share = np.float32(1 / (abs(token - predicate) + 1))
                for unit in range(n_units):
                    total[unit] += values[token, unit]
                    out[token, unit] = values[predicate, unit]
                    out[token, n_units + unit] = total[unit] * share
    return out
