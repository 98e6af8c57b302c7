"""One spelling for text that looks the same. Saved models depend on this definition."""

import re
import unicodedata

from .._utils.types import State

# Soft hyphens, zero-width spaces and marks of direction. The joiners U+200C and U+200D are not
# among them, since they carry meaning in Persian and in emoji.
INVISIBLE = "[\u00ad\u061c\u200b\u200e\u200f\u202a-\u202e\u2060-\u2064\u2066-\u2069\ufeff]"
_INVISIBLE = re.compile(INVISIBLE)


def normal_form(word: str) -> str:
    """Give NFC, without invisible characters."""
    return word if word.isascii() else unicodedata.normalize("NFC", _INVISIBLE.sub("", word))


def without_normal_form(state: State) -> State:
    """Migrate an estimator from format 1, in which a fitted one sees words as they are spelled."""
    is_fitted = any(name.endswith("_") for name in state)
    return state | {"normalises_": False} if is_fitted else state
