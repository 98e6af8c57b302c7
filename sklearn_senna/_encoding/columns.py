"""The caller's columns: which kind of input each one is, and its values in that kind's form."""

import math
from collections.abc import Iterator, Mapping, Set
from numbers import Real
from typing import Any

import numpy as np
from sklearn.preprocessing import StandardScaler

from .inputs import DENSE_BLOCK, WIDEST_DENSE, Bag, Dense, Input, Lookup, WeightedBag
from .sentences import Tokens, brief

_WHOLE = (int, np.integer, np.bool_)
_CONTAINERS = (list, tuple, Set, np.ndarray)

_DENSE_DEVIATION = 0.5
_DENSE_LENGTH = 3.0  # a wide column is scaled down to this, or it would drown the other inputs


class _BadValue(Exception):
    """Says what a column expects in place of a value."""


def _kind_of(value: Any) -> str | None:
    if value is None or isinstance(value, (str, *_WHOLE)):
        return None
    if isinstance(value, Real):
        return "dense"
    if isinstance(value, _CONTAINERS) and not isinstance(value, Set):
        first = next(iter(np.ravel(value) if isinstance(value, np.ndarray) else value), "")
        return "dense" if isinstance(first, (Real, np.bool_)) else "bag"
    return "bag" if isinstance(value, Mapping | Set) else None


def _column_kind(values: list[Any]) -> str:
    types = set(map(type, values))
    if all(issubclass(kind, (str, type(None), *_WHOLE)) for kind in types):
        return "lookup"
    kinds = set(map(_kind_of, values))
    if "bag" in kinds:
        return "bag"
    # A float among strings is most often a NaN for a missing value, and is reported as such.
    has_text = any(issubclass(kind, str) for kind in types)
    return "dense" if "dense" in kinds and not has_text else "lookup"


def _as_key(value: Any) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, _WHOLE):
        return f"\0{int(value)}"  # apart from the string of the same digits
    raise _BadValue("a str, bool or int")


def _weighted_members(value: Any, prefix: str = "") -> Iterator[tuple[str, float]]:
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


def _as_bag(value: Any) -> Bag:
    if type(value) is list and {str}.issuperset(map(type, value)):
        return value
    bag: dict[str, float] = {}
    for member, weight in _weighted_members(value):
        bag[member] = bag.get(member, 0.0) + weight
    return bag


def _as_numbers(value: Any, size: int) -> Any:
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


def _checked(tokens: Tokens, column: Any, values: list[Any], kind: str, size: int) -> list[Any]:
    if kind == "lookup" and {str, type(None)}.issuperset(map(type, values)):
        return values
    convert: Any = {"lookup": _as_key, "bag": _as_bag, "dense": lambda v: _as_numbers(v, size)}[
        kind
    ]
    checked: list[Any] = []
    try:
        for value in values:
            checked.append(None if value is None else convert(value))
    except _BadValue as expected:
        raise ValueError(
            f"{tokens.place(len(checked))}: column {column!r} is {brief(values[len(checked)])}, "
            f"where it takes {expected}. Keep one kind of value in a column, and write a "
            "missing one as None."
        ) from None
    return checked


def _learn_dense(name: str, values: list[Any]) -> Dense:
    present = [value for value in values if value is not None]
    scaler = StandardScaler()
    for start in range(0, len(present), DENSE_BLOCK):
        block = present[start : start + DENSE_BLOCK]
        scaler.partial_fit(np.array(block, float).reshape(len(block), -1))
    width = min(len(scaler.mean_) + 1, WIDEST_DENSE)
    deviation = min(_DENSE_DEVIATION, _DENSE_LENGTH / len(scaler.mean_) ** 0.5)
    return Dense(name, width, scaler.mean_, deviation / scaler.scale_)


def learn_column(
    tokens: Tokens, column: Any, values: list[Any], name: str, embedding_size: int
) -> Input:
    """Choose and fit the input for a column that at least one token has."""
    kind = _column_kind(values)
    if kind == "dense":
        first = next(value for value in values if _kind_of(value) == "dense")
        size = len(first) if isinstance(first, list | tuple) else np.size(first)
        return _learn_dense(name, _checked(tokens, column, values, kind, size))
    values = _checked(tokens, column, values, kind, 0)
    if kind == "bag":
        return WeightedBag.learn(name, embedding_size, values)
    vocabulary = dict.fromkeys(values)
    width = min(embedding_size, 8 if len(vocabulary) <= 8 else 16 if len(vocabulary) < 2000 else 32)
    return Lookup(name, width, vocabulary)


def checked_column(tokens: Tokens, column: Any, values: list[Any], source: Input) -> list[Any]:
    """Give a column's values in the form that its input takes."""
    return _checked(tokens, column, values, source.kind, source.size - 1)
