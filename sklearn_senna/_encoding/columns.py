"""Choose a network input for each column (a key of the token dicts), and check its values.

A "lookup" takes one category a token, a "bag" any number of strings, and "dense" takes numbers.
"""

import math
from collections.abc import Callable, Hashable, Iterator, Mapping, Set
from functools import partial
from numbers import Real
from typing import Any

import numpy as np
from sklearn.preprocessing import StandardScaler

from .._utils.messages import brief
from .inputs import DENSE_BLOCK, WIDEST_DENSE, Bag, Dense, Input, Lookup, WeightedBag
from .sentences import Tokens

_WHOLE = (int, np.integer, np.bool_)
_CONTAINERS = (list, tuple, Set, np.ndarray)

# One column's value for each token: whatever the caller gave, until it has been checked.
Column = list[Any]

_DENSE_DEVIATION = 0.5  # of each standardised number
_DENSE_LENGTH = 3.0  # a wide column is scaled to this norm, or it would drown the other inputs


class _BadValue(Exception):
    """Says what a column expects in place of a value."""


def _kind_of(value: object) -> str | None:
    """Tell whether one value makes its column ``"dense"`` or a ``"bag"``; None leaves it open."""
    if value is None or isinstance(value, (str, *_WHOLE)):
        return None
    if isinstance(value, Real):
        return "dense"
    if isinstance(value, _CONTAINERS) and not isinstance(value, Set):
        first = next(iter(np.ravel(value) if isinstance(value, np.ndarray) else value), "")
        return "dense" if isinstance(first, (Real, np.bool_)) else "bag"
    return "bag" if isinstance(value, Mapping | Set) else None


def column_kind(values: Column) -> str:
    """Choose a column's input: ``"lookup"`` (categories), ``"bag"`` or ``"dense"`` (numbers)."""
    types = set(map(type, values))
    if all(issubclass(kind, (str, type(None), *_WHOLE)) for kind in types):
        return "lookup"
    kinds = set(map(_kind_of, values))
    if "bag" in kinds:
        return "bag"
    # A float among strings is most often a NaN for a missing value, and is reported as such.
    has_text = any(issubclass(kind, str) for kind in types)
    return "dense" if "dense" in kinds and not has_text else "lookup"


def _as_key(value: object) -> str:
    """Give a category as the string that a lookup table holds."""
    if isinstance(value, str):
        return value
    if isinstance(value, _WHOLE):
        return f"\0{int(value)}"  # apart from the string of the same digits
    raise _BadValue("a str, bool or int")


def _weighted_members(value: object, prefix: str = "") -> Iterator[tuple[str, float]]:
    """Flatten a bag, nested as CRFsuite allows, to its members and their weights."""
    if isinstance(value, str):
        yield prefix + value, 1.0
    elif isinstance(value, Mapping):
        for key, inner in value.items():
            if isinstance(inner, (Real, np.bool_)) and math.isfinite(inner):
                yield f"{prefix}{key}", float(inner)
            elif inner is not None:
                yield from _weighted_members(inner, f"{prefix}{key}:")
    elif isinstance(value, _CONTAINERS) and all(isinstance(member, str) for member in value):
        # A set's order changes from one process to the next.
        members = sorted(value) if isinstance(value, Set) else value
        yield from ((prefix + member, 1.0) for member in members)
    else:
        raise _BadValue("a list or set of str, or a mapping from str to finite numbers")


def _as_bag(value: object) -> Bag:
    """Give a list of strings as it is, and any other bag as its members' summed weights."""
    if type(value) is list and {str}.issuperset(map(type, value)):
        return value
    bag: dict[str, float] = {}
    for member, weight in _weighted_members(value):
        bag[member] = bag.get(member, 0.0) + weight
    return bag


def _as_numbers(value: object, size: int) -> float | np.ndarray:
    """Give a float, or a vector of ``size`` finite numbers."""
    if size == 1 and type(value) is float and math.isfinite(value):
        return value
    expected = "a finite number" if size == 1 else f"a 1-D array of {size} finite numbers"
    try:
        numbers = np.asarray(value)
    except ValueError:
        raise _BadValue(expected) from None
    is_vector = numbers.dtype.kind in "biuf" and numbers.ndim <= 1 and numbers.size == size
    if not (is_vector and np.isfinite(numbers).all()):
        raise _BadValue(expected)
    return float(numbers.item()) if size == 1 else numbers


def _checked(tokens: Tokens, column: Hashable, values: Column, kind: str, size: int) -> Column:
    """Convert each value for an input of this kind, or name the first token whose value is bad."""
    if kind == "lookup" and {str, type(None)}.issuperset(map(type, values)):
        return values
    converters: dict[str, Callable[[object], str | Bag | float | np.ndarray]] = {
        "lookup": _as_key,
        "bag": _as_bag,
        "dense": partial(_as_numbers, size=size),
    }
    convert = converters[kind]
    checked: Column = []
    try:
        for value in values:
            checked.append(None if value is None else convert(value))
    except _BadValue as expected:
        raise tokens.error(
            len(checked),
            f"column {brief(column)} is {brief(values[len(checked)])}, where it takes {expected}. "
            "Keep one kind of value in a column, and write a missing one as None.",
        ) from None
    return checked


def _learn_dense(name: str, values: Column) -> Dense:
    """Fit a dense input's mean and scale to the values that are present."""
    present = [value for value in values if value is not None]
    scaler = StandardScaler()
    for start in range(0, len(present), DENSE_BLOCK):
        block = present[start : start + DENSE_BLOCK]
        scaler.partial_fit(np.array(block, float).reshape(len(block), -1))
    width = min(len(scaler.mean_) + 1, WIDEST_DENSE)
    deviation = min(_DENSE_DEVIATION, _DENSE_LENGTH / len(scaler.mean_) ** 0.5)
    return Dense(name, width, scaler.mean_, deviation / scaler.scale_)


def _table_width(n_values: int) -> int:
    if n_values <= 8:
        return 8
    return 16 if n_values < 2000 else 32


def learn_column(
    tokens: Tokens, column: Hashable, values: Column, name: str, embedding_size: int
) -> Input:
    """Choose and fit the input for a column that at least one token has."""
    kind = column_kind(values)
    if kind == "dense":
        first = next(value for value in values if _kind_of(value) == "dense")
        size = len(first) if isinstance(first, list | tuple) else np.size(first)
        return _learn_dense(name, _checked(tokens, column, values, kind, size))
    values = _checked(tokens, column, values, kind, 0)
    if kind == "bag":
        return WeightedBag.learn(name, embedding_size, values)
    return Lookup(name, min(embedding_size, _table_width(len(set(values)))), []).grown(values)


def checked_column(tokens: Tokens, column: Hashable, values: Column, source: Input) -> Column:
    """Give a column's values in the form that its input takes."""
    return _checked(tokens, column, values, source.kind, source.size - 1)
