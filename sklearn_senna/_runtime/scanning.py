"""Mark where tokens and sentences end in many texts, in one compiled pass.

``symbols`` has an ASCII stand-in for each character: itself, or one for its class, such as "q" for
a lower-case letter beyond ASCII. ``marks`` gets bit flags at each offset. Hard cases are left to
the regular expressions of ``_encoding.patterns``, and tests hold the two equal. Text ``i`` is
``bounds[i]:bounds[i + 1]``. No token crosses a space, so each run between spaces is taken alone.
"""

import numpy as np

from .._encoding.patterns import ABBREVIATIONS, FULL_STOP
from .jit import inlined_kernel, kernel

# What is marked at an offset. A doubtful dot ends a sentence unless it is an abbreviation's.
TOKEN_START, TOKEN_END, SENTENCE_END, DOUBTFUL_DOT = 1, 2, 4, 8

_ALPHANUMERIC, _BLANK, _OPENER, _CLOSER, _STOP, _PLAIN_END, _PAUSE = (2**bit for bit in range(7))
_SPACE, _LINE_END, _DOT, _QUOTE, _APOSTROPHE, _BRACKET = map(ord, " \n.\"')")
_FULL_STOP, _FIRST_LOWER, _LAST_LOWER, _OTHER_LOWER = map(ord, f"{FULL_STOP}azq")


def _kinds() -> np.ndarray:
    """Give each ASCII stand-in's kinds, as bits."""
    kinds = np.array([_ALPHANUMERIC * chr(code).isalnum() for code in range(128)], np.uint8)
    members = {
        _BLANK: " \n",
        _OPENER: '("',
        _CLOSER: "\"')]",
        _STOP: ".!?",
        _PLAIN_END: ',")',
        _PAUSE: ":;",
    }
    for kind, characters in members.items():
        kinds[list(characters.encode())] |= kind
    return kinds


_KINDS = _kinds()
# By its first letter, the length of the longest word that may keep its dot.
_LONGEST_ABBREVIATION = np.array(
    [max([0, *(len(w) for w in ABBREVIATIONS if ord(w[0]) == code)]) for code in range(128)]
)


@inlined_kernel
def _skip(symbols: np.ndarray, offset: int, stop: int, kind: int) -> int:
    """Give the first offset from this one on whose symbol is not of ``kind``."""
    while offset < stop and _KINDS[symbols[offset]] & kind:
        offset += 1
    return offset


@kernel
def mark_tokens(symbols: np.ndarray, bounds: np.ndarray, marks: np.ndarray) -> np.ndarray:
    """Mark the tokens of plain runs, such as ``(word),``.

    Give the offsets of the other runs' characters, with -1 after each run.
    """
    others, n_others = np.empty(2 * len(symbols) + 1, np.int32), 0
    for text in range(len(bounds) - 1):
        start, stop = bounds[text], bounds[text + 1]
        while start < stop:
            if _KINDS[symbols[start]] & _BLANK:
                start += 1
                continue
            first = _skip(symbols, start, stop, _OPENER)
            last = end = _skip(symbols, first, stop, _ALPHANUMERIC)
            if first < last < stop:
                following = symbols[last]
                may_keep_dot = last - first <= _LONGEST_ABBREVIATION[symbols[first]]
                if _KINDS[following] & _STOP:
                    end += not (following == _DOT and may_keep_dot)
                elif _KINDS[following] & _PAUSE:  # with a bracket after it, it is a smiley
                    end += not (last + 1 < stop and symbols[last + 1] == _BRACKET)
            end = max(_skip(symbols, end, stop, _PLAIN_END), start + 1)
            if end == stop or _KINDS[symbols[end]] & _BLANK:
                offset = start
                while offset < end:
                    marks[offset] |= TOKEN_START
                    offset = last if first == offset < last else offset + 1
                    marks[offset] |= TOKEN_END
                start = end
                continue
            while start < stop and not _KINDS[symbols[start]] & _BLANK:
                others[n_others] = start
                start, n_others = start + 1, n_others + 1
            others[n_others] = -1
            n_others += 1
    return others[:n_others]


@inlined_kernel
def _is_before_sentence(symbols: np.ndarray, end: int, stop: int) -> bool:
    """Tell whether a line end follows, or spaces and then anything but a lower-case letter."""
    offset = end
    while offset < stop and symbols[offset] == _SPACE:
        offset += 1
    if offset == stop:
        return False
    is_lower = _FIRST_LOWER <= symbols[offset] <= _LAST_LOWER
    return symbols[offset] == _LINE_END or (offset > end and not is_lower)


@kernel
def mark_sentences(symbols: np.ndarray, bounds: np.ndarray, marks: np.ndarray) -> None:
    """Mark each offset after a sentence's stop or a blank line, as certain or as doubtful."""
    for text in range(len(bounds) - 1):
        start, stop = bounds[text], bounds[text + 1]
        while start < stop:
            symbol, end = symbols[start], start + 1
            if _KINDS[symbol] & _STOP:
                after_stops = _skip(symbols, end, stop, _STOP)
                end = _skip(symbols, after_stops, stop, _CLOSER)
                if end + 2 < stop and symbols[end] == _SPACE and symbols[end + 1] == _BRACKET:
                    end += 2 * (_KINDS[symbols[end + 2]] & _BLANK > 0)
                if not _is_before_sentence(symbols, end, stop):
                    start = after_stops
                    continue
            elif symbol == _FULL_STOP:
                while end < stop and symbols[end] == _FULL_STOP:
                    end += 1
                while end < stop and symbols[end] in (_QUOTE, _APOSTROPHE, _BRACKET):
                    end += 1
            elif symbol == _LINE_END:
                while end < stop and symbols[end] == _SPACE:
                    end += 1
                if end == stop or symbols[end] != _LINE_END:
                    start = end
                    continue
                end += 1
            else:
                start = end
                continue
            if not (end + 1 < stop and symbols[end] == _SPACE and symbols[end + 1] == _OTHER_LOWER):
                is_lone_dot = symbol == _DOT and end == start + 1
                is_doubtful = is_lone_dot and start > 0 and symbols[start - 1] != _SPACE
                marks[end] |= DOUBTFUL_DOT if is_doubtful else SENTENCE_END
            start = end
