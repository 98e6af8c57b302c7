"""A Keras model's weights as named NumPy arrays, and their starting values."""

import math
from collections.abc import Iterator, Mapping
from typing import Any

import keras
import numpy as np

_TABLE_DEVIATION = 0.1


def _named(model: keras.Model) -> Iterator[tuple[str, Any, Any]]:
    """Give each weight's name, layer and variable. An inner model's name goes before its own."""
    for layer in model.layers:
        if isinstance(layer, keras.Model):
            yield from ((f"{layer.name}/{name}", inner, v) for name, inner, v in _named(layer))
        else:
            yield from ((f"{layer.name}/{v.name}", layer, v) for v in layer.weights)


def named_variables(model: keras.Model) -> dict[str, Any]:
    return {name: variable for name, _, variable in _named(model)}


def get_weights(model: keras.Model) -> dict[str, np.ndarray]:
    """A variable with several names gives one array."""
    arrays = {id(variable): variable.numpy() for variable in model.weights}
    return {name: arrays[id(variable)] for name, variable in named_variables(model).items()}


def set_weights(model: keras.Model, weights: Mapping[str, np.ndarray]) -> None:
    for name, variable in named_variables(model).items():
        variable.assign(weights[name])


def _fan_in(layer: Any, variable: Any) -> int:
    if variable.name in ("transitions", "start"):
        return variable.shape[0] ** 2  # all tokens push the same few, so a higher rate is noise
    return math.prod(layer.kernel.shape[:-1]) if variable.name in ("kernel", "bias") else 1


def fan_ins(model: keras.Model) -> dict[str, int]:
    """Give each weight the number of inputs of a unit in its layer, which is 1 for a table."""
    return {name: _fan_in(layer, variable) for name, layer, variable in _named(model)}


def initialise(model: keras.Model, rng: np.random.Generator, *, as_paper: bool) -> None:
    """Draw kernels and tables from ``rng``: uniform, with a deviation of 1/sqrt(fan-in).

    That is the paper's rule. Adam does better from smaller tables, as a rare word's row then
    holds what was learned more than what was drawn.
    """
    fan_in = fan_ins(model)
    for name, variable in named_variables(model).items():
        is_table = variable.name in ("embeddings", "vector")
        # Corrections to pretrained vectors start at zero.
        if (is_table or variable.name == "kernel") and "_tuning_" not in name:
            deviation = _TABLE_DEVIATION if is_table and not as_paper else fan_in[name] ** -0.5
            centred = rng.random(variable.shape, np.float32) - np.float32(0.5)
            variable.assign(centred * np.float32(math.sqrt(12) * deviation))
