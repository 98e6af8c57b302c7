"""Ask any kind of teacher about a chunk of text."""

import copy
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np
from sklearn.base import BaseEstimator

from .._encoding.sentences import Tokens
from .._encoding.soft import SoftTags
from .._encoding.tagset import TagSet
from .._messages import located
from .._progress import no_bars
from .._tag_spelling import join_tag
from .._types import Sentence
from ..tagging._decoder import Decoder, Request, Scored
from ..tagging._extraction import Stages
from ..tagging._function import token_spans
from ..tags import Span, spans_to_tags, tags_to_spans
from ..text._tokenizer import Split
from ._text import Chunk

# A network that has not been calibrated is surer than it is right, by about this much.
_TEMPERATURE = 1.5


class Answers(NamedTuple):
    """For tokens laid end to end. Spans are in IOBES tags, whatever the teacher's scheme."""

    names: np.ndarray
    path: np.ndarray  # each token's place in ``names``
    marginals: np.ndarray  # (n_tokens, n_names)

    def by_sentence(self, sentences: Sequence[Sentence], tagset: TagSet) -> Iterator[SoftTags]:
        """Give the tags in the scheme and spelling of ``tagset``."""
        names, tags = self.names.tolist(), self.names[self.path].tolist()
        for start, end in pairwise(accumulate(map(len, sentences), initial=0)):
            own = tags[start:end]
            if tagset.scheme is not None:
                own = tagset.written(tags_to_spans(own), len(own))
            yield SoftTags(own, self.marginals[start:end], names)


def _of_decoder(decoder: Decoder, request: Request) -> Answers:
    if decoder.temperature == 1:
        decoder = copy.copy(decoder)
        decoder.temperature = _TEMPERATURE

    def answer(chunk: Scored) -> list[tuple[np.ndarray, np.ndarray]]:
        marginals = decoder.tag_probabilities(chunk)  # first, as the path overwrites the scores
        return [(decoder.path(chunk), marginals)]

    paths, marginals = zip(*decoder.answers(request, answer), strict=True)
    names = np.array(decoder.tagset.tags)
    if names.tolist() != decoder.tagset.tags:
        raise ValueError("the teacher's tags mix numbers and text; make them all one or the other.")
    return Answers(names, np.concatenate(paths), np.concatenate(marginals).astype(np.float16))


def _of_spans(spans: list[tuple[Span, float]], n_tokens: int) -> Answers:
    """What is not sure to be a span is outside all."""
    labels = sorted({span.label for span, _ in spans})
    names = [*(join_tag(prefix, label) for label in labels for prefix in "BIES"), "O"]
    places = {name: place for place, name in enumerate(names)}
    tags = spans_to_tags([span for span, _ in spans], n_tokens, "IOBES")
    path, sureness = np.array([places[tag] for tag in tags]), np.ones(n_tokens)
    for (start, end, _), probability in spans:
        sureness[start:end] = probability
    marginals = np.zeros((n_tokens, len(names)), np.float16)
    marginals[:, -1] = 1 - sureness
    marginals[np.arange(n_tokens), path] = sureness
    return Answers(np.array(names), path, marginals)


def _spans_in_text(stages: Stages, chunk: Chunk) -> Answers:
    """A teacher that reads raw text is given it whole, as the caller wrote it."""
    texts, sentences = [], []
    for number, (document, splits) in enumerate(zip(chunk.documents, chunk.splits, strict=True)):
        if not isinstance(document, str):
            words = Tokens([document], "word", [chunk.first + number]).required_words()
            document, split = Split.joined(words)
            splits = [split]
        texts.append(document)
        sentences.append(splits)
    spans, n_tokens = [], 0
    for entities, splits in zip(stages.last._entities(texts, chunk.first), sentences, strict=True):
        extents = [extent for split in splits for extent in split.extents]
        cuts = list(accumulate(len(split.tokens) for split in splits))
        for (start, end, label), probability in token_spans(entities, extents):
            # A span that crosses the end of a sentence becomes one in each.
            inner = cuts[bisect_right(cuts, start) : bisect_left(cuts, end)]
            for first, stop in pairwise([start, *inner, end]):
                spans.append((Span(n_tokens + first, n_tokens + stop, label), probability))
        n_tokens += len(extents)
    return _of_spans(spans, n_tokens)


def ask(teacher: BaseEstimator, chunk: Chunk) -> Answers:
    stages = Stages.of(teacher)
    if stages.reads_text:
        return _spans_in_text(stages, chunk)
    last = chunk.first + len(chunk.documents) - 1
    with located(f"in texts {chunk.first} to {last} of unlabelled"), no_bars():
        X = stages.with_features(chunk.sentences)
        return _of_decoder(stages.last._fitted_runtime(), Request(X, stages.last.engine))
