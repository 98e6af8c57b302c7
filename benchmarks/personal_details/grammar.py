"""Expand the rules in ``frames/`` into labelled text.

A file holds rules. ``[name]`` starts one, and each line after it gives entries, parted by ``|``.
Lines that start with ``//`` are comments. In an entry:

``{name}``
    is an entry of that rule, or a value from the function of that name in ``values.py``;
``{a|b|}``
    is one of several texts, which may hold braces in turn;
``{~?##}``
    is a string of that shape (see ``_SHAPES``);
``{PER:text}``
    labels the text, ``{en:text}`` expands it in English, and ``{up:text}`` and the other
    ``_STYLES`` respell it;
``\\n \\t \\{ \\} \\| \\\\``
    are a line end, a tab and the plain characters.
"""

import re
import string
from collections.abc import Callable
from functools import cache
from pathlib import Path
from random import Random
from typing import NamedTuple

from . import spelling
from .values import Values

LABELS = ("PER", "ORG", "LOC", "ADDRESS", "BIRTH_DATE", "ID", "USERNAME", "SECRET")
FRAMES = Path(__file__).with_name("frames")

_SHAPES = {
    "#": string.digits,
    "%": string.digits[1:],
    "?": string.ascii_uppercase,
    "^": string.ascii_lowercase,
    "*": string.ascii_uppercase + 2 * string.digits,
    "&": string.digits + "abcdef",
    "$": string.ascii_letters + string.digits,
}
_STYLES: dict[str, Callable[[str, Random], str]] = {
    "up": lambda text, rng: text.upper(),
    "low": lambda text, rng: text.lower(),
    "title": lambda text, rng: " ".join(map(spelling.capitalised, text.split(" "))),
    "ascii": lambda text, rng: spelling.as_ascii(text, rng),
    "slug": lambda text, rng: spelling.as_ascii(text, rng).lower(),
    "leet": spelling.with_digits_for_letters,
    "code": spelling.as_identifier,
}
_COMMANDS = (*LABELS, *_STYLES, "en", "cap", "uncap", "oblique")
_SYMBOL = re.compile(rf"\\.|\{{[a-z_]+\}}|\{{(?:(?:{'|'.join(_COMMANDS)}):)?|[|}}]|[^\\{{|}}]+")
_ESCAPES = {"\\n": "\n", "\\t": "\t"}
_ENGLISH_KEYS = 0.25  # the share of fields that are named in English amid another language


class Piece(NamedTuple):
    text: str
    label: str | None


class Reference(NamedTuple):
    name: str


class Shape(NamedTuple):
    pattern: str


class Choice(NamedTuple):
    command: str
    entries: list[list]


def _parse(symbols: list[str]) -> list[list]:
    """Read entries off the end of ``symbols``, up to the brace that closes them."""
    entries: list[list] = [[]]
    while symbols and (symbol := symbols.pop()) != "}":
        if symbol == "|":
            entries.append([])
        elif symbol[0] == "\\":
            entries[-1].append(_ESCAPES.get(symbol, symbol[1]))
        elif symbol[0] == "{" and symbol[-1] == "}":
            entries[-1].append(Reference(symbol[1:-1]))
        elif symbol[0] == "{":
            entries[-1].append(Choice(symbol[1:-1], _parse(symbols)))
        elif symbol[0] == "~" and not entries[-1]:
            entries[-1].append(Shape(symbol[1:]))
        else:
            entries[-1].append(symbol)
    return entries


@cache
def read_rules(name: str) -> dict[str, list[list]]:
    rules: dict[str, list[list]] = {}
    for line in (FRAMES / f"{name}.txt").read_text("utf-8").splitlines():
        if heading := re.fullmatch(r"\[([a-z_]+)\]", line):
            entries = rules.setdefault(heading[1], [])
        elif line and not line.startswith("//"):
            symbols = _SYMBOL.findall(line)[::-1]
            entries += _parse(symbols)
            if symbols:
                raise ValueError(f"{name}.txt has a closing brace too many in: {line}")
    return rules


class Writer:
    """Writes random text in one language, as pieces with their labels."""

    def __init__(self, language: str, rng: Random) -> None:
        self._rng = rng
        self._rules = read_rules("common") | read_rules(language)
        self._values = Values(language, rng, self.text)
        self._english = self if language == "en" else Writer("en", rng)
        self._kind = "other"  # of the field whose key was written last
        self._identifier = ""  # the last one written

    def pieces(self, rule: str, label: str | None = None) -> list[Piece]:
        if rule == "key":
            self._kind = self.text("kind")
            writer = self._english if self._rng.random() < _ENGLISH_KEYS else self
            return writer.pieces(f"key_{self._kind}", label)
        if rule == "value":
            return self.pieces(f"value_{self._kind}", label)
        if rule == "same_key":
            return [Piece(self._identifier, label)]
        if rule == "year" and label == "BIRTH_DATE":
            rule = "birth_year"
        if rule == "yy":
            return [Piece(self.pieces("year", label)[0].text[2:], label)]
        if rule in self._rules:
            return self._expand(self._rng.choice(self._rules[rule]), label)
        return [Piece(getattr(self._values, rule)(), label)]

    def text(self, rule: str) -> str:
        return "".join(piece.text for piece in self.pieces(rule))

    def _expand(self, entry: list, label: str | None) -> list[Piece]:
        pieces = []
        for part in entry:
            if isinstance(part, str):
                pieces.append(Piece(part, label))
            elif isinstance(part, Reference):
                pieces += self.pieces(part.name, label)
            elif isinstance(part, Shape):
                characters = (self._rng.choice(_SHAPES.get(c, c)) for c in part.pattern)
                pieces.append(Piece("".join(characters), label))
            else:
                pieces += self._obey(part.command, self._rng.choice(part.entries), label)
        return pieces

    def _obey(self, command: str, entry: list, label: str | None) -> list[Piece]:
        if command in LABELS:
            return self._expand(entry, label or command)
        if command == "en":
            return self._english._expand(entry, label)
        pieces = joined(self._expand(entry, label))
        if not command or not pieces:
            return pieces
        if command in ("cap", "uncap"):
            recase = spelling.capitalised if command == "cap" else spelling.uncapitalised
            return [pieces[0]._replace(text=recase(pieces[0].text)), *pieces[1:]]
        if command == "oblique":
            endings = [entry[0] for entry in self._rules["endings"]]
            return [Piece(spelling.declined(text, endings, self._rng), tag) for text, tag in pieces]
        pieces = [Piece(_STYLES[command](text, self._rng), tag) for text, tag in pieces]
        if command == "code":
            self._identifier = pieces[0].text
        return pieces


def joined(pieces: list[Piece]) -> list[Piece]:
    """Make one piece of each run that has one label."""
    runs: list[Piece] = []
    for piece in pieces:
        if runs and runs[-1].label == piece.label:
            runs[-1] = Piece(runs[-1].text + piece.text, piece.label)
        elif piece.text:
            runs.append(piece)
    return runs
