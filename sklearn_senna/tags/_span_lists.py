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
    for own in y:
        if isinstance(own, Iterable) and not isinstance(own, str):
            for item in own:
                return _is_span_like(item)
    return False


def may_hold_spans(y: Sequence[Any]) -> bool:
    """Count lists that are all empty too, as a fold with no span has."""
    return holds_spans(y) or (len(y) > 0 and all(isinstance(own, list) and not own for own in y))


def _checked_span(span: Any, n_tokens: int | None) -> Span:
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
    """From left to right, and a span before those that it holds."""
    return sorted(spans, key=lambda span: (span.start, -span.end, span.label))


def checked_spans(own: Any, n_tokens: int | None = None) -> list[Span]:
    """Give one sentence's spans in order, each once. Its tags may stand for them."""
    if isinstance(own, str) or not (isinstance(own, Iterable) and isinstance(own, Sized)):
        raise ValueError(f"{brief(own)} is no list of spans; a sentence with none has [].")
    if len(own) and not holds_spans([own]):
        if len(own) == 3 and isinstance(next(iter(own)), Integral):
            raise ValueError(f"{brief(own)} is no list of spans; put a single span in a list.")
        if n_tokens not in (None, len(own)):
            raise ValueError(f"it has {n_tokens} tokens but {len(own)} tags.")
        return tags_to_spans(list(own))
    return in_order({_checked_span(span, n_tokens) for span in own})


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
    for at, own in enumerate(given):
        try:
            checked.append(checked_spans(own, None if sentences is None else len(sentences[at])))
        except ValueError as error:
            raise ValueError(f"sentence {first + at} of {name}: {error}") from None
    return checked


def kind_of_overlap(one: Span, other: Span) -> str:
    if one[:2] == other[:2]:
        return SAME_BOUNDS
    return NESTED if (one.start - other.start) * (one.end - other.end) <= 0 else CROSSING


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
    cells = (STACKING.split(tag) for tag in tags)
    for layer in zip_longest(*cells, fillvalue="O"):
        yield from tags_to_spans(layer)
