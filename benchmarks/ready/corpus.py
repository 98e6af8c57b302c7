"""Labelled sentences, brought to the ready models' types and to our tokenizer's tokens.

A token whose tag the conventions leave open has the tag None.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable

from sklearn_senna import Tokenizer
from sklearn_senna.tags import Span, spans_to_tags, tags_to_spans

Sentences = list[list[str]]
Corpus = tuple[Sentences, list[list]]

THREE_TYPES = {"PER": "PER", "ORG": "ORG", "LOC": "LOC"}
_OPEN = "OPEN"
_UNSPACED = "[\u2e80-\u9fff\uf900-\ufaff\uff00-\uffef]"
_CLOSING = re.compile(r"[.,;:!?%)\]»”…]+|['’](s|re|ve|ll|d|m)|n['’]t", re.IGNORECASE)
_OPENING = re.compile(r"[(\[«¿¡„]|(qu|[cdjlmnst]|\w*ll|un)['’]", re.IGNORECASE)


def joined(corpora: Iterable[Corpus]) -> Corpus:
    corpora = list(corpora)
    return [s for X, _ in corpora for s in X], [tags for _, y in corpora for tags in y]


def spans_of(tags: list) -> list[Span]:
    """Give the spans, with one for each open token."""
    return tags_to_spans([tag or f"B-{_OPEN}" for tag in tags])


def tags_of(spans: Iterable[Span], length: int) -> list:
    """Undo ``spans_of``. A span without a label is open too."""
    spans = [Span(start, end, label or _OPEN) for start, end, label in spans]
    return [None if tag.endswith(_OPEN) else tag for tag in spans_to_tags(spans, length, "IOB2")]


def outermost(spans: list[Span]) -> list[Span]:
    kept: list[Span] = []
    for span in sorted(spans, key=lambda span: (span.start, -span.end)):
        if not kept or span.start >= kept[-1].end:
            kept.append(span)
    return kept


def renamed(tags: list, labels: dict[str, str | None]) -> list:
    """Rename spans. Those that ``labels`` lacks are no entities."""
    labels = labels | {_OPEN: None}
    spans = (Span(*span[:2], labels[span.label]) for span in spans_of(tags) if span.label in labels)
    return tags_of(spans, len(tags))


def relabelled(corpus: Corpus, labels: dict[str, str | None]) -> Corpus:
    return list(corpus[0]), [renamed(tags, labels) for tags in corpus[1]]


def as_text(words: list[str]) -> tuple[str, list[tuple[int, int]]]:
    """Join words as a person would type them, and give the offsets of each."""
    text, offsets = "", []
    for before, word in zip([None, *words], words, strict=False):
        is_attached = (
            before is None
            or _CLOSING.fullmatch(word)
            or _OPENING.fullmatch(before)
            or re.search(_UNSPACED, before[-1] + word[0])
        )
        text += word if is_attached else f" {word}"
        offsets.append((len(text) - len(word), len(text)))
    return text, offsets


def in_characters(words: list[str], tags: list) -> tuple[str, list[Span]]:
    text, offsets = as_text(words)
    return text, [Span(offsets[s][0], offsets[e - 1][1], label) for s, e, label in spans_of(tags)]


def retokenized(corpus: Corpus) -> Corpus:
    return on_our_tokens(map(in_characters, *corpus))


def on_our_tokens(sentences: Iterable[tuple[str, list[Span]]]) -> Corpus:
    """Split each sentence as ``extract`` would. A span takes every token that it touches."""
    tokenizer, X, y = Tokenizer(), [], []
    for text, spans in sentences:
        if not (offsets := tokenizer.offsets(text)):
            continue
        starts, ends = zip(*offsets, strict=True)
        moved, taken = [], 0
        for start, end, label in spans:
            first, stop = max(taken, bisect_right(ends, start)), bisect_left(starts, end)
            if first < stop:
                moved.append(Span(first, stop, label))
                taken = stop
        X.append([text[start:end] for start, end in offsets])
        y.append(tags_of(moved, len(offsets)))
    return X, y


def sampled(corpus: Corpus, n_tokens: int) -> Corpus:
    """Take about so many tokens, evenly from the whole."""
    X, y = corpus
    share = min(1, n_tokens / sum(map(len, X)))
    kept = [i for i in range(len(X)) if int((i + 1) * share) > int(i * share)]
    return [X[i] for i in kept], [y[i] for i in kept]
