"""From the scores of any tagger to the caller's tags and their probabilities."""

from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from .._encoding.sentences import Tokens
from .._encoding.tagset import TagSet
from .._runtime.decoding import FORBIDDEN, Chain, marginals, viterbi


class Scored(NamedTuple):
    """Some neighbouring sentences."""

    numbers: range
    tokens: Tokens
    offsets: np.ndarray
    scores: np.ndarray  # (n_tokens, n_tags)
    path: np.ndarray | None = None  # where the tagger has chosen one itself


def legal_chain(tagset: TagSet, transitions: Any = 0, start: Any = 0) -> Chain:
    moves = zip(tagset.legal_moves(), (transitions, start, 0), strict=True)
    return Chain(*(np.where(legal, np.float32(score), FORBIDDEN) for legal, score in moves))


class Decoder:
    def __init__(self, tagset: TagSet, chain: Chain) -> None:
        self.tagset = tagset
        self.chain = chain
        self._class_after = tagset.class_after()

    def scored(self, X: Any, engine: str) -> Iterator[Scored]:
        raise NotImplementedError

    @cached_property
    def same_tags(self) -> np.ndarray:
        """Makes ``viterbi`` give tags as the network numbers them, not classes."""
        return np.tile(
            np.arange(len(self.tagset.tags), dtype=np.int32), (len(self._class_after), 1)
        )

    def path(self, chunk: Scored) -> np.ndarray:
        """Give each token's place in ``tagset.tags``. It may overwrite the scores."""
        if chunk.path is not None:
            return chunk.path
        return viterbi(chunk.scores, chunk.offsets, *self.chain, self.same_tags)

    def tags(self, X: Any, engine: str) -> np.ndarray:
        result = []
        for chunk in self.scored(X, engine):
            tags = self.tagset.classes.take(self._classes(chunk)).tolist()
            result += [tags[start:end] for start, end in pairwise(chunk.tokens.offsets)]
        return np.fromiter(result, object, len(result))

    def probabilities(self, X: Any, engine: str) -> list[np.ndarray]:
        is_class = self.tagset.class_of_tag[:, None] == np.arange(len(self.tagset.classes))
        result = []
        for chunk in self.scored(X, engine):
            by_class = self._tag_probabilities(chunk)
            if self.tagset.scheme is not None:
                by_class = np.minimum(by_class @ is_class, 1)
            result += [by_class[start:end] for start, end in pairwise(chunk.tokens.offsets)]
        return result

    def _tag_probabilities(self, chunk: Scored) -> np.ndarray:
        return marginals(chunk.scores, chunk.offsets, self.chain)

    def _classes(self, chunk: Scored) -> np.ndarray:
        if chunk.path is None:
            return viterbi(chunk.scores, chunk.offsets, *self.chain, self._class_after)
        previous = np.concatenate([[0], chunk.path])
        previous[chunk.offsets] = len(self.tagset.tags)
        return self._class_after[previous[:-1], chunk.path]
