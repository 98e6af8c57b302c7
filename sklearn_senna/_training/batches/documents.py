"""Batches in which the sentences of a document stay together."""

from collections.abc import Iterator

import numpy as np

from ..._encoding.context import GROUP_INPUTS, SAME_DOCUMENT, renumbered
from ..._encoding.inputs import Encoded
from . import Batch
from .sentences import SentenceBatches, one_grid

# A document is cut into pieces if it has more tokens than both this and an average batch.
_PIECE = 512
# This share of documents is shown as lone sentences, so that the network can tag those too.
_TAKEN_APART = 0.15


class DocumentBatches(SentenceBatches):
    """Batches of whole documents, or of long pieces of them, for ``context="document"``."""

    def __iter__(self) -> Iterator[Batch]:
        """Give one pass over the shuffled pieces, in batches of about ``size`` tokens."""
        size = self._lengths.sum() / self.n_batches
        pieces = list(self._pieces(max(size, _PIECE)))
        self.rng.shuffle(pieces)
        sizes = np.array([self._lengths[piece].sum() for piece in pieces])
        # With the pieces laid end to end, each goes to the batch in which its middle falls.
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
        """Give the tokens' inputs, with a random share of documents shown as lone sentences.

        ``indices`` are the batch's tokens. Each of ``GROUP_INPUTS`` gives one number to tokens
        that share context: those of a document, or the uses of one word in a document.
        """
        encoded = super()._inputs(indices)
        documents = renumbered(np.asarray(encoded[SAME_DOCUMENT]))
        is_apart = self.rng.random(documents.max() + 1)[documents] < _TAKEN_APART
        # Each token's sentence, numbered from 1, or 0 where its document stays whole.
        sentences = np.searchsorted(self.tokens.offsets, indices, side="right") * is_apart
        # Give each pair of such a number and a group its own number, which splits the groups.
        for name in GROUP_INPUTS:
            encoded[name] = sentences * (len(indices) + 1) + renumbered(np.asarray(encoded[name]))
        return encoded
