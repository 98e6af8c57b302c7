"""The steps of ``Tokenizer``. An extent is a token's ``(start, end)`` in characters."""

import re
from bisect import bisect_left
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import lru_cache
from itertools import pairwise

from sklearn.base import BaseEstimator

from .._encoding.patterns import Extent, sentence_ends, token_extents
from .._utils.messages import warn
from ..exceptions import InputWarning
from ..tags import tags_to_spans

# For each distinct word, the extents within it of its parts, such as word pieces.
Parts = dict[str, list[Extent]]
PartFinder = Callable[[Sequence[Sequence[str]]], Parts]

_LINE_END = re.compile("[\r\n]")


def sentence_slices(
    text: str,
    extents: Sequence[Extent],
    by_line: bool | str = False,
    abbreviations: Collection[str] = (),
) -> Iterator[slice]:
    """Give each sentence's slice of ``extents``. ``by_line`` is ``Tokenizer``'s split_lines."""
    starts = [start for start, _ in extents]
    ends = [] if by_line == "only" else list(sentence_ends(text))
    if abbreviations:
        kept = {end for start, end in extents if text[start:end] in abbreviations}
        ends = [end for end in ends if end not in kept or text[end : end + 1] == "\t"]
    if by_line:
        ends += map(re.Match.end, _LINE_END.finditer(text))
    cuts = sorted({0, len(starts), *(bisect_left(starts, end) for end in ends)})
    return (slice(*pair) for pair in pairwise(cuts))


def with_abbreviations(text: str, extents: list[Extent], known: Collection[str]) -> list[Extent]:
    """Join the tokens that together spell an abbreviation, such as "Fig" and "."."""
    joined: list[Extent] = []
    longest = max(map(len, known))
    for start, end in extents:
        joined.append((start, end))
        if text[end - 1] != ".":
            continue
        for count in range(min(len(joined), longest), 1, -1):
            first = joined[-count][0]
            if end - first <= longest and text[first:end] in known:
                joined[-count:] = [(first, end)]
                break
    return joined


def segmented(texts: Sequence[str], tagger: BaseEstimator) -> list[list[Extent]]:
    """Join characters into the spans that a tagger marks. One outside all spans stands alone."""
    sentences = []
    for index, text in enumerate(texts):
        characters = token_extents(text, "characters")
        sentences += [(index, characters[where]) for where in sentence_slices(text, characters)]
    X = [[texts[index][start:end] for start, end in extents] for index, extents in sentences]
    extents: list[list[Extent]] = [[] for _ in texts]
    for (index, characters), tags in zip(sentences, tagger.predict(X), strict=True):
        inner = {place for start, end, _ in tags_to_spans(tags) for place in range(start + 1, end)}
        words = extents[index]
        for position, (start, end) in enumerate(characters):
            if position in inner and words[-1][1] == start:  # never across a space
                start, _ = words.pop()
            words.append((start, end))
    return extents


@lru_cache(maxsize=16)
def warn_of_split_words(words: frozenset[str], name: str) -> None:
    """Warn, once for each list, of entries that the ``"words"`` method splits into several."""

    def is_split(word: str) -> bool:
        forms = word, word.capitalize()  # with a capital, an abbreviation keeps its dot
        return all(len(token_extents(form, "words")) > 1 for form in forms)

    if split := sorted(filter(is_split, words)):
        problem = f"{name} has entries that are split into several tokens, and so never match:"
        advice = 'List the parts instead, such as "do" and "n\'t".'
        warn(InputWarning(f"{problem} {split[:5]}.", advice))


def lower_in_place(word: str) -> str:
    """Lower the case and keep the length, which only a dotted capital I would change."""
    return word.replace("İ", "i").lower()
