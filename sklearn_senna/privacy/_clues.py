"""Values that their keys give away: ``password=...``, ``"dob": "..."``, ``passport no. ...``.

A *clue* is a row of clues.toml: some keys, a label, and the *shape* (a regular expression) that the
value must start with. A ``far_shape`` holds a few words after the key: "the PIN is still 0719".
"""

import re
from collections.abc import Iterator
from functools import cache, lru_cache, partial
from pathlib import Path

from .._finding.ready_patterns import TABLE, UNSPACED, expanded, read_table
from .._utils.types import State

Value = tuple[int, int, str]  # its start, end and label

_TABLE = read_table(Path(__file__).with_name("clues.toml"))
_expanded = partial(expanded, named=TABLE["expressions"] | _TABLE["expressions"])
_CLUES: list[State] = _TABLE["clues"]
LABELS = {clue["label"] for clue in _CLUES}
_BY_KEY = {
    key + ending: clue
    for clue in _CLUES
    for key in clue["keys"].split()
    for ending in ("", "nummer", "nr", "number", "id")
    if not ending or (clue["label"] in ("ID", "PHONE") and len(key) > 3)
}
# Keys are stored without spaces, so these endings stand for their last words: a quick first test.
_LAST_WORDS = {
    key[cut:]
    for key in _BY_KEY
    for cut in range(len(key))
    if not cut or len(key) - cut > 3 or key[cut:] == "id" or re.match(f"[{UNSPACED}]", key)
}
_FILLERS = re.compile(_expanded("{FILLER}"))
_LONGEST_KEY = 5  # in words, of which each character of an unspaced script is one
_FARTHEST = 5  # words between a key and its value in prose

_WORD = re.compile(rf"[A-Z]?[^\W\d_A-Z{UNSPACED}]+|[A-Z]+(?![a-z])|[{UNSPACED}]|\d+")
_SEPARATOR = re.compile(
    r"""[:=>](?<!\d\d:)(?<![-=/ ]>)>?(?!//)[ \t*]{0,40}+(?:\r?\n(?=[\d+(]))?(["']?)"""
)
_NUMBER = re.compile(rf"[0-9][^\s{UNSPACED}]*+")
# These two read backwards: from a separator, and from the first digit of a word.
_KEY_BEFORE = re.compile(r"""[ "'\]*#:]{0,20}+([\w .°'-]{2,32}+)(?!/<)""")
_WORDS_BEFORE = re.compile(rf"([^\s:=\"'#{UNSPACED}]{{0,30}}+)([\w .°'#«-]{{3,32}})")
_AFTER_CARD = re.compile(_expanded(r"[ ,;|-]{1,3}({EXPIRY}(?:[ ,;|-]{1,3}\d{3,4}\b)?)"))
# A value of several words. A comment, a remark or the next key ends it.
_LINE_OF_WORDS = re.compile(r"\S{0,99}[^\s,;](?: (?![\w.-]{1,40}[:=])[^\s#(|/-]\S{0,99}+){1,20}+")
_UNTIL = {quote: re.compile(rf"[^{quote}\n]{{1,2000}}+(?={quote})") for quote in "\"'"}


@cache
def _shape(expression: str) -> re.Pattern[str]:
    return re.compile(_expanded(expression))


def words_of(key: str) -> list[str]:
    """Give a key in plain words, such as first and name for ``firstName``."""
    return list(map(str.lower, _WORD.findall(key.lower() if key.isupper() else key)))


def is_key(word: str) -> bool:
    """Tell whether a word in lower case is one of the keys."""
    return word in _BY_KEY


@lru_cache(maxsize=4096)
def _clue_of(key: str, is_prose: bool) -> tuple[State, re.Pattern[str]] | None:
    """Give the clue whose key ends this text (in prose, nearly so), and its value's pattern."""
    words = words_of(key)
    if _LAST_WORDS.isdisjoint(words):
        return None
    for last in range(len(words), 0, -1):
        for first in range(max(last - _LONGEST_KEY, 0), last):
            if clue := _BY_KEY.get("".join(words[first:last])):
                is_near = all(map(_FILLERS.fullmatch, words[last:]))
                if is_near or (is_prose and "far_shape" in clue and len(words) - last <= _FARTHEST):
                    return clue, _shape(clue["shape" if is_near else "far_shape"])
    return None


def _takes_line(key: str) -> bool:
    """Tell whether this key, at the start of a line, gives away the rest of the line."""
    found = _clue_of(key, False)
    return found is not None and found[0].get("takes_line", False) and len(key.split()) <= 3


def value_at(
    text: str, key: str, start: int, end: int | None = None, is_prose: bool = False
) -> Value | None:
    """Give the value at ``start``, if it fits its key. ``end`` closes its field or quotes."""
    clue, shape = _clue_of(key, is_prose) or (None, None)
    if clue and shape and (match := shape.match(text, start, end or len(text))):
        end = end if end and clue.get("takes_all") else match.end()
        return (start, end, clue["label"]) if start < end else None
    return None


def after_card(text: str, end: int) -> Iterator[Value]:
    """Give the expiry and the security code that follow a card's number with no key."""
    if match := _AFTER_CARD.match(text, end):
        yield *match.span(1), "SECRET"


def values_in_text(text: str) -> Iterator[Value]:
    """Give each value that follows a telling key."""
    backwards, length, done = text[::-1], len(text), 0
    for separator in _SEPARATOR.finditer(text):
        quote, start = separator[1], separator.end()
        if start > done and (key := _KEY_BEFORE.match(backwards, length - separator.start())):
            name, whole = key[1][::-1], None
            if quote:
                whole = _UNTIL[quote].match(text, start)
            elif backwards[key.end() : key.end() + 1] in "\n" and _takes_line(name):
                whole = _LINE_OF_WORDS.match(text, start)
            if value := value_at(text, name, start, whole.end() if whole else None):
                yield value
                done = value[1]
    # With no separator, only a word with a digit is taken for a value.
    for number in _NUMBER.finditer(text):
        if before := _WORDS_BEFORE.match(backwards, length - number.start()):
            start = number.start() - len(before[1])
            if value := value_at(text, before[2][::-1], start, is_prose=True):
                yield value
