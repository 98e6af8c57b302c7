"""Kernels that look beyond a window, in time linear in a sentence's length.

``values`` is (n_tokens, n_units), and sentence ``i`` is ``offsets[i]:offsets[i + 1]``.
``by_distance`` is (2 * reach + 1, n_units). Its row ``reach + d`` is added to a word ``d``
positions from the tagged word, and its first and last rows to all words that far or farther.
"""

import numpy as np

from .jit import inlined_kernel, kernel

_SATURATED = np.float32(17)  # past this, a sigmoid is 0 or 1 in float32


def convolved_distances(table: np.ndarray, kernel: np.ndarray) -> np.ndarray:
    """Give ``by_distance``: the convolution over the clipped distances of a window's words."""
    margin, farthest = len(kernel) // 2, len(table) // 2
    centres = np.arange(-farthest - margin, farthest + margin + 1)
    distances = (centres[:, None] + np.arange(-margin, margin + 1)).clip(-farthest, farthest)
    return np.tensordot(table[distances + farthest], kernel, 2)


@kernel
def max_pool(values: np.ndarray, offsets: np.ndarray, by_distance: np.ndarray) -> np.ndarray:
    """Give each token the largest of ``values + by_distance`` over its sentence, unit by unit."""
    reach, n_units = len(by_distance) // 2, values.shape[1]
    out = values + by_distance[reach]
    far = np.empty(n_units, np.float32)  # the running maximum of the words out of reach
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
    """Give each token the mean of ``values + by_distance`` over its sentence."""
    reach, bounds = len(by_distance) // 2, np.unique(offsets)
    sizes = np.diff(bounds)
    sums = np.repeat(np.add.reduceat(values, bounds[:-1], dtype=float), sizes, axis=0)
    lengths = np.repeat(sizes, sizes)[:, None]
    positions = (np.arange(len(values)) - np.repeat(bounds[:-1], sizes))[:, None]
    # How many of the sentence's words stand at each distance or before it, then at each.
    up_to = np.clip(positions + np.arange(-reach, reach) + 1, 0, lengths)
    counts = np.diff(up_to, prepend=0, append=lengths)
    return ((sums + counts @ by_distance) / lengths).astype(np.float32)


@inlined_kernel
def _sigmoid(value: np.float32) -> np.float32:
    """Give the sigmoid within 1e-6, in plain arithmetic that the compiler can vectorise."""
    unity = np.float32(1)
    small = min(max(value, -_SATURATED), _SATURATED) * np.float32(-1 / 32)
    power = unity
    for order in range(7, 0, -1):  # exp's series
        power = unity + power * small * np.float32(1 / order)
    for _ in range(5):
        power *= power
    return unity / (unity + power)


@inlined_kernel
def _advance(gates: np.ndarray, first: int, state: np.ndarray, out: np.ndarray) -> None:
    """Take one token's step for the units from ``first`` on."""
    n_units, unity = len(out), np.float32(1)
    forget, candidates = gates[first:], gates[n_units + first :]
    output, written = gates[2 * n_units + first :], out[first:]
    for unit in range(len(state)):
        kept = _sigmoid(forget[unit] + unity)
        state[unit] = kept * state[unit] + (unity - kept) * candidates[unit]
        written[unit] = state[unit] * output[unit] * _sigmoid(output[unit])


@kernel
def gated_recurrence(gates: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """Run a quasi-recurrent layer: half the units read forwards, the rest backwards.

    ``gates`` is (n_tokens, 3 * n_units): forget gates, candidates and output gates.
    """
    n_units = gates.shape[1] // 3
    half = n_units // 2
    out = np.empty((len(gates), n_units), np.float32)
    for sentence in range(len(offsets) - 1):
        first, last = offsets[sentence], offsets[sentence + 1] - 1
        forwards, backwards = np.zeros(half, np.float32), np.zeros(n_units - half, np.float32)
        for step in range(last - first + 1):
            _advance(gates[first + step], 0, forwards, out[first + step])
            _advance(gates[last - step], half, backwards, out[last - step])
    return out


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
        predicate = first + steps[first]  # ``steps`` leads from each token to its predicate
        for side, end in ((1, stop), (-1, first - 1)):
            total[:] = 0
            for token in range(predicate, end, side):
                share = np.float32(1 / (abs(token - predicate) + 1))
                for unit in range(n_units):
                    total[unit] += values[token, unit]
                    out[token, unit] = values[predicate, unit]
                    out[token, n_units + unit] = total[unit] * share
    return out
