"""The vectors of words' spelling features, in one compiled pass over their characters.

It repeats ``_encoding.word_features``, whose strings cost ten times as much to make and look up.
A feature's value, such as the suffix "ing", is found by a hash of its characters. A "folded" word
is in lower case, with 0 for each digit. Its "symbols" are its characters' classes (X upper, x
lower, a caseless, 0 digit), and its "shape" is those with each run of a class cut to two.
"""

from collections.abc import Sequence
from itertools import accumulate

import numpy as np

from .._encoding.inputs import MISSING, N_RESERVED, UNKNOWN, Lookup, WeightedBag
from .._encoding.text_words import TextWords, code_points
from .._encoding.word_features import CASES, LONGEST_SPELLING, MARK, folded_and_symbols
from .._utils.packed_strings import pack_strings
from .._utils.types import Weights
from .jit import inlined_kernel, kernel
from .keys import SECRET, as_key, next_hash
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


@inlined_kernel
def _hash(secret: np.uint64, feature: int, codes: np.ndarray, start: int, end: int) -> np.int64:
    """Give the key of one feature's value, whose characters are ``codes[start:end]``."""
    state = next_hash(secret, secret, feature)
    for offset in range(start, end):
        state = next_hash(secret, state, codes[offset])
    return as_key(state)


@inlined_kernel
def _slot(index: np.ndarray, key: int) -> int:
    """Give the row of ``index``, which pairs hashes with table rows, that has a key or is free."""
    slot = (key >> 1) & (len(index) - 1)
    while index[slot, 0] != key and index[slot, 0] != 0:
        slot = (slot + 1) & (len(index) - 1)
    return slot


@kernel
def _enter(
    secret: np.uint64, index: np.ndarray, feature: int, codes: np.ndarray, ends: np.ndarray
) -> None:
    """Put one feature's vocabulary in ``index``. Its values end at ``ends`` in ``codes``."""
    for value in range(len(ends)):
        key = _hash(secret, feature, codes, ends[value - 1] if value else 0, ends[value])
        slot = _slot(index, key)
        index[slot, 0], index[slot, 1] = key, N_RESERVED + value


@inlined_kernel
def _write_shape(codes: np.ndarray, start: int, end: int, first: int) -> int:
    """Write the shape of some symbols from ``first`` on, and give its end."""
    stop = first
    for offset in range(start, min(end, start + LONGEST_SPELLING)):
        symbol = codes[offset]
        is_class = (symbol == _UPPER) | (symbol == _LOWER) | (symbol == _CASELESS)
        is_third = (stop > first + 1) & (symbol == codes[stop - 1]) & (symbol == codes[stop - 2])
        if symbol != _MARK and not ((is_class | (symbol == _DIGIT)) & is_third):
            codes[stop] = symbol
            stop += 1
    return stop


@inlined_kernel
def _case(codes: np.ndarray, first: int, stop: int) -> int:
    """Give a shape's index in ``CASES``."""
    has_upper = has_lower = False
    for offset in range(first, stop):
        has_upper |= codes[offset] == _UPPER
        has_lower |= codes[offset] == _LOWER
    return 0 if not has_upper else 1 if not has_lower else 2 if codes[first] == _UPPER else 3


@kernel
def _members(
    secret: np.uint64,
    codes: np.ndarray,
    bounds: np.ndarray,
    layout: np.ndarray,
    index: np.ndarray,
    keys: np.ndarray,
    ends: np.ndarray,
) -> None:
    """Write the hashes of all values, and where those of each word and feature end.

    ``codes`` holds all the folded words and then all their symbols, parted at ``bounds``. At its
    end is room for a shape and a case.
    """
    n_words, n_found, shape = len(ends), 0, bounds[-1]
    case = shape + LONGEST_SPELLING
    for word in range(n_words):
        start, end = bounds[word], bounds[word + 1]
        shape_end = _write_shape(codes, bounds[n_words + word], bounds[n_words + word + 1], shape)
        codes[case] = _case(codes, shape, shape_end)
        for feature in range(len(layout)):
            kind, least, most = layout[feature, 0], layout[feature, 1], layout[feature, 2]
            count = min(end - start, LONGEST_SPELLING) if kind == _CHARACTERS else most - least + 1
            for member in range(count):
                first, stop = start, end
                if kind == _SUFFIX:
                    first = max(start, end - least - member)
                elif kind == _PREFIX:
                    stop = min(end, start + least + member)
                elif kind == _CHARACTERS:
                    first, stop = start + member, start + member + 1
                elif kind == _SHAPE:
                    first, stop = shape, shape_end
                elif kind == _CASE:
                    first, stop = case, case + 1
                key = _hash(secret, feature, codes, first, stop)
                prefetch(index, 2 * ((key >> 1) & (len(index) - 1)))
                keys[n_found + member] = key
            ends[word, feature] = n_found = n_found + count


