"""The sentences that an estimator tags, and their true and predicted spans side by side."""

from collections.abc import Iterable, Iterator, Sequence

from sklearn.base import BaseEstimator
from sklearn.pipeline import Pipeline

from .._composition import unfrozen
from .._encoding.partial import comparable, is_open
from .._encoding.sentences import check_sentences
from .._span_lists import SPANS, checked_spans, holds_spans
from .._tag_spelling import standard_tags
from .._types import Document, Labels, Sentence, Tags
from ..tags import Span
from ..text._tokenizer import Tokenizer, token_lists


def past_tokenizer(
    estimator: BaseEstimator, X: Iterable[Document]
) -> tuple[BaseEstimator, list[Sentence]]:
    """Give what tags sentences, and those: a pipeline may open with a Tokenizer, and take texts."""
    model = unfrozen(estimator)
    model = getattr(model, "best_estimator_", model)
    if isinstance(model, Pipeline) and isinstance(tokenizer := unfrozen(model[0]), Tokenizer):
        return model[1:], token_lists(X, tokenizer, "X")
    return estimator, check_sentences(X)


def spans_of(tags: Tags, has_spans: bool) -> list[Span]:
    """With plain tags, each labelled token is a span."""
    if has_spans:
        return checked_spans(tags)
    return [Span(at, at + 1, tag) for at, tag in enumerate(tags) if not is_open(tag)]  # type: ignore[arg-type]


def paired_spans(
    y_true: Labels, y_pred: Labels, scheme: str | None, ignored: Sequence[str] = ()
) -> Iterator[tuple[list[Span], list[Span]]]:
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


def quoted(words: Sequence[str | None], start: int, end: int) -> str:
    return " ".join(word or "" for word in words[start:end])
