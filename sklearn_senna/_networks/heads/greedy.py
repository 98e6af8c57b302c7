"""Scores that depend on the tags before each token: a maximum-entropy Markov model."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from ..._encoding.tagset import TagSet
from ..._utils.types import State, Tags
from ..operations import Dropout, Ids, Loss, Losses, Operations, Table, Value
from .base import TaggerHead, TagTargets

_TAG_WIDTH = 16
_PREVIOUS_TAGS = "previous_tags"


@dataclass(frozen=True)
class GreedyHead(TaggerHead):
    """Scores a token from its window and the tags before it. ``_runtime.beam`` decodes it."""

    n_previous: int
    n_units: int
    activation: str

    @classmethod
    def restore(cls, description: State, tagset: TagSet) -> Self:
        (n_units,) = description["hidden_layer_sizes"]
        return cls(tagset, int(description["n_tags"]), n_units, description["activation"])

    def forward(self, ops: Operations[Value], hidden: Value, dropout: Dropout) -> Value:
        n_tags = len(self.tagset.tags)
        table = Table("tag_table", n_tags + 1, _TAG_WIDTH)  # the last row is before the sentence
        ids = Ids(_PREVIOUS_TAGS, (None, self.n_previous))
        tags = ops.dropout(ops.lookup(table, ids, range(self.n_previous)), Dropout())
        hidden = ops.add(hidden, ops.dense("history", tags, self.n_units, bias=False))
        hidden = ops.dropout(ops.activate(hidden, self.activation), dropout)
        return ops.dense("scores", hidden, n_tags, is_output=True)

    def before_decoding(self, ops: Operations[Value], hidden: Value, dropout: Dropout) -> Value:
        """Give the window's units. The search adds the earlier tags as it chooses them."""
        return hidden

    def targets(self, y: Sequence[Tags], offsets: np.ndarray, is_partial: bool) -> TagTargets:
        """Encode the tags, and as an input the true tags before each token."""
        if is_partial:
            raise ValueError(
                "GreedyTagger learns from the true tags before each token, so it needs them all. "
                "Use SennaTagger for partly labelled sentences."
            )
        tags = self.tagset.encode(y)
        earlier = np.arange(len(tags))[:, None] - np.arange(1, self.n_previous + 1)
        is_inside = earlier >= np.repeat(offsets[:-1], np.diff(offsets))[:, None]
        previous = np.where(is_inside, tags[earlier.clip(0)], np.int32(len(self.tagset.tags)))
        return TagTargets(tags, inputs={_PREVIOUS_TAGS: previous})

    def loss(self, losses: Losses[Loss]) -> Loss:
        return losses.softmax()

    def description(self) -> State:
        return {"n_tags": self.n_previous}
