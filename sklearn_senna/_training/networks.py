"""The taggers' networks as Keras models, from token inputs to a score for each tag.

``_runtime`` repeats each of them in NumPy, and finds the weights by their layers' names.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import keras
import numpy as np
from keras.layers import Concatenate, Conv1D, Dense, Embedding

from .._encoding.inputs import Input
from .._encoding.tagset import TagSet
from ..layers import CRF, BagEmbedding, ByteDropout, LearnedPadding

_ACTIVATIONS = {"hardtanh": "hard_tanh", "tanh": "tanh", "relu": "relu"}

# Weights are drawn or loaded afterwards; Keras's initialisers would draw from the global state.
_EMPTY_KERNEL = {"kernel_initializer": "zeros"}
_EMPTY_TABLE = {"embeddings_initializer": "zeros"}


class _Builder:
    def __init__(self, network: Mapping[str, Any], dropout: float, seed: int) -> None:
        self.network = network
        self.activation = _ACTIVATIONS[network["activation"]]
        self.inputs: dict[str, Any] = {}
        self.mask = self.new_input("mask", "bool")
        self._dropout = dropout
        self._seeds = np.random.default_rng(seed)

    def new_input(self, name: str, dtype: str, *shape: int) -> Any:
        self.inputs[name] = keras.Input((None, *shape), dtype=dtype, name=name)
        return self.inputs[name]

    def drop(self, values: Any) -> Any:
        seed = int(self._seeds.integers(2**30))
        return ByteDropout(self._dropout, seed)(values) if self._dropout else values

    def embed(self, source: Input) -> Any:
        name, size, width = source.name, source.size, source.width
        if source.kind == "dense":
            values = self.new_input(name, "float32", size)
            if width == size:
                return values
            return Dense(width, use_bias=False, name=f"{name}_table", **_EMPTY_KERNEL)(values)
        ids = self.new_input(name, "int32")
        if source.kind == "lookup":
            return Embedding(size, width, name=f"{name}_table", **_EMPTY_TABLE)(ids)
        weights = self.new_input(f"{name}_weights", "float32")
        positions = self.new_input(f"{name}_positions", "int32")
        bag = BagEmbedding(size, width, name=f"{name}_table", **_EMPTY_TABLE)
        return bag([ids, weights, positions, self.mask])

    def first_layer(self, sources: Sequence[Input], activation: str | None) -> Any:
        window_size, n_units = self.network["window_size"], self.network["hidden_layer_sizes"][0]
        parts = [self.embed(source) for source in sources]
        vectors = Concatenate(name="token_vectors")(parts) if len(parts) > 1 else parts[0]
        padded = LearnedPadding(window_size // 2, name="padding")([self.drop(vectors), self.mask])
        window = Conv1D(n_units, window_size, activation=activation, name="window", **_EMPTY_KERNEL)
        return window(padded)

    def upper_layers(self, hidden: Any) -> Any:
        for depth, n_units in enumerate(self.network["hidden_layer_sizes"][1:], 1):
            dense = Dense(n_units, self.activation, name=f"hidden{depth}", **_EMPTY_KERNEL)
            hidden = dense(self.drop(hidden))
        return hidden

    def window(self, sources: Sequence[Input]) -> Any:
        return self.upper_layers(self.first_layer(sources, self.activation))


def gap_between_sentences(network: Mapping[str, Any]) -> int:
    """The padding that keeps the sentences of one row from seeing each other."""
    return max(1, network["window_size"] // 2)


def build_tagger(
    network: Mapping[str, Any],
    sources: Sequence[Input],
    tagset: TagSet,
    dropout: float = 0.0,
    seed: int = 0,
) -> keras.Model:
    """Build a network whose weights are all zero."""
    builder = _Builder(network, dropout, seed)
    hidden = getattr(builder, network["architecture"])(sources)
    scores = Dense(len(tagset.tags), name="scores", **_EMPTY_KERNEL)(builder.drop(hidden))
    transitions, starts, ends = tagset.legal_moves()
    crf = CRF(len(tagset.tags), transitions, allowed_starts=starts, allowed_ends=ends, name="crf")
    return keras.Model(builder.inputs, crf(scores), name=f"{network['architecture']}_tagger")
