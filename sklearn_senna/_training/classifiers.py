"""The classifiers' networks as Keras models, and their training."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import keras
import numpy as np
import tensorflow as tf
from keras.layers import Activation, Concatenate, Cropping1D, Dense

from .. import layers
from .._encoding.targets import Targets
from .._encoding.tokens import TokenEncoder
from .._runtime.dense import FLOORS
from .device import product_policy
from .loop import train
from .networks import ACTIVATIONS, EMPTY_KERNEL, TokenLayers, float32_layers, zero_unless
from .stepper import Batch, Schedule, Stepper
from .weights import initialise, set_weights


def _dropper(rate: float, seed: int | None) -> Callable[[Any], Any]:
    seeds = np.random.default_rng(seed)
    return lambda x: layers.ByteDropout(rate, int(seeds.integers(2**30)))(x) if rate else x


@float32_layers()
def build_feed_forward(
    network: Mapping[str, Any], names: Sequence[str], dropout: float, seed: int | None
) -> keras.Model:
    n_features, *sizes = network["sizes"]
    activation, drop = ACTIVATIONS[network["activation"]], _dropper(dropout, seed)
    if network["is_sparse"]:
        kinds = {"": "int32", "_weights": "float32", "_positions": "int32"}
        dtypes = {f"features{part}": dtype for part, dtype in kinds.items()} | {"mask": "bool"}
        inputs = {
            name: keras.Input((None,), dtype=kind, name=name) for name, kind in dtypes.items()
        }
        first = layers.SparseDense(n_features, sizes[0], name=names[0])
        hidden = Activation(activation)(first(list(inputs.values())))
    else:
        inputs = {"features": keras.Input((n_features,), name="features")}
        hidden = Dense(sizes[0], activation, name=names[0], **EMPTY_KERNEL)(inputs["features"])
    policy = "float32" if seed is None else product_policy()
    for name, size in zip(names[1:-1], sizes[1:-1], strict=True):
        hidden = Dense(size, activation, name=name, dtype=policy, **EMPTY_KERNEL)(drop(hidden))
    scores = Dense(sizes[-1], name=names[-1], **EMPTY_KERNEL)(drop(hidden))
    return keras.Model(inputs, scores, name="feed_forward_classifier")


@float32_layers()
def build_convolutional(
    network: Mapping[str, Any], encoder: TokenEncoder, dropout: float, seed: int | None
) -> keras.Model:
    tokens, drop = TokenLayers(encoder, is_trained=seed is not None), _dropper(dropout, seed)
    margin, floor = max(network["window_sizes"]) // 2, FLOORS[network["activation"]]
    vectors = layers.LearnedPadding(margin, name="padding")([drop(tokens.vectors()), tokens.mask])
    pooled = []
    for size in network["window_sizes"]:
        window = tokens.conv(network["n_filters"], size, name=f"window{size}")
        values = window(Cropping1D((margin - (size - 1) // 2, margin - size // 2))(vectors))
        values = Activation(network["activation"])(values)
        if network["pooling"] == "max":  # padding stands at the floor, and so never wins
            above = zero_unless(tokens.mask, values - floor if floor else values)
            pooled.append(keras.layers.GlobalMaxPooling1D()(above) + floor)
        else:
            lengths = keras.ops.sum(keras.ops.cast(tokens.mask, "float32"), 1, keepdims=True)
            total = keras.ops.sum(zero_unless(tokens.mask, values), 1)
            pooled.append(total / keras.ops.maximum(lengths, 1))
    features = Concatenate()(pooled) if len(pooled) > 1 else pooled[0]
    scores = Dense(network["n_outputs"], name="scores", **EMPTY_KERNEL)(drop(features))
    return keras.Model(tokens.inputs, scores, name="convolutional_classifier")


class Trainer:
    """Trains a classifier's network from its weights, or from drawn ones if it has none."""

    def __init__(
        self,
        network: Any,
        targets: Targets,
        settings: Mapping[str, Any],
        stops_early: bool,
        rng: np.random.Generator,
    ) -> None:
        self.rng = rng
        self._model = model = network.build(settings["dropout"], int(rng.integers(2**31)))
        if network.weights:
            set_weights(model, network.weights)
        else:
            initialise(model, rng, as_paper=settings["solver"] == "fan_in_sgd")

        def smoothed(flags: tf.Tensor, n_choices: int) -> tf.Tensor:
            share = float(settings["label_smoothing"])
            return flags * (1 - share) + share / n_choices

        def loss(arrays: dict[str, tf.Tensor]) -> tf.Tensor:
            scores = model({name: arrays[name] for name in model.input}, training=True)
            if targets.is_softmax:
                chosen = tf.one_hot(arrays["targets"], targets.n_outputs)
                losses = -smoothed(chosen, targets.n_outputs) * tf.nn.log_softmax(scores)
            else:
                losses = tf.nn.softplus(scores) - smoothed(arrays["targets"], 2) * scores
            return tf.reduce_sum(losses * arrays["sample_weights"][:, None])

        self._schedule = Schedule.from_settings(settings, stops_early)
        self._stepper = Stepper(model, [loss], self._schedule)

    def run(
        self, batches: Callable[[], Iterator[Batch]], validate: Any, keras_callbacks: Sequence[Any]
    ) -> dict[str, Any]:
        how = self._schedule, validate, keras_callbacks
        return train(self._model, [], lambda epoch: batches(), *how, stepper=self._stepper)
