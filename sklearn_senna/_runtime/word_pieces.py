"""Split words into their pieces in one compiled pass, for a tokenizer like BERT's.

It repeats ``vectors._pieces`` for plain words, of ASCII letters and digits, which are nearly all.
A piece is named by its row in the table of vectors. Word ``i`` is ``codes[starts[i]:ends[i]]``.
"""

import numpy as np

from ..vectors._pieces import LONGEST_ACRONYM, LONGEST_PLAIN_WORD, Pieces
from .jit import kernel
from .keys import SECRET, as_key, joined, keys_of, next_hash

_HASH_SIGN = ord("#")


@kernel
def _split(
    secret: np.uint64,
    codes: np.ndarray,
    starts: np.ndarray,
    ends: np.ndarray,
    keys: np.ndarray,
    slots: np.ndarray,
    rows: np.ndarray,
    sizes: np.ndarray,
) -> None:
    """Write the rows of each word's pieces, longest match first, and their number in ``sizes``.

    ``slots`` is an open-addressed table of rows, whose hashes are ``keys``. A word that the pieces
    cannot spell has the size 0.
    """
    n_found, last = 0, len(slots) - 1
    for word in range(len(starts)):
        start, first, state = starts[word], n_found, secret
        while start < ends[word]:
            stop = start
            for offset in range(start, ends[word]):
                state = next_hash(secret, state, codes[offset])
                slot = (as_key(state) >> 1) & last
                while slots[slot] >= 0 and keys[slots[slot]] != as_key(state):
                    slot = (slot + 1) & last
                if slots[slot] >= 0:
                    rows[n_found], stop = slots[slot], offset + 1
            if stop == start:
                n_found = first
                break
            start, n_found = stop, n_found + 1
            state = next_hash(secret, next_hash(secret, secret, _HASH_SIGN), _HASH_SIGN)  # "##"
        sizes[word] = n_found - first


class PlainPieces:
    """Splits plain words into a tokenizer's pieces."""

    def __init__(self, pieces: Pieces) -> None:
        assert pieces.fold is not None
        self._fold, self._keys = pieces.fold, keys_of(pieces.by_row)
        slots = [-1] * 2 ** (4 * len(self._keys)).bit_length()
        for row, slot in enumerate(((self._keys >> 1) & (len(slots) - 1)).tolist()):
            while slots[slot] >= 0:
                slot = (slot + 1) % len(slots)
            slots[slot] = row
        self._slots = np.array(slots, np.int32)

    def __call__(self, words: list[str]) -> tuple[np.ndarray, np.ndarray]:
        """Give the rows of all the pieces, and each word's number of them: 0 if it is not plain."""
        plain = [
            self._fold(word)
            if word.isalnum() and word.isascii() and len(word) <= _longest(word)
            else ""
            for word in words
        ]
        text = joined(plain)
        rows, sizes = np.empty(len(text.codes), np.int64), np.empty(len(words), np.int64)
        _split(SECRET, text.codes, text.starts, text.ends, self._keys, self._slots, rows, sizes)
        return rows[: sizes.sum()], sizes


def _longest(word: str) -> int:
    """Give the longest that a word may be and be plain. Long ones in capitals may be recased."""
    return LONGEST_ACRONYM if word.isupper() else LONGEST_PLAIN_WORD
