"""Base classes of heads: the output layers that score the hidden vectors of a backbone."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import ClassVar, Self

import numpy as np

from ..._encoding.grid import spread
from ..._encoding.tagset import TagSet
from ..._utils.types import Arrays, State, Tags, Weights
from ..operations import Dropout, Loss, Losses, Operations, Value


class Head(ABC):
    """A network's output layers, with the loss that trains them."""

    purpose: ClassVar[str]

    @abstractmethod
    def forward(self, ops: Operations[Value], hidden: Value, dropout: Dropout) -> Value:
        """Give the scores. ``dropout`` is the backbone's choice for hidden units."""

    def before_decoding(self, ops: Operations[Value], hidden: Value, dropout: Dropout) -> Value:
        """Give what prediction starts from, which by default is the scores."""
        return self.forward(ops, hidden, dropout)

    @abstractmethod
    def loss(self, losses: Losses[Loss]) -> Loss:
        """Give the training loss, chosen from those that ``losses`` can build."""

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
        """Give some tokens' targets: tag ids, masks of allowed tags, or a teacher's marginals."""
        if self.marginals is not None:
            return self.marginals[tokens].astype(np.float32)
        ids = self.ids[tokens]
        return ids if self.choices is None else self.choices[ids]

    def in_batch(self, tokens: np.ndarray, mask: np.ndarray, rng: np.random.Generator) -> Arrays:
        """Lay these tokens' arrays out at the true places of a (rows, positions) ``mask``."""
        inputs = {name: spread(values[tokens], mask) for name, values in self.inputs.items()}
        return inputs | {"targets": spread(self.take(tokens), mask)}

    def could_start(self, tagset: TagSet) -> np.ndarray:
        """Tell at which tokens a sentence could be cut, with a legal path on each side."""
        _, starts, ends = tagset.legal_transitions()
        ids, choices = self.ids, self.choices
        if choices is None:
            return starts[ids]
        is_free = np.all(choices, axis=1).take(ids)
        surely_opens = ~(choices & ~starts).any(axis=1)[ids]
        surely_closes = ~(choices & ~ends).any(axis=1)[ids]
        return surely_opens | (is_free & np.roll(is_free | surely_closes, 1))


@dataclass(frozen=True)
class TaggerHead(Head):
    """A head that scores the tags, or the span labels, of a ``TagSet``."""

    purpose = "tagger"
    # The backbone that architecture="auto" picks, and which of its ``Defaults`` this head changes.
    architecture: ClassVar[str] = "window"
    changed_defaults: ClassVar[State] = {}
    tagset_type: ClassVar[type[TagSet]] = TagSet

    tagset: TagSet

    @classmethod
    @abstractmethod
    def restore(cls, description: State, tagset: TagSet) -> Self:
        """Make it from a fitted ``network_``, or from a tagger's parameters."""

    @abstractmethod
    def targets(self, y: Sequence[Tags], offsets: np.ndarray, is_partial: bool) -> TagTargets:
        """Encode ``y``, whose sentence ``i`` starts at token ``offsets[i]``.

        ``is_partial`` tells whether any label in the whole corpus is None or a set of tags, so
        that all batches have one form.
        """

    def check_learnable(self) -> None:
        """Refuse, or warn of, what the training labels hold and this head cannot learn."""

    def soft_targets(self, y: Sequence[Tags], offsets: np.ndarray) -> TagTargets:
        """Encode tags that may carry a teacher's probabilities, which by default are ignored."""
        return self.targets(y, offsets, is_partial=False)

    def transitions(self, weights: Weights) -> tuple[np.ndarray, np.ndarray]:
        """Give the (n_tags, n_tags) transition scores and the (n_tags,) start scores."""
        n_tags = len(self.tagset.tags)
        return np.zeros((n_tags, n_tags), np.float32), np.zeros(n_tags, np.float32)
