"""Where tokens have very many columns, they share two inputs: a bag, and an array of numbers.

A column is a key of the token dicts. A bag sums an embedding for each of a token's values.
Each input of a network costs a tenth of a second to build, whatever the size of the corpus.
"""

from collections.abc import Hashable
from typing import TypeGuard

import numpy as np

from .columns import Column, column_kind
from .sentences import Tokens

_MOST_SEPARATE = 64
_BAG, _ARRAY = "(merged as a bag)", "(merged as an array)"

# The key of a merged input: _BAG or _ARRAY, followed by the names of its columns.
Group = tuple[Hashable, ...]


def is_merged(column: Hashable) -> TypeGuard[Group]:
    return isinstance(column, tuple) and column[:1] in ((_BAG,), (_ARRAY,))


def members_of(column: Hashable) -> Group:
    """Give the names of the caller's columns that an input reads: several if it is merged."""
    return column[1:] if is_merged(column) else (column,)


def merged_columns(tokens: Tokens, columns: list[str]) -> tuple[list[str], list[Group]]:
    """Give the columns that each keep a separate input, and the groups of the others."""
    if len(columns) <= _MOST_SEPARATE:
        return columns, []
    separate: list[str] = []
    groups: dict[str, list[str]] = {_BAG: [], _ARRAY: []}
    for column in columns:
        values = tokens.column(column)
        if column_kind(values) != "dense":
            groups[_BAG].append(column)
        elif all(isinstance(value, float | np.floating | int | None) for value in values):
            groups[_ARRAY].append(column)
        else:
            separate.append(column)
    return separate, [(mark, *names) for mark, names in groups.items() if names]


def _numbers(tokens: Tokens, names: Group) -> Column:
    """Give each token its numbers, then an indicator for each that it lacks."""
    columns = list(map(tokens.column, names))
    return [
        [*(0.0 if value is None else value for value in row), *(value is None for value in row)]
        for row in zip(*columns, strict=True)
    ]


def _bags(tokens: Tokens, names: Group) -> Column:
    """Give each token a bag of its values, keyed by the position of their column."""
    columns, integers = list(map(tokens.column, names)), (int, np.integer, np.bool_)
    return [
        {
            index: str(int(value)) if isinstance(value, integers) else value
            for index, value in enumerate(row)
        }
        for row in zip(*columns, strict=True)
    ]


def merged_values(tokens: Tokens, group: Group) -> Column:
    """Give each token's value for a merged input."""
    return _bags(tokens, group[1:]) if group[0] == _BAG else _numbers(tokens, group[1:])
