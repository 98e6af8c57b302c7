"""The language models' networks and losses. ``_runtime/language.py`` repeats the networks."""

from collections.abc import Mapping
from typing import Any

import keras
import numpy as np
import tensorflow as tf
from keras.layers import Dense, Reshape

from .. import layers
from .networks import ACTIVATIONS, EMPTY_KERNEL, EMPTY_TABLE, float32_layers
from .pairs import corrupt_scorer
from .stepper import Loss

_NEVER = -1e9


@float32_layers()
def build_language_model(
    network: Mapping[str, Any], dropout: float = 0, seed: int = 0
) -> keras.Model:
    """Build a network whose weights are all zero."""
    seeds = np.random.default_rng(seed)

    def drop(values: Any) -> Any:
        layer = layers.ByteDropout(float(dropout), int(seeds.integers(2**30)))
        return layer(values) if dropout else values

    return {"feed_forward": _feed_forward, "ranking": _ranking}[network["kind"]](network, drop)


def _feed_forward(network: Mapping[str, Any], drop: Any) -> keras.Model:
    """Map the ids of ``"context"`` to a score for each word."""
    n_context, width = network["order"] - 1, network["embedding_size"]
    context = keras.Input((n_context,), dtype="int32", name="context")
    table = layers.TiedEmbedding(network["n_words"], width, name="word_table", **EMPTY_TABLE)
    hidden = Reshape((n_context * width,))(table(context))
    for depth, n_units in enumerate(network["hidden_layer_sizes"]):
        activation = ACTIVATIONS[network["activation"]]
        hidden = Dense(n_units, activation, name=f"hidden{depth}", **EMPTY_KERNEL)(drop(hidden))
    expected = Dense(width, name="expected", **EMPTY_KERNEL)(drop(hidden))
    return keras.Model({"context": context}, table(expected, reverse=True), name="feed_forward")


def sampled_softmax_loss(model: keras.Model) -> Loss:
    """The softmax's sum is the true word's term, and each other candidate's over its chance."""
    table = model.get_layer("word_table")
    body = keras.Model(model.input, model.get_layer("expected").output)

    def loss(arrays: dict[str, tf.Tensor]) -> tf.Tensor:
        expected = body({"context": arrays["context"]}, training=True)
        words, candidates, biases = arrays["words"], arrays["candidates"], table.biases.value
        true = tf.reduce_sum(expected * table(words), axis=-1) + tf.gather(biases, words)
        others = tf.matmul(expected, table(candidates), transpose_b=True)
        others += tf.gather(biases, candidates) - arrays["log_rates"]
        others += tf.cast(words[:, None] == candidates, others.dtype) * _NEVER
        scores = tf.concat([true[:, None], others], axis=1)
        losses = tf.nn.sparse_softmax_cross_entropy_with_logits(tf.zeros_like(words), scores)
        return tf.reduce_sum(losses * arrays["weights"])

    return loss


def _ranking(network: Mapping[str, Any], drop: Any) -> keras.Model:
    """Map ``"windows"``, whose middle word comes last, and ``"corrupt"`` words to scores."""
    size, width = network["window_size"], network["embedding_size"]
    (n_units,) = network["hidden_layer_sizes"]
    windows = keras.Input((None, size), dtype="int32", name="windows")
    corrupt = keras.Input((None,), dtype="int32", name="corrupt")
    table = layers.RowEmbedding(network["n_words"], width, name="word_table", **EMPTY_TABLE)
    context = Reshape((-1, (size - 1) * width))(table(windows[:, :, :-1]))
    middle = Dense(n_units, use_bias=False, name="middle", **EMPTY_KERNEL)
    parts = [
        Dense(n_units, name="context", **EMPTY_KERNEL)(drop(context)),
        middle(table(windows[:, :, -1])),
        middle(table(corrupt)),
    ]
    scores = layers.PairScores(ACTIVATIONS[network["activation"]], name="scores")(parts)
    return keras.Model({"windows": windows, "corrupt": corrupt}, scores, name="ranking")


def ranking_loss(model: keras.Model, criterion: str, n_corrupt: int) -> Loss:
    top = model.get_layer("scores")
    body = keras.Model(model.input, top.input)
    activate = keras.activations.get(top.activation)
    score_corrupt = corrupt_scorer(top.activation, n_corrupt, top.kernel.shape[0])

    def loss(arrays: dict[str, tf.Tensor]) -> tf.Tensor:
        contexts, middles, corrupt = body({n: arrays[n] for n in model.input}, training=True)
        kernel = tf.convert_to_tensor(top.kernel)
        true = tf.tensordot(activate(contexts + middles), kernel, 1)
        is_corrupt = arrays["windows"][:, :, -1:] != arrays["corrupt"][:, None]
        leads = tf.where(is_corrupt, score_corrupt(contexts, corrupt, kernel) - true, _NEVER)
        if criterion == "ranking":
            losses = tf.reduce_mean(tf.nn.relu(1 + leads), axis=-1)
        else:
            losses = tf.reduce_logsumexp(tf.pad(leads, [[0, 0], [0, 0], [1, 0]]), axis=-1)
        return tf.reduce_sum(losses * arrays["weights"])

    return loss
