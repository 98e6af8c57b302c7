"""Reach every value of texts, records and tables, and rebuild them in the same shape."""

import re
from collections.abc import Callable, Iterable, Mapping
from datetime import date, time, timedelta
from numbers import Number
from typing import Any
from uuid import UUID

import numpy as np

from .._utils.messages import brief

# The keys that lead to a value. None, at the end, says that the value is itself a key.
Path = tuple[str | None, ...]
Visit = Callable[[Any, Path], Any]
Change = Callable[[Iterable[Any]], list[Any]]  # rewrites records

_DEEPEST = 100
_SCALARS = (Number, date, time, timedelta, UUID, np.datetime64)
_SCALARS_OF_PANDAS = ("Period", "Interval")  # by name, since pandas need not be installed
# Most dict keys only name a field. These may be personal data: an email address, a long number, a
# placeholder or, in a nested dict, a person's name.
_DATA_KEY = re.compile(r"[@\[]|\d[^A-Za-z]{6}")
_INNER_DATA_KEY = re.compile(rf"{_DATA_KEY.pattern}|[^\W\d_a-z]\w*,? [^\W\d_a-z]")


def text_of(value: Any, path: Path) -> str:
    """Give a value as the text to search, which is empty where it can hold no detail."""
    if isinstance(value, str):
        return value
    if value is None or isinstance(value, bool | np.bool_) or type(value).__name__ == "NAType":
        return ""
    if not isinstance(value, _SCALARS) and type(value).__name__ not in _SCALARS_OF_PANDAS:
        where = f"the field {brief(path[-1])}" if path else "it"
        raise ValueError(
            f"{where} is of type {type(value).__name__}, which cannot be searched. Make it text, a "
            "number, a list or a dict, or name the other fields."
        )
    # A column of whole numbers with a gap in it holds floats.
    return "" if value != value else str(value).removesuffix(".0")


def visited(value: Any, visit: Visit, path: Path = (), depth: int = 0) -> Any:
    """Rebuild a record with what ``visit`` gives for each value, and each key that may be data."""
    if isinstance(value, str):
        return visit(value, path)
    if depth > _DEEPEST:
        raise ValueError(f"it is nested over {_DEEPEST} deep, which is the limit. Flatten it.")
    if isinstance(value, Mapping | list) and not value:
        visit(None, path)  # so that an empty field still counts as present
    if isinstance(value, Mapping):
        data_key = _INNER_DATA_KEY if path else _DATA_KEY
        rebuilt: dict[Any, Any] = {}
        for key, item in value.items():
            name = str(key)
            if isinstance(key, str | int) and data_key.search(name):
                key = visit(key, (*path, None))
            if key in rebuilt:  # two addresses have both become [EMAIL]
                key = f"{key} ({len(rebuilt) + 1})"
            rebuilt[key] = visited(item, visit, (*path, name), depth + 1)
        return rebuilt
    if isinstance(value, list | tuple | set | frozenset | np.ndarray):
        items = [visited(item, visit, path, depth + 1) for item in value]
        if isinstance(value, np.ndarray):
            return np.array(items, object)
        return getattr(value, "_make", type(value))(items)
    return visit(value, path)


def _column_like(column: Any, old: list[Any], new: list[Any]) -> Any:
    """Give a Series of the new values, of the same dtype where that can hold them."""
    changed = [after for before, after in zip(old, new, strict=True) if after is not before]
    if not changed:
        return column.copy()
    is_text = column.dtype.kind in "OU" and all(isinstance(value, str) for value in changed)
    dtype = "category" if column.dtype == "category" else column.dtype if is_text else None
    return type(column)(new, index=column.index, name=column.name, dtype=dtype)


def _changed_columns(columns: list[Any], change: Change) -> list[Any]:
    """Let ``change`` rewrite the rows that some Series make, side by side."""
    old = [column.tolist() for column in columns]
    # A row is a list of cells and no dict, since two columns may share a name.
    names = ["" if column.name is None else column.name for column in columns]
    rows = change(
        [{name: value} for name, value in zip(names, row, strict=True)]
        for row in zip(*old, strict=True)
    )
    new = [[row[place].popitem()[1] for row in rows] for place in range(len(columns))]
    return list(map(_column_like, columns, old, new))


def _changed_frame(frame: Any, change: Change) -> Any:
    """Let ``change`` rewrite the rows of a DataFrame."""
    n_columns, index = frame.shape[1], frame.index
    # A level of the index that has a name was a column once, and may hold details.
    levels = [index.get_level_values(place).to_series() for place in range(index.nlevels)]
    named = [place for place, level in enumerate(levels) if level.name is not None]
    columns = [column for _, column in frame.items()] + [levels[place] for place in named]
    columns = _changed_columns(columns, change)
    rebuilt = frame.copy()
    for place in range(n_columns):
        rebuilt.isetitem(place, columns[place])
    for place, level in zip(named, columns[n_columns:], strict=True):
        if not level.equals(levels[place]):
            levels[place] = level
            rebuilt = rebuilt.set_index(levels)
    return rebuilt


def in_same_shape(X: Any, change: Change) -> Any:
    """Let ``change`` rewrite the records of ``X``. A table's records are its rows."""
    if isinstance(X, str | Mapping):
        return change([X])[0]
    if hasattr(X, "iloc"):
        # A Series keeps its index, by which it goes back into its table.
        return _changed_columns([X], change)[0] if X.ndim == 1 else _changed_frame(X, change)
    if isinstance(X, np.ndarray):
        return np.array(change(X.tolist()), object)
    if not isinstance(X, Iterable) or isinstance(X, bytes) or hasattr(X, "columns"):
        raise ValueError(
            "X must be a list of texts or of dicts, or a pandas Series or DataFrame, not "
            f"{type(X).__name__}. Convert it first."
        )
    return change(X)