@kernel
def _spell(
    found: np.ndarray,
    ends: np.ndarray,
    layout: np.ndarray,
    index: np.ndarray,
    tables: np.ndarray,
    missing: int,
    out: np.ndarray,
) -> None:
    """Sum the table rows of each word's values. Each pass prefetches what the next will read.

    A row of ``layout`` has a feature's kind, its least and most characters, its width, and where
    its table starts in ``tables``.
    """
    first = 0
    for word in range(len(ends)):
        for feature in range(len(layout)):
            width, table = layout[feature, 3], layout[feature, 4]
            kind, least, most = layout[feature, 0], layout[feature, 1], layout[feature, 2]
            is_lookup = kind != _CHARACTERS and least == most
            for member in range(first, ends[word, feature]):
                row = index[_slot(index, found[member]), 1]
                found[member] = table + width * (MISSING if word == missing and is_lookup else row)
                for unit in range(0, width + LANES - 1, LANES):
                    prefetch(tables, found[member] + unit)
            first = ends[word, feature]
    first = offset = 0
    for word in range(len(ends)):
        for feature in range(len(layout)):
            width = layout[feature, 3]
            for unit in range(0, width, LANES):
                total = filled(np.float32(0))
                for member in range(first, ends[word, feature]):
                    total = add(total, load(tables, found[member] + unit, LANES))
                store(out, offset + unit, width - unit, total)
            first, offset = ends[word, feature], offset + width


class Speller:
    """Gives words their part of a token's vector, from the tables of the spelling features."""

    def __init__(self, inputs: Sequence[Lookup], weights: Weights) -> None:
        n_slots = 2 ** (2 * sum(source.size for source in inputs)).bit_length()
        index = np.tile(np.array([0, UNKNOWN], np.int64), (n_slots, 1))
        layout, tables, start = [], [], 0
        for feature, source in enumerate(inputs):
            packed = source.packed
            if source.name == "case":
                packed = pack_strings([chr(CASES.index(value)) for value in source.vocabulary])
            values = TextWords.of_packed(packed)
            _enter(SECRET, index, feature, values.codes, values.ends)
            table = weights[f"{source.layer_name}/embeddings"].ravel()
            if isinstance(source, WeightedBag):
                table = table * np.float32(source.scale)
            tables.append(table)
            layout.append((*_KINDS[source.name], source.width, start))
            start += len(table)
        tables.append(np.zeros(LANES, np.float32))  # a load may read past the last row's end
        self._layout, self._index, self._tables = np.array(layout), index, np.concatenate(tables)
        self._width = sum(source.width for source in inputs)

    def __call__(self, words: list[str], missing: int = -1) -> np.ndarray:
        """Give the words' vectors. The one at ``missing`` stands for no word."""
        text, lengths = folded_and_symbols(words)
        codes = code_points(text + " " * (LONGEST_SPELLING + 1)).copy()
        bounds, layout = np.array([0, *accumulate(lengths)]), self._layout
        keys = np.empty(len(text) + 4 * len(words) * len(layout), np.int64)
        ends = np.empty((len(words), len(layout)), np.int64)
        out = np.empty((len(words), self._width), np.float32)
        _members(SECRET, codes, bounds, layout, self._index, keys, ends)
        _spell(keys, ends, layout, self._index, self._tables, missing, out)
        return out
