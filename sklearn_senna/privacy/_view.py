"""A text as a person would read it, whose characters map back to the text as it is written."""

import html
import json
import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import unquote

from .._encoding.normal_form import INVISIBLE

# Stands for an encoded space or bracket. It parts words as a space does, but it ends no URL.
_ENCODED_SPACE = "\x1f"
_ENDS_URL = re.compile(r"""[\s<>"()\[\]{}]""")
_MARKS = r"\u0300-\u036f\u3099\u309a"
# Other spaces, hyphens and apostrophes; Arabic, Indic, Thai and mathematical digits; wide forms.
_VARIANTS = (
    r"\u00a0\u2000-\u200a\u202f\u205f\u3000\u2010-\u2012\u2212\ufb00-\ufb06\uff01-\uff5e"
    r"\u0660-\u0669\u06f0-\u06f9\u0966-\u096f\u09e6-\u09ef\u0e50-\u0e59\U0001d400-\U0001d7ff"
)
# The indirect ways to write a character, by kind. ``_decoded`` says what each stands for.
_SPELLINGS = {
    # Paths and accounts of Windows, in which \n and \t are no escapes.
    "path": r"(?<=\b[A-Za-z]:)(?:(?:\\\\[^\s\"\\]*+)++|\\[^\s\"]*+)|(?<=[A-Z]{2})\\\\?[nrt][a-z]",
    "escape": r"\\{1,4}+(?:u[dD][89abAB]\w\w\\{1,4}u[dD][c-fC-F]\w\w|u[0-9A-Fa-f]{4}|[nrt\"/])",
    "bytes": r"(?:%(?:25)?|\\x)[0-7][0-9A-Fa-f]|"
    r"(?:%|\\x|=)[C-Fc-f][0-9A-Fa-f](?:(?:%|\\x|=)[89ABab][0-9A-Fa-f]){1,3}",
    "entity": r"&(?:#[0-9]{1,7}|#[xX][0-9A-Fa-f]{1,6}|[A-Za-z]{2,8});",
    "spelled": r"[(\[](?i:at|dot)[)\]] ?",
    "colour": r"\x1b\[[0-9;]{0,20}[mK]",
    "marks": f"[{_MARKS}]++",
    "variant": f"[{_VARIANTS}]|{INVISIBLE}",
}
_SPELLING = re.compile("|".join(f"(?P<{kind}>{part})" for kind, part in _SPELLINGS.items()))
# Where one may start. A set of characters is far quicker to scan for than the alternatives are.
_OPENING = re.compile(
    rf"[\\%&=(\[\x1b{_MARKS}{_VARIANTS}{INVISIBLE[1:-1]}](?<![=(\[](?![C-F][0-9A-F]=|(?i:at|dot)\W))"
)
_PLAIN = {0x2010: "-", 0x2011: "-", 0x2012: "-", 0x2212: "-"}
_INVISIBLE = re.compile(INVISIBLE)


def _plain(characters: str) -> str:
    """Give the usual form of characters that have several."""
    if characters.isdecimal():
        return "".join(str(int(digit)) for digit in characters)
    return unicodedata.normalize("NFKC", _INVISIBLE.sub("", characters)).translate(_PLAIN)


def _decoded(kind: str | None, written: str) -> str:
    """Give what one of the spellings stands for, or else the spelling itself."""
    try:
        match kind:
            case "escape":
                return _plain(json.loads('"' + re.sub(r"\\+", r"\\", written) + '"'))
            case "bytes":
                meant = unquote(re.sub(r"%25(?=.)|\\x|=", "%", written), errors="strict")
                # Nobody encodes a plain letter, so 50%50 is no escape.
                is_escape = not (meant.isascii() and meant.isalnum())
                return _ENDS_URL.sub(_ENCODED_SPACE, _plain(meant)) if is_escape else written
            case "entity":
                return _plain(html.unescape(written))
            case "spelled":
                return "@" if "a" in written.lower() else "."
            case "colour":
                return " "
            case "variant":
                return _plain(written)
            case "marks":
                return unicodedata.normalize("NFC", written[:5])  # more would take quadratic time
    except ValueError:
        pass
    return written


class _Places(NamedTuple):
    """Where each replacement starts and ends, in a text or in its view."""

    starts: list[int]
    ends: list[int]


def _moved(start: int, end: int, source: _Places, target: _Places) -> tuple[int, int]:
    """Carry a stretch from one form of a text to the other. No replacement is cut."""
    first, last = bisect_right(source.starts, start) - 1, bisect_left(source.starts, end) - 1
    if start < source.ends[first]:
        start = target.starts[first]
    else:
        start += target.ends[first] - source.ends[first]
    return start, target.ends[last] + max(end - source.ends[last], 0)


def _replacements(text: str) -> Iterator[tuple[int, int, str]]:
    """Give the start and end of each spelling that the view changes, and what it stands for."""
    done = position = 0
    while opening := _OPENING.search(text, position):
        position = opening.end()
        if match := _SPELLING.match(text, opening.start()):
            kind, (start, position) = match.lastgroup, match.span()
            takes_previous = kind == "marks" or (kind == "spelled" and text[start - 1] == " ")
            if takes_previous and start > done:
                start -= 1
            if (meant := _decoded(kind, text[start:position])) != text[start:position]:
                yield start, (done := position), meant


class View:
    """A text with its escapes decoded, and with one form for characters that look alike."""

    def __init__(self, original: str) -> None:
        self.text, self.is_original = original, True
        if not _OPENING.search(original):
            return
        # An empty replacement comes first, so that every character has one before it.
        self._written, self._meant = written, meant = _Places([0], [0]), _Places([0], [0])
        parts: list[str] = []
        for start, end, replacement in _replacements(original):
            parts += original[written.ends[-1] : start], replacement
            meant.starts.append(meant.ends[-1] + start - written.ends[-1])
            meant.ends.append(meant.starts[-1] + len(replacement))
            written.starts.append(start)
            written.ends.append(end)
        self.text, self.is_original = "".join([*parts, original[written.ends[-1] :]]), not parts

    def in_original(self, start: int, end: int) -> tuple[int, int]:
        """Give the bounds of what a stretch of the view was made from."""
        return (start, end) if self.is_original else _moved(start, end, self._meant, self._written)

    def in_view(self, start: int, end: int) -> tuple[int, int]:
        """Give the bounds of what a stretch of the original has become."""
        return (start, end) if self.is_original else _moved(start, end, self._written, self._meant)
