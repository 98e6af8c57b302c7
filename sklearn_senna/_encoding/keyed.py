"""CRFsuite dicts that put each feature in a key of its own, as in ``{"word=orla": 1.0}``.

A corpus of these has tens of thousands of keys. Rather than an input for each key (column), they
share one bag: an input that sums an embedding for each of a token's keys, weighted by its value.
"""

from collections import Counter
from collections.abc import Collection, Hashable
from itertools import chain

import numpy as np

from .._utils.types import Row
from .addresses import holds_address
from .sentences import Tokens

# With more columns than this, the sparse numeric ones go into the bag.
_MANY_COLUMNS = 100
_NUMBERS = (int, float, np.number, np.bool_)


def keyed_features(tokens: Tokens) -> set[str]:
    """Give the keys that belong in the bag: those with numbers, which most tokens lack."""
    rows = tokens.rows or []
    counts = Counter(chain.from_iterable(rows))
    keys = {key for key, count in counts.items() if count < len(rows) / 2}
    if len(counts) <= _MANY_COLUMNS:
        keys = set(filter(holds_address, keys))  # as columns, these would be saved by name
    if not keys:
        return keys
    pairs = chain.from_iterable(row.items() for row in rows)
    return keys - {key for key, value in pairs if not isinstance(value, _NUMBERS)}


def keyed_bags(tokens: Tokens, columns: Collection[Hashable]) -> list[Row]:
    """Give each token's numbers under all keys that are not among ``columns``."""
    return [
        {
            key: value
            for key, value in row.items()
            if key not in columns and isinstance(value, _NUMBERS)
        }
        for row in tokens.rows or [{}] * len(tokens)
    ]
