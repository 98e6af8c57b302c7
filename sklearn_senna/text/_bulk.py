"""Split many texts into tokens and sentences at once, with the offsets in arrays, for speed.

The texts are joined, and text ``i`` is ``bounds[i]:bounds[i + 1]``. ``symbols`` has one ASCII
"stand-in" for each character: itself if printable ASCII, else one for its class. Compiled code
sets bits in ``marks`` at the offsets where tokens start and end and where sentences end; regular
expressions settle the hard cases. A "doubtful" dot ends a sentence unless it is an abbreviation's.
"""

import re
from array import array
from collections.abc import Iterable, Sequence
from itertools import chain, pairwise
from typing import NamedTuple, Self

import numpy as np

from .._encoding.context import LONGEST_READ, as_document
from .._encoding.patterns import (
    LAST_LETTER_PATTERN,
    Extent,
    cell_edges,
    ends_abbreviation,
    stand_in,
    words_among,
)
from .._encoding.text_words import TextWords, code_points
from .._utils.types import Sentence

_ASCII_STAND_INS = "".join(map(stand_in, range(128))).encode().ljust(256)
_LINE_END = re.compile("[\r\n]")
_OPENS_REFERENCE = np.isin(np.arange(128), list(b"0123456789(["))
# How many characters before and after a dot are read to tell whether it is an abbreviation's.
_BEFORE_DOT, _AFTER_DOT = 41, 8


def _offsets(lengths: Sequence[int]) -> np.ndarray:
    """Give where each of some runs starts when they are laid end to end, and the last one's end."""
    return np.cumulative_sum(np.array(lengths, np.int64), include_initial=True)


class Splits(NamedTuple):
    """The tokens and sentences of some texts, laid end to end."""

    texts: list[str]
    words: list[str] | TextWords
    starts: np.ndarray  # (n_tokens,), in characters from the start of the token's own text
    ends: np.ndarray
    sentence_offsets: np.ndarray  # (n_sentences + 1,), each sentence's first token
    text_offsets: np.ndarray  # (n_texts + 1,), each text's first sentence

    @classmethod
    def of(
        cls, texts: list[str], by_text: Iterable[Iterable[tuple[list[str], list[Extent]]]]
    ) -> Self:
        """Gather each text's sentences, given as their tokens and the extents of those."""
        words: list[str] = []
        distinct: dict[str, str] = {}  # so that all the uses of a word share one string
        bounds, sentence_offsets, text_offsets = array("q"), [0], [0]
        for sentences in by_text:
            for tokens, extents in sentences:
                words += map(distinct.setdefault, tokens, tokens)
                bounds.extend(chain.from_iterable(extents))
                sentence_offsets.append(len(words))
            text_offsets.append(len(sentence_offsets) - 1)
        starts, ends = np.array(bounds, np.int64).reshape(-1, 2).T.copy()
        return cls(texts, words, starts, ends, np.array(sentence_offsets), np.array(text_offsets))

    @classmethod
    def of_joined(cls, sentences: Sequence[list[str]]) -> Self:
        """Make a text of each sentence, with one space between its words."""
        words = list(chain.from_iterable(sentences))
        sentence_offsets = _offsets(list(map(len, sentences)))
        running = _offsets([len(word) + 1 for word in words])
        shifts = running[sentence_offsets[:-1]].repeat(np.diff(sentence_offsets))
        starts, ends = running[:-1] - shifts, running[1:] - 1 - shifts
        texts = list(map(" ".join, sentences))
        return cls(texts, words, starts, ends, sentence_offsets, np.arange(len(texts) + 1))

    def with_long_sentences_cut(self) -> Self:
        """Cut each sentence after every ``LONGEST_READ`` tokens, which bounds a tagger's memory."""
        if len(self.starts) <= LONGEST_READ:
            return self
        old = self.sentence_offsets
        long = np.flatnonzero(np.diff(old) > LONGEST_READ).tolist()
        cuts = [np.arange(old[place], old[place + 1], LONGEST_READ) for place in long]
        new = np.unique(np.hstack([old, *cuts]))
        text_offsets = new.searchsorted(old[self.text_offsets])
        return self._replace(sentence_offsets=new, text_offsets=text_offsets)

    def sentences(self) -> list[Sentence]:
        """Give each sentence as a list of words that knows its document, which is its text."""
        distinct: dict[str, str] = {}  # in a huge text, the uses of a word share one string
        is_huge = len(self.words) > LONGEST_READ
        words = [distinct.setdefault(w, w) for w in self.words] if is_huge else list(self.words)
        lone = [words[start:end] for start, end in pairwise(self.sentence_offsets.tolist())]
        bounds = pairwise(self.text_offsets.tolist())
        return list(chain.from_iterable(as_document(lone[first:stop]) for first, stop in bounds))


