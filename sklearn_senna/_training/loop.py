"""The one training loop: epochs, early stopping, callbacks, progress and interruption."""

import math
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any

import keras
import numpy as np

from .checkpoint import Checkpoint, History
from .device import prefetched
from .progress import ProgressBar
from .stepper import Batch, Loss, Schedule, Stepper
from .weights import get_weights


def _run_epoch(
    stepper: Stepper,
    batches: Iterator[Batch],
    history: History,
    schedule: Schedule,
    callbacks: keras.callbacks.CallbackList,
    checkpoint: Checkpoint | None,
) -> float:
    epoch = len(history.loss_curve)
    for batch in prefetched(islice(batches, history.n_steps, None)):
        callbacks.on_train_batch_begin(history.n_steps)
        history.add_step(stepper(batch, (epoch + history.done) / schedule.n_epochs), batch)
        if not math.isfinite(history.total_loss):
            raise ValueError(
                f"training diverged in epoch {epoch + 1}: the loss is {history.total_loss}. "
                f"Try a learning_rate_init below {schedule.learning_rate}."
            )
        if checkpoint and checkpoint.is_due():
            checkpoint.save(callbacks.model, history)
        logs = {"loss": history.mean_loss, "epoch_done": history.done}
        callbacks.on_train_batch_end(history.n_steps - 1, logs)
        if callbacks.model.stop_training:
            break
    return history.mean_loss


def train(
    model: keras.Model,
    losses: Sequence[Loss],
    epoch_batches: Callable[[int], Iterator[Batch]],
    schedule: Schedule,
    validate: Callable[[Mapping[str, np.ndarray]], float] | None,
    keras_callbacks: Sequence[Any],
    checkpoint: Checkpoint | None = None,
    stepper: Stepper | None = None,
) -> dict[str, Any]:
    """Train ``model``, and give the fitted attributes that every neural estimator has.

    ``validate`` scores weights, higher being better. To resume from a ``checkpoint``,
    ``epoch_batches`` must give the same batches whenever it is asked for the same epoch. An
    earlier call's ``stepper`` brings its optimiser's state and its traced graph.
    """
    if not isinstance(keras_callbacks, list | tuple) or not all(
        isinstance(callback, keras.callbacks.Callback) for callback in keras_callbacks
    ):
        raise ValueError("keras_callbacks must be a list of keras.callbacks.Callback objects.")
    # Freeing one large block raises glibc's threshold for handing memory back to the system.
    # Otherwise each step pays for the pages of its tensors again.
    np.empty(30 * 2**20, np.uint8)
    stepper = stepper or Stepper(model, losses, schedule)
    model.optimizer, model.stop_training = stepper.optimizer, False
    history = checkpoint.restore(model) if checkpoint else History()
    bar = ProgressBar()
    callbacks = keras.callbacks.CallbackList(
        [*keras_callbacks, *([bar] if schedule.verbose else [])],
        model=model,
        epochs=schedule.n_epochs,
        steps=None,
        verbose=0,
    )
    logs: dict[str, float] = {}
    try:
        callbacks.on_train_begin()
        for epoch in range(len(history.loss_curve), schedule.n_epochs):
            if model.stop_training or history.stale_epochs >= (schedule.patience or math.inf):
                break
            callbacks.on_epoch_begin(epoch)
            batches = epoch_batches(epoch)
            logs = {"loss": _run_epoch(stepper, batches, history, schedule, callbacks, checkpoint)}
            if checkpoint and model.stop_training:  # to go on from within this epoch
                checkpoint.save(model, history)
                checkpoint = None
            if validate is not None:
                weights = get_weights(model)
                logs["val_score"] = validate(weights)
                history.add_score(logs["val_score"], weights, schedule)
            history.end_epoch()
            callbacks.on_epoch_end(epoch, logs)
        if checkpoint:
            checkpoint.save(model, history)
    except KeyboardInterrupt:
        if not int(stepper.optimizer.iterations.numpy()):
            raise
        kept = "best epoch's" if history.best_weights else "latest"
        warnings.warn(f"Training interrupted; the {kept} weights are kept.", stacklevel=2)
    finally:
        bar.close()
    callbacks.on_train_end(logs)
    return {
        "weights_": history.best_weights or get_weights(model),
        "loss_curve_": history.loss_curve,
        "n_iter_": len(history.loss_curve),
        "validation_scores_": None if validate is None else history.validation_scores,
        "best_validation_score_": max(history.validation_scores, default=None),
    }
