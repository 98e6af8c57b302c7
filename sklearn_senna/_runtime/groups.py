"""Pooling over chosen tokens: the groups of a document, and spans."""

import numpy as np

from .jit import kernel


@kernel
def mean_of_others(values: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Give each token the mean of the other tokens of its group, or 0 if it is alone."""
    n_groups, n_units = groups.max() + 1, values.shape[1]
    sums, sizes = np.zeros((n_groups, n_units), np.float32), np.zeros(n_groups, np.int32)
    for token in range(len(groups)):
        total, row = sums[groups[token]], values[token]
        sizes[groups[token]] += 1
        for unit in range(n_units):
            total[unit] += row[unit]
    means = np.empty_like(values)
    for token in range(len(groups)):
        total, row, mean = sums[groups[token]], values[token], means[token]
        share = np.float32(1 / max(sizes[groups[token]] - 1, 1))
        for unit in range(n_units):
            mean[unit] = (total[unit] - row[unit]) * share
    return means


@kernel
def over_spans(values: np.ndarray, firsts: np.ndarray, lasts: np.ndarray) -> np.ndarray:
    """Give each span a vector, from (n_tokens, 3 * width) ``values``; ``lasts`` are inclusive.

    It sums the first third at its first token, the second at its last, and the last third's mean.
    """
    width = values.shape[1] // 3
    out, total = np.empty((len(firsts), width), np.float32), np.zeros(width, np.float32)
    reached = -1  # spans with one first token come shortest first, and share a running sum
    for span in range(len(firsts)):
        first, last = firsts[span], lasts[span]
        if span == 0 or first != firsts[span - 1] or last < reached:
            total[:] = 0
            reached = first - 1
        for token in range(reached + 1, last + 1):
            inner = values[token, 2 * width :]
            for unit in range(width):
                total[unit] += inner[unit]
        reached = last
        share = np.float32(1 / (last - first + 1))
        as_first, as_last, row = values[first], values[last, width:], out[span]
        for unit in range(width):
            row[unit] = as_first[unit] + as_last[unit] + total[unit] * share
    return out
