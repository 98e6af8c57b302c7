"""The ways to split texts. Each gives every text's token extents, in characters."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

from .._encoding.patterns import Extent, sentence_ends, token_extents
from ..tags import tags_to_spans


def sentence_slices(text: str, extents: Sequence[Extent]) -> Iterator[slice]:
    """Give the places in ``extents`` of each sentence's tokens."""
    starts = [start for start, _ in extents]
    cuts = sorted({0, len(starts), *(bisect_left(starts, end) for end in sentence_ends(text))})
    return (slice(*pair) for pair in pairwise(cuts))


def segmented(texts: Sequence[str], tagger: Any) -> list[list[Extent]]:
    """Join characters into the spans that a tagger marks. One outside all spans stands alone."""
    sentences = [
        (index, characters[where])
        for index, text in enumerate(texts)
        for characters in [token_extents(text, "characters")]
        for where in sentence_slices(text, characters)
    ]
    X = [[texts[index][start:end] for start, end in own] for index, own in sentences]
    extents: list[list[Extent]] = [[] for _ in texts]
    for (index, characters), tags in zip(sentences, tagger.predict(X), strict=True):
        inner = {at for start, end, _ in tags_to_spans(tags) for at in range(start + 1, end)}
        words = extents[index]
        for position, (start, end) in enumerate(characters):
            joins = position in inner and words[-1][1] == start  # never across a space
            words.append((words.pop()[0] if joins else start, end))
    return extents


def lower_in_place(word: str) -> str:
    """Lower the case and keep the length, which only a dotted capital I would change."""
    return word.replace("İ", "i").lower()
