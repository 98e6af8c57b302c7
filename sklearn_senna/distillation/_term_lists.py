"""Let a student go beyond a list of terms, which says nothing of the words that it lacks."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import cast

import numpy as np

from .._encoding.tagset import TagSet
from .._utils.types import Tags, Token
from ..tags import Span, tags_to_spans
from ._student import Example


def _with_other_terms(
    words: list[Token], spans: list[Span], draw: Callable[[str], list[str]]
) -> tuple[list[Token], list[Span]]:
    new_words: list[Token] = []
    new_spans, done = [], 0
    for start, end, label in spans:
        new_words += words[done:start]
        term = draw(label) or words[start:end]
        new_spans.append(Span(len(new_words), len(new_words) + len(term), label))
        new_words += term
        done = end
    return new_words + words[done:], new_spans


def beyond_the_list(
    examples: Iterable[Example],
    terms: Mapping[str, list[str]],
    split: Callable[[str], list[str]],
    tagset: TagSet | None,
    rng: np.random.Generator,
) -> Iterator[Example]:
    """Give each sentence that has a match, and then the same with other terms in their places.

    The rest are left out, as they hold most of the entities that the list misses. The copies show
    that many words can stand where a term does. With no ``tagset``, labels are lists of spans.
    """

    def draw(label: str) -> list[str]:
        choices = terms.get(label)
        return split(choices[rng.integers(len(choices))]) if choices else []

    for sentence, labels in examples:
        spans = cast(list[Span], labels) if tagset is None else tags_to_spans(cast(Tags, labels))
        if not spans:
            continue
        yield Example(words := list(sentence), labels)
        if isinstance(words[0], str):  # a new term has no other columns
            words, spans = _with_other_terms(words, spans, draw)
            yield Example(words, spans if tagset is None else tagset.written(spans, len(words)))
