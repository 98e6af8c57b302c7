"""From a span head's values for each token to the spans of each sentence."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy.special import expit, logit

from ..._encoding.sentences import Tokens
from ..._finding.spans import TokenSpans
from ..._networks.heads.spans import SpanHead, span_inputs
from ..._runtime.blocks import whole
from ..._runtime.operations import Inputs
from .decoder import Request, Scored
from .predictor import Predictor

# A span is scored only if its first and last tokens are at least this likely to be such.
_LEAST_EDGE = float(logit(0.005))
_BLOCK_SPANS = 2**16
# The least probability of a span that is distilled, and of one in confidence and calibration.
_LEAST_TAUGHT, _LEAST_DOUBTED = 0.03, 0.01


class Candidates(NamedTuple):
    """Spans, counted through a chunk's tokens and in order, with their scores."""

    firsts: np.ndarray
    lasts: np.ndarray
    scores: np.ndarray  # (n_spans, n_labels)


class SpanPredictor(Predictor):
    """A fitted network that scores each span alone, so that spans may nest.

    A chunk's scores have a row a token: ``n_labels`` logits each for starting a span, ending one
    and lying inside one; then come the values from which the head scores whole spans.
    """

    head_type = SpanHead
    threshold = 0.3

    def _prepare_decoding(self) -> None:
        assert isinstance(self.network.head, SpanHead)
        self.head = self.network.head
        self.tagset = self.head.tagset

    def _finish(self, chunk: Scored, tokens: Tokens) -> Scored:
        return chunk

    def candidates(self, chunk: Scored) -> Iterator[Candidates]:
        """Score the plausible spans, a block at a time."""
        if not len(chunk.scores):
            return
        n_labels, max_length = len(self.tagset.tags), self.head.max_length
        edges, parts = np.hsplit(chunk.scores, [3 * n_labels])
        firsts = np.flatnonzero(edges[:, :n_labels].max(axis=1) > _LEAST_EDGE)
        lasts = np.flatnonzero(edges[:, n_labels : 2 * n_labels].max(axis=1) > _LEAST_EDGE)
        step = max(_BLOCK_SPANS // max(max_length, n_labels), 1)
        for start in range(0, len(firsts), step):
            block = firsts[start : start + step]
            sentence_ends = chunk.offsets[np.searchsorted(chunk.offsets, block, side="right")]
            stops = np.minimum(block + max_length, sentence_ends)
            low, high = np.searchsorted(lasts, block), np.searchsorted(lasts, stops)
            counts = high - low
            chosen = np.arange(counts.sum()) + np.repeat(high - counts.cumsum(), counts)
            bounds = block.repeat(counts), lasts[chosen]
            seen = slice(block[0], stops[-1])
            inputs = span_inputs(bounds[0] - seen.start, bounds[1] - seen.start)
            ops = self.numpy_network.operations(Inputs(dict(inputs)))
            values = (np.ascontiguousarray(part[seen]) for part in (edges, parts))
            yield Candidates(*bounds, whole(self.head.span_scores(ops, *values)))

    def likely(self, chunk: Scored, least: float) -> TokenSpans:
        parts = []
        for firsts, lasts, scores in self.candidates(chunk):
            rows, labels = np.nonzero(scores > logit(least) * self.temperature)
            probabilities = expit(scores[rows, labels].astype(float) / self.temperature)
            names = self.tagset.classes[labels]
            parts.append(TokenSpans(firsts[rows], lasts[rows] + 1, names, probabilities))
        return TokenSpans.joined(parts).in_order()

    def chosen(self, spans: TokenSpans) -> TokenSpans:
        """Keep the likelier of two spans that overlap in a way that no training spans did."""
        return spans.likeliest(self.head.tagset.overlaps)

    def best(self, chunk: Scored) -> TokenSpans:
        return self.chosen(self.likely(chunk, self.threshold))

    def considered(self, chunk: Scored) -> tuple[TokenSpans, np.ndarray]:
        spans = self.softened().likely(chunk, _LEAST_TAUGHT)
        best = set(self.best(chunk).as_tuples())
        return spans, np.array([span in best for span in spans.as_tuples()], bool)

    def pin(self, chunk: Scored, spans: TokenSpans) -> None:
        """Do nothing: each span is scored alone, so no other would change."""

    def tags(self, chunk: Scored) -> list[list[Any]]:
        return [[span for span, _ in pairs] for pairs in self.spans(chunk)]

    def confidence(self, chunk: Scored) -> np.ndarray:
        spans = self.likely(chunk, _LEAST_DOUBTED)
        sentences = np.searchsorted(chunk.offsets, spans.starts, "right") - 1
        logs = np.log(np.maximum(spans.probabilities, 1 - spans.probabilities))
        return np.bincount(sentences, logs, len(chunk.numbers)).astype(float)

    def probabilities(self, chunk: Scored) -> list[np.ndarray]:
        """Give, for each sentence, each token's probability of lying in a span of each label."""
        n_labels = len(self.tagset.tags)
        inside = chunk.scores[:, 2 * n_labels : 3 * n_labels].reshape(-1, n_labels)
        return chunk.by_sentence(expit(inside.astype(float) / self.temperature))

    def margins(self, request: Request, y: Sequence[Any]) -> np.ndarray:
        """Give each plausible span's score, negated where the span is not in ``y``."""
        margins = [np.empty(0)]
        for chunk in self.scored(request):
            spans = self.likely(chunk, _LEAST_DOUBTED)
            by_sentence = zip(chunk.numbers, spans.by_sentence(chunk.offsets), strict=True)
            is_true = [span in y[number] for number, pairs in by_sentence for span, _ in pairs]
            scores = logit(np.minimum(spans.probabilities, 1 - 1e-12)) * self.temperature
            margins.append(np.where(is_true, scores, -scores))
        return np.concatenate(margins)
