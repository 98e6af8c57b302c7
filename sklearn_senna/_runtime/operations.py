"""A network's layers in NumPy and Numba, for prediction.

Sentence ``i`` is rows ``offsets[i]:offsets[i + 1]``. ``Values`` are an array, or rows deferred to
be computed a block at a time: ``mapped`` keeps them deferred, and ``whole`` makes the array.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial

import numpy as np
from scipy.sparse import csr_array, issparse

from .._encoding.context import renumbered
from .._encoding.inputs import Encoded
from .._encoding.predicates import STEPS
from .._encoding.sentences import Word
from .._encoding.tagset import LegalTransitions
from .._encoding.tokens import TokenEncoder
from .._networks.operations import (
    NORM_EPSILON,
    SPAN_FIRSTS,
    SPAN_LASTS,
    Distances,
    Dropout,
    Ids,
    Operations,
    Table,
    Window,
)
from .._utils.types import Arrays, Weights
from . import sentence
from .activations import activate
from .blocks import Values, blocks, by_block, mapped, whole
from .first_layer import FirstLayer
from .groups import mean_of_others, over_spans
from .products import Product
from .windows import UNBOUNDED, add_to_means, side_by_side, sum_windows


@dataclass
class Prepared:
    """A network's weights, and the forms of them that are made once for all calls."""

    weights: Weights
    first_layer: FirstLayer | None = None
    arrays: Arrays = field(default_factory=dict)  # by layer
    products: dict[str, Product] = field(default_factory=dict)  # likewise


@dataclass
class Inputs:
    """What one call reads. Each network uses only some of the fields."""

    arrays: Encoded = field(default_factory=dict)  # the columns of tokens, or ids
    words: Sequence[Word] = ()
    offsets: np.ndarray = field(default_factory=partial(np.zeros, 1, int))
    features: np.ndarray | csr_array | None = None


