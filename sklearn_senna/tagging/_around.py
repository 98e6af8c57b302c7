"""Let a model decode around the spans that rules have found."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from typing import TypeVar

import numpy as np

from .._runtime.decoding import FORBIDDEN
from .._utils.types import Sentences
from ..tags import Entity, Span, spans_to_tags
from ..tags._span_lists import SPANS
from ..tags._spelling import IO
from ._decoding.decoder import Decoder, Found, Scored, Wanted
from ._extraction import Stages

Stretch = TypeVar("Stretch", Span, Entity)


def clear_of(taken: Sequence[Stretch], others: Iterable[Stretch]) -> list[Stretch]:
    """Give the others that overlap none of ``taken``, which stand in order and apart."""
    starts = [span.start for span in taken]
    return [
        span
        for span in others
        if not (at := bisect_left(starts, span.end)) or taken[at - 1].end <= span.start
    ]


def _pinned(decoder: Decoder, chunk: Scored, taken: Sequence[Sequence[Span]]) -> Scored:
    """Allow a rule's tokens only its own tags, or only O where the model lacks its label."""
    places = {tag: place for place, tag in enumerate(decoder.tagset.tags)}
    scheme = decoder.tagset.scheme
    if scheme == SPANS or chunk.path is not None or "O" not in places:
        return chunk
    for number, shift in zip(chunk.numbers, chunk.offsets.tolist(), strict=False):
        for start, end, label in taken[number]:
            tags = spans_to_tags([(0, end - start, label)], end - start, "IOBES")
            # In the IO scheme, two neighbours of one label would leave no legal path.
            own = [places["O"] if scheme == IO else places.get(tag, places["O"]) for tag in tags]
            chunk.scores[shift + start : shift + end] = FORBIDDEN
            chunk.scores[shift + np.arange(start, end), own] = 0
    return chunk


def spans_around(
    stages: Stages, X: Sentences, taken: Sequence[Sequence[Span]], wanted: Wanted
) -> list[Found]:
    """Give the model's own spans. ``taken`` has each sentence's ruled ones, in order and apart."""

    def answer(decoder: Decoder, chunk: Scored) -> list[Found]:
        return decoder.wanted_spans(_pinned(decoder, chunk, taken), wanted)

    found = stages.answers(X, answer) if stages.has_decoder else stages.spans(X, wanted)
    result = []
    for own, ruled in zip(found, taken, strict=True):
        chances = dict(own)
        result.append([(span, chances[span]) for span in clear_of(ruled, chances)])
    return result
