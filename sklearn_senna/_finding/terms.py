"""Find the terms of a list in raw text, in a time that does not depend on the list's length."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice

from .._encoding.normal_form import normal_form
from .._encoding.patterns import JOINER, MARK, Extent, stand_ins
from ..io._entries import LONGEST_ENTRY
from ..tags import Entity

# Terms are matched in units: a run of letters and digits, or any other character. So "Tarn" is
# found in "Tarn's" and "anti-Tarn" but not in "Tarnmouth", and "AT&T" however it is spaced.
# The pattern runs on ``stand_ins(text)``, which has an ASCII character for each one's class.
_UNIT = re.compile(f"[A-Za-z0-9][A-Za-z0-9{MARK}{JOINER}]*|[^ \n{MARK}][{MARK}{JOINER}]*")
_LOOKALIKES = str.maketrans("’\u2010\u2011", "'--")
_JOINERS = "\u200c\u200d\ufe0f"  # which mean nothing at a word's end
_BLOCK = 50_000  # units


def _extents(text: str) -> Iterator[Extent]:
    return map(re.Match.span, _UNIT.finditer(stand_ins(text)))


class Terms:
    """Terms with their labels, matched as runs of whole words."""

    def __init__(self, lowercase: bool = False) -> None:
        self._lowercase = lowercase
        # By units joined with spaces. What is only the beginning of a term has no labels.
        self._labels: dict[str, tuple[str, ...]] = {}

    def add(self, terms: Iterable[str], label: str) -> list[str]:
        """Add terms under a label. Give back those that are too long to be matched."""
        labels, only_this, too_long = self._labels, (label,), []
        for term in terms:
            if term.isascii() and term.replace(" ", "").isalnum():  # as most are
                units = (term.lower() if self._lowercase else term).split()
            else:
                units = self._units(term, _extents(term))
            if len(units) > LONGEST_ENTRY:
                too_long.append(term)
            elif units:
                key = units[0]
                for unit in units[1:]:
                    labels.setdefault(key, ())
                    key = f"{key} {unit}"
                known = labels.get(key) or only_this
                labels[key] = known if label in known else (*known, label)
        return too_long

    def find(self, text: str) -> Iterator[Entity]:
        """Give every match, with each of its labels in the order in which they were added."""
        if not self._labels:
            return
        # A huge text is taken in blocks of units, each followed by enough to finish any term.
        coming = _extents(text)
        extents = list(islice(coming, LONGEST_ENTRY))
        while extents := extents + list(islice(coming, _BLOCK)):
            yield from self._find_in_block(text, extents)
            extents = extents[_BLOCK:]

    def _find_in_block(self, text: str, extents: list[Extent]) -> Iterator[Entity]:
        units = self._units(text, extents)
        for first, key in enumerate(units[:_BLOCK]):
            last = first
            while (labels := self._labels.get(key)) is not None:
                start, end = extents[first][0], extents[last][1]
                for label in labels:
                    yield Entity(start, end, label, text[start:end], 1.0)
                if (last := last + 1) == len(units):
                    break
                key = f"{key} {units[last]}"

    def _units(self, text: str, extents: Iterable[Extent]) -> list[str]:
        """Give the units at these extents of a text, in normal form."""
        units = [text[start:end] for start, end in extents]
        if not text.isascii():
            units = [
                normal_form(unit).translate(_LOOKALIKES).rstrip(_JOINERS) or unit for unit in units
            ]
        return list(map(str.casefold, units)) if self._lowercase else units
