"""From a span head's values for each token to the spans of each sentence."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy.special import expit, logit

from ..._networks.heads.spans import SpanHead, span_inputs
from ..._runtime.blocks import whole
from ..._runtime.operations import Inputs
from ...tags import Span
from .decoder import Request, Scored
from .predictor import Predictor

# A span is scored only if its first and last tokens are at least this likely to be such.
_LEAST_EDGE = float(logit(0.005))
_BLOCK_SPANS = 2**16


class Candidates(NamedTuple):
    """Spans, counted through a chunk's tokens and in order, with their scores."""

    firsts: np.ndarray
    lasts: np.ndarray
    scores: np.ndarray  # (n_spans, n_labels)


class SpanPredictor(Predictor):
    head_type = SpanHead
    threshold = 0.3

    def _prepare_decoding(self) -> None:
        assert isinstance(self.network.head, SpanHead)
        self.head = self.network.head
        self.tagset = self.head.tagset

    def _finish(self, chunk: Scored) -> Scored:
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
            own = firsts[start : start + step]
            sentence_ends = chunk.offsets[np.searchsorted(chunk.offsets, own, side="right")]
            stops = np.minimum(own + max_length, sentence_ends)
            low, high = np.searchsorted(lasts, own), np.searchsorted(lasts, stops)
            counts = high - low
            chosen = np.arange(counts.sum()) + np.repeat(high - counts.cumsum(), counts)
            bounds = own.repeat(counts), lasts[chosen]
            seen = slice(own[0], stops[-1])
            inputs = span_inputs(bounds[0] - seen.start, bounds[1] - seen.start)
            ops = self.numpy_network.operations(Inputs(dict(inputs)))
            values = (np.ascontiguousarray(part[seen]) for part in (edges, parts))
            yield Candidates(*bounds, whole(self.head.span_scores(ops, *values)))

    def likely(self, chunk: Scored, least: float) -> list[dict[Span, float]]:
        found: list[dict[Span, float]] = [{} for _ in chunk.numbers]
        for firsts, lasts, scores in self.candidates(chunk):
            rows, labels = np.nonzero(scores > logit(least) * self.temperature)
            chances = expit(scores[rows, labels].astype(float) / self.temperature)
            sentences = np.searchsorted(chunk.offsets, firsts[rows], side="right") - 1
            shifts = chunk.offsets[sentences]
            fields = firsts[rows] - shifts, lasts[rows] + 1 - shifts, self.tagset.classes[labels]
            spans = map(Span, *(field.tolist() for field in fields))
            for sentence, span, chance in zip(
                sentences.tolist(), spans, chances.tolist(), strict=True
            ):
                found[sentence][span] = chance
        return found

    def tags(self, chunk: Scored) -> list[list[Any]]:
        return list(map(self.chosen, self.likely(chunk, self.threshold)))

    def spans(self, chunk: Scored) -> list[list[tuple[Span, float]]]:
        return [
            [(span, chances[span]) for span in self.chosen(chances)]
            for chances in self.likely(chunk, self.threshold)
        ]

    def sureness(self, chunk: Scored) -> np.ndarray:
        by_sentence = (list(chances.values()) for chances in self.likely(chunk, 0.01))
        return np.array([sum(np.log(max(p, 1 - p)) for p in own) for own in by_sentence], float)

    def probabilities(self, chunk: Scored) -> list[np.ndarray]:
        n_labels = len(self.tagset.tags)
        inside = chunk.scores[:, 2 * n_labels : 3 * n_labels].reshape(-1, n_labels)
        return chunk.tokens.by_sentence(expit(inside.astype(float) / self.temperature))

    def margins(self, request: Request, y: Sequence[Any]) -> np.ndarray:
        """Give each plausible span's score, negated where the span is not in ``y``."""
        margins = [np.empty(0)]
        for chunk in self.scored(request):
            for number, chances in zip(chunk.numbers, self.likely(chunk, 0.01), strict=True):
                true = set(y[number])
                signs = np.array([1 if span in true else -1 for span in chances])
                certain = np.clip(list(chances.values()), 0, 1 - 1e-12)
                margins.append(signs * logit(certain) * self.temperature)
        return np.concatenate(margins)
