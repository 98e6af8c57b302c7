"""Optimisers that touch only the rows of a table that a batch used."""

import math
from collections.abc import Sequence
from typing import Any

import keras
import tensorflow as tf
from tensorflow import Tensor

from ..layers._backend import register


def _sum_repeated_rows(gradient: tf.IndexedSlices) -> tuple[Tensor, Tensor]:
    rows, places = tf.unique(tf.cast(gradient.indices, tf.int32))
    return rows, tf.math.unsorted_segment_sum(gradient.values, places, tf.size(rows))


class RowOptimizer(keras.optimizers.Optimizer):
    """A Keras optimiser, so that callbacks can read and set its learning rate.

    The training loop calls :meth:`step`, whose ``rate_factor`` carries the decay: a callback's
    change of ``learning_rate`` then multiplies the schedule and does not replace it.
    """

    def step(self, gradients: Sequence[Any], variables: Sequence[Any], rate_factor: Tensor) -> None:
        for gradient, variable in zip(gradients, variables, strict=True):
            if gradient is not None:
                self.update_step(gradient, variable, self.learning_rate * rate_factor)
        self._iterations.assign_add(1)


@register
class RowAdam(RowOptimizer):
    """Adam, where a table row and its moments stand still while the row is not used.

    ``weight_decay`` shrinks kernels, as in AdamW. A kernel over sparse features has no momentum and
    one second moment in all, or a rare feature would move as far as a common one and be learned by
    heart.
    """

    BETA_1, BETA_2, EPSILON = 0.9, 0.999, 1e-7
    # Without it, a rare word's row is not pushed by a gradient from many steps ago.
    rows_have_momentum = True

    def build(self, variables: Sequence[Any]) -> None:
        super().build(variables)
        self._moments = {
            id(variable): [self.add_variable(())]
            if getattr(variable, "is_sparse_kernel", False)
            else [self.add_variable_from_reference(variable, name) for name in "mv"]
            for variable in variables
        }

    def update_step(self, gradient: Any, variable: Any, learning_rate: Tensor) -> None:
        *moments, squares = (moment.value for moment in self._moments[id(variable)])
        count = tf.cast(self.iterations + 1, tf.float32)
        powers = self.BETA_1**count, self.BETA_2**count
        weights = variable.value
        if not moments:
            rows, gradient = _sum_repeated_rows(gradient)
            size = tf.maximum(tf.cast(tf.size(gradient), tf.float32), 1)
            square = 2 * tf.nn.l2_loss(gradient) / size
            square = squares.assign(self.BETA_2 * squares + (1 - self.BETA_2) * square)
            rate = learning_rate / (tf.sqrt(square / (1 - powers[1])) + self.EPSILON)
            weights.scatter_update(
                tf.IndexedSlices(weights.sparse_read(rows) - rate * gradient, rows)
            )
            return
        (means,) = moments
        if not isinstance(gradient, tf.IndexedSlices):
            if self.weight_decay and variable.name == "kernel":
                weights.assign(weights * (1 - learning_rate * self.weight_decay))
            tf.raw_ops.ResourceApplyAdam(
                var=weights.handle,
                m=means.handle,
                v=squares.handle,
                beta1_power=powers[0],
                beta2_power=powers[1],
                lr=learning_rate,
                beta1=self.BETA_1,
                beta2=self.BETA_2,
                epsilon=self.EPSILON,
                grad=gradient,
            )
            return
        rows, gradient = _sum_repeated_rows(gradient)
        square = self.BETA_2 * squares.sparse_read(rows) + (1 - self.BETA_2) * tf.square(gradient)
        rate, stores = learning_rate * tf.sqrt(1 - powers[1]), [(squares, square)]
        if self.rows_have_momentum:
            gradient = self.BETA_1 * means.sparse_read(rows) + (1 - self.BETA_1) * gradient
            rate, stores = rate / (1 - powers[0]), [*stores, (means, gradient)]
        moved = weights.sparse_read(rows) - rate * gradient / (tf.sqrt(square) + self.EPSILON)
        for store, values in [*stores, (weights, moved)]:
            store.scatter_update(tf.IndexedSlices(values, rows))


@register
class Muon(RowAdam):
    """Jordan et al.'s Muon for the kernels of hidden layers, and :class:`RowAdam` for the rest.

    A kernel moves along its momentum with all singular values made about equal, so that rare
    directions are learned as fast as common ones. Steps are scaled to the size of Adam's.
    """

    # A polynomial that drives singular values towards 1, and how often it is applied.
    _COEFFICIENTS, _N_ROUNDS = (3.4445, -4.775, 2.0315), 4

    def update_step(self, gradient: Any, variable: Any, learning_rate: Tensor) -> None:
        if variable.name != "kernel" or variable.path.endswith("scores/kernel"):
            super().update_step(gradient, variable, learning_rate)
            return
        means = self._moments[id(variable)][0].value
        ahead = gradient + self.BETA_1 * means.assign(self.BETA_1 * means + gradient)
        step = tf.reshape(ahead, (math.prod(variable.shape[:-1]), variable.shape[-1]))
        is_wide = step.shape[0] < step.shape[1]
        step = (tf.transpose(step) if is_wide else step) / (tf.norm(step) + self.EPSILON)
        linear, cubic, quintic = self._COEFFICIENTS
        for _ in range(self._N_ROUNDS):
            gram = tf.matmul(step, step, transpose_a=True)
            step = linear * step + step @ (cubic * gram + quintic * gram @ gram)
        size = 0.2 * step.shape[0] ** 0.5
        step = tf.reshape(tf.transpose(step) if is_wide else step, variable.shape)
        kept = 1 - learning_rate * (self.weight_decay or 0.0)
        variable.value.assign(kept * variable.value - learning_rate * size * step)


@register
class FanInSGD(RowOptimizer):
    """The paper's plain gradient descent: each layer's rate is divided by its fan-in."""

    def __init__(self, learning_rate: float, fan_ins: Sequence[int], **kwargs: Any) -> None:
        super().__init__(learning_rate, **kwargs)
        self.fan_ins = list(fan_ins)

    def build(self, variables: Sequence[Any]) -> None:
        super().build(variables)
        self._fan_in_of = dict(zip(map(id, variables), self.fan_ins, strict=True))

    def update_step(self, gradient: Any, variable: Any, learning_rate: Tensor) -> None:
        rate = learning_rate / self._fan_in_of[id(variable)]
        if isinstance(gradient, tf.IndexedSlices):
            variable.value.scatter_sub(tf.IndexedSlices(gradient.values * rate, gradient.indices))
        else:
            variable.assign_sub(gradient * rate)

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "fan_ins": self.fan_ins}
