"""One step of gradient descent on a batch."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple, Self

import keras
import numpy as np
import tensorflow as tf

from .optimizers import FanInSGD, Muon, RowAdam, RowOptimizer
from .weights import fan_ins, named_variables

# The loss summed over a batch, given the batch's arrays by name.
Loss = Callable[[dict[str, tf.Tensor]], tf.Tensor]

# The rate rises over this share of the training, then falls to zero.
_WARM_UP = 0.02
_STEADY_RATE = 0.5  # the mean of that schedule


class Batch(NamedTuple):
    arrays: dict[str, np.ndarray]
    size: float  # the weighted number of predictions that its loss is summed over
    done: float  # the share of the epoch that is done after it
    task: int = 0  # which loss it is for
    rate: float = 1.0  # multiplies the learning rate


@dataclass(frozen=True)
class Schedule:
    solver: str
    learning_rate: float
    weight_decay: float
    n_epochs: int
    patience: int | None  # None: neither stop early nor go back to the best epoch
    tol: float
    verbose: bool
    is_steady: bool = False  # whether the rate is constant, since more training will follow
    rows_have_momentum: bool = True

    @classmethod
    def from_settings(cls, settings: Mapping[str, Any], stops_early: bool) -> Self:
        return cls(
            settings["solver"],
            float(settings["learning_rate_init"]),
            float(settings.get("weight_decay", 0)),
            int(settings["max_iter"]),
            settings["n_iter_no_change"] if stops_early else None,
            settings["tol"],
            bool(settings["verbose"]),
            settings.get("is_steady", False),
            (settings.get("architecture"), settings["solver"]) != ("window", "muon"),
        )


class Stepper:
    """Takes training steps, traced once for each loss and for batches of any shape."""

    def __init__(self, model: keras.Model, losses: Sequence[Loss], schedule: Schedule) -> None:
        self._losses = losses
        # A variable that tasks share has several names.
        names = {id(variable): name for name, variable in named_variables(model).items()}.values()
        self._variables = list(map(named_variables(model).__getitem__, names))
        self._decays = schedule.solver != "fan_in_sgd"
        self._is_steady = schedule.is_steady
        self.optimizer: RowOptimizer
        if self._decays:
            kind = {"adam": RowAdam, "muon": Muon}[schedule.solver]
            self.optimizer = kind(schedule.learning_rate, weight_decay=schedule.weight_decay)
            self.optimizer.rows_have_momentum = schedule.rows_have_momentum
        else:
            divisors = list(map(fan_ins(model).__getitem__, names))
            self.optimizer = FanInSGD(schedule.learning_rate, divisors)
        self.optimizer.build(self._variables)
        self._traces: dict[int, Any] = {}

    def _step(self, task: int, arrays: dict[str, tf.Tensor], rate_factor: tf.Tensor) -> tf.Tensor:
        with tf.GradientTape() as tape:
            loss = self._losses[task](arrays)
        gradients = tape.gradient(loss, [variable.value for variable in self._variables])
        self.optimizer.step(gradients, self._variables, rate_factor)
        return loss

    def __call__(self, batch: Batch, progress: float) -> float:
        if batch.task not in self._traces:
            shapes = {
                name: tf.TensorSpec((None, None, *array.shape[2:])[: array.ndim], array.dtype)
                for name, array in batch.arrays.items()
            }
            # Not XLA: on a CPU it compiles a whole step for seconds, which then runs no faster.
            step = tf.function(partial(self._step, batch.task), autograph=False)
            self._traces[batch.task] = step.get_concrete_function(shapes, tf.TensorSpec(()))
        decay = min((progress + 1e-3) / _WARM_UP, 1 - progress) if self._decays else 1.0
        decay = _STEADY_RATE if self._decays and self._is_steady else decay
        tensors = {name: tf.constant(array) for name, array in batch.arrays.items()}
        return float(self._traces[batch.task](tensors, tf.constant(decay * batch.rate, tf.float32)))
