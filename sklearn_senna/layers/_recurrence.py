"""A recurrence whose steps are elementwise, so that no matrix product is inside its loop."""

from collections.abc import Callable, Sequence
from functools import lru_cache

import keras
import tensorflow as tf
from tensorflow import Tensor

from ._backend import Shape, register
from ._control import compiled, scan, shift


def _accumulate(kept: Tensor, added: Tensor) -> Tensor:
    """Give ``state[t] = kept[t] * state[t - 1] + added[t]``."""
    return scan(lambda state, k, a: k * state + a, tf.zeros_like(added[:, 0]), kept, added)


@tf.custom_gradient
def _accumulate_in_training(
    kept: Tensor, added: Tensor
) -> tuple[Tensor, Callable[[Tensor], tuple[Tensor, Tensor]]]:
    """Accumulate, with the same recurrence run backwards as the gradient."""
    states = _accumulate(kept, added)

    def gradients(upstream: Tensor) -> tuple[Tensor, Tensor]:
        carried = _accumulate(shift(kept, -1)[:, ::-1], upstream[:, ::-1])[:, ::-1]
        return carried * shift(states, 1), carried

    return states, gradients


def _recur(gates: Tensor, mask: Tensor, accumulate: Callable[..., Tensor] = _accumulate) -> Tensor:
    """Run the gated recurrence: half the units read forwards, and the rest backwards."""
    forget, candidates, output = tf.split(gates, 3, axis=-1)
    half = output.shape[-1] // 2

    def turned(values: Tensor) -> Tensor:
        return tf.concat([values[..., :half], values[:, ::-1, half:]], axis=-1)

    kept, inside = tf.sigmoid(forget + 1), tf.cast(mask, gates.dtype)[..., None]
    # Padding holds a state of zero, with which the next sentence starts.
    states = accumulate(turned(kept * inside), turned((1 - kept) * candidates * inside))
    return turned(states) * output * tf.sigmoid(output)


@lru_cache(maxsize=8)
def _compiled_recurrence(n_gates: int) -> Callable[..., Tensor]:
    """Trace the recurrence once for all fits, since a custom gradient keeps its graph alive."""
    shapes = ((None, None, n_gates), "float32"), ((None, None), "bool")
    return compiled(lambda gates, mask: _recur(gates, mask, _accumulate_in_training), shapes)


@register
class GatedRecurrence(keras.layers.Layer):
    """Carry values along each sentence, as in the quasi-recurrent network of Bradbury et al.

    It is called on ``[gates, mask]``; each run of true values in the mask is a sentence. ``gates``
    holds three vectors side by side: ``f``, ``z`` and ``o``. With ``k = sigmoid(f + 1)``, a state
    becomes ``k * state + (1 - k) * z``, and the output is ``state * silu(o)``. The first half of
    the units run from left to right, and the rest from right to left.

    Parameters
    ----------
    **kwargs
        Passed to ``keras.layers.Layer``.

    Examples
    --------
    >>> import numpy as np
    >>> gates = np.array([[[-1, -1, 0, 0, 20, 20], [-1, -1, 1, 1, 20, 20]]], "float32")
    >>> GatedRecurrence()([gates, np.array([[True, True]])]).numpy().round(2).tolist()
    [[[0.0, 5.0], [10.0, 10.0]]]
    """

    def call(self, inputs: list[Tensor], training: bool = False) -> Tensor:
        gates, mask = tf.cast(inputs[0], tf.float32), inputs[1]
        # Training batches have few shapes, so there compiling pays.
        recur = _compiled_recurrence(gates.shape[-1]) if training else _recur
        return tf.cast(recur(gates, mask), self.compute_dtype)

    def compute_output_shape(self, input_shape: Sequence[Shape]) -> Shape:
        return (*input_shape[0][:2], input_shape[0][2] // 3)
