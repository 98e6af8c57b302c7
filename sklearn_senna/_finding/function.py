"""Wrap a function, or a tagger from outside this package, as a ``Finder`` of spans in texts."""

from collections.abc import Callable
from typing import Protocol, Self

from .._utils.types import Sentences
from ..tags._span_lists import SPANS, span_lists
from ..text._tokenizer import Tokenizer
from .batch import Batch
from .finder import Finder
from .spans import ScoredSpans, Spans, TokenSpans, Wanted


class PredictsSpans(Protocol):
    """Any object that answers as :meth:`SennaTagger.predict_spans` does."""

    def predict_spans(self, X: Sentences) -> list[ScoredSpans]: ...


class FunctionFinder(Finder):
    """Asks a function for the spans of a batch of documents.

    The function gives only its final answer, so a threshold can drop spans but never add any.
    """

    def __init__(
        self,
        function: Callable[[Batch], Spans],
        tokenizer: Tokenizer,
        can_nest: bool = False,
        labels: set[str] | None = None,
    ) -> None:
        super().__init__(tokenizer, can_nest)
        self._function = function
        self._labels = labels

    @property
    def labels(self) -> set[str] | None:
        return self._labels

    @classmethod
    def over(cls, tagger: PredictsSpans) -> Self:
        """Make the finder of a tagger from outside this package."""

        def ask(batch: Batch) -> Spans:
            with batch.located():
                found = list(map(list, tagger.predict_spans(batch.sentences)))
                bare = [[span for span, _ in pairs] for pairs in found]
                span_lists(bare, "what predict_spans gave", batch.sentences)  # which checks them
            return batch.in_characters(TokenSpans.of(found, batch.splits.sentence_offsets))

        return cls(ask, Tokenizer(), can_nest=getattr(tagger, "tag_scheme_", None) == SPANS)

    def _find(self, batch: Batch, wanted: Wanted, fixed: Spans | None) -> Spans:
        spans = self._function(batch)
        return spans.take(spans.probabilities >= (wanted.threshold or 0)).in_order()
