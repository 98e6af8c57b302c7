"""Build a network's Keras model, and match its variables with the declared weights."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache

import keras
import numpy as np
import tensorflow as tf
from keras import KerasTensor, Model, Variable

from ..._networks.network import Network
from ..._networks.weights import Weight
from ..._utils.types import Arrays, Weights
from .operations import KerasOperations, Training

# A network's ``forward`` or ``before_decoding``.
Forward = Callable[[KerasOperations], KerasTensor]


@cache
def _first_process() -> int:
    return os.getpid()


def _refuse_fork() -> None:
    if os.getpid() != _first_process():
        raise RuntimeError(
            "TensorFlow has run in the process that this one was forked from, and would hang "
            "here. Start workers with multiprocessing.get_context('spawn'), or use joblib."
        )


@contextmanager
def _float32_layers() -> Iterator[None]:
    """Set aside a dtype policy that the caller chose for models of their own."""
    policy = keras.config.dtype_policy()  # Keras keeps one for each thread
    keras.config.set_dtype_policy("float32")
    try:
        yield
    finally:
        keras.config.set_dtype_policy(policy)


@_float32_layers()
def build_model(name: str, forward: Forward, training: Training | None = None) -> Model:
    """Give a model whose weights are all zero."""
    _refuse_fork()
    ops = KerasOperations(training)
    outputs = forward(ops)
    return Model(ops.inputs, outputs, name=name)


def variables_by_path(model: Model, declared: Mapping[str, Weight]) -> dict[str, Variable]:
    """Give a model's variables by their declared paths.

    One that was not declared is refused, since it would be neither trained nor saved.
    """
    variables = {}
    for layer in model.layers:
        for variable in layer.weights:
            # A sublayer's name stays in the path; a scope that the caller has opened does not.
            inner = f"/{variable.path}".rpartition(f"/{layer.name}/")[2]
            path = f"{layer.name}/{inner}"
            if path in variables or path not in declared or declared[path].shape != variable.shape:
                raise ValueError(
                    f"the layer {layer.name!r} has a variable {path!r} of shape {variable.shape}, "
                    "which its operation does not declare, or declares only once."
                )
            variables[path] = variable
    return variables


def fitted_model(network: Network, forward: Forward, weights: Weights) -> Model:
    model = build_model(network.name, forward)
    for path, variable in variables_by_path(model, network.weights).items():
        variable.assign(weights[path])
    return model


@_float32_layers()
def joint_model(models: Sequence[Model]) -> Model:
    """Put the tasks' models in one, which callbacks can look at and save."""
    inputs: dict[str, KerasTensor] = {}
    outputs = []
    for index, model in enumerate(models):
        model.name = f"task{index}"
        renamed = {
            name: keras.Input(tensor.shape[1:], dtype=tensor.dtype, name=f"{model.name}_{name}")
            for name, tensor in model.input.items()
        }
        inputs |= {tensor.name: tensor for tensor in renamed.values()}
        outputs.append(model(renamed))
    return Model(inputs, outputs, name="multi_task_tagger")


def traced(
    function: Callable[[dict[str, tf.Tensor]], tf.Tensor], symbolic: dict[str, KerasTensor]
) -> Callable[[Arrays], np.ndarray]:
    """Trace a function, such as a model, once for all arrays that fit the ``symbolic`` inputs."""
    shapes = {name: tf.TensorSpec(tensor.shape, tensor.dtype) for name, tensor in symbolic.items()}
    graph = tf.function(lambda inputs: function(inputs), autograph=False)
    call = graph.get_concrete_function(shapes)
    return lambda inputs: call({name: tf.constant(a) for name, a in inputs.items()}).numpy()
