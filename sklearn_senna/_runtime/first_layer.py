"""The lookup tables and the convolution over them, with which every tagger network starts.

The convolution is linear in each word, so a word's share of each window position is computed once
for its type. A token then costs one row addition for each position of its window.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from .._encoding.inputs import Encoded, Input
from .._encoding.sentences import Tokens
from .._encoding.tokens import TokenEncoder
from .cache import TypeCache
from .jit import kernel

# Positions are taken this many at a time, which bounds memory for a sentence of any length.
BLOCK = 4096
UNBOUNDED = (-1e30, 1e30)


@kernel
def _sum_windows(
    table: np.ndarray,
    rows: np.ndarray,
    first: int,
    offsets: np.ndarray,
    start: int,
    padding: np.ndarray,
    base: np.ndarray,
    low: float,
    high: float,
    out: np.ndarray,
) -> None:
    """Fill ``out`` for the tokens from ``start`` on: ``base`` plus their windows, clipped.

    ``table[rows[i]]`` holds the shares of token ``first + i``, and ``padding`` those of a position
    outside the sentence, both as (window_size * n_units). ``base`` has one row or one a token.
    """
    n_units = out.shape[1]
    window_size = len(padding) // n_units
    sentence = np.searchsorted(offsets, start, side="right") - 1
    for index in range(len(out)):
        token = start + index
        while offsets[sentence + 1] <= token:
            sentence += 1
        total, source = out[index], base[index if len(base) > 1 else 0]
        for unit in range(n_units):
            total[unit] = source[unit]
        for place in range(window_size):
            neighbour = token + place - window_size // 2
            inside = offsets[sentence] <= neighbour < offsets[sentence + 1]
            shares = table[rows[neighbour - first]] if inside else padding
            share = shares[place * n_units : (place + 1) * n_units]
            for unit in range(n_units):
                total[unit] += share[unit]
        for unit in range(n_units):
            total[unit] = min(max(total[unit], np.float32(low)), np.float32(high))


def _embed(inputs: Sequence[Input], encoded: Encoded, weights: Mapping[str, Any]) -> np.ndarray:
    parts = []
    for source in inputs:
        values = encoded[source.name]
        if source.kind == "lookup":
            parts.append(weights[f"{source.name}_table/embeddings"].take(values, axis=0))
        elif source.kind == "bag":
            parts.append(values @ weights[f"{source.name}_table/embeddings"])
        elif source.width == source.size:
            parts.append(values)
        else:
            parts.append(values @ weights[f"{source.name}_table/kernel"])
    return np.concatenate(parts, axis=1)


class _Shares:
    """Turns some of the inputs into their shares of each window position."""

    def __init__(self, inputs: Sequence[Input], weights: Mapping[str, Any], start: int) -> None:
        self.end = start + sum(source.width for source in inputs)
        kernel = weights["window/kernel"]  # (window_size, n_inputs, n_units)
        self._kernel = np.hstack(list(kernel[:, start : self.end]))
        self._inputs = inputs
        self._weights = weights
        self.padding = weights["padding/vector"][start : self.end] @ self._kernel

    def __call__(self, encoded: Encoded, out: np.ndarray | None = None) -> np.ndarray:
        return np.matmul(_embed(self._inputs, encoded, self._weights), self._kernel, out=out)


class FirstLayer:
    """Computes the layer's output, clipped to ``bounds``, for any run of tokens."""

    def __init__(
        self, encoder: TokenEncoder, weights: Mapping[str, Any], bounds: tuple[float, float]
    ) -> None:
        window_size, _, self.n_units = weights["window/kernel"].shape
        self._margin = window_size // 2
        self._bounds = bounds
        self._bias = np.array(weights["window/bias"], ndmin=2)
        self._words = words = _Shares(encoder.word_inputs, weights, 0)
        self._columns = _Shares(encoder.token_inputs, weights, words.end)

        def fill(new_words: list[Any], out: np.ndarray) -> None:
            words(encoder.encode_words(new_words), out)

        self.cache = TypeCache(fill, len(words.padding), BLOCK + window_size)

    def __call__(
        self, tokens: Tokens, columns: Encoded, offsets: np.ndarray, start: int, end: int
    ) -> np.ndarray:
        """Give (end - start, n_units) values, for at most ``BLOCK`` tokens."""
        first, last = max(start - self._margin, 0), end + self._margin
        out = np.empty((end - start, self.n_units), np.float32)
        base = self._bias
        if columns:
            table = self._columns({name: values[first:last] for name, values in columns.items()})
            rows = np.arange(len(table), dtype=np.int32)
            low, high = UNBOUNDED if self._words.end else self._bounds
            padding = self._columns.padding
            _sum_windows(table, rows, first, offsets, start, padding, base, low, high, out)
            base = out
        if self._words.end:
            table, rows = self.cache.lookup(tokens.words[first:last])
            low, high = self._bounds
            padding = self._words.padding
            _sum_windows(table, rows, first, offsets, start, padding, base, low, high, out)
        return out
