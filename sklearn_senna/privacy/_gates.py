"""Match the built-in patterns (email, phone, ...) quickly, by trying each only near its gates.

A *gate* is a cheap regular expression that shows where a pattern may match. It reads the text or
its *outline*, in which a letter is a, a digit 0, a backslash / and all that is not ASCII ?.
"""

import re
from collections.abc import Iterator
from functools import cache
from string import ascii_letters, digits
from typing import NamedTuple

from .._finding.patterns import Pattern
from .._finding.ready_patterns import TABLE, expressions_of
from ._clues import Value, after_card

_OUTLINE = bytes.maketrans(f"{ascii_letters}{digits}\\".encode(), b"a" * 52 + b"0" * 10 + b"/")
_SPACE = re.compile(r"[ \n]")


class _Gate(NamedTuple):
    text: str = ""
    outline: str = ""
    reach: int = 0  # how many characters to search on each side of the gate's match


PERSONAL = [
    (row["label"], [_Gate(**gate) for gate in row["gates"]], expressions_of(name))
    for name, row in TABLE["personal"].items()
]
_GATES = {g: re.compile(g.text or g.outline) for _, gates, _ in PERSONAL for g in gates}
_pattern = cache(Pattern)  # each is compiled when its gate first matches


def _windows(text: str, outline: str, gate: _Gate) -> list[list[int]]:
    """Give the stretches of whole words around a gate's matches, in order and apart."""
    windows: list[list[int]] = []
    done = 0
    for match in _GATES[gate].finditer(text if gate.text else outline):
        if match.end() + gate.reach > done:
            before = max(match.start() - gate.reach, done)
            start = max(text.rfind(" ", done, before), text.rfind("\n", done, before))
            space = _SPACE.search(text, match.end() + gate.reach)
            done = space.end() if space else len(text)
            if start < 0 and windows:
                windows[-1][1] = done
            else:
                windows.append([max(start, 0), done])
    return windows


def ready_matches(text: str) -> Iterator[Value]:
    """Give each match of the patterns that redaction seeks."""
    outline = text.encode("ascii", "replace").translate(_OUTLINE).decode()
    windows = {gate: _windows(text, outline, gate) for gate in _GATES}
    for label, gates, expressions in PERSONAL:
        for start, end in (window for gate in gates for window in windows[gate]):
            for expression in expressions:
                for match in _pattern(expression, label).matches(text, start, end):
                    yield *match.span(), label
                    if label == "CARD":
                        yield from after_card(text, match.end())
