"""The stretches of a document in which a transformer reads its sentences."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, chain
from typing import NamedTuple

Words = tuple[str, ...]


class Passage(NamedTuple):
    """Words that a transformer reads together, and the slice of them that is one sentence."""

    words: Words
    sentence: slice


def passages(document: Sequence[Words], context: int) -> Iterator[Passage]:
    """Give each sentence up to ``context`` words on either side, and at least half as many.

    The slack lets short sentences share a passage, which is several times as fast as one each.
    """
    words = tuple(chain.from_iterable(document))
    bounds = [0, *accumulate(map(len, document))]
    first = 0
    while first < len(document):
        last = first
        while last + 1 < len(document):
            apart = bounds[last + 1] - bounds[first], bounds[last + 2] - bounds[first + 1]
            if 2 * max(apart) > context:
                break
            last += 1
        start = max(bounds[last] - context, 0)
        seen = words[start : bounds[first + 1] + context]
        for index in range(first, last + 1):
            yield Passage(seen, slice(bounds[index] - start, bounds[index + 1] - start))
        first = last + 1
