"""What every head has, and what those of taggers add."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import ClassVar, Self

import numpy as np

from ..._encoding.tagset import TagSet
from ..._types import Arrays, State, Tags, Weights
from ..operations import Dropout, Loss, Losses, Operations, Value


class Head(ABC):
    purpose: ClassVar[str]

    @abstractmethod
    def forward(self, ops: Operations[Value], hidden: Value, dropout: Dropout) -> Value:
        """Give the scores. ``dropout`` is the backbone's choice for hidden units."""

    def before_decoding(self, ops: Operations[Value], hidden: Value, dropout: Dropout) -> Value:
        return self.forward(ops, hidden, dropout)

    @abstractmethod
    def loss(self, losses: Losses[Loss]) -> Loss:
        """Choose what it is trained on."""

    @abstractmethod
    def description(self) -> State:
        """Give its part of an estimator's ``network_``."""


@dataclass(frozen=True)
class TagTargets:
    """What a tagger is trained towards, for tokens laid end to end."""

    ids: np.ndarray  # each token's tag, or its row of ``choices``
    choices: np.ndarray | None = None  # with partial labels: (n_rows, n_tags), true where allowed
    inputs: Arrays = field(default_factory=dict)  # what the network is shown of the true tags
    marginals: np.ndarray | None = None  # with a teacher's probabilities: (n_tokens, n_tags)

    def take(self, tokens: np.ndarray) -> np.ndarray:
        if self.marginals is not None:
            return self.marginals[tokens].astype(np.float32)
        ids = self.ids[tokens]
        return ids if self.choices is None else self.choices[ids]


@dataclass(frozen=True)
class TaggerHead(Head):
    purpose = "tagger"

    tagset: TagSet

    @classmethod
    @abstractmethod
    def restore(cls, description: State, tagset: TagSet) -> Self:
        """Make it from a fitted ``network_``, or from a tagger's parameters."""

    @abstractmethod
    def targets(self, y: Sequence[Tags], offsets: np.ndarray, is_partial: bool) -> TagTargets:
        """``is_partial`` is for the whole corpus, so that all its batches have one form."""

    def soft_targets(self, y: Sequence[Tags], offsets: np.ndarray) -> TagTargets:
        """Give targets for tags of which some are ``SoftTags``; by default the likeliest tags."""
        return self.targets(y, offsets, is_partial=False)

    def transitions(self, weights: Weights) -> tuple[np.ndarray, np.ndarray]:
        """Give the learned scores from tag to tag and into a sentence, for decoding."""
        n_tags = len(self.tagset.tags)
        return np.zeros((n_tags, n_tags), np.float32), np.zeros(n_tags, np.float32)
