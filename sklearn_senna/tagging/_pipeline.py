"""A Pipeline that has all of a tagger's methods."""

from collections.abc import Callable, Iterator
from typing import Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.utils.metaestimators import available_if

from .._utils.types import Labels, Sentences, Tag
from ..tags import Span
from ._base import tag_stream


def _tagger_has(name: str) -> Callable[["TaggerPipeline"], bool]:
    return lambda pipeline: hasattr(pipeline.steps[-1][1], name)


class TaggerPipeline(Pipeline):
    """A ``Pipeline`` that passes on the methods which only a tagger has.

    :func:`make_tagger` makes one. ``TaggerPipeline(pipeline.steps)`` turns any other into one,
    fitted or not.

    Parameters
    ----------
    steps, transform_input, memory, verbose
        As for :class:`~sklearn.pipeline.Pipeline`.

    Examples
    --------
    >>> from sklearn_senna import GazetteerFeature, SennaTagger
    >>> model = make_tagger(GazetteerFeature(["Tarn"]), SennaTagger(random_state=0))
    >>> model = model.fit([["in", "Tarn"]] * 20, [["O", "B-LOC"]] * 20)
    >>> model.predict_spans([["in", "Tarn"]])
    [[(Span(start=1, end=2, label='LOC'), ...)]]
    """

    def _features(self, X: Sentences) -> Sentences:
        for _, step in self.steps[:-1]:
            if step not in (None, "passthrough") and (not isinstance(X, list) or X):
                X = step.transform(X)
        return X

    @available_if(_tagger_has("predict_spans"))
    def predict_spans(self, X: Sentences) -> list[list[tuple[Span, float]]]:
        """Transform ``X``, and call :meth:`SennaTagger.predict_spans`."""
        return self[-1].predict_spans(self._features(X))

    @available_if(_tagger_has("predict_nbest"))
    def predict_nbest(self, X: Sentences, n: int = 5) -> list[list[tuple[list[Tag], float]]]:
        """Transform ``X``, and call :meth:`SennaTagger.predict_nbest`."""
        return self[-1].predict_nbest(self._features(X), n)

    @available_if(_tagger_has("predict_iter"))
    def predict_iter(self, X: Sentences) -> Iterator[list[Tag]]:
        """Transform and tag a stream, as :meth:`SennaTagger.predict_iter` does."""
        return tag_stream(X, lambda batch, first: self[-1].predict(self._features(batch)))

    @available_if(_tagger_has("log_likelihood"))
    def log_likelihood(self, X: Sentences, y: Labels) -> np.ndarray:
        """Transform ``X``, and call :meth:`SennaTagger.log_likelihood`."""
        return self[-1].log_likelihood(self._features(X), y)

    @available_if(_tagger_has("calibrate"))
    def calibrate(self, X: Sentences, y: Labels) -> Self:
        """Transform ``X``, and call :meth:`SennaTagger.calibrate`."""
        self[-1].calibrate(self._features(X), y)
        return self


def make_tagger(*steps: BaseEstimator) -> TaggerPipeline:
    """Join features and a tagger as ``make_pipeline`` does, and keep all the tagger's methods.

    Parameters
    ----------
    *steps : estimators
        Features, and last a tagger.

    Returns
    -------
    TaggerPipeline

    Examples
    --------
    >>> from sklearn_senna import GazetteerFeature, SennaTagger
    >>> list(make_tagger(GazetteerFeature(["Tarn"]), SennaTagger()).named_steps)
    ['gazetteerfeature', 'sennatagger']
    """
    return TaggerPipeline(make_pipeline(*steps).steps)
