"""Tag an export's raw texts as they will be in use, with no help from its spans."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from .._finding import Finder, Wanted
from .._finding.batch import BATCH_CHARACTERS
from .._utils.streams import answer_stream
from ..io._annotations.documents import Document
from ..tags import Entity, Span


class Sides(NamedTuple):
    """Each text's true and found spans."""

    true: list[Any]
    found: list[Any]


def in_characters(finder: Finder, documents: Sequence[Document], wanted: Wanted) -> Sides:
    texts = [document.text for document in documents]

    def answer(some_texts: list[str], first: int) -> list[list[Entity]]:
        batch = finder.batch_of_texts(some_texts, first)
        return batch.entities(finder.find(batch, wanted))

    by_text = answer_stream(texts, BATCH_CHARACTERS, answer)
    sides = Sides([], [])
    for document, entities in zip(documents, by_text, strict=True):
        true = [Span(*mark[:3]) for mark in document.marks]
        found = [Span(*entity[:3]) for entity in entities]
        if document.is_partial:  # nobody has said what is right outside its spans
            found = [a for a in found if any(a.start < b.end and b.start < a.end for b in true)]
        sides.true.append(true)
        sides.found.append(found)
    return sides


def in_tokens(
    finder: Finder, documents: Sequence[Document], sides: Sides
) -> tuple[list[Any], Sides]:
    """Give each text as one sentence, with its tokens cut wherever a span of either side is."""
    X, counted = [], Sides([], [])
    splits = finder.tokenizer._split([document.text for document in documents])
    for document, split, *own in zip(documents, splits, *sides, strict=True):
        edges = sorted({edge for spans in own for span in spans for edge in span[:2]})
        extents: list[tuple[int, int]] = []
        for start, end in split.extents:
            extents += pairwise(
                [start, *edges[bisect_right(edges, start) : bisect_left(edges, end)], end]
            )
        X.append([document.text[start:end] for start, end in extents])
        starts = [start for start, _ in extents]
        for side, spans in zip(counted, own, strict=True):
            moved = (Span(bisect_left(starts, a), bisect_left(starts, b), c) for a, b, c in spans)
            side.append([span for span in moved if span.start < span.end])
    return X, counted