class NumpyOperations(Operations[Values]):
    """Computes one call's layers. ``_networks.operations`` says what each method does."""

    def __init__(self, prepared: Prepared, inputs: Inputs) -> None:
        self._prepared = prepared
        self._weights = prepared.weights
        self._inputs = inputs
        self._offsets = inputs.offsets

    def token_windows(
        self, encoder: TokenEncoder, windows: Sequence[Window], dropout: Dropout
    ) -> Values:
        layer, words = self._prepared.first_layer, self._inputs.words
        assert layer is not None
        return by_block(len(words), partial(layer, words, self._inputs.arrays, self._offsets))

    def feature_layer(self, name: str, n_features: int, n_units: int, is_sparse: bool) -> Values:
        features = self._inputs.features
        assert features is not None
        # A sparse product sums row by row. A dense one's order depends on the batch, and float64
        # keeps that from showing.
        features = features.astype(np.float32 if issparse(features) else float, copy=False)
        products = features @ self._weights[f"{name}/kernel"]
        return products.astype(float, copy=False) + self._weights[f"{name}/bias"]

    def lookup(self, table: Table, ids: Ids, columns: range | None = None) -> Values:
        rows = self._weights[f"{table.name}/embeddings"]
        chosen = np.asarray(self._inputs.arrays[ids.name])
        if columns is None:
            return rows[chosen]
        return rows[chosen[..., columns]].reshape(*chosen.shape[:-1], len(columns) * table.width)

    def dense(
        self,
        name: str,
        x: Values,
        n_units: int,
        *,
        bias: bool = True,
        is_output: bool = False,
        reuse: bool = False,
    ) -> Values:
        products, weights = self._prepared.products, self._weights
        if name not in products:
            biases = weights[f"{name}/bias"] if bias else None
            products[name] = Product(weights[f"{name}/kernel"], biases)
        return mapped(products[name], x)

    def activate(self, x: Values, activation: str) -> Values:
        return mapped(partial(activate, activation), x)

    def normalise(self, x: Values) -> Values:
        def normalised(rows: np.ndarray) -> np.ndarray:
            mean_square = np.einsum("...u,...u->...", rows, rows)[..., None] / rows.shape[-1]
            return rows * (mean_square + NORM_EPSILON) ** -0.5

        return mapped(normalised, x)

    def add(self, x: Values, other: Values) -> Values:
        return whole(x) + whole(other)

    def concatenate(self, *values: Values) -> Values:
        return np.concatenate(list(map(whole, values)), axis=-1)

    def dropout(self, x: Values, dropout: Dropout) -> Values:
        return x

    def convolution(
        self, name: str, x: Values, n_units: int, *, size: int = 3, dilation: int = 1
    ) -> Values:
        products = self._prepared.products
        if name not in products:
            products[name] = Product(side_by_side(self._weights[f"{name}/kernel"]))
        projections = products[name](whole(x))
        return sum_windows(
            projections,
            rows=np.arange(len(projections), dtype=np.int32),
            padding=np.zeros(size * n_units, np.float32),
            offsets=self._offsets,
            first=0,
            tokens=(0, len(projections)),
            dilation=dilation,
            bounds=UNBOUNDED,
            base=np.array(self._weights[f"{name}/bias"], ndmin=2),
        )

    def gated_recurrence(self, gates: Values) -> Values:
        return sentence.gated_recurrence(whole(gates), self._offsets)

    def distance_pooling(self, name: str, x: Values, distances: Distances, pooling: str) -> Values:
        by_distance = self._prepared.arrays
        if name not in by_distance:
            table, kernel = self._weights[f"{name}/embeddings"], self._weights[f"{name}/kernel"]
            by_distance[name] = sentence.convolved_distances(table, kernel)
        pool = sentence.max_pool if pooling == "max" else sentence.mean_pool
        return pool(whole(x), self._offsets, by_distance[name])

    def predicate_context(self, x: Values) -> Values:
        return sentence.predicate_context(whole(x), self._offsets, self._inputs.arrays[STEPS])

    def sentence_mean(self, x: Values) -> Values:
        for start, rows in blocks(x):
            if start == 0:
                means = np.zeros((len(self._offsets) - 1, rows.shape[1]), np.float32)
            add_to_means(rows, self._offsets, start, means)
        return np.repeat(means, np.diff(self._offsets), axis=0)

    def text_pooling(self, x: Values, pooling: str, floor: float) -> Values:
        offsets, is_max = self._offsets, pooling == "max"
        pool = np.maximum if is_max else np.add
        for start, rows in blocks(x):
            if start == 0:
                pooled = np.full((len(offsets) - 1, rows.shape[1]), floor if is_max else 0.0)
            text_of_row = np.searchsorted(offsets, np.arange(start, start + len(rows)), "right") - 1
            texts, firsts = np.unique(text_of_row, return_index=True)
            pooled[texts] = pool(pooled[texts], pool.reduceat(rows, firsts))
        return pooled if is_max else pooled / np.maximum(np.diff(offsets), 1)[:, None]

    def over_spans(self, x: Values) -> Values:
        return over_spans(whole(x), *(self._inputs.arrays[n] for n in (SPAN_FIRSTS, SPAN_LASTS)))

    def mean_of_others(self, x: Values, groups: str) -> Values:
        return mean_of_others(whole(x), renumbered(np.asarray(self._inputs.arrays[groups])))

    def crf(self, name: str, scores: Values, legal: LegalTransitions) -> Values:
        return scores

    def word_scores(self, table: Table, x: Values) -> Values:
        scores = whole(x) @ self._weights[f"{table.name}/embeddings"].T
        scores += self._weights[f"{table.name}/biases"]
        return scores

    def pair_scores(
        self, name: str, contexts: Values, middles: Values, corrupt: Values, activation: str
    ) -> Values:
        # One word at a time, so that no array holds the hidden units of every pair.
        words = [whole(middles), *whole(corrupt).swapaxes(0, 1)[:, :, None]]
        kernel = self._weights[f"{name}/kernel"]
        scores = [activate(activation, whole(contexts) + word) @ kernel for word in words]
        return np.concatenate(scores, axis=-1)
