"""Refuse a ``compile`` or ``fit`` that Keras would run, with a CRF, to a wrong result.

Keras tells a layer nothing of the model that runs it, so these checks search the call stack.
What they do not recognise they let pass: a change in Keras may disable a check, not a fit.
"""

import traceback
from typing import NamedTuple

import keras

from ._crf_loss import RUNS, CRFLoss

_TRAINING_HOOKS = ("train_step", "compute_loss")


class _Run(NamedTuple):
    model: keras.Model
    is_training: bool
    has_weights: bool
    has_class_weights: bool


def _current_run() -> _Run | None:
    """Find the call of ``fit`` or its kin that this code runs under."""
    has_weights = False
    for frame, _ in traceback.walk_stack(None):
        if not frame.f_globals.get("__name__", "").endswith(".trainer"):
            continue
        arguments, method = frame.f_locals, frame.f_code.co_name
        has_weights |= arguments.get("sample_weight") is not None
        if method in RUNS and isinstance(model := arguments.get("self"), keras.Model):
            is_training = method in ("fit", "train_on_batch")
            return _Run(model, is_training, has_weights, bool(arguments.get("class_weight")))
    return None


def _has_only_keras_losses(model: keras.Model) -> bool:
    for hook in _TRAINING_HOOKS:
        if getattr(type(model), hook) is not getattr(keras.Model, hook):
            return False
    losses = [loss for loss in keras.tree.flatten(model.loss) if loss is not None]
    return all(isinstance(loss, str) or loss.__module__.startswith("keras.") for loss in losses)


def check_added_loss(has_weights: bool) -> None:
    """Check a run in which the layer is given the true tags, and adds its loss to the model's."""
    run = _current_run()
    if run and run.has_weights and not has_weights and run.model.loss is None:
        raise ValueError(
            "sample_weight does not reach a loss that a layer adds. Compile CRF(n_tags, "
            "output='tags') with loss=CRFLoss(), or call the layer with sample_weight= an input."
        )


def check_compiled_loss(output: str | None, should_learn: bool) -> None:
    """Check a run in which the layer is not given the true tags."""
    if (run := _current_run()) is None:
        return
    if run.is_training and should_learn and _has_only_keras_losses(run.model):
        raise ValueError(
            "the CRF's transitions cannot learn from this loss. End the model with CRF(n_tags, "
            "output='tags') and compile it with loss=CRFLoss(). To pass scores through on "
            "purpose, use output='scores'."
        )
    if not isinstance(run.model.loss, CRFLoss):
        return
    if run.has_class_weights:
        raise ValueError("class_weight cannot weigh a CRF's whole sentences. Use sample_weight.")
    # get_compile_config reads the optimiser's variables, which cannot be done in a traced step.
    config = getattr(getattr(run.model, "_compile_config", None), "config", {})
    metrics = keras.tree.flatten([config.get("metrics"), config.get("weighted_metrics")])
    if output == "tags" and {"accuracy", "acc"} & set(metrics):
        raise ValueError(
            "for metrics=['accuracy'], Keras would take the CRF's tags for probabilities. Use "
            "metrics=[keras.metrics.Accuracy()]."
        )
