"""The vectors of words' spelling features, in one compiled pass over their characters.

It repeats ``_encoding.word_features``, whose strings cost ten times as much to make and look up.
A feature's value is found by a 64-bit hash of its characters.
"""

from codecs import utf_32_le_encode
from collections.abc import Sequence

import numpy as np

from .._encoding.inputs import MISSING, N_RESERVED, UNKNOWN, Lookup, WeightedBag
from .._encoding.word_features import CASES, LONGEST_SPELLING, MARK, folded_and_symbols
from .._types import Weights
from .jit import inlined_kernel, kernel
from .lanes import LANES, add, filled, load, prefetch, store

_WORD, _SHAPE, _CASE, _SUFFIX, _PREFIX, _CHARACTERS = range(6)
# Each feature's kind, and the least and most characters of an affix.
_KINDS = {
    "word": (_WORD, 0, 0),
    "shape": (_SHAPE, 0, 0),
    "case": (_CASE, 0, 0),
    "characters": (_CHARACTERS, 0, 0),
    "suffixes": (_SUFFIX, 1, 4),
    "prefixes": (_PREFIX, 1, 3),
    **{f"suffix{size}": (_SUFFIX, size, size) for size in range(1, 10)},
    **{f"prefix{size}": (_PREFIX, size, size) for size in range(1, 10)},
}
_UPPER, _LOWER, _CASELESS, _DIGIT, _MARK = map(ord, "Xxa0" + MARK)
_MIXER = np.uint64(0x9E3779B97F4A7C15)


def _codes(text: str) -> np.ndarray:
    return np.frombuffer(utf_32_le_encode(text, "surrogatepass")[0], np.uint32)


@inlined_kernel
def _hash(feature: int, codes: np.ndarray, start: int, end: int) -> np.int64:
    key = np.uint64(feature + 1) * _MIXER
    for at in range(start, end):
        key = (key ^ np.uint64(codes[at] + 1)) * _MIXER
        key ^= key >> np.uint64(32)
    return np.int64(key >> np.uint64(1)) | 1


@inlined_kernel
def _slot(index: np.ndarray, key: int) -> int:
    """Give the row of ``index``, which pairs hashes with table rows, that has a key or is free."""
    slot = (key >> 1) & (len(index) - 1)
    while index[slot, 0] != key and index[slot, 0] != 0:
        slot = (slot + 1) & (len(index) - 1)
    return slot


@kernel
def _enter(index: np.ndarray, feature: int, codes: np.ndarray, ends: np.ndarray) -> None:
    for value in range(len(ends)):
        key = _hash(feature, codes, ends[value - 1] if value else 0, ends[value])
        slot = _slot(index, key)
        index[slot, 0], index[slot, 1] = key, N_RESERVED + value


@inlined_kernel
def _write_shape(symbols: np.ndarray, start: int, end: int, shape: np.ndarray) -> int:
    size = 0
    for at in range(start, min(end, start + LONGEST_SPELLING)):
        symbol = symbols[at]
        is_class = symbol in (_UPPER, _LOWER, _CASELESS, _DIGIT)
        is_third = size > 1 and symbol == shape[size - 1] and symbol == shape[size - 2]
        if symbol != _MARK and not (is_class and is_third):
            shape[size] = symbol
            size += 1
    return size


@inlined_kernel
def _case(shape: np.ndarray, size: int) -> int:
    """Give the place in ``CASES``."""
    has_upper = has_lower = False
    for at in range(size):
        has_upper |= shape[at] == _UPPER
        has_lower |= shape[at] == _LOWER
    return 0 if not has_upper else 1 if not has_lower else 2 if shape[0] == _UPPER else 3


