"""A plot of precision against recall. It needs the ``plot`` extra."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from sklearn.base import BaseEstimator

from .._encoding.documents import check_documents
from .._finding import Wanted, finder_of
from .._utils.extras import import_extra
from .._utils.types import Document
from ..extraction import extract
from ..metrics._curves import span_precision_recall_curve

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_LEAST = 0.01  # the lowest threshold on the curve
_MARKED = (0.1, 0.5, 0.9)


class SpanPrecisionRecallDisplay:
    """What each ``threshold`` of :func:`~sklearn_senna.extract` gives. Three of them are marked.

    Parameters
    ----------
    precision, recall, thresholds : ndarray
        As :func:`~sklearn_senna.metrics.span_precision_recall_curve` gives them.

    Attributes
    ----------
    ax_, figure_, line_
        What :meth:`plot` drew on, and the curve.

    Examples
    --------
    >>> from sklearn_senna import Entity
    >>> found = [[Entity(0, 4, "PER", "Orla", 0.9)]]
    >>> SpanPrecisionRecallDisplay.from_predictions([[(0, 4, "PER")]], found).recall.tolist()
    [1.0, 0.0]
    """

    def __init__(self, precision: np.ndarray, recall: np.ndarray, thresholds: np.ndarray) -> None:
        self.precision = precision
        self.recall = recall
        self.thresholds = thresholds

    @classmethod
    def from_estimator(
        cls,
        estimator: BaseEstimator,
        X: Iterable[Document],
        y: Iterable[Any],
        *,
        name: str | None = None,
        ax: "Axes | None" = None,
    ) -> Self:
        """Plot a tagger on raw texts with spans in characters, or on sentences with their tags."""
        samples: list[Any] = check_documents(X)
        found: list[Any]
        if all(isinstance(sample, str) for sample in samples):
            found = extract(estimator, samples, threshold=_LEAST)
        else:
            finder = finder_of(estimator)
            found = finder.predict_spans(finder.batch_of_sentences(samples), Wanted(_LEAST))
        return cls.from_predictions(y, found, name=name, ax=ax)

    @classmethod
    def from_predictions(
        cls,
        y_true: Iterable[Any],
        y_score: Iterable[Iterable[Any]],
        *,
        name: str | None = None,
        ax: "Axes | None" = None,
    ) -> Self:
        """Plot the spans that were found with a low threshold, against the true ones."""
        return cls(*span_precision_recall_curve(y_true, y_score)).plot(name=name, ax=ax)

    def plot(self, *, name: str | None = None, ax: "Axes | None" = None) -> Self:
        """Draw on ``ax``, or on a new figure. ``name`` goes in the legend."""
        if ax is None:
            ax = import_extra("matplotlib.pyplot", "plot").subplots(layout="constrained")[1]
        self.line_ = ax.plot(self.recall[:-1], self.precision[:-1], label=name)[0]
        marked = zip(np.searchsorted(self.thresholds, _MARKED).tolist(), _MARKED, strict=True)
        for index, threshold in dict(marked).items():
            if index < len(self.thresholds):
                point = self.recall[index], self.precision[index]
                ax.plot(*point, "o", color=self.line_.get_color())
                ax.annotate(
                    str(threshold),
                    point,
                    (-5, -5),
                    textcoords="offset points",
                    ha="right",
                    va="top",
                )
        ax.set(xlabel="Recall", ylabel="Precision", xlim=(0, 1.02), ylim=(0, 1.02))
        if name is not None:
            ax.legend(loc="lower left")
        self.ax_, self.figure_ = ax, ax.figure
        return self
