"""Base classes and helpers for the transformers that add a column (a dict key) to each token.

``Tokens`` holds all the sentences' tokens end to end: their ``words``, and as ``rows`` their dicts
(None if all are strings). A ``Column`` has one value for each of those tokens.
"""

from collections.abc import Callable, Collection
from contextlib import nullcontext
from typing import Any, ClassVar

from sklearn.base import TransformerMixin
from sklearn.utils import Tags as EstimatorTags

from .._encoding.columns import Column
from .._encoding.context import are_whole, has_documents, in_same_documents, whole_documents
from .._encoding.sentences import Tokens, check_sentences, is_sequence
from .._estimators.base import FixedEstimator, PlainStateEstimator, Runtime
from .._utils.messages import located
from .._utils.parameters import STRING, Rule, check_params
from .._utils.types import Sentences
from ..io._tokenized import tokenized_alike

Samples = list[list[dict[str, Any]]]
# Columns to leave out.
Hidden = Collection[str | None]


def copied_rows(tokens: Tokens, without: Hidden = ()) -> list[dict[str, Any]]:
    """Give each token as a new dict, less the columns in ``without``."""
    if tokens.rows is None:
        return [{tokens.word_column: word} for word in tokens.words]
    return [{key: value for key, value in row.items() if key not in without} for row in tokens.rows]


def required_column(tokens: Tokens, name: str, mend: str) -> Column:
    """Give a column that every token must have. ``mend`` is the advice where one lacks it."""
    values = tokens.words if name == tokens.word_column else tokens.column(name)
    for index, value in enumerate(values):
        if value is None:
            raise ValueError(f"{tokens.place(index)} has no column {name!r}. {mend}")
    return values


def refuse_clash(tokens: Tokens, column: str, without: Hidden = ()) -> None:
    """Raise an error if a token already has the column that is about to be added."""
    if column in without:
        return
    rows = tokens.rows or ({tokens.word_column: word} for word in tokens.words)
    for index, row in enumerate(rows):
        if column in row:
            raise ValueError(
                f"{tokens.place(index)} has a column {column!r} already; choose another column=."
            )


def with_column(tokens: Tokens, column: str, values: Column, without: Hidden = ()) -> Samples:
    """Give copies of the sentences with one column added, and those in ``without`` removed."""
    refuse_clash(tokens, column, without)
    rows = copied_rows(tokens, without)
    for row, value in zip(rows, values, strict=True):
        row[column] = value
    return tokens.by_sentence(rows)


def in_whole_documents(transform: Callable[[Sentences], Samples], X: Sentences) -> Samples:
    """Transform ``X`` and the rest of its documents, which a tagger may read. Give X's part."""
    if not is_sequence(X):
        return transform(X)  # it raises the error for such an X
    if not has_documents(given := list(X)):
        return tokenized_alike(given, transform(given))
    whole, places = whole_documents(given)
    is_same = are_whole(given)
    with nullcontext() if is_same else located("counting through the whole documents of X"):
        transformed = in_same_documents(whole, tokenized_alike(whole, transform(whole)))
    return [transformed[place] for place in places]


class ColumnFeature(TransformerMixin, PlainStateEstimator[Runtime]):
    """A transformer from sentences to sentences whose tokens have more columns."""

    _rules: ClassVar[dict[str, Rule]] = {"column": STRING, "word_column": STRING}

    def transform(self, X: Sentences) -> Samples:
        """Give the sentences with what this feature adds to each token.

        Parameters
        ----------
        X : sequence of sentences
            They are not changed.

        Returns
        -------
        list of lists of dict
        """
        return in_whole_documents(self._transform, X)

    def _transform(self, X: Sentences) -> Samples:
        raise NotImplementedError

    def _tokens(self, X: Sentences) -> Tokens:
        check_params(self, self._rules)
        return Tokens(check_sentences(X), self.word_column)

    def __sklearn_tags__(self) -> EstimatorTags:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array = False
        return tags


class FixedFeature(ColumnFeature[None], FixedEstimator[None]):
    """A feature that learns nothing, so that ``transform`` needs no ``fit``."""
