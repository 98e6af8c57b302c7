"""Optimisers that touch only the rows of a table that a batch used."""

from collections.abc import Sequence
from typing import Any

import keras
import tensorflow as tf
from tensorflow import Tensor

from ..layers._backend import register


def _sum_repeated_rows(gradient: tf.IndexedSlices, n_rows: int) -> tuple[Tensor, Tensor]:
    """Give every occurrence of a row that row's whole gradient.

    Writing the same update several times is harmless, and unlike ``tf.unique`` keeps shapes
    static for XLA.
    """
    rows = tf.cast(gradient.indices, tf.int32)
    n_uses = tf.size(rows)
    first_use = tf.gather(tf.math.unsorted_segment_min(tf.range(n_uses), rows, n_rows), rows)
    summed = tf.math.unsorted_segment_sum(gradient.values, first_use, n_uses)
    return rows, tf.gather(summed, first_use)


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
    """Adam, where a table row and its moments stand still while the row is not used."""

    BETA_1, BETA_2, EPSILON = 0.9, 0.999, 1e-7

    def build(self, variables: Sequence[Any]) -> None:
        super().build(variables)
        self._moments = {
            id(variable): [self.add_variable_from_reference(variable, name) for name in "mv"]
            for variable in variables
        }

    def update_step(self, gradient: Any, variable: Any, learning_rate: Tensor) -> None:
        means, squares = (moment.value for moment in self._moments[id(variable)])
        count = tf.cast(self.iterations + 1, tf.float32)
        powers = self.BETA_1**count, self.BETA_2**count
        weights = variable.value
        if not isinstance(gradient, tf.IndexedSlices):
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
        rows, gradient = _sum_repeated_rows(gradient, variable.shape[0])
        mean = self.BETA_1 * means.sparse_read(rows) + (1 - self.BETA_1) * gradient
        square = self.BETA_2 * squares.sparse_read(rows) + (1 - self.BETA_2) * tf.square(gradient)
        rate = learning_rate * tf.sqrt(1 - powers[1]) / (1 - powers[0])
        moved = weights.sparse_read(rows) - rate * mean / (tf.sqrt(square) + self.EPSILON)
        for store, values in ((means, mean), (squares, square), (weights, moved)):
            store.scatter_update(tf.IndexedSlices(values, rows))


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
