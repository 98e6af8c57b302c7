"""True and predicted tags as spans, side by side."""

from collections.abc import Iterator, Sequence
from typing import Any

from .._encoding.partial import comparable, is_open
from ..tags import Span, tags_to_spans


def spans_of(tags: Sequence[Any], has_spans: bool) -> list[Span]:
    """With plain tags, each labelled token is a span."""
    if has_spans:
        return tags_to_spans(tags)
    return [Span(at, at + 1, tag) for at, tag in enumerate(tags) if not is_open(tag)]


def paired_spans(
    y_true: Any, y_pred: Any, has_spans: bool, ignored: Sequence[str] = ()
) -> Iterator[tuple[list[Span], list[Span]]]:
    for true, predicted in zip(y_true, y_pred, strict=True):
        if has_spans and any(map(is_open, true)):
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
