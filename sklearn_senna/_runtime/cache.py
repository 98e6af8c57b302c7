"""A bounded cache of what a network computes once for each word type."""

import threading
from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import count, islice

import numpy as np

from .._encoding.sentences import Word
from .lanes import aligned

CACHE_BYTES = 64 * 2**20
# The words themselves are kept too, so they have a budget of their own.
_CACHE_CHARACTERS = 2**22


class TypeCache:
    """Maps words to rows of a table, and starts a new table when that one is full.

    ``fill(words, out)`` writes the rows of new words. Lookups take turns. A row is never changed,
    so threads read rows at the same time, and one that holds an old table can finish with it.
    """

    _table: np.ndarray
    _n_filled: int
    _characters: int

    def __init__(
        self, fill: Callable[[list[Word], np.ndarray], None], row_size: int, least_rows: int
    ) -> None:
        self.capacity = max(CACHE_BYTES // (4 * row_size), least_rows)
        self._fill = fill
        self._row_size = row_size
        self._lock = threading.Lock()
        self._start_over(0)

    def __len__(self) -> int:
        return self._n_filled

    def lookup(self, words: Sequence[Word]) -> tuple[np.ndarray, np.ndarray]:
        """Give a table and each word's row in it, for at most ``least_rows`` different words."""
        with self._lock:
            # After a failed or interrupted fill, some words have a row that was never written.
            if len(self._rows) != self._n_filled or self._characters > _CACHE_CHARACTERS:
                self._start_over(self.capacity)
            found = np.fromiter(map(self._rows.__getitem__, words), np.int32, len(words))
            if len(self._rows) > len(self._table):
                self._start_over(self.capacity)
                found = np.fromiter(map(self._rows.__getitem__, words), np.int32, len(words))
            if (end := len(self._rows)) > self._n_filled:
                new = list(islice(reversed(self._rows), end - self._n_filled))[::-1]
                self._fill(new, self._table[self._n_filled : end])
                self._characters += sum(map(len, filter(None, new)))
                self._n_filled = end
            return self._table, found

    def _start_over(self, n_rows: int) -> None:
        self._n_filled, self._characters = -1, 0  # matches no rows, should this be interrupted
        # Looking a new word up gives it the next row, so the words are walked only once.
        self._rows: dict[Word, int] = defaultdict(count().__next__)
        # The system backs only the pages that are written, so an empty table is free.
        self._table = aligned(n_rows, self._row_size)
        self._n_filled = 0
