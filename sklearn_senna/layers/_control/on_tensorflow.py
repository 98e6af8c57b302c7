"""Loops and checks on TensorFlow."""

from collections.abc import Callable, Sequence

import keras
import tensorflow as tf
from tensorflow import Tensor

from .._backend import Shape

array_ops, take_rows = keras.ops, tf.gather


def scan(step: Callable[..., Tensor], state: Tensor, *series: Tensor) -> Tensor:
    """Run ``state = step(state, *values at t)`` along axis 1, and stack the states on it."""
    n_steps = series[0].shape[1] or tf.shape(series[0])[1]
    by_time = [tf.transpose(s, [1, 0, *range(2, len(s.shape))]) for s in series]

    def body(time: Tensor, previous: Tensor, states: tf.TensorArray) -> tuple[Tensor, ...]:
        current = tf.ensure_shape(step(previous, *(s[time] for s in by_time)), state.shape)
        return time + 1, current, states.write(time, current)

    *_, states = tf.while_loop(
        lambda time, *_: time < n_steps,
        body,
        (0, state, tf.TensorArray(state.dtype, n_steps, element_shape=state.shape)),
        maximum_iterations=n_steps,
    )
    return tf.transpose(states.stack(), [1, 0, *range(2, len(state.shape) + 1)])


def require(condition: Tensor, message: str) -> None:
    if not tf.executing_eagerly():
        tf.debugging.Assert(tf.reduce_all(condition), [message])  # which XLA leaves out
    elif not tf.reduce_all(condition):
        raise ValueError(message)


def compiled(
    function: Callable[..., Tensor], shapes: Sequence[tuple[Shape, str]]
) -> Callable[..., Tensor]:
    """Compile a function with XLA, for arguments of these (shape, dtype) pairs."""
    with tf.init_scope():
        traced = tf.function(function, jit_compile=True, autograph=False)
        return traced.get_concrete_function(*(tf.TensorSpec(*shape) for shape in shapes))
