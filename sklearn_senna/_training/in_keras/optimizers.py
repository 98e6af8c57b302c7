"""Optimisers that update only the rows of an embedding table that a batch used."""

import math
from collections.abc import Sequence
from typing import TypeAlias

import keras
import tensorflow as tf
from keras import Variable
from tensorflow import Tensor

from ..._networks.weights import Role, Weight

# A table's gradient holds only the rows that the batch used.
Gradient: TypeAlias = Tensor | tf.IndexedSlices

_DECAYING = (Role.HIDDEN_KERNEL, Role.OUTPUT_KERNEL)


def _sum_repeated_rows(gradient: tf.IndexedSlices) -> tuple[Tensor, Tensor]:
    rows, places = tf.unique(tf.cast(gradient.indices, tf.int32))
    return rows, tf.math.unsorted_segment_sum(gradient.values, places, tf.size(rows))


def _subtract_from_rows(variable: Variable, rows: Tensor, steps: Tensor) -> None:
    weights = variable.value
    weights.scatter_update(tf.IndexedSlices(weights.sparse_read(rows) - steps, rows))


class RowOptimizer(keras.optimizers.Optimizer):
    """A Keras optimiser, so that callbacks can read and set its learning rate.

    The training loop calls :meth:`step`, whose ``rate_factor`` carries the decay: a callback's
    change of ``learning_rate`` then multiplies the schedule and does not replace it.
    """

    def build_for(self, variables: Sequence[Variable], weights: Sequence[Weight]) -> None:
        """Make the optimiser's state. ``weights`` declare the variables, in the same order."""
        self._declared = dict(zip(map(id, variables), weights, strict=True))
        self.build(variables)

    def step(
        self,
        gradients: Sequence[Gradient | None],
        variables: Sequence[Variable],
        rate_factor: Tensor,
    ) -> None:
        for gradient, variable in zip(gradients, variables, strict=True):
            if gradient is not None:
                self.update_step(gradient, variable, self.learning_rate * rate_factor)
        self.iterations.assign_add(1)


class RowAdam(RowOptimizer):
    """Adam, where a table row and its moments stand still while the row is not used.

    ``weight_decay`` shrinks kernels, as in AdamW. A kernel over sparse features has no momentum and
    one second moment in all, or a rare feature would move as far as a common one and be learned by
    heart.
    """

    BETA_1, BETA_2, EPSILON = 0.9, 0.999, 1e-7
    # Without momentum, a rare word's row is not pushed by a gradient from many steps ago.
    rows_have_momentum = True

    def build(self, variables: Sequence[Variable]) -> None:
        super().build(variables)
        self._means, self._squares = {}, {}
        for variable in variables:
            if self._role(variable) is Role.SPARSE_KERNEL:
                self._squares[id(variable)] = self.add_variable(())
            else:
                self._means[id(variable)] = self.add_variable_from_reference(variable, "m")
                self._squares[id(variable)] = self.add_variable_from_reference(variable, "v")

    def update_step(self, gradient: Gradient, variable: Variable, learning_rate: Tensor) -> None:
        if self._role(variable) is Role.SPARSE_KERNEL:
            self._update_sparse_kernel(gradient, variable, learning_rate)
        elif isinstance(gradient, tf.IndexedSlices):
            self._update_rows(gradient, variable, learning_rate)
        else:
            self._update_whole(gradient, variable, learning_rate)

    def _role(self, variable: Variable) -> Role:
        return self._declared[id(variable)].role

    def _powers(self) -> tuple[Tensor, Tensor]:
        """Give the two decay rates to the power of the step, which correct the moments' bias."""
        count = tf.cast(self.iterations + 1, tf.float32)
        return self.BETA_1**count, self.BETA_2**count

    def _update_whole(self, gradient: Tensor, variable: Variable, rate: Tensor) -> None:
        """Take Adam's step, with any weight decay, on all of a variable."""
        weights, (power_1, power_2) = variable.value, self._powers()
        if self.weight_decay and self._role(variable) in _DECAYING:
            weights.assign(weights * (1 - rate * self.weight_decay))
        tf.raw_ops.ResourceApplyAdam(
            var=weights.handle,
            m=self._means[id(variable)].value.handle,
            v=self._squares[id(variable)].value.handle,
            beta1_power=power_1,
            beta2_power=power_2,
            lr=rate,
            beta1=self.BETA_1,
            beta2=self.BETA_2,
            epsilon=self.EPSILON,
            grad=gradient,
        )

    def _update_rows(self, slices: tf.IndexedSlices, variable: Variable, rate: Tensor) -> None:
        """Take Adam's step on only the rows of a table that the batch used."""
        means, squares = self._means[id(variable)].value, self._squares[id(variable)].value
        power_1, power_2 = self._powers()
        rows, gradient = _sum_repeated_rows(slices)
        square = self.BETA_2 * squares.sparse_read(rows) + (1 - self.BETA_2) * tf.square(gradient)
        squares.scatter_update(tf.IndexedSlices(square, rows))
        rate *= tf.sqrt(1 - power_2)
        if self.rows_have_momentum:
            gradient = self.BETA_1 * means.sparse_read(rows) + (1 - self.BETA_1) * gradient
            means.scatter_update(tf.IndexedSlices(gradient, rows))
            rate /= 1 - power_1
        _subtract_from_rows(variable, rows, rate * gradient / (tf.sqrt(square) + self.EPSILON))

    def _update_sparse_kernel(
        self, slices: tf.IndexedSlices, variable: Variable, rate: Tensor
    ) -> None:
        squares, (_, power_2) = self._squares[id(variable)].value, self._powers()
        rows, gradient = _sum_repeated_rows(slices)
        size = tf.maximum(tf.cast(tf.size(gradient), tf.float32), 1)
        square = 2 * tf.nn.l2_loss(gradient) / size
        square = squares.assign(self.BETA_2 * squares + (1 - self.BETA_2) * square)
        rate /= tf.sqrt(square / (1 - power_2)) + self.EPSILON
        _subtract_from_rows(variable, rows, rate * gradient)


class Muon(RowAdam):
    """Jordan et al.'s Muon for the kernels of hidden layers, and :class:`RowAdam` for the rest.

    A kernel moves along its momentum with all singular values made about equal, so that rare
    directions are learned as fast as common ones. Steps are scaled to the size of Adam's.
    """

    # A polynomial that drives singular values towards 1, and how often it is applied.
    _COEFFICIENTS, _N_ROUNDS = (3.4445, -4.775, 2.0315), 4

    def update_step(self, gradient: Gradient, variable: Variable, learning_rate: Tensor) -> None:
        if self._role(variable) is not Role.HIDDEN_KERNEL:
            super().update_step(gradient, variable, learning_rate)
            return
        means = self._means[id(variable)].value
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


class FanInSGD(RowOptimizer):
    """The plain SGD of Collobert et al. (2011): each layer's rate is divided by its fan-in."""

    def update_step(self, gradient: Gradient, variable: Variable, learning_rate: Tensor) -> None:
        rate = learning_rate / self._declared[id(variable)].fan_in
        if isinstance(gradient, tf.IndexedSlices):
            variable.value.scatter_sub(tf.IndexedSlices(gradient.values * rate, gradient.indices))
        else:
            variable.assign_sub(gradient * rate)
