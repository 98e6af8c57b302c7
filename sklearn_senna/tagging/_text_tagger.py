"""What taggers have in common that find spans in raw text, with no need of tokens."""

from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .._encoding.span_labels import SpanLabels
from .._encoding.tagset import TagSet
from .._estimators.base import FixedEstimator
from .._finding import Finder
from .._finding.spans import object_array
from .._utils.types import Labels, Sentences
from ..tags import Span
from ..tags._span_lists import SPANS
from ._base import SequenceEstimator
from ._fitting.corpus import SpanCorpus, corpus_type


class TextTagger(SequenceEstimator[None], FixedEstimator[None]):
    """A tagger that searches raw text and needs no ``fit``. A subclass gives its finder.

    A list of tokens is read as a text with one space between them.
    """

    def _finder(self) -> Finder:
        raise NotImplementedError

    @property
    def tag_scheme_(self) -> str | None:
        """``"IOB2"``, or ``"spans"`` where :meth:`predict` gives lists of spans."""
        return self._finder().scheme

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
        finder = self._finder()
        return object_array(finder.predict(finder.batch_of_sentences(X)))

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
        finder = self._finder()
        return finder.predict_spans(finder.batch_of_sentences(X))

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
        finder = self._finder()
        corpus = corpus_type(y, finder.scheme).checked(X, y, sample_weight, None, "word")
        batch = finder.batch_of_sentences(corpus.sentences)
        if isinstance(corpus, SpanCorpus):
            by_sentence = finder.predict_spans(batch, may_overlap=True)
            found: list[Any] = [[span for span, _ in pairs] for pairs in by_sentence]
            return corpus.score_of(found, SpanLabels(SPANS, []))
        predicted = finder.predict(batch)
        tagset = TagSet(finder.scheme, sorted(set(chain.from_iterable(predicted))))
        corpus.warn_of_unknown_labels(tagset)
        return corpus.score_of(predicted, tagset)
