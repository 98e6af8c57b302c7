"""Find the other occurrences of a name, once a tagger or a rule has found it somewhere."""

import re
from collections.abc import Iterator

from .._finding.ready_patterns import ALPHANUMERIC, UNSPACED
from ._clues import is_key
from ._stretches import PARTICLES, PEOPLE, Stretch, widened

_TITLES = "mr mrs ms miss dr prof sir herr frau mme sr sra jr dear the and"
TITLES = frozenset(_TITLES.split())
_LONGEST_NAME = 100  # in characters
_SHORTEST_PART = 3  # of those parts of a person's name that are sought alone
_SHORTEST_NUMBER = 5
# Up to so many names, seeking each is quicker than reading every word of the text.
_FEW = 100

_WORD = re.compile(rf"{ALPHANUMERIC}+|[{UNSPACED}]")
_INSIDE_WORD = re.compile(rf"(?<={ALPHANUMERIC}){ALPHANUMERIC}")
_PART = re.compile(r"[^\s,.()\"]+")
# Names that are here plain words: "Will you call?", "Hope that helps", "3 May".
_PLAIN_WORD = re.compile(
    r"(?<!\w )(?<!, )(?i:will|may|hope|mark|bill|grant|chase|sue) "
    r"(?i:I|you|we|he|she|it|they|the|an?|this|that|there|me|my|y?our|all|be|do|not|to)\b|"
    r"(?<=\d )(?:April|May|June|August)|(?:April|May|June|August) \d"
)


def _lower(text: str) -> str:
    """Give a text in lower case, with every character in its place."""
    return text.replace("İ", "i").lower()


class Names:
    """The names and codes found in one record or document."""

    def __init__(self) -> None:
        # By name in lower case: its label, and whether it is a name only when it has a capital.
        self._entries: dict[str, tuple[str, bool]] = {}
        self._lengths: dict[str, set[int]] = {}  # of the names, by their first word

    def add(self, name: str, label: str) -> None:
        """Remember a name, and each part of a person's."""
        if _lower(name) in self._entries and not name.islower():
            return
        self._add(name, label)
        if label.upper() in PEOPLE:
            for part in _PART.findall(name):
                is_name = part.lower() not in PARTICLES and (name.islower() or not part.islower())
                if len(part) >= _SHORTEST_PART and is_name:
                    self._add(part, label)

    def _add(self, name: str, label: str) -> None:
        lowered = _lower(name)
        shortest = _SHORTEST_NUMBER if name.isdecimal() else 4 if label == "SECRET" else 2
        first = _WORD.search(lowered) if shortest <= len(name) <= _LONGEST_NAME else None
        if first and lowered not in TITLES and not (name.islower() and is_key(name)):
            lowered = lowered[first.start() :]
            needs_capital = name.isalpha() and name != lowered
            if not needs_capital or lowered not in self._entries:
                self._entries[lowered] = label, needs_capital
            self._lengths.setdefault(first[0], set()).add(len(lowered))

    def find(self, text: str, known: list[Stretch]) -> Iterator[Stretch]:
        """Give each place of a name in a text, outside the stretches that are ``known``."""
        if not self._entries:
            return
        lowered, parts, done = _lower(text), [], 0
        for start, end, _, _ in sorted(known):
            if end > done:
                parts.append(lowered[done:start].ljust(end - done, "\0"))
                done = end
        for start, name in self._places("".join(parts) + lowered[done:]):
            (label, needs_capital), end = self._entries[name], start + len(name)
            # In a file's name, such as cv_john_smith.pdf, a capital is not to be expected.
            is_joined = "_" in text[max(start - 1, 0) : end + 1]
            if not (
                (needs_capital and text[start].islower() and not is_joined)
                or _INSIDE_WORD.match(text, start)
                or _INSIDE_WORD.match(text, end)
                or _PLAIN_WORD.match(text, start)
            ):
                yield widened(text, start, end, label, 1.0)

    def _places(self, lowered: str) -> Iterator[tuple[int, str]]:
        """Give each name that a text holds, with its start, perhaps inside a word."""
        if len(self._entries) <= min(_FEW, len(lowered)):
            for name in filter(lowered.__contains__, self._entries):
                start = -len(name)
                while (start := lowered.find(name, start + len(name))) >= 0:
                    yield start, name
            return
        for word in _WORD.finditer(lowered):
            for length in self._lengths.get(word[0], ()):
                if (name := lowered[word.start() : word.start() + length]) in self._entries:
                    yield word.start(), name
