"""The vectors of words' spelling features, in one compiled pass over their characters.

It repeats ``_encoding.word_features``, whose strings cost ten times as much to make and look up.
A feature's value is found by a 64-bit hash of its characters.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from .._encoding.inputs import MISSING, N_RESERVED, UNKNOWN
from .._encoding.word_features import CASES, LONGEST_SPELLING, MARK, folded_and_symbols
from .jit import kernel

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
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)


@kernel(inline="always")
def _slot(keys: np.ndarray, feature: int, codes: np.ndarray, start: int, end: int) -> Any:
    """Give a value's hash, and the slot of ``keys`` that holds it or else is free."""
    key = np.uint64(feature + 1) * _MIXER
    for at in range(start, end):
        key = (key ^ np.uint64(codes[at] + 1)) * _MIXER
        key ^= key >> np.uint64(32)
    key |= np.uint64(1)
    slot = np.int64(key >> np.uint64(1)) & (len(keys) - 1)
    while keys[slot] != key and keys[slot] != 0:
        slot = (slot + 1) & (len(keys) - 1)
    return key, slot


@kernel
def _enter(
    keys: np.ndarray, rows: np.ndarray, feature: int, codes: np.ndarray, ends: np.ndarray
) -> None:
    for value in range(len(ends)):
        key, slot = _slot(keys, feature, codes, ends[value - 1] if value else 0, ends[value])
        keys[slot], rows[slot] = key, N_RESERVED + value


@kernel(inline="always")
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


@kernel(inline="always")
def _case(shape: np.ndarray, size: int) -> int:
    """Give the place in ``CASES``."""
    has_upper = has_lower = False
    for at in range(size):
        has_upper |= shape[at] == _UPPER
        has_lower |= shape[at] == _LOWER
    return 0 if not has_upper else 1 if not has_lower else 2 if shape[0] == _UPPER else 3


@kernel
def _spell(
    codes: np.ndarray,
    lengths: np.ndarray,
    layout: np.ndarray,
    keys: np.ndarray,
    rows: np.ndarray,
    tables: np.ndarray,
    missing: int,
) -> np.ndarray:
    """``codes`` and ``lengths`` hold all the folded words, then all their symbols."""
    n_words = len(lengths) // 2
    out = np.zeros((n_words, layout[:, 3].sum()), np.float32)
    shape = np.empty(LONGEST_SPELLING, np.uint32)
    found = np.empty(LONGEST_SPELLING, np.int32)
    end, symbols_end = 0, lengths[:n_words].sum()
    for word in range(n_words):
        start, end = end, end + lengths[word]
        symbols_start, symbols_end = symbols_end, symbols_end + lengths[n_words + word]
        size, column = _write_shape(codes, symbols_start, symbols_end, shape), 0
        for feature in range(len(layout)):
            kind, least, most, width, table = layout[feature]
            n_found = min(end - start, len(found)) if kind == _CHARACTERS else most - least + 1
            for member in range(n_found):
                first, last = start, end
                if kind == _SUFFIX:
                    first = max(start, end - least - member)
                elif kind == _PREFIX:
                    last = min(end, start + least + member)
                elif kind == _CHARACTERS:
                    first, last = start + member, start + member + 1
                if kind == _CASE:
                    found[-1] = _case(shape, size)
                    slot = _slot(keys, feature, found, len(found) - 1, len(found))[1]
                elif kind == _SHAPE:
                    slot = _slot(keys, feature, shape, 0, size)[1]
                else:
                    slot = _slot(keys, feature, codes, first, last)[1]
                found[member] = rows[slot]
            if word == missing and kind != _CHARACTERS and least == most:
                found[0] = MISSING
            vector = out[word, column : column + width]
            for member in range(n_found):
                row = tables[table + found[member] * width :]
                for unit in range(width):
                    vector[unit] += row[unit]
            column += width
    return out


class Speller:
    def __init__(self, inputs: Sequence[Any], weights: Mapping[str, np.ndarray]) -> None:
        n_slots = 2 ** (2 * sum(source.size for source in inputs)).bit_length()
        keys, rows = np.zeros(n_slots, np.uint64), np.full(n_slots, UNKNOWN, np.int32)
        layout, tables, start = [], [], 0
        for feature, source in enumerate(inputs):
            values = source.vocabulary
            if source.name == "case":
                values = [chr(CASES.index(value)) for value in values]
            ends = np.cumsum(list(map(len, values)), dtype=np.int64)
            _enter(keys, rows, feature, _codes("".join(values)), ends)
            table = weights[f"{source.name}_table/embeddings"].ravel()
            tables.append(table * np.float32(source.scale) if source.kind == "bag" else table)
            layout.append((*_KINDS[source.name], source.width, start))
            start += len(table)
        self._index = np.array(layout), keys, rows, np.concatenate(tables)

    def __call__(self, words: list[Any]) -> np.ndarray:
        """Give the vectors of different words, of which None stands for no word."""
        missing = words.index(None) if None in words else -1
        text, lengths = folded_and_symbols(words if missing < 0 else [w or "" for w in words])
        return _spell(_codes(text), np.array(lengths), *self._index, missing)
