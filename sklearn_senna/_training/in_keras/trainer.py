"""The training loop: epochs, early stopping, callbacks, checkpoints and interruption."""

import math
from collections.abc import Iterator, Sequence
from itertools import islice
from statistics import mean

import keras
import numpy as np
from keras.callbacks import Callback, CallbackList

from ..._utils.messages import warn
from ..._utils.processes import is_one_of_many_fits
from ..._utils.types import Arrays
from ...exceptions import InputError, InterruptedWarning
from .. import device
from ..batches import Batch, BatchSource, Epochs, prefetched
from ..checkpoint import Checkpoint
from ..history import Fitted, History
from ..objective import Objective
from ..schedule import Schedule
from .losses import KerasLosses
from .models import build_model, joint_model, variables_by_path
from .operations import Training
from .progress import ProgressBar
from .stepper import Stepper


def _build(objective: Objective, shared: dict[str, keras.Layer]) -> keras.Model:
    network = objective.network
    policy = device.product_policy() if network.allows_half_precision else "float32"
    training = Training(
        float(objective.dropout), objective.seed, policy, shared, objective.shares_first_layer
    )
    return build_model(network.name, network.forward, training)


class Trainer:
    """Trains one network for each objective (task). A second run keeps the optimiser's state."""

    def __init__(
        self, objectives: Sequence[Objective], schedule: Schedule, rng: np.random.Generator
    ) -> None:
        self._objectives = objectives
        self._schedule = schedule
        shared: dict[str, keras.Layer] = {}
        models = [_build(objective, shared) for objective in objectives]
        self._model = models[0] if len(models) == 1 else joint_model(models)
        self._prefixes = [""] if len(models) == 1 else [f"{model.name}/" for model in models]
        self._variables: dict[str, keras.Variable] = {}
        declared, losses = {}, []  # a variable that tasks share has several names, but one id
        for objective, model, prefix in zip(objectives, models, self._prefixes, strict=True):
            variables = variables_by_path(model, objective.network.weights)
            starting = objective.weights or self._drawn(objective, list(variables), rng)
            for path, variable in variables.items():
                variable.assign(starting[path])
                self._variables[prefix + path] = variable
                declared[id(variable)] = variable, objective.network.weights[path]
            losses.append(objective.network.loss(KerasLosses(model, objective.all_in_keras)))
        distinct, weights = zip(*declared.values(), strict=True)
        self._stepper = Stepper(distinct, weights, losses, schedule)
        self._model.optimizer = self._stepper.optimizer

    def run(
        self,
        sources: Sequence[BatchSource],
        callbacks: Sequence[Callback] | None = None,
        checkpoint: Checkpoint | None = None,
    ) -> Fitted:
        """Train for the schedule's epochs, or until early stopping or Ctrl-C ends it."""
        callbacks = callbacks or ()
        is_list = isinstance(callbacks, list | tuple)
        if not is_list or not all(isinstance(callback, Callback) for callback in callbacks):
            raise ValueError("keras_callbacks must be a list of keras.callbacks.Callback objects.")
        history, bar = self._restore(checkpoint), ProgressBar()
        listeners = CallbackList(
            [*callbacks, bar] if self._schedule.verbose else list(callbacks),
            model=self._model,
            epochs=self._schedule.n_epochs,
            steps=None,
            verbose=0,
        )
        self._model.stop_training = False
        logs: dict[str, float] = {}
        try:
            listeners.on_train_begin()
            for epoch_logs in self._run_epochs(sources, history, listeners, checkpoint):
                logs = epoch_logs
        except KeyboardInterrupt:
            if is_one_of_many_fits() or not int(self._stepper.optimizer.iterations.numpy()):
                raise
            kept = "best epoch's" if history.best_weights else "latest"
            warn(InterruptedWarning(f"Training interrupted; the {kept} weights are kept."))
        finally:
            bar.close()
        listeners.on_train_end(logs)
        weights = self._by_objective(history.best_weights or self._weights())
        scores = history.validation_scores if self._validates else None
        return Fitted(weights, history.loss_curve, scores)

    def _run_epochs(
        self,
        sources: Sequence[BatchSource],
        history: History,
        listeners: CallbackList,
        checkpoint: Checkpoint | None,
    ) -> Iterator[dict[str, float]]:
        """Give each epoch's logs."""
        n_epochs, stopping = self._schedule.n_epochs, self._schedule.stopping
        passes = [objective.n_passes or n_epochs for objective in self._objectives]
        epochs = Epochs(sources, passes, n_epochs, history.epoch)
        for epoch in range(history.epoch, n_epochs):
            if self._model.stop_training or history.has_stalled(stopping):
                break
            listeners.on_epoch_begin(epoch)
            self._run_steps(epochs.batches(epoch), history, listeners, checkpoint)
            logs = {"loss": history.mean_loss}
            if checkpoint and self._model.stop_training:  # to go on from within this epoch
                self._save(checkpoint, history)
                checkpoint = None
            if self._validates:
                weights = self._weights()
                logs["val_score"] = self._validate(weights)
                history.add_score(logs["val_score"], weights, stopping)
            history.end_epoch()
            listeners.on_epoch_end(epoch, logs)
            yield logs
        if checkpoint:
            self._save(checkpoint, history)

    def _run_steps(
        self,
        batches: Iterator[Batch],
        history: History,
        listeners: CallbackList,
        checkpoint: Checkpoint | None,
    ) -> None:
        """Train on one epoch's batches, skipping those that a checkpoint has done."""
        schedule = self._schedule
        for batch in prefetched(islice(batches, history.n_steps, None)):
            listeners.on_train_batch_begin(history.n_steps)
            progress = (history.epoch + history.done) / schedule.n_epochs
            rate_factor = schedule.rate_factor(progress) * self._objectives[batch.task].rate
            history.add_step(self._stepper(batch, rate_factor), batch)
            if not math.isfinite(history.total_loss):
                raise InputError(
                    f"training diverged in epoch {history.epoch + 1}: the loss is "
                    f"{history.total_loss}.",
                    f"Try a learning_rate_init below {schedule.learning_rate}.",
                )
            if checkpoint and checkpoint.is_due():
                self._save(checkpoint, history)
            logs = {"loss": history.mean_loss, "epoch_done": history.done}
            listeners.on_train_batch_end(history.n_steps - 1, logs)
            if self._model.stop_training:
                break

    def _drawn(self, objective: Objective, paths: list[str], rng: np.random.Generator) -> Arrays:
        """Draw random starting weights, and let the objective adjust them."""
        declared, as_paper = objective.network.weights, self._schedule.is_papers
        weights = {path: declared[path].drawn(rng, as_paper=as_paper) for path in paths}
        if objective.adjust is not None:
            objective.adjust(weights)
        return weights

    def _weights(self) -> Arrays:
        """Give the current weights by name. A variable with several names gives one array."""
        arrays = {id(variable): variable.numpy() for variable in self._stepper.variables}
        return {name: arrays[id(variable)] for name, variable in self._variables.items()}

    def _by_objective(self, weights: Arrays) -> list[Arrays]:
        """Split the weights into one dict for each task, without the task's prefix."""
        return [
            {name.removeprefix(prefix): w for name, w in weights.items() if name.startswith(prefix)}
            for prefix in self._prefixes
        ]

    @property
    def _validates(self) -> bool:
        return any(objective.validate for objective in self._objectives)

    def _validate(self, weights: Arrays) -> float:
        pairs = zip(self._objectives, self._by_objective(weights), strict=True)
        return mean(objective.validate(arrays) for objective, arrays in pairs if objective.validate)

    def _state(self) -> list[keras.Variable]:
        return [*self._model.variables, *self._stepper.optimizer.variables]

    def _save(self, checkpoint: Checkpoint, history: History) -> None:
        checkpoint.save([variable.numpy() for variable in self._state()], history)

    def _restore(self, checkpoint: Checkpoint | None) -> History:
        variables = self._state()
        saved = checkpoint.take([tuple(v.shape) for v in variables]) if checkpoint else None
        if saved is None:
            return History()
        arrays, history = saved
        for variable, array in zip(variables, arrays, strict=True):
            variable.assign(array)
        return history
