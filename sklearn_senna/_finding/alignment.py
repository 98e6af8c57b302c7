"""Place in a text the strings that a model quoted from it, such as a language model's entities."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from .._encoding.normal_form import normal_form
from .._encoding.patterns import Extent
from ..tags import Entity

# Scripts in which a name may touch the next word: Thai, Lao, Tibetan, Burmese, Khmer, Japanese,
# Chinese and Korean.
_UNSPACED = re.compile(
    "[\u0e00-\u109f\u1780-\u17ff\u3005-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff\uff66-\uff9f"
    "\U00020000-\U0003ffff]"
)
# On either side of the point or comma in a number: "5 mg" is not in "2.5 mg".
_INSIDE_NUMBER = re.compile(r"(?<=\d[.,])\d|(?<=\d)[.,]\d")
_LOOKALIKES = str.maketrans("‘’“”\u2010\u2011\u2013\u2014", "''\"\"----")


class Mention(NamedTuple):
    """An entity that is given by its words and not by its place."""

    text: str
    label: str
    probability: float = 1.0


def align(text: str, mentions: Iterable[Mention]) -> tuple[list[Entity], list[Mention]]:
    """Give the entities of the mentions that are in the text, and the mentions that are not.

    A string is marked wherever it stands as whole words, since models often list it only once. If
    it is listed with several labels, they go to its places in order. If the text has no exact
    match, case and spacing are ignored.
    """
    searched = _SearchedText(text)
    by_places: dict[tuple[Extent, ...], list[Mention]] = {}
    for mention in mentions:
        by_places.setdefault(searched.places_of(mention.text), []).append(mention)
    missing = by_places.pop((), [])
    entities, is_taken = [], bytearray(len(text))
    # Long strings go first, so that "York" does not claim a part of "New York".
    for places in sorted(by_places, key=lambda places: places[0][0] - places[0][1]):
        listed = by_places[places]
        free = [(start, end) for start, end in places if not any(is_taken[start:end])]
        # A string that stands only inside longer ones is nested in them.
        for index, (start, end) in enumerate(free or places[: len(listed)]):
            _, label, probability = listed[min(index, len(listed) - 1)]
            entities.append(Entity(start, end, label, text[start:end], probability))
            is_taken[start:end] = b"\1" * (end - start)
    return sorted(entities), missing


class _SearchedText:
    """A text in which strings are sought: exactly, or else in any case and spacing."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._places: dict[str, tuple[Extent, ...]] = {}

    def places_of(self, string: str) -> tuple[Extent, ...]:
        if string not in self._places:
            exact = self._whole_words(_occurrences(self._text, string.strip()))
            self._places[string] = exact or self._whole_words(self._loose_occurrences(string))
        return self._places[string]

    @cached_property
    def _folded(self) -> tuple[str, list[int]]:
        """The text without case or spaces, and the place in the text of each of its characters."""
        parts = list(map(_fold, self._text))
        return "".join(parts), [place for place, part in enumerate(parts) for _ in part]

    def _loose_occurrences(self, string: str) -> Iterator[Extent]:
        folded, origins = self._folded
        for start, end in _occurrences(folded, "".join(map(_fold, string))):
            if origins[end : end + 1] != [origins[end - 1]]:  # or it ends inside a character
                yield origins[start], origins[end - 1] + 1

    def _whole_words(self, extents: Iterable[Extent]) -> tuple[Extent, ...]:
        """Keep the extents that cut no word, and that do not overlap an earlier one."""
        kept: list[Extent] = []
        for start, end in extents:
            is_apart = not kept or kept[-1][1] <= start
            if is_apart and not self._is_inside_word(start) and not self._is_inside_word(end):
                kept.append((start, end))
        return tuple(kept)

    def _is_inside_word(self, offset: int) -> bool:
        if _INSIDE_NUMBER.match(self._text, offset):
            return True
        sides = self._text[max(offset - 1, 0) : offset + 1]
        are_letters = all(unicodedata.category(character)[0] in "LNM" for character in sides)
        return len(sides) == 2 and are_letters and not _UNSPACED.search(sides)


def _fold(character: str) -> str:
    """Give a character without its case and its variant forms; a space gives nothing."""
    plain = unicodedata.normalize("NFKD", normal_form(character).casefold())
    return plain.translate(_LOOKALIKES).strip()


def _occurrences(text: str, string: str) -> Iterator[Extent]:
    start = text.find(string) if string else -1
    while start >= 0:
        yield start, start + len(string)
        start = text.find(string, start + 1)
