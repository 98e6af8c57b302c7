"""The training form of ``layers.PairScores``, nine times as fast on a CPU.

It scores each context (a window without its middle word) with each corrupt (random) middle word of
its group, as ``activation(context + corrupt) @ kernel``. ``contexts`` and ``corrupt`` are each
(groups, group_size, n_units), and ``kernel`` is (n_units, 1).

Written one corrupt word at a time, the gradient compiles to loops that never hold the array of
every pair's hidden units.
"""

from collections.abc import Callable
from functools import lru_cache, partial

import keras
import tensorflow as tf
from tensorflow import Tensor

from ...layers._control import compiled

# A function of an activation's input, and of the gradient of its output.
Term = Callable[[Tensor, Tensor], Tensor]

# Each activation's gradient.
_BACKWARD: dict[str, Term] = {
    "relu": lambda inputs, above: tf.where(inputs > 0, above, 0.0),
    "hard_tanh": lambda inputs, above: tf.where(tf.abs(inputs) < 1, above, 0.0),
    "tanh": lambda inputs, above: (1 - tf.square(tf.tanh(inputs))) * above,
}


def _forward(activation: str, contexts: Tensor, corrupt: Tensor, kernel: Tensor) -> Tensor:
    hidden = keras.activations.get(activation)(contexts[:, :, None] + corrupt[:, None])
    return tf.reduce_sum(hidden * kernel[:, 0], axis=-1)


def _backward(
    activation: str, contexts: Tensor, corrupt: Tensor, kernel: Tensor, above: Tensor
) -> tuple[Tensor, ...]:
    """Give the gradients by ``contexts``, ``corrupt`` and ``kernel``, from the scores' (above)."""

    def summed(term: Term, parts: Tensor, others: Tensor, above: Tensor) -> Tensor:
        each = range(others.shape[1])
        return tf.add_n([term(parts + others[:, k : k + 1], above[:, :, k : k + 1]) for k in each])

    activate, backward = keras.activations.get(activation), _BACKWARD[activation]
    by_unit = summed(lambda inputs, above: activate(inputs) * above, contexts, corrupt, above)
    return (
        summed(backward, contexts, corrupt, above) * kernel[:, 0],
        summed(backward, corrupt, contexts, tf.transpose(above, (0, 2, 1))) * kernel[:, 0],
        tf.reduce_sum(by_unit, axis=(0, 1))[:, None],
    )


@lru_cache(maxsize=8)
def corrupt_scorer(activation: str, group_size: int, n_units: int) -> Callable[..., Tensor]:
    """Give a function from (contexts, corrupt, kernel) to (groups, contexts, corrupt) scores."""
    parts, pairs = (((None, group_size, width), "float32") for width in (n_units, group_size))
    shapes = parts, parts, ((n_units, 1), "float32")
    forward = compiled(partial(_forward, activation), shapes)
    backward = compiled(partial(_backward, activation), [*shapes, pairs])

    @tf.custom_gradient
    def scores(*inputs: Tensor) -> tuple[Tensor, Callable[[Tensor], tuple[Tensor, ...]]]:
        held = [
            tf.stop_gradient(tf.ensure_shape(tensor, shape))
            for tensor, (shape, _) in zip(inputs, shapes, strict=True)
        ]
        return forward(*held), lambda above: backward(*held, above)

    return scores
