"""How far training has come, and what it ends with."""

import math
from dataclasses import dataclass, field
from typing import NamedTuple

from .._utils.types import Arrays, State
from .batches import Batch
from .schedule import EarlyStopping


@dataclass
class History:
    """The losses, scores and best weights so far. Checkpoints hold these fields by name."""

    loss_curve: list[float] = field(default_factory=list)
    validation_scores: list[float] = field(default_factory=list)
    best_weights: Arrays = field(default_factory=dict)
    stale_epochs: int = 0
    # The epoch under way.
    n_steps: int = 0
    total_loss: float = 0.0
    size: float = 0.0  # the weighted number of predictions that total_loss sums over
    done: float = 0.0  # the share of the epoch that is done

    @property
    def epoch(self) -> int:
        return len(self.loss_curve)

    @property
    def mean_loss(self) -> float:
        # Rounding may take a perfect fit's loss below zero.
        return max(self.total_loss, 0) / (self.size or 1)

    def add_step(self, loss: float, batch: Batch) -> None:
        self.n_steps += 1
        self.total_loss += loss
        self.size += batch.size
        self.done = batch.done

    def add_score(self, score: float, weights: Arrays, stopping: EarlyStopping | None) -> None:
        """Record an epoch's validation score, and keep its weights if they are the best."""
        best = max(self.validation_scores, default=-math.inf)
        self.validation_scores.append(score)
        if stopping is None:
            return
        # A span score stays at zero until a first span is right, which is no plateau.
        is_gain = score > best + stopping.tol or score == 0
        self.stale_epochs = 0 if is_gain else self.stale_epochs + 1
        if score >= best:
            self.best_weights = weights

    def has_stalled(self, stopping: EarlyStopping | None) -> bool:
        return stopping is not None and self.stale_epochs >= stopping.patience

    def end_epoch(self) -> None:
        self.loss_curve.append(self.mean_loss)
        self.n_steps, self.total_loss, self.size, self.done = 0, 0.0, 0.0, 0.0


class Fitted(NamedTuple):
    """The result of a fit."""

    weights: list[Arrays]  # each objective's
    loss_curve: list[float]
    validation_scores: list[float] | None

    def curves(self) -> State:
        """Give the fitted attributes that describe the training as a whole."""
        return {
            "loss_curve_": self.loss_curve,
            "n_iter_": len(self.loss_curve),
            "validation_scores_": self.validation_scores,
            "best_validation_score_": max(self.validation_scores or (), default=None),
        }

    def attributes(self, objective: int = 0) -> State:
        return self.curves() | {"weights_": self.weights[objective]}
