"""Numbered placeholders, and the way back from them."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from itertools import islice
from string import ascii_lowercase
from typing import Any

from .._utils.messages import brief
from ._names import TITLES
from ._records import Path, in_same_shape, visited
from ._stretches import PEOPLE
from ._view import View

# A number in a record is kept as one, so that it comes back as one.
Original = str | int | float
Identity = tuple[str, int]  # a label and a number

_PLACEHOLDER = re.compile(r"\[(.+)_([0-9]+)([a-z]?)\]")
_WORD = re.compile(r"[^\W_]+")
# The label of text that only looks like a placeholder, and so needs one in order to come back.
_LITERAL = "LITERAL"
_MOST_NAMESAKES = 50  # the latest ones, which a name is compared with


def _parsed(mapping: Mapping[str, Original]) -> list[re.Match[str]]:
    """Give the label, number and letter of each placeholder."""
    if not isinstance(mapping, Mapping):
        raise ValueError("mapping must be the dict that pseudonymize gave.")
    matches = [_PLACEHOLDER.fullmatch(key) for key in map(str, mapping)]
    if not (all(matches) and all(isinstance(value, Original) for value in mapping.values())):
        raise ValueError(
            f"mapping must lead from placeholders such as {brief('[PER_1]')} to their texts, as "
            "the one that pseudonymize gives does."
        )
    return list(filter(None, matches))


def _written_placeholder(labels: Iterable[str]) -> re.Pattern[str]:
    """Match what a service may make of a placeholder: any case, Markdown's escapes, no brackets."""
    label = "|".join(re.escape(label).replace("_", r"\\?_") for label in sorted(labels))
    spaced, name = (rf"(?:{label}){joint}[0-9]+[a-z]?" for joint in (r"(?:\\?_| )", r"\\?_"))
    return re.compile(
        rf"\[{spaced}\]|\\\[{spaced}\\\]|(?<![A-Za-z0-9]){name}(?![A-Za-z0-9])", re.IGNORECASE
    )


def _bare(placeholder: str) -> str:
    return re.sub(r"[\\\[\]]", "", placeholder).replace(" ", "_").casefold()


def _words(original: Original, label: str) -> frozenset[str]:
    """Give what two spellings of one thing share: a person's names, or else all the letters."""
    words = _WORD.findall(View(str(original)).text.casefold())
    if label.upper() in PEOPLE:
        return frozenset(words) - TITLES or frozenset(words)
    is_number = label in ("PHONE", "CARD", "IBAN")
    return frozenset(["".join(words) if is_number else View(str(original)).text.casefold()])


def _shortens(short: frozenset[str], full: frozenset[str]) -> bool:
    """Tell whether each word of a name is a word of another, or the initial of one."""
    return short - full <= {word[0] for word in full}


