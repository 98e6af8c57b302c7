"""What is derived from the spelling of a word.

Each feature needs only lower-casing, slicing and Unicode general categories, so that
``_runtime.spelling`` and an exported graph can repeat it exactly. Saved models depend on these
definitions: add a new name rather than change one.
"""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache

BAG_FEATURES = ("suffixes", "prefixes", "characters")

_FEATURE = re.compile(r"case|shape|suffixes|prefixes|characters|(suffix|prefix)[1-9]")
_LONG_RUN = re.compile(r"([Xxa0])\1{2,}")
_NOT_ASCII = re.compile(r"([^\0-\x7f].{0,16})", re.DOTALL)
_CATEGORY_SYMBOLS = {"Lu": "X", "Lt": "X", "Ll": "x", "Lm": "a", "Lo": "a", "Nd": "0"}

CASES = ("lower", "upper", "title", "mixed")
MARK = "\u0300"  # the symbol of every combining mark
# Shapes and character bags look at no more than this many characters of a word.
LONGEST_SPELLING = 40


def check_word_features(names: Iterable[str] | None) -> list[str]:
    for name in names or ():
        if not (isinstance(name, str) and _FEATURE.fullmatch(name)):
            raise ValueError(
                f"word_features holds {name!r}; choose from 'case', 'shape', 'characters', "
                "'suffixes', 'prefixes', or one length such as 'suffix2' or 'prefix3'."
            )
    return list(dict.fromkeys(map(str, names or ())))


def symbol_of(code: int) -> str:
    """Give a character's symbol in a shape: X upper, x lower, a caseless, 0 digit, or itself."""
    category = unicodedata.category(chr(code))
    return MARK if category[0] == "M" else _CATEGORY_SYMBOLS.get(category, chr(code))


class TranslationTable(dict[int, str]):
    """A ``str.translate`` table, filled on demand."""

    def __init__(self, replace: Callable[[int], str]) -> None:
        self._replace = replace

    def __missing__(self, code: int) -> str:
        replacement = self._replace(code)
        return self.setdefault(code, replacement) if code < 0x20000 else replacement


_SYMBOLS = TranslationTable(symbol_of)
_ZEROS = TranslationTable(lambda code: "0" if chr(code).isdecimal() else chr(code))


@lru_cache(maxsize=4096)
def _shape(symbols: str) -> str:
    """Give a word's shape from its symbols, with each run cut to two: "Xxx" for "Orla"."""
    return _LONG_RUN.sub(r"\1\1", symbols.replace(MARK, ""))


@lru_cache(maxsize=4096)
def _case(symbols: str) -> str:
    """Give which of ``CASES`` a word's symbols are in."""
    if "X" not in symbols:
        return "lower"
    if "x" not in symbols:
        return "upper"
    return "title" if symbols.lstrip(MARK)[0] == "X" else "mixed"


def _translated(text: str, table: TranslationTable) -> str:
    """Give ``text.translate(table)``, faster where the text is mostly ASCII."""
    if text.isascii():
        return text.translate(table)
    # translate is ten times as fast on ASCII, so the other characters are done apart.
    return "".join([part.translate(table) for part in _NOT_ASCII.split(text)])


def folded_and_symbols(words: Sequence[str]) -> tuple[str, list[int]]:
    """Give one string of all words in lower case with 0 for digits, then all their shape symbols.

    The list has the length of each of its ``2 * len(words)`` parts.
    """
    lowered = list(map(str.lower, words))
    text = _translated("".join(lowered), _ZEROS) + _translated("".join(words), _SYMBOLS)
    return text, [*map(len, lowered), *map(len, words)]


class Spellings:
    """The features of a list of words. A "folded" word is in lower case, with 0 for each digit."""

    def __init__(self, words: Sequence[str]) -> None:
        lowered = map(str.lower, words)
        self._folded = [word if word.isalpha() else word.translate(_ZEROS) for word in lowered]
        self._symbols = [word[:LONGEST_SPELLING].translate(_SYMBOLS) for word in words]

    def strings(self, name: str) -> list[str]:
        """Give each word's value of a single-valued feature: any not in ``BAG_FEATURES``."""
        if name == "word":
            return self._folded
        if name == "case":
            return list(map(_case, self._symbols))
        if name == "shape":
            return list(map(_shape, self._symbols))
        size = int(name[-1])
        if name.startswith("suffix"):
            return [word[-size:] for word in self._folded]
        return [word[:size] for word in self._folded]

    def bags(self, name: str) -> list[Sequence[str]]:
        """Give each word's members of one of ``BAG_FEATURES``."""
        if name == "characters":
            return [word[:LONGEST_SPELLING] for word in self._folded]
        if name == "suffixes":
            return [(word[-1:], word[-2:], word[-3:], word[-4:]) for word in self._folded]
        return [(word[:1], word[:2], word[:3]) for word in self._folded]
