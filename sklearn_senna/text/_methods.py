"""The ways to split texts. Each gives every text's token extents, in characters."""

import re
import warnings
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import chain, pairwise
from typing import Any

from .._encoding.patterns import Extent, sentence_ends, token_extents
from ..tags import tags_to_spans

_LINE_END = re.compile("[\r\n]")


def sentence_slices(text: str, extents: Sequence[Extent], by_line: bool = False) -> Iterator[slice]:
    """Give the places in ``extents`` of each sentence's tokens."""
    starts = [start for start, _ in extents]
    ends = chain(
        sentence_ends(text), map(re.Match.end, _LINE_END.finditer(text)) if by_line else ()
    )
    cuts = sorted({0, len(starts), *(bisect_left(starts, end) for end in ends)})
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


@lru_cache(maxsize=16)
def warn_of_split_words(words: frozenset[str], name: str) -> None:
    """Say once for each list which of its entries ``"words"`` never gives as a token."""
    # With a capital too, as an abbreviation keeps its dot.
    if split := sorted(
        w
        for w in words
        if all(len(token_extents(form, "words")) > 1 for form in (w, w.capitalize()))
    ):
        warnings.warn(
            f"{name} has entries that are split into several tokens, and so never match: "
            f'{split[:5]}. List the parts instead, such as "do" and "n\'t".',
            stacklevel=3,
        )


def lower_in_place(word: str) -> str:
    """Lower the case and keep the length, which only a dotted capital I would change."""
    return word.replace("İ", "i").lower()
