"""A bounded cache of what a network computes once for each word type."""

import threading
import time
from collections.abc import Callable, Sequence
from weakref import WeakValueDictionary

import numpy as np

from .._encoding.sentences import Word
from .._encoding.text_words import TextWords
from .jit import kernel
from .keys import keys_of
from .lanes import aligned

CACHE_BYTES = 64 * 2**20
_MOST_ROWS = 2**18
_KEPT_SHARE = 1 / 2  # of a full table's rows; the most used stay
_SLOTS_A_ROW = 2
_PATIENCE = 0.2  # seconds to wait for other threads to finish with a full table


@kernel
def _find(
    keys: np.ndarray,
    slots: np.ndarray,
    uses: np.ndarray,
    next_row: int,
    rows: np.ndarray,
    firsts: np.ndarray,
) -> int:
    """Write each key's row into ``rows``; give the number of new keys, or -1 if they do not fit.

    ``slots`` is an open-addressed table of (key, row). ``firsts`` gets the index of each new key's
    first use. A key whose row has no uses counts as new: the thread that took that row has not
    written it yet, and may fail.
    """
    last, n_new = np.uint64(len(slots) - 1), 0
    for word in range(len(keys)):
        key = keys[word]
        slot = np.uint64(key >> 1) & last
        while slots[slot, 0] != key and slots[slot, 0] != 0:
            slot = (slot + np.uint64(1)) & last
        row = slots[slot, 1]
        if slots[slot, 0] == 0 or (row < next_row and uses[row] == 0):
            if next_row + n_new == len(uses):
                return -1
            row = next_row + n_new
            slots[slot, 0], slots[slot, 1], firsts[n_new] = key, row, word
            n_new += 1
        elif row < next_row:
            uses[row] += 1
        rows[word] = row
    return n_new


class _Table:
    """Rows of ``values``, each with its word's key and a count of its uses."""

    def __init__(self, values: np.ndarray) -> None:
        self.values = values
        self.keys, self.uses = np.zeros(len(values), np.int64), np.zeros(len(values), np.int64)
        self._slots = np.zeros((2 ** (_SLOTS_A_ROW * len(values)).bit_length(), 2), np.int64)
        self._n_taken = 0
        # The views of ``values`` that callers still hold.
        self._lent: WeakValueDictionary[int, np.ndarray] = WeakValueDictionary()

    def take_rows(self, keys: np.ndarray) -> tuple[np.ndarray, np.ndarray, slice] | None:
        """Give each key's row, each new key's first index, and the new rows; None if full."""
        rows, firsts = np.empty(len(keys), np.int32), np.empty(len(keys), np.int64)
        # The table counts as full meanwhile, so that Ctrl-C here cannot leave a row with two words.
        start, self._n_taken = self._n_taken, len(self.values)
        if (n_new := _find(keys, self._slots, self.uses, start, rows, firsts)) < 0:
            return None
        self._n_taken = start + n_new
        return rows, firsts[:n_new], slice(start, self._n_taken)

    def lend(self) -> np.ndarray:
        """Give a view of the values. While it lives, ``renewed`` does not overwrite them."""
        view = self.values[:]
        self._lent[id(view)] = view
        return view

    def renewed(self, n_rows: int, n_wanted: int) -> "_Table":
        """Give a table with the most used rows of this one, and room for ``n_wanted`` more.

        Fresh memory costs more than computing a row does, so the new table takes over this one's
        array if no other thread still reads it.
        """
        deadline = time.monotonic() + _PATIENCE
        while self._lent and time.monotonic() < deadline:
            time.sleep(_PATIENCE / 1000)
        is_free = not self._lent and n_rows == len(self.values)
        n_kept = min(int(_KEPT_SHARE * n_rows), n_rows - n_wanted, np.count_nonzero(self.uses))
        kept = np.argsort(-self.uses, kind="stable")[:n_kept]
        kept = kept[np.unique(self.keys[kept], return_index=True)[1]]  # threads may repeat a key
        sources = np.arange(len(kept))  # each new row's old row; most stay where they are
        holes = np.setdiff1d(sources, kept, assume_unique=True)
        sources[holes] = kept[kept >= len(kept)]
        table = _Table(self.values if is_free else aligned(n_rows, self.values.shape[1]))
        table.take_rows(self.keys[sources])
        table.keys[: len(kept)] = self.keys[sources]
        table.uses[: len(kept)] = (self.uses[sources] + 1) // 2  # so that old uses count less
        if is_free:
            self.uses[:] = 0  # so that after Ctrl-C this table trusts no overwritten row
        moved = holes if is_free else np.arange(len(kept))
        for first in range(0, len(moved), 256):  # a few at a time need no fresh memory
            block = moved[first : first + 256]
            table.values[block] = self.values[sources[block]]
        return table


class TypeCache:
    """Maps words to rows of a table. When that is full, only the most used rows stay.

    ``fill(words, out)`` writes the rows of new words. Threads take turns to find rows, but fill
    and read them at the same time: no row changes while a caller holds the table.
    """

    def __init__(
        self, fill: Callable[[list[Word], np.ndarray], None], row_size: int, n_bytes: int
    ) -> None:
        self.capacity = min(n_bytes // (4 * row_size), _MOST_ROWS)
        self._fill = fill
        self._lock = threading.Lock()
        self._table = _Table(aligned(0, row_size))

    def __len__(self) -> int:
        return int(np.count_nonzero(self._table.uses))

    def lookup(self, words: Sequence[Word]) -> tuple[np.ndarray, np.ndarray]:
        """Give a table and each word's row in it."""
        keys = keys_of(words)
        with self._lock:
            while (found := self._table.take_rows(keys)) is None:
                # The system backs only the pages that are written, so an empty table is free.
                n_types = len(np.unique(keys))
                self._table = self._table.renewed(max(self.capacity, n_types), n_types)
            table, values = self._table, self._table.lend()
        rows, firsts, new = found
        if len(firsts):
            self._fill(_words_at(words, firsts), values[new])
            table.keys[new] = keys[firsts]
            table.uses[new] = 1
        return values, rows


def _words_at(words: Sequence[Word], indices: np.ndarray) -> list[Word]:
    if isinstance(words, TextWords):
        return list(words.part(indices))
    return [words[index] for index in indices.tolist()]
