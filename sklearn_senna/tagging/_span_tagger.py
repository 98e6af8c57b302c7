"""The SpanTagger estimator."""

from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from .._encoding.span_labels import SpanLabels
from .._encoding.tokens import with_normal_encoder
from .._estimators.base import FRACTION
from .._utils.parameters import AUTO, Rule, check_argument, whole
from .._utils.types import Auto, Labels, Sentences
from ..tags._span_lists import SPANS
from ._base import NetworkTagger
from ._decoding.constraints import temperature_of_best
from ._decoding.span_predictor import SpanPredictor
from ._fitting.corpus import SpanCorpus
from ._fitting.settings import Settings
from ._parameters import CONTEXT, BackboneParameters


@dataclass(eq=False, repr=False, kw_only=True)
class SpanTagger(BackboneParameters, NetworkTagger[SpanPredictor]):
    """A tagger of spans that may nest, cross, or share their bounds with another label.

    ``y`` and :meth:`predict` hold a list of :class:`Span` for each sentence; ``y`` may have plain
    triples, or tags. The network is a :class:`SennaTagger`'s, under a head that gives each span a
    probability for each label. Predicted spans overlap only in ways that the training spans did.
    For spans that never overlap, :class:`SennaTagger` is faster.

    All parameters of :class:`SennaTagger` are taken too, but for ``likelihood``,
    ``sentence_mean``, ``tag_scheme`` and ``warm_start``. ``architecture="auto"`` is the recurrent
    network, with ``n_layers=1`` and 128 units; ``"window"`` tags about twice as fast.

    Parameters
    ----------
    max_length : int or "auto", default="auto"
        The most tokens that a span can have: by default as many as the longest in ``y``, up to 64.
        Longer spans in ``y`` are counted in a warning.
    threshold : float, default=0.3
        The probability above which a span is predicted. It may be changed after fitting. F1 is
        usually best from 0.3 to 0.5, and the lower finds more inner spans.

    Attributes
    ----------
    classes_ : ndarray of shape (n_labels,)
        The labels.
    tag_scheme_ : str
        ``"spans"``.
    network_, encoder_, weights_, temperature_, loss_curve_, n_iter_, validation_scores_
        As for :class:`SennaTagger`.

    Examples
    --------
    >>> X = [["the", "Bank", "of", "Tarn", "fell"]] * 20
    >>> y = [[(1, 4, "ORG"), (3, 4, "LOC")]] * 20
    >>> SpanTagger(random_state=0).fit(X, y).predict(X[:1])[0]
    [Span(start=1, end=4, label='ORG'), Span(start=3, end=4, label='LOC')]
    """

    max_length: int | Auto = "auto"
    threshold: float = 0.3
    context: str = "sentence"
    n_layers: int = 1

    _rules: ClassVar[dict[str, Rule]] = {
        **BackboneParameters._rules,
        "context": CONTEXT,
        "max_length": AUTO | whole(1),
        "threshold": FRACTION,
    }
    _migrations = (with_normal_encoder,)
    _predictor_type = SpanPredictor
    _corpus_type = SpanCorpus

    def calibrate(self, X: Sentences, y: Labels) -> Self:
        """Set ``temperature_``, so that probabilities match how often the tagger is right.

        Parameters
        ----------
        X, y
            Sentences that the tagger was not trained on, and their spans.

        Returns
        -------
        self
        """
        predictor, corpus = self._fitted_runtime(), SpanCorpus.checked(X, y, None, None, "")
        # Each plausible span's logit, negated where the span is wrong, for the log loss below.
        margins = predictor.margins(self._request(corpus.sentences), corpus.tags)

        def loss(temperature: float) -> float:
            return float(np.logaddexp(0, -margins / temperature).sum())

        return self._calibrated(temperature_of_best(loss))

    def _settings(self, **overrides: int | str) -> Settings:
        return super()._settings(tag_scheme=SPANS, **overrides)

    def _fitted_tagset(self) -> SpanLabels:
        return SpanLabels(SPANS, self.classes_.tolist(), overlaps=self.network_["overlaps"])

    def _fitted_runtime(self) -> SpanPredictor:
        predictor = super()._fitted_runtime()
        check_argument("threshold", self.threshold, self._rules["threshold"])
        predictor.threshold = self.threshold
        return predictor
