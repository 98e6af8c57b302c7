"""Ask any kind of teacher about a chunk of text."""

import copy
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple, Self

import numpy as np
from sklearn.base import BaseEstimator

from .._encoding.sentences import Tokens
from .._encoding.soft import SoftSpans, SoftTags
from .._encoding.tagset import TagSet
from .._utils.messages import located
from .._utils.progress import no_bars
from .._utils.types import Sentence
from ..tagging._base import SomeDecoder
from ..tagging._decoding.decoder import Decoder, Request, Scored
from ..tagging._decoding.span_predictor import SpanPredictor
from ..tagging._extraction import Stages
from ..tagging._text_tagger import token_spans
from ..tags import Span, spans_to_tags, tags_to_spans
from ..tags._span_lists import without_clashes
from ..tags._spelling import join_tag
from ..text._tokenizer import Split
from ._text import Chunk

# A network that has not been calibrated is surer than it is right, by about this much.
_TEMPERATURE = 1.5
_LEAST_NOTED = 0.03  # of the probabilities of spans that the teacher did not choose


class Found(NamedTuple):
    span: Span
    probability: float
    is_chosen: bool = True  # or the teacher only considered it


class TagAnswers(NamedTuple):
    """For tokens laid end to end. Spans are in IOBES tags, whatever the teacher's scheme."""

    names: np.ndarray
    path: np.ndarray  # each token's place in ``names``
    marginals: np.ndarray  # (n_tokens, n_names)
    n_overlapping: np.ndarray = np.array(0)  # the teacher's spans that tags could not hold

    def by_sentence(self, sentences: Sequence[Sentence], tagset: TagSet) -> Iterator[SoftTags]:
        """Give the tags in the scheme and spelling of ``tagset``."""
        names, tags = self.names.tolist(), self.names[self.path].tolist()
        for start, end in pairwise(accumulate(map(len, sentences), initial=0)):
            own = tags[start:end]
            if tagset.scheme is not None:
                own = tagset.written(tags_to_spans(own), len(own))
            yield SoftTags(own, self.marginals[start:end], names)


class SpanAnswers(NamedTuple):
    """For a student of spans, counted through tokens laid end to end."""

    names: np.ndarray
    spans: np.ndarray  # (n_spans, 4): start, end, place in ``names``, and whether it was chosen
    probabilities: np.ndarray

    @classmethod
    def of(cls, found: list[Found]) -> Self:
        found = sorted(found)
        names, labels = np.unique(
            np.array([one.span.label for one in found], str), return_inverse=True
        )
        rows = [
            (*one.span[:2], label, one.is_chosen) for one, label in zip(found, labels, strict=True)
        ]
        probabilities = np.array([one.probability for one in found], np.float32)
        return cls(names, np.array(rows, int).reshape(-1, 4), probabilities)

    def by_sentence(self, sentences: Sequence[Sentence], tagset: TagSet) -> Iterator[SoftSpans]:
        offsets, names = [0, *accumulate(map(len, sentences))], self.names.tolist()
        rows = list(zip(self.spans.tolist(), self.probabilities.tolist(), strict=True))
        bounds = np.searchsorted(self.spans[:, 0], offsets).tolist()
        for shift, (first, stop) in zip(offsets, pairwise(bounds), strict=False):
            own = SoftSpans([], {})
            for (start, end, label, is_chosen), probability in rows[first:stop]:
                span = Span(start - shift, end - shift, names[label])
                own.probabilities[span] = probability
                if is_chosen:
                    own.append(span)
            yield own


Answers = TagAnswers | SpanAnswers


def _softened(decoder: SomeDecoder) -> SomeDecoder:
    if decoder.temperature == 1:
        decoder = copy.copy(decoder)
        decoder.temperature = _TEMPERATURE
    return decoder


def _spans_of_decoder(decoder: Decoder, request: Request) -> list[Found]:
    def answer(chunk: Scored) -> list[list[Found]]:
        if not isinstance(decoder, SpanPredictor):
            return [[Found(*pair) for pair in own] for own in decoder.spans(chunk)]
        pairs = zip(
            _softened(decoder).likely(chunk, _LEAST_NOTED),
            map(set, decoder.tags(chunk)),
            strict=True,
        )
        return [[Found(s, p, s in chosen) for s, p in own.items()] for own, chosen in pairs]

    shifts = accumulate(map(len, request.X), initial=0)
    return [
        one._replace(span=Span(shift + one.span.start, shift + one.span.end, one.span.label))
        for own, shift in zip(decoder.answers(request, answer), shifts, strict=False)
        for one in own
    ]


def _of_decoder(decoder: Decoder, request: Request) -> TagAnswers:
    def answer(chunk: Scored) -> list[tuple[np.ndarray, np.ndarray]]:
        marginals = decoder.tag_probabilities(chunk)  # first, as the path overwrites the scores
        return [(decoder.path(chunk), marginals)]

    paths, marginals = zip(*decoder.answers(request, answer), strict=True)
    names = np.array(decoder.tagset.tags)
    if names.tolist() != decoder.tagset.tags:
        raise ValueError("the teacher's tags mix numbers and text; make them all one or the other.")
    return TagAnswers(names, np.concatenate(paths), np.concatenate(marginals).astype(np.float16))


def _of_spans(found: list[Found], n_tokens: int) -> TagAnswers:
    """What is not sure to be a span is outside all. Of two that overlap, the likelier stays."""
    chances = {one.span: one.probability for one in found if one.is_chosen}
    # Of spans that are about as likely, such as a name and one inside it, the longer goes first.
    ranked = sorted(chances, key=lambda span: (-round(chances[span], 1), span.start - span.end))
    spans = [(span, chances[span]) for span in without_clashes(ranked)]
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
    return TagAnswers(np.array(names), path, marginals, np.array(len(chances) - len(spans)))


def _spans_in_text(stages: Stages, chunk: Chunk) -> list[Found]:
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
        for (start, end, label), probability in token_spans(entities, extents, may_overlap=True):
            # A span that crosses the end of a sentence becomes one in each.
            inner = cuts[bisect_right(cuts, start) : bisect_left(cuts, end)]
            for first, stop in pairwise([start, *inner, end]):
                spans.append(Found(Span(n_tokens + first, n_tokens + stop, label), probability))
        n_tokens += len(extents)
    return spans


def ask(teacher: BaseEstimator, chunk: Chunk, as_spans: bool) -> Answers:
    stages, sentences = Stages.of(teacher), chunk.sentences
    if stages.reads_text:
        found = _spans_in_text(stages, chunk)
    else:
        last, decoder = chunk.first + len(chunk.documents) - 1, stages.last._fitted_runtime()
        with located(f"in texts {chunk.first} to {last} of unlabelled"), no_bars():
            request = Request(stages.with_features(sentences), stages.last.engine)
            if isinstance(decoder, SpanPredictor):
                found = _spans_of_decoder(decoder, request)
            elif as_spans:
                found = _spans_of_decoder(_softened(decoder), request)
            else:
                return _of_decoder(_softened(decoder), request)
    return SpanAnswers.of(found) if as_spans else _of_spans(found, sum(map(len, sentences)))
