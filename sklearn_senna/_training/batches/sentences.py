"""Pack sentences into batches of one shape, which waste little on padding.

Sentence ``i`` is tokens ``offsets[i]:offsets[i + 1]``. A "grid" is a (rows, width) array of token
indices, with several sentences in a row and ``PADDING`` between them.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..._encoding.grid import PADDING, grid_inputs, spread
from ..._encoding.inputs import Encoded
from ..._encoding.tokens import EncodedTokens
from ..._networks.heads import TagTargets
from ..._utils.types import Arrays
from . import Batch
from .word_dropout import WordDropout

_WIDEST_ROW = 512  # tokens; a longer sentence is cut, or gets a batch to itself
_PIECE = 200  # tokens in each piece of a sentence that is cut


def pack_rows(lengths: list[int], order: list[int], width: int, gap: int) -> list[list[int]]:
    """Fill rows with the sentences in ``order``, ``gap`` positions apart.

    Where the next sentence does not fit, the longest one that does ends the row.
    """
    by_length: list[list[int]] = [[] for _ in range(width + 1)]
    for sentence in order:
        by_length[lengths[sentence]].append(sentence)
    is_placed = bytearray(len(lengths))
    rows: list[list[int]] = []
    room = 0

    def place(sentence: int) -> None:
        nonlocal room
        is_placed[sentence] = True
        rows[-1].append(sentence)
        room -= lengths[sentence] + gap

    def fill_row() -> None:
        length = room
        while length > 0:
            if not by_length[length]:
                length -= 1
            elif not is_placed[filler := by_length[length].pop()]:
                place(filler)
                length = min(length, room)

    for sentence in order:
        if is_placed[sentence]:
            continue
        if lengths[sentence] > room:
            fill_row()
            rows.append([])
            room = width
        place(sentence)
    return rows


def cut_long_sentences(
    offsets: np.ndarray, weights: np.ndarray, could_start: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Give the offsets and weights of pieces, cut before tokens that could start a sentence.

    Where samples are whole documents this gives many more updates, in bounded memory, for the
    price of a few windows that see padding in place of a word.
    """
    places, cuts = np.append(np.flatnonzero(could_start), offsets[-1]), [offsets]
    for sentence in np.flatnonzero(np.diff(offsets) > _WIDEST_ROW):
        start, end = offsets[sentence : sentence + 2]
        wanted = np.linspace(start, end, (end - start) // _PIECE + 1)
        cuts.append(places[np.searchsorted(places, wanted)])
    pieces = np.unique(np.concatenate(cuts))
    return pieces, weights[np.searchsorted(offsets, pieces[:-1], side="right") - 1]


def packed_grid(
    offsets: np.ndarray, rows: list[list[int]], shape: tuple[int, int], gap: int
) -> np.ndarray:
    """Give a grid of token indices, for rows of sentences as ``pack_rows`` gives them."""
    grid = np.full(shape, PADDING)
    for line, sentences in zip(grid, rows, strict=False):
        position = 0
        for sentence in sentences:
            start, end = offsets[sentence : sentence + 2].tolist()
            line[position : position + end - start] = np.arange(start, end)
            position += end - start + gap
    return grid


def one_grid(offsets: np.ndarray, sentences: np.ndarray, gap: int) -> np.ndarray:
    """Pack some sentences into as many rows as they need."""
    lengths = offsets[sentences + 1] - offsets[sentences]
    width = 32 * (int(lengths.max()) // 32 + 1)
    order = np.argsort(-lengths, kind="stable")[: np.count_nonzero(lengths)]
    rows = [
        sentences[row].tolist() for row in pack_rows(lengths.tolist(), order.tolist(), width, gap)
    ]
    return packed_grid(offsets, rows, (len(rows), width), gap)


@dataclass
class SentenceBatches:
    """A tagger's batches. Iterating gives one shuffled pass, in about ``n_batches`` batches."""

    tokens: EncodedTokens
    targets: TagTargets
    weights: np.ndarray  # (n_sentences,)
    n_batches: float
    gap: int  # padding between neighbours, enough that no window sees across it
    word_dropout: WordDropout
    rng: np.random.Generator

    def __post_init__(self) -> None:
        self._lengths = np.diff(self.tokens.offsets)
        self._token_weights = np.repeat(self.weights.astype(np.float32), self._lengths)
        fitting = self._lengths[self._lengths <= _WIDEST_ROW]
        # Short rows make short CRF loops, but each sentence must fit in one.
        self._width = int(fitting.max(initial=32))
        positions = int((fitting + self.gap).sum() / self.n_batches)
        self._n_rows = max(1, positions // self._width)
        self._width = 8 * math.ceil(max(self._width, positions // self._n_rows) / 8)

    def __iter__(self) -> Iterator[Batch]:
        order = self.rng.permutation(len(self._lengths))
        too_long = self._lengths[order] > self._width
        rows = pack_rows(self._lengths.tolist(), order[~too_long].tolist(), self._width, self.gap)
        self.rng.shuffle(rows)
        groups = [rows[start : start + self._n_rows] for start in range(0, len(rows), self._n_rows)]
        groups += [[[sentence]] for sentence in order[too_long].tolist()]
        self.rng.shuffle(groups)
        for index, group in enumerate(groups):
            arrays = self._arrays(self._grid(group))
            yield Batch(arrays, float(arrays["weights"].sum()), (index + 1) / len(groups))

    def _grid(self, rows: list[list[int]]) -> np.ndarray:
        """Give one batch's grid of token indices."""
        # The CRF's loop is compiled for each shape, so overlong sentences come in few widths.
        length = int(self._lengths[rows[0][0]])
        shape = self._n_rows, self._width
        if length > self._width:
            shape = 1, 2 ** length.bit_length()
        return packed_grid(self.tokens.offsets, rows, shape, self.gap)

    def _inputs(self, indices: np.ndarray) -> Encoded:
        return self.word_dropout(self.tokens.take(indices), self.rng)

    def _arrays(self, grid: np.ndarray) -> Arrays:
        """Give the inputs, targets and weights of the tokens in a grid."""
        mask = grid != PADDING
        indices = grid[mask]
        return {
            **grid_inputs(self._inputs(indices), mask),
            **self.targets.in_batch(indices, mask, self.rng),
            "weights": spread(self._token_weights[indices], mask),
        }
