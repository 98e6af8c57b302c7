"""A score for each tag of each token, and learned transitions between tags."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from ..._encoding.soft import SoftTags
from ..._encoding.tagset import TagSet
from ..._utils.types import State, Tags, Weights
from ..operations import Dropout, Loss, Losses, Operations, Value
from .base import TaggerHead, TagTargets


@dataclass(frozen=True)
class ChainHead(TaggerHead):
    """A linear-chain CRF over the tags, which Viterbi decodes along the legal paths."""

    sentence_mean: bool  # whether the mean over a sentence adds to each token's scores
    likelihood: str  # "sentence" trains on the CRF's loss, any other on a softmax at each token

    @classmethod
    def restore(cls, description: State, tagset: TagSet) -> Self:
        sentence_mean = bool(description.get("sentence_mean"))
        return cls(tagset, sentence_mean, description.get("likelihood", "sentence"))

    def forward(self, ops: Operations[Value], hidden: Value, dropout: Dropout) -> Value:
        n_tags = len(self.tagset.tags)
        hidden = ops.dropout(hidden, dropout)
        scores = ops.dense("scores", hidden, n_tags, is_output=True)
        if self.sentence_mean:
            shifts = ops.dense("mean_scores", hidden, n_tags, bias=False, is_output=True)
            scores = ops.add(scores, ops.sentence_mean(shifts))
        return ops.crf("crf", scores, self.tagset.legal_transitions())

    def targets(self, y: Sequence[Tags], offsets: np.ndarray, is_partial: bool) -> TagTargets:
        if is_partial:
            return TagTargets(*self.tagset.choices(y))
        return TagTargets(self.tagset.encode(y))

    def soft_targets(self, y: Sequence[Tags], offsets: np.ndarray) -> TagTargets:
        """Give a teacher's marginals where a sentence has them, and certain tags elsewhere."""
        ids, tags = self.tagset.encode(y), self.tagset.tags
        marginals = np.zeros((len(ids), len(tags)), np.float16)
        marginals[np.arange(len(ids)), ids] = 1
        tag_ids = {tag: index for index, tag in enumerate(tags)}
        for given, start in zip(y, offsets.tolist(), strict=False):
            if isinstance(given, SoftTags):
                rows = marginals[start : start + len(given)]
                rows[:] = 0
                # A label that the teacher never chose is not among the tags, and is left out.
                is_known = [name in tag_ids for name in given.names]
                columns = [tag_ids[name] for name in given.names if name in tag_ids]
                rows[:, columns] = given.marginals[:, is_known]
        marginals /= marginals.sum(axis=1, keepdims=True)
        return TagTargets(ids, marginals=marginals)

    def loss(self, losses: Losses[Loss]) -> Loss:
        return losses.paths("crf") if self.likelihood == "sentence" else losses.softmax()

    def transitions(self, weights: Weights) -> tuple[np.ndarray, np.ndarray]:
        return weights["crf/transitions"], weights["crf/start"]

    def description(self) -> State:
        return {"sentence_mean": self.sentence_mean}
