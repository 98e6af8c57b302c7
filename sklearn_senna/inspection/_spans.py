"""Helpers that pair true and predicted spans, and quote them in their context.

Plain tags, such as parts of speech, mark no spans: their ``scheme`` is None. The scheme ``SPANS``
means lists of spans in place of tags. An "open" tag is None (unlabelled) or a set of choices.
"""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from typing import Any, Self

from sklearn.base import BaseEstimator
from sklearn.pipeline import Pipeline

from .._encoding.partial import comparable, is_open
from .._encoding.sentences import check_sentences
from .._estimators.composition import unfrozen
from .._utils.types import Document, Labels, Sentence, Tags
from ..tags import Span
from ..tags._span_lists import SPANS, checked_spans, holds_spans
from ..tags._spelling import standard_tags
from ..text._tokenizer import Tokenizer, token_lists

CONTEXT_WORDS = 6


def past_tokenizer(
    estimator: BaseEstimator, X: Iterable[Document]
) -> tuple[BaseEstimator, list[Sentence]]:
    """Apply a Tokenizer that opens a pipeline. Give the rest of the model, and the sentences."""
    model = unfrozen(estimator)
    model = getattr(model, "best_estimator_", model)
    if isinstance(model, Pipeline) and isinstance(tokenizer := unfrozen(model[0]), Tokenizer):
        return model[1:], token_lists(X, tokenizer, "X")
    return estimator, check_sentences(X)


def spans_of(tags: Tags, has_spans: bool) -> list[Span]:
    """Give a sentence's spans. With plain tags, each labelled token is one."""
    if has_spans:
        return checked_spans(tags)
    return [Span(i, i + 1, tag) for i, tag in enumerate(tags) if not is_open(tag)]  # type: ignore[arg-type]


def paired_spans(
    y_true: Labels, y_pred: Labels, scheme: str | None, ignored: Sequence[str] = ()
) -> Iterator[tuple[list[Span], list[Span]]]:
    """Give each sentence's true and predicted spans, leaving out what is unlabelled."""
    has_spans = scheme is not None
    sides = list(y_true), list(y_pred)
    are_lists = scheme == SPANS or any(map(holds_spans, sides))
    y_true, y_pred = (
        y if holds_spans(y) or scheme == SPANS else standard_tags(y, scheme) for y in sides
    )
    for true, predicted in zip(y_true, y_pred, strict=True):
        if has_spans and not are_lists and any(map(is_open, true)):
            true, predicted = comparable(true, predicted, has_spans)
        elif not has_spans:
            predicted = [None if is_open(t) else p for t, p in zip(true, predicted, strict=True)]
        gold, found = (
            [span for span in spans_of(tags, has_spans) if span.label not in ignored]
            for tags in (true, predicted)
        )
        yield gold, found


def quoted(words: Sequence[str | None]) -> str:
    return " ".join(word or "" for word in words)


def in_context(before: list[Any], words: list[Any], after: list[Any]) -> str:
    """Give some words in brackets, with a few of those on either side."""
    left, right = quoted(before[-CONTEXT_WORDS:]), quoted(after[:CONTEXT_WORDS])
    return f"{left} [{quoted(words)}] {right}".strip()


def checked_ids(ids: Iterable[Hashable] | None, n_samples: int) -> Sequence[Hashable]:
    listed = range(n_samples) if ids is None else list(ids)
    if len(listed) != n_samples:
        raise ValueError(f"there are {n_samples} samples but {len(listed)} ids; give one for each.")
    return listed


class Placed:
    """A mixin that gives a named tuple an ``id`` and a ``context``, which unpacking leaves out."""

    id: Hashable = None
    context: str = ""

    def _placed(self, id: Hashable, context: str) -> Self:
        self.id, self.context = id, context
        return self
