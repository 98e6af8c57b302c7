"""What the transformers that add one column share."""

from collections.abc import Collection, Sequence
from itertools import pairwise
from typing import Any, ClassVar

from sklearn.base import TransformerMixin
from sklearn.utils import Tags

from .._base import PlainStateEstimator
from .._encoding.sentences import Tokens, check_sentences
from .._params import STRING, Rule, check_params

Samples = list[list[dict[Any, Any]]]


def copied_rows(tokens: Tokens, without: Collection[Any] = ()) -> list[dict[Any, Any]]:
    if tokens.rows is None:
        return [{tokens.word_column: word} for word in tokens.words]
    return [{key: value for key, value in row.items() if key not in without} for row in tokens.rows]


def by_sentence(tokens: Tokens, values: Sequence[Any]) -> list[Any]:
    return [values[start:end] for start, end in pairwise(tokens.offsets)]


def required_column(tokens: Tokens, name: Any, mend: str) -> list[Any]:
    values = tokens.words if name == tokens.word_column else tokens.column(name)
    for index, value in enumerate(values):
        if value is None:
            raise ValueError(f"{tokens.place(index)} has no column {name!r}. {mend}")
    return values


def required_words(tokens: Tokens) -> list[str]:
    mend = "Name the column that holds the text with word_column."
    return required_column(tokens, tokens.word_column, mend)


def with_column(
    tokens: Tokens, column: str, values: Sequence[Any], without: Collection[Any] = ()
) -> Samples:
    rows = copied_rows(tokens, without)
    for index, (row, value) in enumerate(zip(rows, values, strict=True)):
        if column in row:
            raise ValueError(
                f"{tokens.place(index)} has a column {column!r} already; choose another column=."
            )
        row[column] = value
    return by_sentence(tokens, rows)


class ColumnFeature(TransformerMixin, PlainStateEstimator):
    _rules: ClassVar[dict[str, Rule]] = {"column": STRING, "word_column": STRING}

    def _tokens(self, X: Any) -> Tokens:
        check_params(self, self._rules)
        return Tokens(check_sentences(X), self.word_column)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array = False
        return tags
