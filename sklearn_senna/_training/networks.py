"""The taggers' networks as Keras models, from token inputs to a score for each tag.

``_runtime`` repeats each of them in NumPy, and finds the weights by their layers' names.
"""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from typing import Any

import keras
import numpy as np
from keras.layers import Activation, Concatenate, Conv1D, Dense, Embedding

from .. import layers
from .._encoding.inputs import N_RESERVED, Input
from .._encoding.predicates import STEPS
from .._encoding.pretrained import Pretrained
from .._encoding.tagset import PREVIOUS_TAGS, TagSet
from .._encoding.tokens import TokenEncoder
from .._runtime.shapes import TAG_SIZE
from .device import product_policy

ACTIVATIONS = {"hardtanh": "hard_tanh", "tanh": "tanh", "relu": "relu", "logistic": "sigmoid"}
_DISTANCE_SIZE = 5

# Weights are drawn or loaded afterwards; Keras's initialisers would draw from the global state.
EMPTY_KERNEL = {"kernel_initializer": "zeros"}
EMPTY_TABLE = {"embeddings_initializer": "zeros"}


def zero_unless(condition: Any, values: Any) -> Any:
    """Zero the vectors at the positions where ``condition`` is false."""
    return values * keras.ops.expand_dims(keras.ops.cast(condition, values.dtype), -1)


class SharedLayers(dict[str, Any]):
    """The layers that several tasks' networks have in common, by name."""

    def __init__(self, with_first_layer: bool) -> None:
        self.with_first_layer = with_first_layer


class TokenLayers:
    """The inputs and tables that give each token its vector."""

    def __init__(
        self, encoder: TokenEncoder, *, is_trained: bool, shared: SharedLayers | None = None
    ) -> None:
        self.inputs: dict[str, Any] = {}
        self.mask = self._input("mask", "bool")
        self._encoder = encoder
        self._shared = SharedLayers(False) if shared is None else shared
        self._steps = self._input(STEPS, "int32") if encoder.predicate_input else None
        # A model that is handed out uses Keras's own layers; their twins have the same weights.
        self._table = layers.RowEmbedding if is_trained else Embedding
        # Only the large products may be in half precision: tables, scores and the CRF never are.
        products: dict[str, Any] = {
            "dtype": product_policy() if is_trained else "float32",
            **EMPTY_KERNEL,
        }
        self.conv: Any = partial(layers.ProductConv1D if is_trained else Conv1D, **products)
        self._dense = partial(Dense, **products)

    def vectors(self) -> Any:
        parts = [self._embed(source) for source in self._encoder.inputs]
        return Concatenate(name="token_vectors")(parts) if len(parts) > 1 else parts[0]

    def _input(self, name: str, dtype: str, *shape: int) -> Any:
        self.inputs[name] = keras.Input((None, *shape), dtype=dtype, name=name)
        return self.inputs[name]

    def _share(self, layer: Any) -> Any:
        return self._shared.setdefault(layer.name, layer)

    def _embed(self, source: Input) -> Any:
        name, size, width = source.name, source.size, source.width
        if source.kind == "lookup":
            table = self._table(size, width, name=f"{name}_table", **EMPTY_TABLE)
            return self._share(table)(self._input(name, "int32"))
        if source.kind == "bag":
            members = [
                self._input(name, "int32"),
                self._input(f"{name}_weights", "float32"),
                self._input(f"{name}_positions", "int32"),
            ]
            bag = layers.BagEmbedding(size, width, name=f"{name}_table", **EMPTY_TABLE)
            return self._share(bag)([*members, self.mask])
        values = self._input(name, "float32", size)
        if isinstance(source, Pretrained) and source.tuned:
            corrections = self._embed(source.tuned)
            values += zero_unless(self.inputs[source.tuned.name] >= N_RESERVED, corrections)
        if width == size:
            return values
        projection = Dense(width, use_bias=False, name=f"{name}_table", **EMPTY_KERNEL)
        return self._share(projection)(values)


