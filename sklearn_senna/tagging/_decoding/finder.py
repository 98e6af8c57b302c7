"""Find spans in batches of text with a decoder: that of a network, an ensemble or a Hub model.

The decoder counts tokens within a *chunk* of sentences. Here its answers are shifted to count
through the batch, and turned into characters. ``fixed`` spans are forced on it, as *pins*.
"""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from ..._finding import Batch, Finder, Spans, Tagged, Wanted
from ..._finding.soft_targets import SoftTargets, SpanTargets, TagTargets
from ..._finding.spans import TokenSpans
from ..._saving.other_languages import notice_language
from ..._utils.processes import no_fork
from ...tags._span_lists import SPANS
from ...tags._spelling import span_labels
from ...text._tokenizer import Tokenizer
from .decoder import Answer, Decoder, Request, Scored


class DecoderFinder(Finder):
    """Decodes scores for each tag, so it knows the probability of any span."""

    def __init__(
        self, decoder: Decoder, tokenizer: Tokenizer, engine: str, n_jobs: int | None
    ) -> None:
        self.tokenizer = tokenizer
        self.tagset, self.encoder = decoder.tagset, decoder.encoder
        self.n_jobs = self._n_threads = n_jobs
        self._decoder = decoder
        self._engine = engine

    @cached_property
    def labels(self) -> set[str]:
        classes = self.tagset.classes.tolist()
        if self.scheme is None:
            return set()
        return set(classes) if self.scheme == SPANS else span_labels(classes, self.scheme)

    def _answers(self, batch: Batch, answer: Callable[[Scored, int], Answer]) -> list[Answer]:
        """Score a batch, and answer each chunk of it, given the place of its first token."""
        notice_language(self._decoder, lambda: batch.texts)
        offsets, words = batch.splits.sentence_offsets, batch.bare_words

        def answer_chunk(chunk: Scored) -> list[Answer]:
            return [answer(chunk, int(offsets[chunk.numbers.start - batch.first_sentence]))]

        if words is not None and self._decoder.takes_bare_words(batch.splits, self._engine):
            with no_fork():
                chunks = self._decoder.scored_words(words, offsets)
                return [answer_chunk(chunk)[0] for chunk in chunks]
        # Threads share out this batch's chunks only if they are not already sharing out batches.
        n_threads = self._n_threads if self.n_jobs is None else None
        answers: list[Answer] = []
        with batch.located():
            for first, sentences in batch.parts():
                request = Request(sentences, self._engine, n_threads, batch.first_sentence + first)
                answers += self._decoder.answers(request, answer_chunk)
                del request, sentences  # or their vectors would be held beside the next part's
        return answers

    def _find(self, batch: Batch, wanted: Wanted, fixed: Spans | None) -> Spans:
        pins = None
        if fixed is not None and len(fixed.starts):
            pins = batch.in_tokens(fixed).likeliest()

        def answer(chunk: Scored, shift: int) -> TokenSpans:
            if pins is not None:
                rows = slice(*pins.starts.searchsorted([shift, shift + len(chunk.scores)]))
                self._decoder.pin(chunk, pins.take(rows).shifted(-shift))
            return self._decoder.find(chunk, wanted).shifted(shift)

        return batch.in_characters(TokenSpans.joined(self._answers(batch, answer)))

    def _confidence(self, batch: Batch) -> np.ndarray:
        by_chunk = self._answers(batch, lambda chunk, _: self._decoder.confidence(chunk))
        by_sentence = np.concatenate(by_chunk)
        return np.bincount(batch.sentence_documents, by_sentence, len(batch.texts)).astype(float)

    def _tag(self, batch: Batch, wanted: Wanted) -> Tagged:
        if self.scheme == SPANS or (self.scheme and wanted.threshold is not None):
            return super()._tag(batch, wanted)
        decoder = self._decoder

        def answer(chunk: Scored, shift: int) -> tuple[np.ndarray, TokenSpans | None]:
            path = decoder.path(chunk.copied())
            spans = decoder.spans_along(path, chunk).shifted(shift) if self.scheme else None
            return decoder.classes_along(path, chunk.offsets), spans

        places, parts = zip(*self._answers(batch, answer), strict=True)
        spans = batch.in_characters(TokenSpans.joined(parts)) if self.scheme else None
        return Tagged(self.tagset.classes.tolist(), np.concatenate(places).astype(np.int64), spans)

    def _soft_targets(self, batch: Batch, as_spans: bool) -> SoftTargets:
        if not as_spans and self.scheme != SPANS:
            return self._tag_targets(batch)

        def answer(chunk: Scored, shift: int) -> tuple[TokenSpans, np.ndarray]:
            spans, is_chosen = self._decoder.considered(chunk)
            return spans.shifted(shift), is_chosen

        parts, flags = zip(*self._answers(batch, answer), strict=True)
        spans, is_chosen = TokenSpans.joined(parts), np.concatenate(flags)
        if as_spans:
            return SpanTargets.of(spans, is_chosen)
        return TagTargets.of_spans(spans.take(is_chosen), len(batch.splits.words))

    def _tag_targets(self, batch: Batch) -> TagTargets:
        """Give the best path, with each tag's probability at each token."""
        decoder, names = self._decoder.softened(), np.array(self.tagset.tags)
        if names.tolist() != self.tagset.tags:
            raise ValueError(
                "the teacher's tags mix numbers and text; make them all one or the other."
            )

        def answer(chunk: Scored, shift: int) -> tuple[np.ndarray, np.ndarray]:
            marginals = decoder.tag_probabilities(chunk)  # first, as the path overwrites the scores
            return decoder.path(chunk), marginals.astype(np.float16)

        paths, marginals = zip(*self._answers(batch, answer), strict=True)
        return TagTargets(names, np.concatenate(paths), np.concatenate(marginals))
