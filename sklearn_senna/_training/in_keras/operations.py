"""The operations that networks are written in, such as a dense layer, as Keras layers.

Tokens' values are (rows, positions, width), and the input ``"mask"`` is false at padding.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

import keras
import numpy as np
from keras import KerasTensor
from keras.layers import Activation, Concatenate, Conv1D, Cropping1D, Dense, Embedding, Layer

from ... import layers
from ..._encoding.inputs import N_RESERVED, Input
from ..._encoding.predicates import STEPS
from ..._encoding.pretrained import Pretrained
from ..._encoding.tagset import LegalTransitions
from ..._encoding.tokens import TokenEncoder
from ..._networks.operations import (
    NORM_EPSILON,
    SPAN_FIRSTS,
    SPAN_LASTS,
    Distances,
    Dropout,
    Ids,
    Operations,
    Table,
    Window,
    widest_margin,
)
from ...layers._groups import MeanOfOthers, OverSpans

_ACTIVATIONS = {"hardtanh": "hard_tanh", "tanh": "tanh", "relu": "relu", "logistic": "sigmoid"}

# Weights are drawn or loaded afterwards; Keras's initialisers would draw from the global state.
_EMPTY_KERNEL = {"kernel_initializer": "zeros"}
_EMPTY_TABLE = {"embeddings_initializer": "zeros"}


@dataclass
class Training:
    """The settings of a model that is built to be trained, and not only to predict."""

    dropout: float
    seed: int
    # The dtype policy of the large products. Tables, scores and the CRF are always float32.
    policy: str = "float32"
    # The layers that this model has in common with those of other tasks, by name.
    shared: dict[str, Layer] = field(default_factory=dict)
    shares_first_layer: bool = False


def _zero_unless(condition: KerasTensor, values: KerasTensor) -> KerasTensor:
    return values * keras.ops.expand_dims(keras.ops.cast(condition, values.dtype), -1)


def _side_by_side(parts: list[KerasTensor], name: str | None = None) -> KerasTensor:
    return Concatenate(name=name)(parts) if len(parts) > 1 else parts[0]


class KerasOperations(Operations[KerasTensor]):
    """Builds a Keras model from a network's description, and collects its ``inputs``."""

    def __init__(self, training: Training | None = None) -> None:
        self.inputs: dict[str, KerasTensor] = {}
        self._training = training or Training(dropout=0.0, seed=0)
        self._seeds = np.random.default_rng(self._training.seed)
        self._reusable: dict[str, Layer] = {}
        # A model for prediction uses Keras's own layers; ours for training have the same weights.
        self._embedding = Embedding if training is None else layers.RowEmbedding
        self._conv = Conv1D if training is None else layers.ProductConv1D

    def token_windows(
        self, encoder: TokenEncoder, windows: Sequence[Window], dropout: Dropout
    ) -> KerasTensor:
        """Embed the tokens, and give one convolution's output for each window, side by side."""
        mask = self._input("mask", "bool")
        if encoder.predicate_input:
            self._input(STEPS, "int32")
        vectors = _side_by_side([self._embed(source) for source in encoder.inputs], "token_vectors")
        is_shared = self._training.shares_first_layer
        margin = widest_margin(windows)
        padding = layers.LearnedPadding(margin, name="padding")
        padding = self._shared(padding) if is_shared else padding
        padded = padding([self.dropout(vectors, dropout), mask])
        outputs = []
        for window in windows:
            unseen = margin - window.before, margin - window.after
            seen = Cropping1D(unseen)(padded) if any(unseen) else padded
            layer = self._conv_layer(window.name, window.n_units, window.size)
            outputs.append((self._shared(layer) if is_shared else layer)(seen))
        return _side_by_side(outputs)

    def feature_layer(
        self, name: str, n_features: int, n_units: int, is_sparse: bool
    ) -> KerasTensor:
        if is_sparse:
            members = [*self._bag_inputs("features"), self._input("mask", "bool")]
            return layers.SparseDense(n_features, n_units, name=name)(members)
        features = self._input("features", "float32", (n_features,))
        return Dense(n_units, name=name, **_EMPTY_KERNEL)(features)

    def lookup(self, table: Table, ids: Ids, columns: range | None = None) -> KerasTensor:
        if table.name not in self._reusable:
            kind = layers.TiedEmbedding if table.is_tied else self._embedding
            layer = kind(table.n_rows, table.width, name=table.name, **_EMPTY_TABLE)
            self._reusable[table.name] = layer
        chosen = self._input(ids.name, "int32", ids.shape)
        if columns is None:
            return self._reusable[table.name](chosen)
        if len(columns) != ids.shape[-1]:
            chosen = chosen[..., columns.start : columns.stop]
        rows = self._reusable[table.name](chosen)
        outer = [-1 if size is None else size for size in ids.shape[:-1]]
        return keras.layers.Reshape((*outer, len(columns) * table.width))(rows)

    def dense(
        self,
        name: str,
        x: KerasTensor,
        n_units: int,
        *,
        bias: bool = True,
        is_output: bool = False,
        reuse: bool = False,
    ) -> KerasTensor:
        if not reuse:
            policy = "float32" if is_output else self._training.policy
            layer = Dense(n_units, use_bias=bias, name=name, dtype=policy, **_EMPTY_KERNEL)
            self._reusable[name] = layer
        return self._reusable[name](x)

    def activate(self, x: KerasTensor, activation: str) -> KerasTensor:
        return Activation(_ACTIVATIONS[activation])(x)

    def normalise(self, x: KerasTensor) -> KerasTensor:
        return keras.ops.rms_normalization(x, epsilon=NORM_EPSILON)

    def add(self, x: KerasTensor, other: KerasTensor) -> KerasTensor:
        return x + other

    def concatenate(self, *values: KerasTensor) -> KerasTensor:
        return _side_by_side(list(values))

    def dropout(self, x: KerasTensor, dropout: Dropout) -> KerasTensor:
        rate = self._training.dropout * dropout.share
        if not rate:
            return x
        kind = keras.layers.SpatialDropout1D if dropout.is_spatial else layers.ByteDropout
        return kind(rate, seed=int(self._seeds.integers(2**30)))(x)

    def convolution(
        self, name: str, x: KerasTensor, n_units: int, *, size: int = 3, dilation: int = 1
    ) -> KerasTensor:
        layer = self._conv_layer(name, n_units, size, dilation_rate=dilation, padding="same")
        return layer(_zero_unless(self.inputs["mask"], x))

    def gated_recurrence(self, gates: KerasTensor) -> KerasTensor:
        return layers.GatedRecurrence()([gates, self.inputs["mask"]])

    def distance_pooling(
        self, name: str, x: KerasTensor, distances: Distances, pooling: str
    ) -> KerasTensor:
        return layers.SentencePooling(*distances, pooling, name=name)([x, self.inputs["mask"]])

    def predicate_context(self, x: KerasTensor) -> KerasTensor:
        return layers.PredicateContext()([x, self.inputs[STEPS]])

    def sentence_mean(self, x: KerasTensor) -> KerasTensor:
        return layers.SentenceMean()([x, self.inputs["mask"]])

    def text_pooling(self, x: KerasTensor, pooling: str, floor: float) -> KerasTensor:
        mask = self.inputs["mask"]
        if pooling == "max":  # padding stands at the floor, and so never wins
            above = _zero_unless(mask, x - floor if floor else x)
            return keras.layers.GlobalMaxPooling1D()(above) + floor
        lengths = keras.ops.sum(keras.ops.cast(mask, "float32"), 1, keepdims=True)
        return keras.ops.sum(_zero_unless(mask, x), 1) / keras.ops.maximum(lengths, 1)

    def over_spans(self, x: KerasTensor) -> KerasTensor:
        ends = [self._input(name, "int32", ()) for name in (SPAN_FIRSTS, SPAN_LASTS)]
        return OverSpans()([x, *ends])

    def mean_of_others(self, x: KerasTensor, groups: str) -> KerasTensor:
        return MeanOfOthers()([x, self._input(groups, "int32")])

    def crf(self, name: str, scores: KerasTensor, legal: LegalTransitions) -> KerasTensor:
        layer = layers.CRF(
            len(legal.starts),
            legal.between,
            allowed_starts=legal.starts,
            allowed_ends=legal.ends,
            output="scores",
            name=name,
        )
        return layer(scores)

    def word_scores(self, table: Table, x: KerasTensor) -> KerasTensor:
        return self._reusable[table.name](x, reverse=True)

    def pair_scores(
        self,
        name: str,
        contexts: KerasTensor,
        middles: KerasTensor,
        corrupt: KerasTensor,
        activation: str,
    ) -> KerasTensor:
        return layers.PairScores(_ACTIVATIONS[activation], name=name)([contexts, middles, corrupt])

    def _input(self, name: str, dtype: str, shape: tuple[int | None, ...] = (None,)) -> KerasTensor:
        if name not in self.inputs:
            self.inputs[name] = keras.Input(shape, dtype=dtype, name=name)
        return self.inputs[name]

    def _bag_inputs(self, name: str) -> list[KerasTensor]:
        return [
            self._input(name, "int32"),
            self._input(f"{name}_weights", "float32"),
            self._input(f"{name}_positions", "int32"),
        ]

    def _shared(self, layer: Layer) -> Layer:
        """Give the layer of this name that an earlier task made, or else register this one."""
        return self._training.shared.setdefault(layer.name, layer)

    def _conv_layer(self, name: str, n_units: int, size: int, **options: int | str) -> Layer:
        policy = self._training.policy
        return self._conv(n_units, size, name=name, dtype=policy, **options, **_EMPTY_KERNEL)

    def _embed(self, source: Input) -> KerasTensor:
        """Give one input's part of the tokens' vectors."""
        size, width, name = source.size, source.width, source.layer_name
        if source.kind == "lookup":
            table = self._embedding(size, width, name=name, **_EMPTY_TABLE)
            return self._shared(table)(self._input(source.name, "int32"))
        if source.kind == "bag":
            bag = layers.BagEmbedding(size, width, name=name, **_EMPTY_TABLE)
            return self._shared(bag)([*self._bag_inputs(source.name), self.inputs["mask"]])
        values = self._input(source.name, "float32", (None, size))
        if isinstance(source, Pretrained) and source.tuned:
            corrections = self._embed(source.tuned)
            values += _zero_unless(self.inputs[source.tuned.name] >= N_RESERVED, corrections)
        if width == size:
            return values
        return self._shared(Dense(width, use_bias=False, name=name, **_EMPTY_KERNEL))(values)