class _Builder(TokenLayers):
    """Has one method for each architecture, which gives the last hidden layer."""

    def __init__(
        self,
        network: Mapping[str, Any],
        encoder: TokenEncoder,
        n_tags: int,
        dropout: float,
        seed: int | None,
        shared: SharedLayers | None,
    ) -> None:
        super().__init__(encoder, is_trained=seed is not None, shared=shared)
        self._n_tags = n_tags
        self._network = network
        self._activation = ACTIVATIONS[network["activation"]]
        self._n_units = network["hidden_layer_sizes"][0]
        self._dropout = float(dropout)
        self._seeds = np.random.default_rng(seed)

    def window(self) -> Any:
        return Activation(self._activation)(self._first_layer())

    def greedy(self) -> Any:
        margin, n_back = self._network["window_size"] - 1, self._network["n_tags"]
        words = keras.layers.Cropping1D((0, margin), name="words_so_far")
        table = self._table(self._n_tags + 1, TAG_SIZE, name="tag_table", **EMPTY_TABLE)
        tags = table(self._input(PREVIOUS_TAGS, "int32", n_back))
        tags = keras.layers.Reshape((-1, n_back * TAG_SIZE))(tags)
        history = Dense(self._n_units, use_bias=False, name="history", **EMPTY_KERNEL)
        total = words(self._first_layer(margin)) + history(self.drop(tags, is_input=True))
        return Activation(self._activation)(total)

    def sentence(self) -> Any:
        window_size, max_distance, pooling = (
            self._network[name] for name in ("window_size", "max_distance", "pooling")
        )
        pool = layers.SentencePooling(
            window_size, max_distance, _DISTANCE_SIZE, pooling, name="pool"
        )
        return pool([self._first_layer(), self.mask])

    def dilated(self) -> Any:
        def convolution(depth: int, hidden: Any) -> Any:
            options = {"dilation_rate": self._network["dilations"][depth], "padding": "same"}
            layer = self.conv(self._n_units, 3, name=f"dilated{depth}", **options)
            return layer(zero_unless(self.mask, hidden))

        return self._residual_layers(len(self._network["dilations"]), convolution)

    def recurrent(self) -> Any:
        def recurrence(depth: int, hidden: Any) -> Any:
            gates = self._dense(3 * self._n_units, name=f"gates{depth}")(hidden)
            carried = layers.GatedRecurrence()([gates, self.mask])
            return self._dense(self._n_units, name=f"recurrent{depth}")(carried)

        return self._residual_layers(self._network["n_layers"], recurrence)

    def _residual_layers(self, n_layers: int, change: Callable[[int, Any], Any]) -> Any:
        state = self._first_layer()
        for depth in range(n_layers):
            hidden = self.drop(self._normalised_activation(state))
            if depth in self._network["predicate_depths"]:
                context = layers.PredicateContext()([hidden, self._steps])
                state += self._dense(self._n_units, name=f"predicate{depth}")(context)
            state += change(depth, hidden)
        return self._normalised_activation(state)

    def upper_layers(self, hidden: Any) -> Any:
        for depth, n_units in enumerate(self._network["hidden_layer_sizes"][1:], 1):
            dense = self._dense(n_units, self._activation, name=f"hidden{depth}")
            hidden = dense(self.drop(hidden))
        return hidden

    def drop(self, values: Any, *, is_input: bool = False) -> Any:
        if not self._dropout:
            return values
        seed = int(self._seeds.integers(2**30))
        if self._network["architecture"] in ("window", "greedy", "recurrent"):
            return layers.ByteDropout(self._dropout / (1 if is_input else 4), seed)(values)
        # These networks could recover a dropped unit from other positions, so whole rows lose it.
        return keras.layers.SpatialDropout1D(self._dropout, seed=seed)(values)

    def _normalised_activation(self, state: Any) -> Any:
        return Activation(self._activation)(keras.ops.rms_normalization(state, epsilon=1e-5))

    def _first_layer(self, margin: int | None = None) -> Any:
        window_size = self._network["window_size"]
        padding = layers.LearnedPadding(margin or window_size // 2, name="padding")
        window = self.conv(self._n_units, window_size, name="window")
        if self._shared.with_first_layer and not self._encoder.predicate_input:
            padding, window = self._share(padding), self._share(window)
        return window(padding([self.drop(self.vectors(), is_input=True), self.mask]))


@contextmanager
def float32_layers() -> Iterator[None]:
    """Set aside a dtype policy that the caller chose for models of their own."""
    policy = keras.config.dtype_policy()  # Keras keeps one for each thread
    keras.config.set_dtype_policy("float32")
    try:
        yield
    finally:
        keras.config.set_dtype_policy(policy)


def gap_between_sentences(network: Mapping[str, Any]) -> int:
    """The padding that keeps the sentences of one row from seeing each other."""
    if network["architecture"] == "greedy":
        return max(1, network["window_size"] - 1)
    return max(1, network["window_size"] // 2, *network.get("dilations", ()))


@float32_layers()
def build_tagger(
    network: Mapping[str, Any],
    encoder: TokenEncoder,
    tagset: TagSet,
    dropout: float = 0.0,
    seed: int | None = None,
    shared: SharedLayers | None = None,
) -> keras.Model:
    """Build a network whose weights are all zero; one that is to be trained needs a ``seed``."""
    n_tags = len(tagset.tags)
    builder = _Builder(network, encoder, n_tags, dropout, seed, shared)
    hidden = builder.upper_layers(getattr(builder, network["architecture"])())
    hidden = builder.drop(hidden)
    scores = Dense(n_tags, name="scores", **EMPTY_KERNEL)(hidden)
    if network.get("sentence_mean"):
        shifts = Dense(n_tags, use_bias=False, name="mean_scores", **EMPTY_KERNEL)(hidden)
        scores += layers.SentenceMean()([shifts, builder.mask])
    if network["architecture"] == "greedy":
        return keras.Model(builder.inputs, scores, name="greedy_tagger")
    transitions, starts, ends = tagset.legal_moves()
    crf = layers.CRF(n_tags, transitions, allowed_starts=starts, allowed_ends=ends, name="crf")
    return keras.Model(builder.inputs, crf(scores), name=f"{network['architecture']}_tagger")