class Pseudonyms:
    """Gives each spelling a placeholder. Those of one thing share a number: PER_1 and PER_1b."""

    def __init__(self, mapping: Mapping[str, Original], labels: set[str]) -> None:
        self.mapping: dict[str, Original] = {}
        self._labels = {*labels, _LITERAL}
        self._placeholders: dict[tuple[type, Original], str] = {}
        self._identities: dict[str, Identity] = {}  # by placeholder
        self._last_numbers = Counter[str]()
        self._fullest: dict[Identity, frozenset[str]] = {}  # the words of its longest spelling
        self._by_word: defaultdict[tuple[str, str], dict[Identity, None]] = defaultdict(dict)
        for match in _parsed(mapping):
            self._note(match[0], mapping[match[0]], (match[1], int(match[2])))

    def __getitem__(self, original: Original) -> str:
        return self._placeholders[type(original), original]

    def add(self, found: list[tuple[Original, str]]) -> None:
        """Give a placeholder to each new (original, label) that was found in one record."""
        present: set[Identity] = set()
        new: dict[tuple[type, Original], tuple[frozenset[str], str]] = {}
        for original, label in found:
            if placeholder := self._placeholders.get((type(original), original)):
                present.add(self._identities[placeholder])
            else:
                new.setdefault((type(original), original), (_words(original, label), label))
        # A full name is numbered just before any lone part of it, so the part can share its number.
        places = {key: place for place, key in enumerate(new)}
        lone = {min(new[key][0]): places[key] for key in reversed(new) if len(new[key][0]) == 1}

        def turn(key: tuple[type, Original]) -> tuple[int, int]:
            words = new[key][0]
            return min([places[key], *(lone[word] for word in words if word in lone)]), -len(words)

        for key in sorted(new, key=turn):
            words, label = new[key]
            identity = self._identity_of(words, label, present)
            placeholder = self._free_placeholder(identity) if identity else None
            if not (identity and placeholder):
                identity = label, self._last_numbers[_bare(label)] + 1
                placeholder = f"[{label}_{identity[1]}]"
            self._note(placeholder, key[1], identity)
            present.add(identity)

    def escaped(self, text: str) -> str:
        """Give a placeholder to whatever :func:`restore` could take for one."""

        def placeholder(match: re.Match[str]) -> str:
            self.add([(match[0], _LITERAL)])
            return self[match[0]]

        may_hold_one = "_" in text or "[" in text
        return _written_placeholder(self._labels).sub(placeholder, text) if may_hold_one else text

    def _identity_of(
        self, words: frozenset[str], label: str, present: set[Identity]
    ) -> Identity | None:
        """Give the identity that these words name, if only one fits. Those ``present`` go first."""
        candidates = {
            identity
            for word in words
            if len(word) > 1
            for identity in islice(reversed(self._by_word[label, word]), _MOST_NAMESAKES)
            if _shortens(words, self._fullest[identity])
            or _shortens(self._fullest[identity], words)
        }
        candidates = candidates & present or candidates
        return candidates.pop() if len(candidates) == 1 else None

    def _free_placeholder(self, identity: Identity) -> str | None:
        placeholders = (f"[{identity[0]}_{identity[1]}{letter}]" for letter in ascii_lowercase[1:])
        return next((free for free in placeholders if free not in self.mapping), None)

    def _note(self, placeholder: str, original: Original, identity: Identity) -> None:
        label, number = identity
        self.mapping[placeholder] = original
        self._placeholders[type(original), original] = placeholder
        self._identities[placeholder] = identity
        self._labels.add(label)
        self._last_numbers[_bare(label)] = max(number, self._last_numbers[_bare(label)])
        words = _words(original, label)
        known = self._fullest.get(identity, frozenset())
        self._fullest[identity] = max(known, words, key=lambda name: sum(map(len, name)))
        for word in words:
            self._by_word[label, word][identity] = None


def restore(X: Any, mapping: Mapping[str, Original]) -> Any:
    """Put the originals back in the place of :meth:`Redactor.pseudonymize`'s placeholders.

    A placeholder is recognised in any case, and without its brackets. One that ``mapping`` lacks
    stays as it is.

    Parameters
    ----------
    X : str, list of str, records, Series or DataFrame
        What was pseudonymised, or a service's answer to it.
    mapping : dict
        From placeholder to original.

    Returns
    -------
    str, list, Series or DataFrame
        In the shape of ``X``.

    Examples
    --------
    >>> restore(["Dear [PER_1], ask per_2."], {"[PER_1]": "Orla", "[PER_2]": "Tam"})
    ['Dear Orla, ask Tam.']
    """
    written = _written_placeholder({_LITERAL, *(match[1] for match in _parsed(mapping))})
    originals = {_bare(placeholder): original for placeholder, original in mapping.items()}

    def restored(value: Any, path: Path) -> Any:
        if not isinstance(value, str):
            return value
        if path and value in mapping:
            return mapping[value]
        return written.sub(lambda match: str(originals.get(_bare(match[0]), match[0])), value)

    return in_same_shape(X, lambda records: [visited(record, restored) for record in records])
