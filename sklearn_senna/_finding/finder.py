"""The Finder: one interface by which any tagger finds labelled spans in a batch of documents.

``Spans`` are arrays of character offsets, labels and probabilities. ``Wanted`` says which to give:
the tagger's best answer (``BEST_PATH``), or all that reach a threshold of probability.
"""

import zlib
from collections.abc import Iterable, Mapping, Sequence
from copy import copy
from itertools import chain, pairwise
from typing import Any, NamedTuple, Self

import numpy as np
from sklearn.base import BaseEstimator

from .._encoding.sentences import Tokens
from .._encoding.span_labels import SpanLabels
from .._encoding.tagset import TagSet
from .._encoding.tokens import TokenEncoder
from .._utils.types import Sentences, Tag
from ..tags._span_lists import CROSSING, NESTED, SAME_BOUNDS, SPANS
from ..text._tokenizer import Tokenizer
from .batch import Batch, SentenceBatch, TextBatch, TransformedBatch
from .soft_targets import SoftTargets, SpanTargets, TagTargets
from .spans import BEST_PATH, ScoredSpans, Spans, Wanted, object_array

ANY_OVERLAP = (NESTED, CROSSING, SAME_BOUNDS)


def sentence_hashes(tokens: Tokens) -> np.ndarray:
    """Give a 32-bit checksum of the words of each sentence that has any."""
    joined = (" ".join(filter(None, words)) for words in tokens.texts())
    checksums = (zlib.crc32(text.encode(errors="surrogatepass")) for text in joined if text)
    return np.fromiter(checksums, np.uint32)


class Tagged(NamedTuple):
    """A batch's tags and the spans that they mark. Plain tags, as of parts of speech, mark none."""

    tags: list[Tag]  # the different ones, in the tagger's scheme and spelling
    places: np.ndarray  # (n_tokens,): the index of each token's tag in ``tags``
    spans: Spans | None


