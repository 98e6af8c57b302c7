"""Labels given as a list of spans for each sentence, which unlike tags may overlap."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence, Sized
from itertools import zip_longest
from numbers import Integral
from typing import Any

import numpy as np

from .._utils.messages import brief
from . import Span, spans_to_tags, tags_to_spans

# The ``tag_scheme_`` of a tagger that answers in span lists.
SPANS = "spans"
# The ways in which two spans can overlap.
NESTED, CROSSING, SAME_BOUNDS = "nested", "crossing", "same bounds"
# The bar between a token's tags of several layers. A label may hold a bar too.
STACKING = re.compile(r"\|(?=[BIESLU]-|O(?:\||$))")


def _is_span_like(item: object) -> bool:
    return isinstance(item, tuple | list | np.ndarray | Mapping) and len(item) > 1


def holds_spans(y: Iterable[Any]) -> bool:
    """Tell span lists from tags, by the first item that any sentence has."""
    for labels in y:
        if isinstance(labels, Iterable) and not isinstance(labels, str):
            for item in labels:
                return _is_span_like(item)
    return False


def may_hold_spans(y: Sequence[Any]) -> bool:
    """Tell whether ``y`` holds spans, or only empty lists, as a fold with no span does."""
    return holds_spans(y) or (len(y) > 0 and all(isinstance(row, list) and not row for row in y))


def _checked_span(span: Any, n_tokens: int | None) -> Span:
    """Give a caller's ``(start, end, label)`` as a ``Span``, or say what is wrong with it."""
    if isinstance(span, tuple) and len(span) == 2 and isinstance(span[0], Span):
        span = span[0]  # with its probability, from predict_spans
    is_triple = isinstance(span, tuple | list | np.ndarray) and len(span) == 3
    if not (is_triple and isinstance(span[0], Integral) and isinstance(span[1], Integral)):
        raise ValueError(f"{brief(span)} is no span; give (start, end, label), counted in tokens.")
    start, end, label = int(span[0]), int(span[1]), span[2]
    if not isinstance(label, str):
        raise ValueError(f"the label of {brief(span)} is no str; give each span a name.")
    if not 0 <= start < end <= (end if n_tokens is None else n_tokens):
        size = "" if n_tokens is None else f" {n_tokens} tokens"
        raise ValueError(
            f"the span {(start, end, label)} does not fit{size}. A span needs 0 <= start < end <= "
            "the sentence's length, counted in tokens, with its end excluded."
        )
    return Span(start, end, str(label))


def in_order(spans: Iterable[Span]) -> list[Span]:
    """Sort spans from left to right, each before those that it holds."""
    return sorted(spans, key=lambda span: (span.start, -span.end, span.label))


def checked_spans(labels: Any, n_tokens: int | None = None) -> list[Span]:
    """Check one sentence's spans, or read them from its tags, and give each once and in order."""
    if isinstance(labels, str) or not (isinstance(labels, Iterable) and isinstance(labels, Sized)):
        raise ValueError(f"{brief(labels)} is no list of spans; a sentence with none has [].")
    if len(labels) and not holds_spans([labels]):
        if len(labels) == 3 and isinstance(next(iter(labels)), Integral):
            raise ValueError(f"{brief(labels)} is no list of spans; put a single span in a list.")
        if n_tokens not in (None, len(labels)):
            raise ValueError(f"it has {n_tokens} tokens but {len(labels)} tags.")
        return tags_to_spans(list(labels))
    return in_order({_checked_span(span, n_tokens) for span in labels})


def span_lists(
    y: Iterable[Any], name: str = "y", sentences: Sequence[Sized] | None = None, first: int = 0
) -> list[list[Span]]:
    """Check every sentence's spans, against its length if ``sentences`` are given."""
    if isinstance(y, str) or not isinstance(y, Iterable):
        raise ValueError(f"{name} must hold one list of spans for each sentence, not {brief(y)}.")
    given = list(y)
    if sentences is not None and len(given) != len(sentences):
        raise ValueError(
            f"there are {first + len(sentences)} sentences but {name} has {first + len(given)}; "
            "give one list of spans for each sentence."
        )
    checked = []
    for index, labels in enumerate(given):
        n_tokens = None if sentences is None else len(sentences[index])
        try:
            checked.append(checked_spans(labels, n_tokens))
        except ValueError as error:
            raise ValueError(f"sentence {first + index} of {name}: {error}") from None
    return checked


def kind_of_overlap(span: Span, other: Span) -> str:
    """Tell whether two spans that share a token are nested, crossing or of the same bounds."""
    if span[:2] == other[:2]:
        return SAME_BOUNDS
    return NESTED if (span.start - other.start) * (span.end - other.end) <= 0 else CROSSING


def overlaps(spans: Iterable[Span]) -> Iterator[tuple[Span, Span]]:
    """Give each pair of spans that share a token."""
    still_open: list[Span] = []
    for span in in_order(spans):
        still_open = [other for other in still_open if other.end > span.start]
        yield from ((other, span) for other in still_open)
        still_open.append(span)


def without_clashes(ranked: Iterable[Span], allowed: Sequence[str] = ()) -> list[Span]:
    """Keep each span that overlaps the earlier kept ones only in the ``allowed`` ways."""
    kept = []
    covering: dict[int, list[Span]] = {}
    for span in ranked:
        tokens = range(span.start, span.end)
        if not covering.keys().isdisjoint(tokens):
            others = {other for token in tokens for other in covering.get(token, ())}
            if any(kind_of_overlap(span, other) not in allowed for other in others):
                continue
        kept.append(span)
        for token in tokens:
            covering.setdefault(token, []).append(span)
    return kept


def layers_of(spans: Iterable[Span]) -> list[list[Span]]:
    """Deal spans into the fewest layers that tags can write, the outer ones first."""
    layers: list[list[Span]] = []
    for span in in_order(spans):
        free = next((layer for layer in layers if layer[-1].end <= span.start), None)
        if free is None:
            layers.append([span])
        else:
            free.append(span)
    return layers


def stacked_tags(spans: Iterable[Span], length: int) -> list[str]:
    """Write each token's tags of all layers as one, such as ``I-ORG|B-LOC``."""
    layers = [spans_to_tags(layer, length) for layer in layers_of(spans) or [[]]]
    return [re.sub(r"(\|O)+$", "", "|".join(tags)) for tags in zip(*layers, strict=True)]


def unstacked_spans(tags: Iterable[str]) -> Iterator[Span]:
    """Read the spans of every layer of tags that ``stacked_tags`` wrote."""
    cells = (STACKING.split(tag) for tag in tags)
    for layer in zip_longest(*cells, fillvalue="O"):
        yield from tags_to_spans(layer)
