"""Batches for the classifiers, where a sample has one label."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ..._encoding.grid import PADDING, grid_inputs, one_sentence_a_row
from ..._encoding.tokens import EncodedTokens
from ..._utils.bags import Bags
from ..._utils.types import Arrays
from ..device import automatic_batches
from . import Batch
from .word_dropout import WordDropout

LONGEST_TEXT = 20_000
# Texts are sorted by length within this many batches, so that little is padding.
_POOL = 16


class BatchSize(NamedTuple):
    """The number of samples in a batch, as asked for or as ``"auto"`` chose it."""

    n_samples: float
    is_automatic: bool  # whether a GPU may have larger batches

    def n_batches(self, n_samples: int) -> float:
        n_batches = max(1, n_samples / self.n_samples)
        return automatic_batches(n_batches) if self.is_automatic else n_batches


class SampleTargets(NamedTuple):
    """Each sample's target, and its weight in the loss."""

    targets: np.ndarray
    weights: np.ndarray

    def batch(self, inputs: Arrays, rows: np.ndarray, done: float) -> Batch:
        weights = self.weights[rows].astype(np.float32)
        arrays = inputs | {"targets": self.targets[rows], "weights": weights}
        return Batch(arrays, float(weights.sum()), done)


@dataclass
class RowBatches:
    """Batches of a matrix's rows. A sparse one (``Bags``) is scaled here, and gets dropout."""

    matrix: Bags | np.ndarray
    scale: float
    dropout: float
    labels: SampleTargets
    size: BatchSize
    rng: np.random.Generator

    def __call__(self, n_passes_done: int) -> Iterator[Batch]:
        order = self.rng.permutation(len(self.labels.targets))
        groups = np.array_split(order, int(np.ceil(self.size.n_batches(len(order)))))
        for index, rows in enumerate(groups, 1):
            yield self.labels.batch(self._inputs(rows), rows, index / len(groups))

    def _inputs(self, rows: np.ndarray) -> Arrays:
        """Give the Keras inputs of some rows."""
        if not isinstance(self.matrix, Bags):
            return {"features": self.matrix[rows]}
        # All samples share one row of the model's inputs, so none is padded.
        bags = self.matrix[rows]
        kept = self.rng.random(len(bags.ids), np.float32) >= self.dropout
        sample_of_value = np.arange(len(rows), dtype=np.int32).repeat(bags.sizes)
        scale = np.float32(self.scale / (1 - self.dropout))
        return {
            "features": bags.ids[None, kept],
            "features_weights": bags.weights[None, kept] * scale,
            "features_positions": sample_of_value[None, kept],
            "mask": np.ones((1, len(rows)), bool),
        }


def _in_pieces(tokens: EncodedTokens, labels: SampleTargets) -> tuple[EncodedTokens, SampleTargets]:
    """Cut texts over ``LONGEST_TEXT`` into equal pieces, which share their label and weight."""
    lengths = np.diff(tokens.offsets)
    n_pieces = np.maximum(np.ceil(lengths / LONGEST_TEXT).astype(int), 1)
    texts = np.arange(len(lengths)).repeat(n_pieces)
    ranks = np.arange(len(texts)) - np.searchsorted(texts, texts)
    starts = tokens.offsets[texts] + lengths[texts] * ranks // n_pieces[texts]
    pieces = replace(tokens, offsets=np.append(starts, tokens.offsets[-1]))
    return pieces, SampleTargets(labels.targets[texts], (labels.weights / n_pieces)[texts])


class TextBatches:
    """Batches of texts of similar lengths, with one text a row."""

    def __init__(
        self,
        tokens: EncodedTokens,
        labels: SampleTargets,
        word_dropout: WordDropout,
        size: BatchSize,
        rng: np.random.Generator,
    ) -> None:
        self._tokens, self._labels = _in_pieces(tokens, labels)
        self._lengths = np.diff(self._tokens.offsets)
        self._word_dropout = word_dropout
        self._size = size
        self._rng = rng

    def __call__(self, n_passes_done: int) -> Iterator[Batch]:
        groups = list(self._groups())
        self._rng.shuffle(groups)
        for index, rows in enumerate(groups, 1):
            grid = one_sentence_a_row(self._tokens.offsets, rows)
            mask = grid != PADDING
            encoded = self._word_dropout(self._tokens.take(grid[mask]), self._rng)
            yield self._labels.batch(grid_inputs(encoded, mask), rows, index / len(groups))

    def _groups(self) -> Iterator[np.ndarray]:
        """Give each batch's text indices: shuffled, then sorted by length within a pool."""
        lengths = self._lengths
        size = int(np.ceil(len(lengths) / np.ceil(self._size.n_batches(len(lengths)))))
        # Length can tell the class, so a small corpus is not sorted, or batches would never mix.
        pool_size = size * np.clip(len(lengths) // size // 8, 1, _POOL)
        order = self._rng.permutation(len(lengths))
        for start in range(0, len(order), pool_size):
            waiting = order[start : start + pool_size]
            waiting = waiting[np.argsort(-lengths[waiting], kind="stable")]
            while len(waiting):
                fitting = max(1, 2 * LONGEST_TEXT // max(lengths[waiting[0]], 1))
                group, waiting = np.split(waiting, [min(size, fitting)])
                yield group