def _stand_ins(joined: str, codes: np.ndarray) -> np.ndarray:
    """Give the ASCII stand-in of each character, which is all that the patterns look at."""
    symbols = np.frombuffer(bytearray(joined, "ascii", "replace").translate(_ASCII_STAND_INS), "u1")
    if not joined.isascii():
        places = np.flatnonzero(codes > 127)
        distinct, which = np.unique(codes[places], return_inverse=True)
        distinct_symbols = "".join(map(stand_in, distinct.tolist())).encode()
        symbols[places] = np.frombuffer(distinct_symbols, np.uint8)[which]
    return symbols


def _mark_last_letters(symbols: np.ndarray, bounds: np.ndarray) -> None:
    """Turn the dot into "!" where a single letter ends a sentence, as in "hepatitis B. They"."""
    # The pattern is tried only where a dot follows a space and one capital.
    dots = np.flatnonzero(symbols[2:] == ord("."))
    spaces = dots[symbols[dots] == ord(" ")]
    spaces = spaces[(symbols[spaces + 1] >= ord("A")) & (symbols[spaces + 1] <= ord("Z"))]
    text, position = symbols.tobytes().decode(), 0
    stops = bounds[np.searchsorted(bounds, spaces, side="right")]
    for space, stop in zip(spaces.tolist(), stops.tolist(), strict=True):
        if space >= position and (match := LAST_LETTER_PATTERN.match(text, space, stop)):
            symbols[space + 2], position = ord("!"), match.end()


def _settled_dots(symbols: np.ndarray, bounds: np.ndarray, ends: np.ndarray) -> list[int]:
    """Give those of the offsets after doubtful dots that do end a sentence."""
    text, owners = symbols.tobytes().decode(), np.searchsorted(bounds, ends - 1, side="right")
    firsts = np.maximum(bounds[owners - 1], ends - 1 - _BEFORE_DOT).tolist()
    stops = np.minimum(bounds[owners], ends + _AFTER_DOT).tolist()
    return [
        end
        for first, end, stop in zip(firsts, ends.tolist(), stops, strict=True)
        if not ends_abbreviation(text[first:stop], end - 1 - first)
    ]


def split_words(texts: list[str], by_line: bool | str) -> Splits:
    """Split as ``Tokenizer(split_lines=by_line)`` does, for texts with no invisible character."""
    from .._runtime import scanning  # here, since to import Numba takes a while

    joined, bounds = "".join(texts), _offsets(list(map(len, texts)))
    codes = code_points(joined)
    symbols, marks = _stand_ins(joined, codes), np.zeros(len(joined) + 1, np.uint8)
    _mark_last_letters(symbols, bounds)
    # The offsets of the characters left to the regular expressions, with -1 after each run.
    others = scanning.mark_tokens(symbols, bounds, marks)
    is_plain_token = marks[:-1] & scanning.TOKEN_START > 0
    other_runs = np.where(others < 0, np.uint8(ord(" ")), symbols[others]).tobytes().decode()
    extents = np.fromiter(chain.from_iterable(map(re.Match.span, words_among(other_runs))), int)
    marks[others[extents[::2]]] |= scanning.TOKEN_START
    marks[others[extents[1::2] - 1] + 1] |= scanning.TOKEN_END
    starts = np.flatnonzero(marks & scanning.TOKEN_START > 0)
    ends = np.flatnonzero(marks & scanning.TOKEN_END > 0)

    if not len(starts):
        return Splits.of(texts, [[] for _ in texts])

    if by_line != "only":
        scanning.mark_sentences(symbols, bounds, marks)
    stops = np.flatnonzero(marks >= scanning.SENTENCE_END)
    is_doubtful = marks[stops] & scanning.DOUBTFUL_DOT > 0
    is_doubtful &= ~is_plain_token[stops - 1] | _may_be_abbreviation(symbols, stops, starts)
    cuts = _settled_dots(symbols, bounds, stops[is_doubtful])
    for text, shift in zip(texts, bounds.tolist(), strict=False):
        if by_line != "only" and "\t" in text:
            cuts += (shift + edge for edge in cell_edges(text))
        if by_line:
            cuts += (shift + match.end() for match in _LINE_END.finditer(text))
    all_cuts = np.concatenate([bounds, stops[~is_doubtful], np.array(cuts, np.int64)])
    sentence_offsets = np.unique(np.searchsorted(starts, all_cuts))

    first_tokens = np.searchsorted(starts, bounds)
    shifts = bounds[:-1].repeat(np.diff(first_tokens))
    text_offsets = np.searchsorted(sentence_offsets, first_tokens)
    words = TextWords(joined, codes, starts, ends)
    return Splits(texts, words, starts - shifts, ends - shifts, sentence_offsets, text_offsets)


def _may_be_abbreviation(symbols: np.ndarray, stops: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """Of dots that are tokens, tell those that the patterns might yet take for an abbreviation's.

    A number or a bracket follows, as in "Fig. 2", or the word before is too long to be seen whole.
    """
    following = np.searchsorted(starts, stops)
    is_long = stops - starts.take(following - 2, mode="clip") >= _BEFORE_DOT
    next_start = starts.take(following, mode="clip")
    first, second = symbols[next_start], symbols.take(next_start + 1, mode="clip")
    return is_long | _OPENS_REFERENCE[np.where(first == ord("S"), second, first)]
