"""Turn the overlapping spans found in one text into the stretches that are hidden.

A *match* is a rule's span, exact to the character. A *guess* is a tagger's, whose ends may be off.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator
from typing import NamedTuple

from .._finding.ready_patterns import ALPHANUMERIC, UNSPACED

PEOPLE = ("PER", "PERSON")
_PARTICLE = "van|von|der|den|de|del|della|di|da|do|dos|du|la|le|ter|ten|bin|ibn|al|el"
PARTICLES = frozenset(_PARTICLE.split("|"))


class Stretch(NamedTuple):
    """A find of a rule or a tagger, with its offsets in the decoded text."""

    start: int
    end: int
    label: str
    probability: float = 1.0


_LETTER = rf"(?:{ALPHANUMERIC}|[\u0900-\u0963\u0981-\u0dff])"  # with the vowel signs of India
_LONGEST_WORD = 200
# The rest of a word, to its right and backwards to its left. A possessive is no part of it.
_REST = rf"(?:(?<={_LETTER})(?:{_LETTER}++|-(?={_LETTER}).|['’](?!(?i:s|d|ll|ve|re)\b){_LETTER}))*+"
_REST_BACKWARDS = rf"(?:(?<={_LETTER})(?:{_LETTER}++|-{_LETTER}|['’][A-Z]\b))*+"
_REST_OF_NAME = rf"{_REST}(?:(?: (?:{_PARTICLE})){{1,2}}[ -][A-ZÀ-Þ]{_REST})?"
_REST_OF_CODE = rf"(?:(?<={_LETTER})[._-]?{_LETTER}++)*+"
_REST_OF_SECRET = rf"(?:[.)(]?[^\s\"'`=:,;.()\[\]{{}}<>|\\{UNSPACED}])*+"
_POSSESSIVES = ("'s", "’s", "'S", "’S")
_USUAL_WORD = re.compile(_REST_BACKWARDS), re.compile(_REST)
_WORDS = {
    **dict.fromkeys(PEOPLE, (_USUAL_WORD[0], re.compile(_REST_OF_NAME))),
    **dict.fromkeys(("ID", "USERNAME"), (re.compile(_REST_OF_CODE),) * 2),
    "SECRET": (re.compile(_REST_OF_SECRET),) * 2,
}

# Line ends and tabs stay, so that a file keeps its rows. So do the quotes of JSON in a log.
_WITHIN_LINE = re.compile(r"\S(?:[^\n\r\t]*\S)?")
_EDGE = r"[^\s\",;:.()\[\]{}<>=|/\\-]"
_WITHIN_QUOTES = re.compile(rf"{_EDGE}(?:[^\n\r\t\"]*{_EDGE})?")

_DIGITS = re.compile(r"\d+")
_CODE = r"(?=[\w/-]{0,9}\d)\w[\w/-]{3,40}+"
_LAST_CODE = re.compile(rf"(?<![\w/-]){_CODE}$")
_NEXT_IN_LIST = re.compile(rf"(?: \([^()\n]{{1,60}}\))?(?:[,;]|,? [a-zи&]{{1,3}}) ({_CODE})")


def widened(text: str, start: int, end: int, label: str, probability: float) -> Stretch:
    """Widen a guess to whole words, and leave out a closing possessive."""
    if label != "SECRET" and end - start > 2 and text.endswith(_POSSESSIVES, start, end):
        end -= 2
    left, right = _WORDS.get(label, _USUAL_WORD)
    if start and text[start - 1] != " ":
        backwards = text[max(start - _LONGEST_WORD, 0) : start + 1][::-1]
        start -= len(rest[0]) if (rest := left.match(backwards, 1)) else 0
    end += len(rest[0]) if (rest := right.match(text, end, end + _LONGEST_WORD)) else 0
    return Stretch(start, end, label, probability)


def listed_after(text: str, identifiers: list[Stretch]) -> Iterator[Stretch]:
    """Give the codes that go on a list after an identifier, and have its shape.

    In "nos. 2648/95, 28291/95 and 929/96", only the first is near enough to its clue.
    """
    done = 0
    for identifier in sorted(identifiers):
        if identifier.end < done:
            continue
        code, done = _LAST_CODE.search(text, *identifier[:2]), identifier.end
        if code is None:
            continue
        shape = _DIGITS.sub("0", code[0])
        while (item := _NEXT_IN_LIST.match(text, done)) and _DIGITS.sub("0", item[1]) == shape:
            # A plain number of another length may be an amount or a year.
            if shape == "0" and len(item[1]) != len(code[0]):
                break
            yield identifier._replace(start=item.start(1), end=(done := item.end()))


def _weight(stretch: Stretch) -> float:
    return (stretch.end - stretch.start) * stretch.probability


def merged(stretches: list[Stretch]) -> list[Stretch]:
    """Join those that overlap, under the label of the longest and likeliest, or else the first."""
    covers: list[Stretch] = []
    for stretch in sorted(stretches, key=lambda stretch: stretch.start):
        if not covers or stretch.start >= covers[-1].end:
            covers.append(best := stretch)
        else:
            best = max(best, stretch, key=_weight)
            covers[-1] = Stretch(covers[-1].start, max(covers[-1].end, stretch.end), *best[2:])
    return covers


def _outside(stretches: list[Stretch], holes: list[Stretch]) -> Iterator[tuple[Stretch, bool]]:
    """Give what the holes leave of each stretch, and whether it was cut. Pass both ``merged``."""
    index = 0
    for stretch in stretches:
        start, is_cut = stretch.start, False
        while index < len(holes) and holes[index].start < stretch.end:
            hole = holes[index]
            if hole.end > start:
                if hole.start > start:
                    yield Stretch(start, hole.start, *stretch[2:]), True
                start, is_cut = hole.end, True
            if hole.end > stretch.end:
                break
            index += 1
        if start < stretch.end:
            yield (Stretch(start, *stretch[1:]) if is_cut else stretch), is_cut


def _pieces(text: str, stretch: Stretch, piece: re.Pattern[str]) -> Iterator[Stretch]:
    for match in piece.finditer(text, stretch.start, stretch.end):
        yield Stretch(*match.span(), *stretch[2:])


def _guessed(text: str, guesses: list[Stretch], holes: list[Stretch]) -> Iterator[Stretch]:
    """Give the pieces of the guesses that lie outside the holes."""
    for guess, is_cut in _outside(guesses, holes):
        is_secret = guess.label == "SECRET"
        for piece in _pieces(text, guess, _WITHIN_LINE if is_secret else _WITHIN_QUOTES):
            words = text[piece.start : piece.end]
            # The model takes Tel415-555-0134, or 12 020 7946 0958, for one number.
            # What the pattern leaves of that is a word before the number, and no part of it.
            is_beside = (words.isalpha() and not words.isupper()) or (
                len(words) < 4 and text.startswith((" 0", " +"), piece.end)
            )
            if any(map(str.isalnum, words)) and not (is_cut and guess.label == "ID" and is_beside):
                yield piece


def covers(
    text: str, matches: list[Stretch], guesses: list[Stretch], kept: list[Stretch]
) -> list[Stretch]:
    """Give what to hide, in order and apart.

    A rule's match is exact, and is hidden unless all of it is to be kept. A guess gives way to
    matches, and to what is kept.
    """
    matches, kept = merged(matches), merged(kept)
    if kept:
        matches = [match for match in matches if not _lies_within(match, kept)]
    found = [piece for match in matches for piece in _pieces(text, match, _WITHIN_LINE)]
    found += _guessed(text, merged(guesses), merged(matches + kept) if kept else matches)
    joined: list[Stretch] = []
    for stretch in sorted(found):
        if joined and _continues(text, joined[-1], stretch):
            joined[-1] = joined[-1]._replace(end=stretch.end)
        else:
            joined.append(stretch)
    return joined


def _lies_within(stretch: Stretch, others: list[Stretch]) -> bool:
    index = bisect_right(others, stretch.start, key=lambda other: other.start)
    return index > 0 and stretch.end <= others[index - 1].end


def _continues(text: str, first: Stretch, second: Stretch) -> bool:
    """Tell whether two neighbours are the parts of one name, address or code."""
    if first.label != second.label or second.start > first.end + 1:
        return False
    gap = text[first.end : second.start]
    if first.label in (*PEOPLE, "ADDRESS"):
        return gap in " -"
    return first.label in ("ID", "SECRET", "BIRTH_DATE") and gap in "-"
