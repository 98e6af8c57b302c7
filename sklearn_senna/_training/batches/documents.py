"""Batches in which the sentences of a document stay together."""

from collections.abc import Iterator

import numpy as np

from ..._encoding.context import GROUP_INPUTS, SAME_DOCUMENT, renumbered
from ..._encoding.inputs import Encoded
from . import Batch
from .sentences import SentenceBatches, one_grid

# A longer document is learned from in pieces, unless a batch is larger.
_PIECE = 512
# This share of documents is shown as lone sentences, so that the network can tag those too.
_TAKEN_APART = 0.15


class DocumentBatches(SentenceBatches):
    """Batches of whole documents, or of long pieces of them, for ``context="document"``."""

    def __iter__(self) -> Iterator[Batch]:
        size = self._lengths.sum() / self.n_batches
        pieces = list(self._pieces(max(size, _PIECE)))
        self.rng.shuffle(pieces)
        sizes = np.array([self._lengths[piece].sum() for piece in pieces])
        numbers = (sizes.cumsum() - sizes / 2) // size
        groups = np.split(np.arange(len(pieces)), np.flatnonzero(np.diff(numbers)) + 1)
        for index, group in enumerate(groups, 1):
            sentences = np.concatenate([pieces[member] for member in group])
            arrays = self._arrays(one_grid(self.tokens.offsets, sentences, self.gap))
            yield Batch(arrays, float(arrays["weights"].sum()), index / len(groups))

    def _pieces(self, n_tokens: float) -> Iterator[np.ndarray]:
        """Give each document's sentence indices, in runs of at most about ``n_tokens``."""
        documents = np.asarray(self.tokens.by_token[SAME_DOCUMENT])[self.tokens.offsets[:-1]]
        order = np.argsort(documents, kind="stable")
        for sentences in np.split(order, np.flatnonzero(np.diff(documents[order])) + 1):
            n_pieces = np.ceil(self._lengths[sentences].sum() / n_tokens)
            yield from np.array_split(sentences, min(int(n_pieces), len(sentences)))

    def _inputs(self, indices: np.ndarray) -> Encoded:
        """Give the tokens' inputs, with some documents split into one group a sentence."""
        encoded = super()._inputs(indices)
        documents = renumbered(np.asarray(encoded[SAME_DOCUMENT]))
        is_apart = self.rng.random(documents.max() + 1)[documents] < _TAKEN_APART
        sentences = np.searchsorted(self.tokens.offsets, indices, side="right") * is_apart
        for name in GROUP_INPUTS:
            encoded[name] = sentences * (len(indices) + 1) + renumbered(np.asarray(encoded[name]))
        return encoded
