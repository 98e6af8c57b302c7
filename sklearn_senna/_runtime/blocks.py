"""Values of very many tokens, computed a block at a time so that they are never held whole."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

BLOCK = 4096  # tokens


class Deferred(NamedTuple):
    """Rows for ``n_tokens`` tokens that have not been computed yet."""

    n_tokens: int
    compute: Callable[[range], np.ndarray]  # gives the rows of up to BLOCK neighbouring tokens


Values = np.ndarray | Deferred


def by_block(n_tokens: int, compute: Callable[[range], np.ndarray]) -> Values:
    """Give the rows of a few tokens now, and defer those of many."""
    return compute(range(n_tokens)) if n_tokens <= BLOCK else Deferred(n_tokens, compute)


def mapped(function: Callable[[np.ndarray], np.ndarray], values: Values) -> Values:
    """Apply a function that treats each row on its own."""
    if isinstance(values, Deferred):
        return Deferred(values.n_tokens, lambda tokens: function(values.compute(tokens)))
    return function(values)


def blocks(values: Values) -> Iterator[tuple[int, np.ndarray]]:
    """Give each block's first token, and its rows."""
    if not isinstance(values, Deferred):
        yield 0, values
        return
    for start in range(0, values.n_tokens, BLOCK):
        yield start, values.compute(range(start, min(start + BLOCK, values.n_tokens)))


def whole(values: Values) -> np.ndarray:
    """Give all the rows as one array."""
    if not isinstance(values, Deferred):
        return values
    for start, rows in blocks(values):
        if start == 0:  # joining the blocks at the end would take twice the memory
            out = np.empty((values.n_tokens, *rows.shape[1:]), rows.dtype)
        out[start : start + len(rows)] = rows
    return out
