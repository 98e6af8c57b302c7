"""Pack sentences into batches of one shape, which waste little padding and compile once."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.sparse import issparse

from .._encoding.grid import PADDING, grid_inputs, one_sentence_a_row, spread
from .._encoding.inputs import N_RESERVED, UNKNOWN, Encoded
from .._encoding.tokens import EncodedTokens
from .loop import Batch

_WIDEST_ROW = 512
# A value seen n times is shown as unknown at the rate _RARE / (_RARE + n): otherwise the
# unknown row is never trained, and the network leans on words that new text will not have.
_RARE = 1.0


def pack_rows(lengths: list[int], order: list[int], width: int, gap: int) -> list[list[int]]:
    """Fill rows with the sentences in ``order``, ``gap`` positions apart.

    Where the next sentence does not fit, the longest one that does ends the row.
    """
    waiting: list[list[int]] = [[] for _ in range(width + 1)]
    for sentence in order:
        waiting[lengths[sentence]].append(sentence)
    placed = bytearray(len(lengths))
    rows: list[list[int]] = []
    room = 0

    def place(sentence: int) -> int:
        placed[sentence] = True
        rows[-1].append(sentence)
        return room - lengths[sentence] - gap

    for sentence in order:
        length = room if lengths[sentence] > room and not placed[sentence] else 0
        while length > 0:
            if not waiting[length]:
                length -= 1
            elif not placed[filler := waiting[length].pop()]:
                room = place(filler)
                length = min(length, room)
        if not placed[sentence]:
            if lengths[sentence] > room:
                rows.append([])
                room = width
            room = place(sentence)
    return rows


@dataclass
class SentenceBatches:
    """Calling it gives one epoch's batches, about ``n_batches`` of them."""

    tokens: EncodedTokens
    tags: np.ndarray  # (n_tokens,)
    weights: np.ndarray  # (n_sentences,)
    n_batches: float
    gap: int  # padding between neighbours, enough that no window sees across it
    compiled: bool
    rng: np.random.Generator

    def __post_init__(self) -> None:
        self._lengths = np.diff(self.tokens.offsets)
        self._token_weights = np.repeat(self.weights.astype(np.float32), self._lengths)
        fitting = self._lengths[self._lengths <= _WIDEST_ROW]
        # Short rows make short CRF loops, but each sentence must fit in one.
        self._width = int(fitting.max(initial=32))
        positions = int((fitting + self.gap).sum() / self.n_batches)
        self._n_rows = max(1, positions // self._width)
        self._width = max(self._width, positions // self._n_rows)
        self._bag_room: dict[str, int] = {}
        self._unknown_rates = self._rates_by_rarity()

    def __call__(self) -> Iterator[Batch]:
        order = self.rng.permutation(len(self._lengths))
        too_long = self._lengths[order] > self._width
        rows = pack_rows(self._lengths.tolist(), order[~too_long].tolist(), self._width, self.gap)
        self.rng.shuffle(rows)
        groups = [rows[start : start + self._n_rows] for start in range(0, len(rows), self._n_rows)]
        groups += [[[sentence]] for sentence in order[too_long].tolist()]
        self.rng.shuffle(groups)
        for index, group in enumerate(groups):
            usual = self._lengths[group[0][0]] <= self._width
            if usual:
                grid = self._grid(group)
            else:
                grid = one_sentence_a_row(self.tokens.offsets, np.array(group[0]))
            arrays = self._arrays(grid, self._bag_room if usual else {})
            size = float(arrays["token_weights"].sum())
            yield Batch(arrays, size, (index + 1) / len(groups), self.compiled and bool(usual))

    def _grid(self, rows: list[list[int]]) -> np.ndarray:
        grid = np.full((self._n_rows, self._width), PADDING)
        for line, sentences in zip(grid, rows, strict=False):
            position = 0
            for sentence in sentences:
                start, end = self.tokens.offsets[sentence : sentence + 2].tolist()
                line[position : position + end - start] = np.arange(start, end)
                position += end - start + self.gap
        return grid

    def _arrays(self, grid: np.ndarray, bag_room: dict[str, int]) -> dict[str, np.ndarray]:
        mask = grid != PADDING
        indices = grid[mask]
        encoded = self.tokens.take(indices)
        self._hide_rare_values(encoded)
        for name, values in encoded.items():
            if issparse(values):
                # Each new shape is compiled anew, so room grows seldom and never shrinks.
                rows = np.nonzero(mask)[0]
                needed = int(np.bincount(rows, np.diff(values.indptr)).max())
                if needed > bag_room.get(name, 0):
                    bag_room[name] = needed * 5 // 4
        return grid_inputs(encoded, mask, bag_room) | {
            "tags": spread(self.tags[indices], mask),
            "token_weights": spread(self._token_weights[indices], mask),
        }

    def _rates_by_rarity(self) -> dict[str, np.ndarray]:
        type_counts = np.bincount(self.tokens.type_ids)
        rates = {}
        for inputs, uses in ((self.tokens.by_type, type_counts), (self.tokens.by_token, None)):
            for name, values in inputs.items():
                if issparse(values):
                    each = None if uses is None else np.repeat(uses, np.diff(values.indptr))
                    counts = np.bincount(values.indices, each)
                elif values.dtype == np.int32:
                    counts = np.bincount(values, uses)
                else:
                    continue
                rates[name] = _RARE / (_RARE + counts)
                rates[name][:N_RESERVED] = 0
        return rates

    def _hide_rare_values(self, encoded: Encoded) -> None:
        for name, rates in self._unknown_rates.items():
            ids = encoded[name].indices if issparse(encoded[name]) else encoded[name]
            ids[self.rng.random(len(ids)) < rates[ids]] = UNKNOWN