class Finder:
    """Finds the spans of a batch. A subclass writes :meth:`_find`, and inherits all the rest.

    The public methods apply the steps of any pipeline around the tagger, and then call the private
    method of the same name.

    ``tagset`` writes spans as tags; its list of tags is empty where they are not known beforehand.
    ``encoder`` is that of the network behind the finder, if there is one. ``n_jobs`` is how many
    batches may be searched at once. ``has_rules`` tells that some spans are exact matches, and
    ``has_budget`` that it counts paid requests, so that no copy may work in another process.
    """

    tokenizer: Tokenizer
    tagset: TagSet
    encoder: TokenEncoder | None = None
    n_jobs: int | None = None
    has_rules = has_budget = False
    # Its terms by label, if rules are all that it knows. They may not list every entity.
    terms: Mapping[str, list[str]] = {}
    # Checksums of the sentences that it was trained on.
    sentence_hashes = np.empty(0, np.uint32)
    _steps: Sequence[BaseEstimator] | None = None  # None outside a pipeline

    def __init__(self, tokenizer: Tokenizer, can_nest: bool = False) -> None:
        self.tokenizer = tokenizer
        self.tagset = SpanLabels(SPANS, []) if can_nest else TagSet("IOB2", [])

    @property
    def labels(self) -> set[str] | None:
        """The labels of its spans, or None where they are known only once it has answered."""
        return None

    @property
    def scheme(self) -> str | None:
        """A scheme of span tags; ``"spans"`` where spans may nest; None for plain tags."""
        return self.tagset.scheme

    @property
    def word_column(self) -> str:
        return "word" if self.encoder is None else self.encoder.word_column

    def after(self, tokenizer: Tokenizer | None, steps: Sequence[BaseEstimator]) -> Self:
        """Give this finder as the end of a pipeline, which may open with a tokenizer."""
        finder = copy(self)
        finder.tokenizer = tokenizer or self.tokenizer
        finder._steps = [*steps, *(self._steps or ())]
        if steps:  # a caller's step may not be safe in threads
            finder.n_jobs = None
        return finder

    def batch_of_texts(self, texts: Iterable[str], first: int = 0) -> TextBatch:
        """Make a batch of raw texts. ``first`` is the first text's number, for messages."""
        return TextBatch(texts, self.tokenizer, first)

    def batch_of_sentences(self, X: Sentences, first: int = 0) -> SentenceBatch:
        """Make a batch of token lists. ``first`` is the first sentence's number, for messages."""
        return SentenceBatch(X, self.word_column, first)

    def transformed(self, batch: Batch) -> Batch:
        """Give the batch as the tagger sees it, after the pipeline's steps."""
        if self._steps is None:
            return batch
        return TransformedBatch(batch, self._steps, self.word_column)

    def find(self, batch: Batch, wanted: Wanted = BEST_PATH, fixed: Spans | None = None) -> Spans:
        """Give the spans in order.

        ``fixed`` are spans that rules have matched, sorted and not overlapping. A finder may decode
        around them; those of its spans that overlap them are left for the caller to drop.
        """
        return self._find(self.transformed(batch), wanted, fixed)

    def confidence(self, batch: Batch) -> np.ndarray:
        """Give, for each document, the log probability that its whole answer is right."""
        return self._confidence(self.transformed(batch))

    def tag(self, batch: Batch, wanted: Wanted = BEST_PATH) -> Tagged:
        """Give a tag for each token, with the spans."""
        return self._tag(self.transformed(batch), wanted)

    def soft_targets(self, batch: Batch, as_spans: bool) -> SoftTargets:
        """Give the targets for distillation: probabilities of spans, or else of tags."""
        return self._soft_targets(self.transformed(batch), as_spans)

    def count_seen(self, batch: Batch) -> int:
        """Count the sentences that the tagger is known to have been trained on."""
        hashes = sentence_hashes(Tokens(batch.sentences, self.word_column))
        return int(np.isin(hashes, self.sentence_hashes).sum())

    def predict_spans(
        self, batch: Batch, wanted: Wanted = BEST_PATH, may_overlap: bool = False
    ) -> list[ScoredSpans]:
        """Give each sentence's spans in tokens. They overlap only if asked to, or if it nests."""
        return self._by_sentence(batch, self.find(batch, wanted), may_overlap)

    def predict(self, batch: Batch, wanted: Wanted = BEST_PATH) -> list[list[Any]]:
        """Answer as an estimator's ``predict`` does: each sentence's tags, or spans that nest."""
        if self.scheme == SPANS:
            return [[span for span, _ in pairs] for pairs in self.predict_spans(batch, wanted)]
        tagged = self.tag(batch, wanted)
        tags = object_array(tagged.tags)[tagged.places].tolist()
        return [tags[start:end] for start, end in pairwise(batch.splits.sentence_offsets.tolist())]

    def _find(self, batch: Batch, wanted: Wanted, fixed: Spans | None) -> Spans:
        raise NotImplementedError

    def _confidence(self, batch: Batch) -> np.ndarray:
        spans = self._find(batch, BEST_PATH, None)
        logs = np.log(np.maximum(spans.probabilities, 1e-300))
        return np.bincount(spans.documents, logs, len(batch.texts)).astype(float)

    def _tag(self, batch: Batch, wanted: Wanted) -> Tagged:
        spans = self._find(batch, wanted, None)
        lengths = np.diff(batch.splits.sentence_offsets).tolist()
        by_sentence = (
            self.tagset.written([span for span, _ in pairs], length)
            for pairs, length in zip(self._by_sentence(batch, spans), lengths, strict=True)
        )
        numbers: dict[Tag, int] = {}
        places = [numbers.setdefault(tag, len(numbers)) for tag in chain.from_iterable(by_sentence)]
        return Tagged(list(numbers), np.array(places, np.int64), spans)

    def _soft_targets(self, batch: Batch, as_spans: bool) -> SoftTargets:
        spans = batch.in_tokens(self._find(batch, BEST_PATH, None)).likeliest(ANY_OVERLAP)
        if as_spans:
            return SpanTargets.of(spans, np.ones(len(spans.starts), bool))
        return TagTargets.of_spans(spans, len(batch.splits.words))

    def _by_sentence(
        self, batch: Batch, spans: Spans, may_overlap: bool = False
    ) -> list[ScoredSpans]:
        overlaps = ANY_OVERLAP if may_overlap or self.scheme == SPANS else ()
        return batch.in_tokens(spans).likeliest(overlaps).by_sentence(batch.splits.sentence_offsets)
