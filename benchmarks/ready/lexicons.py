"""What spaCy's tables of vectors know of each word: its meaning, and how it is usually written."""

import json
from importlib.metadata import distribution
from pathlib import Path
from typing import NamedTuple

import numpy as np

from sklearn_senna._encoding.addresses import holds_address

_UNRANKED = 1_000_000
_LONGEST = 30  # characters


class Lexicon(NamedTuple):
    """Words in lower case. Word ``i`` has the vector ``vectors[rows[i]]``."""

    words: list[str]
    vectors: np.ndarray
    rows: np.ndarray
    # (n_words, 3): its places by frequency in lower case, with a capital, and in capitals. They
    # tell a name from a plain word, which lower-case text and a sentence's first word do not.
    ranks: np.ndarray
    n_kept: int  # how many of the words a shipped table has room for


def package_path(package: str, part: str) -> Path:
    """Find a file of one of spaCy's models, which need not be loadable."""
    installed = distribution(package)
    return Path(installed.locate_file(package), f"{package}-{installed.version}", part)


def _spellings(package: str) -> list[tuple[str, int]]:
    """Give each spelling with its row, in the stored order, which is from frequent to rare."""
    import srsly
    from spacy.strings import hash_string

    strings = json.loads(package_path(package, "vocab/strings.json").read_bytes())
    by_hash = {hash_string(string): string for string in strings}
    rows = srsly.read_msgpack(package_path(package, "vocab/key2row"))
    return [(by_hash[key], row) for key, row in rows.items() if key in by_hash]


def _is_word(spelling: str) -> bool:
    has_letter = any(map(str.isalpha, spelling))
    return has_letter and len(spelling) <= _LONGEST and not holds_address(spelling)


def _by_frequency(spellings: list[tuple[str, int]], language: str) -> list[tuple[str, int]]:
    from wordfreq import get_frequency_dict

    frequencies = get_frequency_dict(language)
    return sorted(spellings, key=lambda pair: -frequencies.get(pair[0], 0))


def read_lexicon(package: str, n_kept: int) -> Lexicon:
    spellings = _spellings(package)
    if package.startswith("ru_"):  # its words are in the order of the alphabet
        spellings = _by_frequency(spellings, "ru")
    ranks: dict[str, list[int]] = {}
    rows: dict[str, int] = {}
    for rank, (spelling, row) in enumerate(spellings, 1):
        if not _is_word(spelling):
            continue
        word = spelling.lower()
        case = 0 if spelling == word else 2 if spelling.isupper() else 1
        known = ranks.setdefault(word, [_UNRANKED] * 3)
        if word not in rows or (case == 1 and known[1] == _UNRANKED):  # a name has a capital
            rows[word] = row
        known[case] = min(known[case], rank)
    vectors = np.load(package_path(package, "vocab/vectors"))
    return Lexicon(
        list(rows), vectors, np.array([*rows.values()]), np.array([*ranks.values()]), n_kept
    )
