"""Find words in a table of vectors in compiled code: whole, or as the pieces that BERT makes.

The table's words are hashed as they lie packed, so no string is made for any of them. A piece is
named by its row in the table. Word ``i`` is ``codes[starts[i]:ends[i]]``.
"""

import re
import string
from itertools import chain, compress
from unicodedata import category, is_normalized, ucd_3_2_0

import numpy as np

from .._encoding.text_words import TextWords
from .._utils.bags import Bags
from ..vectors import WordVectors
from ..vectors._pieces import LONGEST_PLAIN_WORD, is_in_capitals
from .jit import inlined_kernel, kernel
from .keys import SECRET, as_key, joined, keys_of, next_hash

_HASH_SIGN = ord("#")
# A plain word is one that BERT's tokenizer only folds, and cuts at punctuation. Its special tokens
# start with < or [. Letters beyond ASCII are plain only where accents are kept.
_PLAIN = rf"(?!##)[%s!-;=-Z\\-~]{{0,{LONGEST_PLAIN_WORD}}}|[<[\u4e00-\u9fff]"
_LETTERS = "".join(filter(str.isalpha, map(chr, [*range(0xAA, 0x800), *range(0x3041, 0x30FB)])))
# The usual quotes, dashes and symbols, as far as all versions of Unicode agree on them.
_SIGN_RANGES = (
    range(0xA1, 0xF8),
    range(0x2010, 0x2768),
    range(0x3001, 0x3012),
    range(0xFF01, 0xFF20),
)
_SIGNS = "".join(
    sign
    for sign in map(chr, chain(*_SIGN_RANGES))
    if category(sign) == ucd_3_2_0.category(sign) and category(sign)[0] in "PS"
    if is_normalized("NFD", sign)
)
_PUNCTUATION = [*string.punctuation, *(sign for sign in _SIGNS if category(sign)[0] == "P")]
_IS_PUNCTUATION = np.isin(np.arange(2**16), [ord(sign) for sign in _PUNCTUATION])


@inlined_kernel
def _is_punctuation(code: int) -> bool:
    return code < len(_IS_PUNCTUATION) and _IS_PUNCTUATION[code]


@kernel
def _slot_of(key: np.int64, keys: np.ndarray, slots: np.ndarray) -> np.int64:
    """Give a key's slot in an open-addressed table of rows. It holds -1 if no row has the key."""
    slot = (key >> 1) & (len(slots) - 1)
    while slots[slot] >= 0 and keys[slots[slot]] != key:
        slot = (slot + 1) & (len(slots) - 1)
    return slot


@kernel
def _fill(keys: np.ndarray, slots: np.ndarray) -> None:
    for row in range(len(keys)):
        slots[_slot_of(keys[row], keys, slots)] = row


@kernel
def _find(wanted: np.ndarray, keys: np.ndarray, slots: np.ndarray, rows: np.ndarray) -> None:
    """Write each key's row or -1. The second half of ``wanted`` has a second choice for each."""
    for word in range(len(rows)):
        rows[word] = slots[_slot_of(wanted[word], keys, slots)]
        if rows[word] < 0:
            rows[word] = slots[_slot_of(wanted[len(rows) + word], keys, slots)]


@inlined_kernel
def _run_end(codes: np.ndarray, start: int, end: int) -> int:
    """Give the end of the run at ``start``: one punctuation mark, or all up to the next one."""
    stop = start + 1
    if not _is_punctuation(codes[start]):
        while stop < end and not _is_punctuation(codes[stop]):
            stop += 1
    return stop


@kernel
def _split(
    secret: np.uint64,
    codes: np.ndarray,
    starts: np.ndarray,
    ends: np.ndarray,
    keys: np.ndarray,
    slots: np.ndarray,
    rows: np.ndarray,
    offsets: np.ndarray,
    n_unknown: np.ndarray,
) -> None:
    """Write the rows of each word's pieces, longest match first, and where each word's end.

    A run that the pieces cannot spell gets none, and is counted in the word's ``n_unknown``.
    """
    n_found = 0
    inside_word = next_hash(secret, next_hash(secret, secret, _HASH_SIGN), _HASH_SIGN)  # "##"
    for word in range(len(starts)):
        start = starts[word]
        while start < ends[word]:
            run_end, n_before = _run_end(codes, start, ends[word]), n_found
            while start < run_end:
                state, stop = secret if n_found == n_before else inside_word, start
                for offset in range(start, run_end):
                    state = next_hash(secret, state, codes[offset])
                    row = slots[_slot_of(as_key(state), keys, slots)]
                    if row >= 0:
                        rows[n_found], stop = row, offset + 1
                if stop > start:
                    start, n_found = stop, n_found + 1
                else:
                    start, n_found = run_end, n_before
                    n_unknown[word] += 1
        offsets[word + 1] = n_found


class WordIndex:
    """Finds the rows of a table's words."""

    def __init__(self, table: WordVectors) -> None:
        self._keys = keys_of(TextWords.of_packed(table._packed))
        self._slots = np.full(2 ** (3 * len(self._keys) // 2).bit_length(), -1, np.int32)
        _fill(self._keys, self._slots)

    def rows(self, words: list[str]) -> np.ndarray:
        """Give each word's row, or else that of its lower-case form, or else -1."""
        rows = np.empty(len(words), np.int64)
        _find(keys_of([*words, *map(str.lower, words)]), self._keys, self._slots, rows)
        return rows


class PlainPieces(WordIndex):
    """Splits plain words, which are nearly all, as ``Pieces.bags`` does with ``recase``."""

    def __init__(self, table: WordVectors) -> None:
        super().__init__(table)
        assert table._pieces is not None
        assert table._pieces.bert_options is not None
        options = table._pieces.bert_options
        self._fold = str.lower if options["lowercase"] else str
        keeps_accents = not (options["lowercase"] or options["strip_accents"])
        beyond_ascii = _SIGNS + (_LETTERS if keeps_accents else "")
        self.is_plain = re.compile(_PLAIN % beyond_ascii).fullmatch

    def bags(self, words: list[str]) -> Bags:
        """Give the pieces of plain words. An empty word has none."""
        if upper := [index for index, word in enumerate(words) if is_in_capitals(word)]:
            words = words.copy()
            forms = [form for index in upper for form in (words[index], words[index].title())]
            bags, n_unknown = self._bags(forms)
            n_pieces = bags.sizes + n_unknown
            is_better = (n_pieces[1::2] < n_pieces[::2]) & (n_unknown[1::2] == 0)
            for index in compress(upper, is_better):
                words[index] = words[index].title()
        return self._bags(words)[0]

    def _bags(self, words: list[str]) -> tuple[Bags, np.ndarray]:
        text = joined(list(map(self._fold, words)))
        rows, offsets = np.empty(len(text.codes), np.int64), np.zeros(len(words) + 1, np.int64)
        n_unknown, table = np.zeros(len(words), np.int64), (self._keys, self._slots)
        _split(SECRET, text.codes, text.starts, text.ends, *table, rows, offsets, n_unknown)
        sizes = offsets[1:] - offsets[:-1]
        shares = (1 / sizes.repeat(sizes)).astype(np.float32)
        return Bags(offsets, rows[: offsets[-1]], shares), n_unknown
