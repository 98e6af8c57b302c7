"""The one training loop: steps, early stopping, callbacks, progress and interruption."""

import math
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

import keras
import numpy as np
import tensorflow as tf

from .optimizers import FanInSGD, RowAdam, RowOptimizer
from .progress import ProgressBar
from .weights import fan_ins, get_weights, initialise, named_variables

Weights = dict[str, np.ndarray]
# The loss summed over a batch, given the batch's arrays by name.
Loss = Callable[[dict[str, tf.Tensor]], tf.Tensor]

# Adam's rate rises over this share of the training, then falls to zero.
_WARM_UP = 0.02


class Batch(NamedTuple):
    arrays: dict[str, np.ndarray]
    size: float  # the weighted number of predictions that its loss is summed over
    done: float  # the share of the epoch that is done after it


@dataclass(frozen=True)
class Schedule:
    solver: str
    learning_rate: float
    n_epochs: int
    patience: int | None  # None: neither stop early nor go back to the best epoch
    tol: float
    verbose: bool

    @classmethod
    def from_settings(cls, settings: Mapping[str, Any], stops_early: bool) -> Self:
        return cls(
            settings["solver"],
            float(settings["learning_rate_init"]),
            int(settings["max_iter"]),
            settings["n_iter_no_change"] if stops_early else None,
            settings["tol"],
            bool(settings["verbose"]),
        )


@dataclass
class Outcome:
    weights: Weights = field(default_factory=dict)
    loss_curve: list[float] = field(default_factory=list)
    validation_scores: list[float] = field(default_factory=list)


class _Stepper:
    """Takes training steps, traced once for batches of any shape."""

    def __init__(self, model: keras.Model, loss: Loss, schedule: Schedule) -> None:
        self._loss = loss
        self._variables = list(named_variables(model).values())
        self._decays = schedule.solver == "adam"
        self.optimizer: RowOptimizer = (
            RowAdam(schedule.learning_rate)
            if schedule.solver == "adam"
            else FanInSGD(schedule.learning_rate, list(fan_ins(model).values()))
        )
        self.optimizer.build(self._variables)
        self._trace: Any = None

    def _step(self, arrays: dict[str, tf.Tensor], rate_factor: tf.Tensor) -> tf.Tensor:
        with tf.GradientTape() as tape:
            loss = self._loss(arrays)
        gradients = tape.gradient(loss, [variable.value for variable in self._variables])
        self.optimizer.step(gradients, self._variables, rate_factor)
        return loss

    def __call__(self, batch: Batch, progress: float) -> float:
        if self._trace is None:
            shapes = {
                name: tf.TensorSpec((None, None, *array.shape[2:]), array.dtype)
                for name, array in batch.arrays.items()
            }
            # Not XLA: on a CPU it compiles a whole step for seconds, which then runs no faster.
            step = tf.function(self._step, autograph=False)
            self._trace = step.get_concrete_function(shapes, tf.TensorSpec(()))
        rate_factor = min((progress + 1e-3) / _WARM_UP, 1 - progress) if self._decays else 1.0
        tensors = {name: tf.constant(array) for name, array in batch.arrays.items()}
        return float(self._trace(tensors, tf.constant(rate_factor, tf.float32)))


def _run_epoch(
    stepper: _Stepper,
    batches: Iterator[Batch],
    epoch: int,
    schedule: Schedule,
    callbacks: keras.callbacks.CallbackList,
) -> float:
    total = size = done = 0.0
    for index, batch in enumerate(batches):
        callbacks.on_train_batch_begin(index)
        total += stepper(batch, (epoch + done) / schedule.n_epochs)
        size, done = size + batch.size, batch.done
        if not math.isfinite(total):
            raise ValueError(
                f"training diverged in epoch {epoch + 1}: the loss is {total}. "
                f"Try a learning_rate_init below {schedule.learning_rate}."
            )
        callbacks.on_train_batch_end(index, {"loss": max(total, 0) / size, "epoch_done": done})
        if callbacks.model.stop_training:
            break
    return max(total, 0) / size  # rounding may take a perfect fit's loss below zero


def train(
    model: keras.Model,
    loss: Loss,
    epoch_batches: Callable[[], Iterator[Batch]],
    schedule: Schedule,
    rng: np.random.Generator,
    validate: Callable[[Mapping[str, np.ndarray]], float] | None,
    keras_callbacks: Sequence[Any],
) -> Outcome:
    """Train ``model`` from new weights. ``validate`` scores weights, higher being better."""
    if not isinstance(keras_callbacks, list | tuple) or not all(
        isinstance(callback, keras.callbacks.Callback) for callback in keras_callbacks
    ):
        raise ValueError("keras_callbacks must be a list of keras.callbacks.Callback objects.")
    initialise(model, rng, as_paper=schedule.solver == "fan_in_sgd")
    # Freeing one large block raises glibc's threshold for handing memory back to the system.
    # Otherwise each step pays for the pages of its tensors again.
    np.empty(30 * 2**20, np.uint8)
    stepper = _Stepper(model, loss, schedule)
    model.optimizer, model.stop_training = stepper.optimizer, False
    bar = ProgressBar()
    callbacks = keras.callbacks.CallbackList(
        [*keras_callbacks, *([bar] if schedule.verbose else [])],
        model=model,
        epochs=schedule.n_epochs,
        steps=None,
        verbose=0,
    )
    outcome = Outcome()
    scores, best, stale_epochs = outcome.validation_scores, -math.inf, 0
    logs: dict[str, float] = {}
    try:
        callbacks.on_train_begin()
        for epoch in range(schedule.n_epochs):
            callbacks.on_epoch_begin(epoch)
            logs = {"loss": _run_epoch(stepper, epoch_batches(), epoch, schedule, callbacks)}
            if validate is not None:
                weights = get_weights(model)
                score = logs["val_score"] = validate(weights)
                # A span score stays at zero until a first span is right, which is no plateau.
                stale_epochs = 0 if score > best + schedule.tol or score == 0 else stale_epochs + 1
                if score >= best and schedule.patience is not None:
                    best, outcome.weights = score, weights
                scores.append(score)
            outcome.loss_curve.append(logs["loss"])
            callbacks.on_epoch_end(epoch, logs)
            if model.stop_training or stale_epochs >= (schedule.patience or math.inf):
                break
    except KeyboardInterrupt:
        if not int(stepper.optimizer.iterations.numpy()):
            raise
        kept = "best epoch's" if outcome.weights else "latest"
        warnings.warn(f"Training interrupted; the {kept} weights are kept.", stacklevel=2)
    finally:
        bar.close()
    callbacks.on_train_end(logs)
    outcome.weights = outcome.weights or get_weights(model)
    return outcome
