"""The lookup tables and the convolution over them, with which every tagger network starts.

The convolution is linear in each word, so a word's share of each window position is computed once
for its type. A token then costs one row addition for each position of its window.
"""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache, partial
from typing import Any

import numpy as np

from .._encoding.inputs import N_RESERVED, Encoded, Input
from .._encoding.pretrained import Pretrained
from .._encoding.tokens import TokenEncoder
from .cache import TypeCache
from .jit import kernel
from .products import multiply, panels
from .spelling import Speller
from .windows import UNBOUNDED, side_by_side, sum_windows

# Tokens are taken this many at a time, which bounds memory for a sentence of any length.
BLOCK = 4096
# For this few new words, reading the kernel costs more than multiplying, and panels read faster.
_FEW_WORDS = 12


@kernel
def _sum_bags(
    offsets: np.ndarray, ids: np.ndarray, weights: np.ndarray, table: np.ndarray
) -> np.ndarray:
    sums = np.zeros((len(offsets) - 1, table.shape[1]), np.float32)
    for bag in range(len(sums)):
        for member in range(offsets[bag], offsets[bag + 1]):
            weight, row = weights[member], table[ids[member]]
            for unit in range(len(row)):
                sums[bag, unit] += weight * row[unit]
    return sums


def _embed(source: Input, encoded: Encoded, weights: Mapping[str, np.ndarray]) -> np.ndarray:
    values = encoded[source.name]
    if source.kind == "lookup":
        return weights[f"{source.name}_table/embeddings"].take(values, axis=0)
    if source.kind == "bag":
        table = weights[f"{source.name}_table/embeddings"]
        return _sum_bags(values.offsets, values.ids, values.weights, table)
    if isinstance(source, Pretrained) and source.tuned:
        is_tuned = encoded[source.tuned.name][:, None] >= N_RESERVED
        values = values + _embed(source.tuned, encoded, weights) * is_tuned
    if source.width == source.size:
        return values
    return values @ weights[f"{source.name}_table/kernel"]


class _Shares:
    """Turns the inputs that fill a token's vector from ``start`` on into their shares."""

    def __init__(self, inputs: Sequence[Input], weights: Mapping[str, Any], start: int) -> None:
        self.end = start + sum(source.width for source in inputs)
        self.kernel = side_by_side(weights["window/kernel"][:, start : self.end])
        self._inputs = inputs
        self._weights = weights
        self.padding = weights["padding/vector"][start : self.end] @ self.kernel

    def __call__(self, encoded: Encoded) -> np.ndarray:
        parts = [_embed(source, encoded, self._weights) for source in self._inputs]
        return np.concatenate(parts, axis=1) @ self.kernel


class FirstLayer:
    """Computes the layer's output, clipped to ``bounds``."""

    def __init__(
        self, encoder: TokenEncoder, weights: Mapping[str, Any], bounds: tuple[float, float]
    ) -> None:
        window_size = len(weights["window/kernel"])
        self._margin = window_size // 2
        self.bounds = bounds
        self.bias = np.array(weights["window/bias"], ndmin=2)
        self.words = words = _Shares(encoder.word_inputs, weights, 0)
        self._columns = _Shares(encoder.token_inputs, weights, words.end)

        # Made on first use, so that fitting and loading do not wait for the compiler.
        speller = cache(partial(Speller, encoder.spelling_inputs, weights))
        packed = panels(words.kernel, np.zeros_like(words.padding))

        def fill(new_words: list[Any], out: np.ndarray) -> None:
            vectors = speller()(new_words)
            for source in encoder.pretrained_inputs:
                encoded = source.encode_words([word or "" for word in new_words])
                vectors = np.hstack([vectors, _embed(source, encoded, weights)])
            if len(new_words) <= _FEW_WORDS:
                multiply(vectors, packed, out)
            else:
                np.matmul(vectors, words.kernel, out=out)

        self.cache = TypeCache(fill, len(words.padding), BLOCK + window_size)

    def blocks(
        self, words: list[Any], columns: Encoded, offsets: np.ndarray
    ) -> Iterator[np.ndarray]:
        """Give (n_tokens, n_units) values, ``BLOCK`` tokens at a time."""
        for start in range(0, len(words), BLOCK):
            first = max(start - self._margin, 0)
            seen = slice(first, start + BLOCK + self._margin)
            where = offsets, first, (start, min(start + BLOCK, len(words))), 1
            total = self.bias
            if columns:
                shares = self._columns({name: values[seen] for name, values in columns.items()})
                rows = np.arange(len(shares), dtype=np.int32)
                bounds = UNBOUNDED if self.words.end else self.bounds
                total = sum_windows(shares, rows, self._columns.padding, *where, bounds, total)
            if self.words.end:
                found = self.cache.lookup(words[seen])
                total = sum_windows(*found, self.words.padding, *where, self.bounds, total)
                del found  # or it would keep a full table alive beside the next
            yield total