@kernel
def _members(
    codes: np.ndarray, lengths: np.ndarray, layout: np.ndarray, index: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Give the hashes of all values, and where those of each word and feature end.

    ``codes`` and ``lengths`` hold all the folded words, then all their symbols.
    """
    n_words = len(lengths) // 2
    end, symbols_end, n_found = 0, lengths[:n_words].sum(), 0
    keys = np.empty(symbols_end + 4 * n_words * len(layout), np.int64)
    ends = np.empty((n_words, len(layout)), np.int64)
    shape, case = np.empty(LONGEST_SPELLING, np.uint32), np.empty(1, np.uint32)
    for word in range(n_words):
        start, end = end, end + lengths[word]
        symbols_start, symbols_end = symbols_end, symbols_end + lengths[n_words + word]
        size = _write_shape(codes, symbols_start, symbols_end, shape)
        for feature in range(len(layout)):
            kind, least, most = layout[feature, 0], layout[feature, 1], layout[feature, 2]
            count = min(end - start, LONGEST_SPELLING) if kind == _CHARACTERS else most - least + 1
            for member in range(count):
                if kind == _SUFFIX:
                    key = _hash(feature, codes, max(start, end - least - member), end)
                elif kind == _PREFIX:
                    key = _hash(feature, codes, start, min(end, start + least + member))
                elif kind == _CHARACTERS:
                    key = _hash(feature, codes, start + member, start + member + 1)
                elif kind == _SHAPE:
                    key = _hash(feature, shape, 0, size)
                elif kind == _CASE:
                    case[0] = _case(shape, size)
                    key = _hash(feature, case, 0, 1)
                else:
                    key = _hash(feature, codes, start, end)
                prefetch(index, 2 * ((key >> 1) & (len(index) - 1)))
                keys[n_found + member] = key
            ends[word, feature] = n_found = n_found + count
    return keys, ends


@kernel
def _spell(
    codes: np.ndarray,
    lengths: np.ndarray,
    layout: np.ndarray,
    index: np.ndarray,
    tables: np.ndarray,
    missing: int,
) -> np.ndarray:
    """Sum the table rows of each word's values. Each pass prefetches what the next will read.

    A row of ``layout`` has a feature's kind, its least and most characters, its width, and where
    its table starts in ``tables``.
    """
    found, ends = _members(codes, lengths, layout, index)
    first = 0
    for word in range(len(ends)):
        for feature in range(len(layout)):
            width, table = layout[feature, 3], layout[feature, 4]
            is_lookup = (
                layout[feature, 0] != _CHARACTERS and layout[feature, 1] == layout[feature, 2]
            )
            for member in range(first, ends[word, feature]):
                row = index[_slot(index, found[member]), 1]
                found[member] = table + width * (MISSING if word == missing and is_lookup else row)
                for unit in range(0, width + LANES - 1, LANES):
                    prefetch(tables, found[member] + unit)
            first = ends[word, feature]
    out = np.empty((len(ends), layout[:, 3].sum()), np.float32)
    first = at = 0
    for word in range(len(ends)):
        for feature in range(len(layout)):
            width = layout[feature, 3]
            for unit in range(0, width, LANES):
                total = filled(np.float32(0))
                for member in range(first, ends[word, feature]):
                    total = add(total, load(tables, found[member] + unit, LANES))
                store(out, at + unit, width - unit, total)
            first, at = ends[word, feature], at + width
    return out


class Speller:
    def __init__(self, inputs: Sequence[Lookup], weights: Weights) -> None:
        n_slots = 2 ** (2 * sum(source.size for source in inputs)).bit_length()
        index = np.tile(np.array([0, UNKNOWN], np.int64), (n_slots, 1))
        layout, tables, start = [], [], 0
        for feature, source in enumerate(inputs):
            values = source.vocabulary
            if source.name == "case":
                values = [chr(CASES.index(value)) for value in values]
            ends = np.cumsum(list(map(len, values)), dtype=np.int64)
            _enter(index, feature, _codes("".join(values)), ends)
            table = weights[f"{source.layer_name}/embeddings"].ravel()
            if isinstance(source, WeightedBag):
                table = table * np.float32(source.scale)
            tables.append(table)
            layout.append((*_KINDS[source.name], source.width, start))
            start += len(table)
        tables.append(np.zeros(LANES, np.float32))  # the last row is read a whole value at a time
        self._index = np.array(layout), index, np.concatenate(tables)

    def __call__(self, words: list[str], missing: int = -1) -> np.ndarray:
        """Give the words' vectors. The one at ``missing`` stands for no word."""
        text, lengths = folded_and_symbols(words)
        return _spell(_codes(text), np.array(lengths), *self._index, missing)
