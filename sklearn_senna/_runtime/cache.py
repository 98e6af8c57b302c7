"""A bounded cache of what a network computes once for each word type."""

import threading
from collections.abc import Callable, Sequence
from itertools import filterfalse
from typing import Any

import numpy as np

from .lanes import aligned

CACHE_BYTES = 64 * 2**20
# The words themselves are kept too, so they have a budget of their own.
_CACHE_CHARACTERS = 2**22


class TypeCache:
    """Maps words to rows of a table, and starts a new table when that one is full.

    ``fill(words, out)`` writes the rows of new words. A row is written before its word is
    published and is never changed, so a thread that finds all its words needs no lock, and one
    that holds an old table can finish with it.
    """

    def __init__(
        self, fill: Callable[[list[Any], np.ndarray], None], row_size: int, least_rows: int
    ) -> None:
        self.capacity = max(CACHE_BYTES // (4 * row_size), least_rows)
        self._fill = fill
        self._row_size = row_size
        self._lock = threading.Lock()
        self._characters = 0
        self._current: tuple[dict[Any, int], np.ndarray] = {}, np.empty((0, row_size), np.float32)

    def __len__(self) -> int:
        return len(self._current[0])

    def lookup(self, words: Sequence[Any]) -> tuple[np.ndarray, np.ndarray]:
        """Give a table and each word's row in it, for at most ``least_rows`` different words."""
        rows, table = self._current
        try:
            return table, np.fromiter(map(rows.__getitem__, words), np.int32, len(words))
        except KeyError:
            del rows, table  # so that a full table can be freed before the next is filled
        rows, table = self._add(words)
        return table, np.fromiter(map(rows.__getitem__, words), np.int32, len(words))

    def _add(self, words: Sequence[Any]) -> tuple[dict[Any, int], np.ndarray]:
        with self._lock:
            rows, table = self._current
            new = list(dict.fromkeys(filterfalse(rows.__contains__, words)))
            if len(rows) + len(new) > len(table) or self._characters > _CACHE_CHARACTERS:
                # The system backs only the pages that are written, so an empty table is free.
                rows, table = {}, aligned(self.capacity, self._row_size)
                self._current, self._characters, new = (rows, table), 0, list(dict.fromkeys(words))
            if new:
                start, end = len(rows), len(rows) + len(new)
                self._fill(new, table[start:end])
                self._characters += sum(map(len, filter(None, new)))
                rows.update(zip(new, range(start, end), strict=True))
            return rows, table
