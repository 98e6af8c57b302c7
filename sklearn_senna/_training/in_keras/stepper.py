"""One step of gradient descent on a batch."""

from collections.abc import Callable, Sequence
from functools import partial

import tensorflow as tf
from keras import Variable
from tensorflow import Tensor

from ..._networks.weights import Weight
from ..batches import Batch
from ..schedule import Schedule
from .losses import BatchLoss, Tensors
from .optimizers import FanInSGD, Muon, RowAdam, RowOptimizer


def _optimizer(schedule: Schedule) -> RowOptimizer:
    if schedule.is_papers:
        return FanInSGD(schedule.learning_rate)
    kind = Muon if schedule.solver == "muon" else RowAdam
    optimizer = kind(schedule.learning_rate, weight_decay=schedule.weight_decay)
    optimizer.rows_have_momentum = schedule.rows_have_momentum
    return optimizer


class Stepper:
    """Takes training steps, traced once for each loss and for batches of any shape."""

    def __init__(
        self,
        variables: Sequence[Variable],
        weights: Sequence[Weight],
        losses: Sequence[BatchLoss],
        schedule: Schedule,
    ) -> None:
        self.variables = variables
        self.optimizer = _optimizer(schedule)
        self.optimizer.build_for(variables, weights)
        self._losses = losses
        self._traces: dict[int, Callable[[Tensors, Tensor], Tensor]] = {}

    def step(self, task: int, batch: Tensors, rate_factor: Tensor) -> Tensor:
        with tf.GradientTape() as tape:
            loss = self._losses[task](batch)
        gradients = tape.gradient(loss, [variable.value for variable in self.variables])
        self.optimizer.step(gradients, self.variables, rate_factor)
        return loss

    def __call__(self, batch: Batch, rate_factor: float) -> float:
        if batch.task not in self._traces:
            # The first two axes, rows and positions, differ from batch to batch.
            shapes = {
                name: tf.TensorSpec((None, None, *array.shape[2:])[: array.ndim], array.dtype)
                for name, array in batch.arrays.items()
            }
            # Not XLA: on a CPU it compiles a whole step for seconds, which then runs no faster.
            step = tf.function(partial(self.step, batch.task), autograph=False)
            self._traces[batch.task] = step.get_concrete_function(shapes, tf.TensorSpec(()))
        tensors = {name: tf.constant(array) for name, array in batch.arrays.items()}
        return float(self._traces[batch.task](tensors, tf.constant(rate_factor, tf.float32)))
