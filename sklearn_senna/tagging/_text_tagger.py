"""What taggers have in common that find spans in raw text, with no need of tokens."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .._encoding.patterns import Extent
from .._encoding.sentences import Tokens, check_sentences
from .._encoding.span_labels import SpanLabels
from .._encoding.tagset import TagSet
from .._estimators.base import Runtime
from .._utils.types import Labels, Sentences
from ..tags import Entity, Span, spans_to_tags
from ..tags._span_lists import SPANS, in_order, without_clashes
from ..text._tokenizer import Split
from ._base import SequenceEstimator
from ._decoding.decoder import USUAL, Wanted, object_array
from ._extraction import Stages
from ._fitting.corpus import SpanCorpus, corpus_type


def token_spans(
    entities: Iterable[Entity], extents: Sequence[Extent], may_overlap: bool = False
) -> list[tuple[Span, float]]:
    """Widen entities to whole tokens. Of two that may not overlap, the likelier or longer stays."""
    starts, ends = [start for start, _ in extents], [end for _, end in extents]
    chances: dict[Span, float] = {}
    for entity in sorted(entities, key=lambda one: (-one.probability, one.start - one.end)):
        first, stop = bisect_right(ends, entity.start), bisect_left(starts, entity.end)
        if first < stop:
            chances.setdefault(Span(first, stop, entity.label), entity.probability)
    kept = chances if may_overlap else without_clashes(chances)
    return [(span, chances[span]) for span in in_order(kept)]


class TextTagger(SequenceEstimator[Runtime]):
    """It needs no ``fit``. A list of tokens is read as a text with one space between them."""

    @property
    def tag_scheme_(self) -> str:
        """``"IOB2"``, or ``"spans"`` where :meth:`predict` gives lists of spans."""
        return "IOB2"

    def _model(self) -> Stages | None:
        """The tagger that it decodes around, if any."""
        return None

    def _labels(self) -> set[str] | None:
        """None where they are known only once it has answered."""
        return None

    def _entities(
        self, texts: list[str], first: int = 0, wanted: Wanted = USUAL
    ) -> list[list[Entity]]:
        """``first`` is the first text's number, for messages."""
        raise NotImplementedError

    def predict(self, X: Sentences) -> np.ndarray:
        """Give each sentence its IOB2 tags.

        Parameters
        ----------
        X : sequence of sentences
            As for :meth:`SennaTagger.fit`.

        Returns
        -------
        ndarray of object, shape (n_sentences,)
        """
        X = check_sentences(X)
        pairs = zip(X, self.predict_spans(X), strict=True)
        if self.tag_scheme_ == SPANS:
            return object_array([[span for span, _ in own] for _, own in pairs])
        return object_array([spans_to_tags([s for s, _ in own], len(x)) for x, own in pairs])

    def predict_spans(self, X: Sentences) -> list[list[tuple[Span, float]]]:
        """Give each sentence's spans, widened to whole tokens, with their probabilities.

        Parameters
        ----------
        X : sequence of sentences
            As for :meth:`SennaTagger.fit`.

        Returns
        -------
        list of lists of (Span, float)
        """
        return self._spans(X, may_overlap=self.tag_scheme_ == SPANS)

    def _spans(self, X: Sentences, may_overlap: bool) -> list[list[tuple[Span, float]]]:
        tokens = Tokens(check_sentences(X), "word")
        joined = list(map(Split.joined, tokens.by_sentence(tokens.required_words())))
        found = self._entities([text for text, _ in joined])
        return [
            token_spans(own, s.extents, may_overlap)
            for own, (_, s) in zip(found, joined, strict=True)
        ]

    def score(self, X: Sentences, y: Labels, sample_weight: ArrayLike | None = None) -> float:
        """Give span F1, as :meth:`SennaTagger.score` does.

        Parameters
        ----------
        X, y, sample_weight
            As for :meth:`SennaTagger.score`.

        Returns
        -------
        float
        """
        corpus = corpus_type(y, self.tag_scheme_).checked(X, y, sample_weight, None, "word")
        if isinstance(corpus, SpanCorpus):
            found: list[Any] = [
                [span for span, _ in own] for own in self._spans(corpus.sentences, True)
            ]
            return corpus.score_of(found, SpanLabels(SPANS, []))
        predicted = self.predict(corpus.sentences).tolist()
        tagset = TagSet(self.tag_scheme_, sorted(set(chain.from_iterable(predicted))))
        corpus.warn_of_unknown_labels(tagset)
        return corpus.score_of(predicted, tagset)

    def __sklearn_is_fitted__(self) -> bool:
        return True
