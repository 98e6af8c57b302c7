"""One spelling for text that looks the same. Saved models depend on this definition."""

import re
import unicodedata

from .._utils.packed_strings import PackedStrings, pack_strings, unpack_strings

# Soft hyphens, zero-width spaces and marks of direction. The joiners U+200C and U+200D are not
# among them, since they carry meaning in Persian and in emoji.
INVISIBLE = "[\u00ad\u061c\u200b\u200e\u200f\u202a-\u202e\u2060-\u2064\u2066-\u2069\ufeff]"
_INVISIBLE = re.compile(INVISIBLE)
# NFC sorts a run of combining marks in quadratic time, so a longer word is done in slices.
_SLICE = 256


def normal_form(word: str) -> str:
    """Give NFC, without invisible characters."""
    if word.isascii():
        return word
    word = _INVISIBLE.sub("", word)
    if len(word) <= _SLICE:
        return unicodedata.normalize("NFC", word)
    return "".join(normal_form(word[i : i + _SLICE]) for i in range(0, len(word), _SLICE))


def with_normal_words(packed: PackedStrings) -> PackedStrings:
    """Respell a saved vocabulary that was learned without the normal form, keeping its order.

    A word whose normal form is there already stays as it is, and is never looked up again.
    """
    words = unpack_strings(packed)
    taken = set(words)
    for place, word in enumerate(words):
        if (normal := normal_form(word)) not in taken:
            words[place] = normal
            taken.add(normal)
    return pack_strings(words)
