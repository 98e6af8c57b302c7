"""One class for a sample, or several labels."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, log_expit, log_softmax, softmax

from ..._utils.messages import brief
from ..._utils.types import State
from ..operations import Dropout, Loss, Losses, Operations, Value
from .base import Head


@dataclass(frozen=True)
class ClassesHead(Head):
    """A classifier's outputs: a softmax, a sigmoid for two classes, or a sigmoid for each label."""

    purpose = "classifier"

    classes: np.ndarray
    is_multilabel: bool
    label_smoothing: float = 0.0  # matters only in training

    @property
    def is_softmax(self) -> bool:
        return not self.is_multilabel and len(self.classes) > 2

    @property
    def n_outputs(self) -> int:
        return len(self.classes) if self.is_softmax or self.is_multilabel else 1

    def forward(self, ops: Operations[Value], hidden: Value, dropout: Dropout) -> Value:
        return ops.dense("scores", ops.dropout(hidden, dropout), self.n_outputs, is_output=True)

    def targets(self, y: np.ndarray) -> np.ndarray:
        """Give class numbers for a softmax, and an indicator matrix for sigmoids."""
        if y.shape[1:] != (self.classes.shape if self.is_multilabel else ()):
            raise ValueError(f"y has the shape {y.shape}, unlike the y that was first fitted on.")
        if self.is_multilabel:
            return y.astype(np.float32)
        if strays := set(y.tolist()) - set(self.classes.tolist()):
            raise ValueError(f"y has {brief(strays)}, which are not among the classes.")
        numbers = np.searchsorted(self.classes, y)
        return numbers.astype(np.int32) if self.is_softmax else numbers[:, None].astype(np.float32)

    def loss(self, losses: Losses[Loss]) -> Loss:
        if self.is_softmax:
            return losses.softmax(self.label_smoothing)
        return losses.sigmoid(self.label_smoothing)

    def probabilities(self, scores: np.ndarray) -> np.ndarray:
        scores = scores.astype(float)
        if self.is_softmax:
            return softmax(scores, axis=1)
        return expit(scores if self.is_multilabel else np.hstack([-scores, scores]))

    def log_probabilities(self, scores: np.ndarray) -> np.ndarray:
        scores = scores.astype(float)
        if self.is_softmax:
            return log_softmax(scores, axis=1)
        return log_expit(scores if self.is_multilabel else np.hstack([-scores, scores]))

    def decode(self, scores: np.ndarray) -> np.ndarray:
        """Give each sample's likeliest class, or its row of an indicator matrix."""
        if self.is_softmax:
            return self.classes[scores.argmax(axis=1)]
        indicators = (scores > 0).astype(int)
        return indicators if self.is_multilabel else self.classes[indicators[:, 0]]

    def description(self) -> State:
        return {"n_outputs": self.n_outputs}
