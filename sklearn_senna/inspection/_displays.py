"""Plots of a tagger's confusions, thresholds and transitions. They need the ``plot`` extra."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import zip_longest
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from sklearn.base import BaseEstimator

from .._encoding.documents import check_documents
from .._encoding.sentences import check_sentences, check_tags
from .._estimators.composition import fitted_tagger
from .._finding import Wanted, finder_of
from .._utils.extras import import_extra
from .._utils.types import Document, Labels, Sentences, Tag
from ..extraction import extract
from ..metrics import span_precision_recall_curve, unscored_labels
from ..tagging._fitting.corpus import corpus_type
from ..tags import detect_scheme
from ..tags._span_lists import SPANS, may_hold_spans
from ._spans import paired_spans, past_tokenizer

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.image import AxesImage

_NO_SPAN = "(no span)"
_MOST_WRITTEN = 25  # with more labels than this, numbers do not fit the cells
_LEAST = 0.01  # the lowest threshold on the curve
_MARKED = (0.1, 0.5, 0.9)


def _heat_map(
    ax: "Axes | None", values: np.ndarray, labels: Sequence[Tag], **options: Any
) -> "AxesImage":
    if ax is None:
        side = min(3.5 + 0.25 * len(labels), 30)
        pyplot = import_extra("matplotlib.pyplot", "plot")
        ax = pyplot.subplots(figsize=(side + 1, side), layout="constrained")[1]
    image = ax.imshow(values, **options)
    ticks = range(len(labels)), list(map(str, labels))
    # parse_math=False, or Matplotlib may read the $ of tags such as PRP$ as a formula.
    ax.set_xticks(*ticks, parse_math=False, rotation=45, ha="right", rotation_mode="anchor")
    ax.set_yticks(*ticks, parse_math=False)
    return image


class SpanConfusionDisplay:
    """How often spans of each true label got each predicted label.

    Only spans with the same ends are paired. The last column counts the other true spans, and the
    last row the other predicted ones. Colour follows the count, on a logarithmic scale, so that
    errors show beside the far commoner right answers.

    Parameters
    ----------
    confusion_matrix : ndarray of shape (n_labels, n_labels)
        True labels down, predicted across.
    display_labels : list of str
        The labels.

    Attributes
    ----------
    ax_, figure_
        What :meth:`plot` drew on.

    Examples
    --------
    >>> shown = SpanConfusionDisplay.from_predictions([["B-PER", "B-LOC"]], [["B-LOC", "O"]])
    >>> shown.display_labels, shown.confusion_matrix.tolist()
    (['LOC', 'PER', '(no span)'], [[0, 0, 1], [1, 0, 0], [0, 0, 0]])
    """

    def __init__(self, confusion_matrix: np.ndarray, display_labels: Sequence[Tag]) -> None:
        self.confusion_matrix = confusion_matrix
        self.display_labels = display_labels

    @classmethod
    def from_estimator(
        cls, estimator: BaseEstimator, X: Sentences, y: Labels, *, ax: "Axes | None" = None
    ) -> Self:
        """Plot the confusions of a fitted tagger on sentences ``X`` with true tags ``y``."""
        finder = finder_of(estimator, allows_plain=True)
        X = past_tokenizer(estimator, X)[1]
        true = corpus_type(y, finder.scheme).checked_labels(y, X)
        predicted = finder.predict(finder.batch_of_sentences(X))
        return cls._counted(true, predicted, finder.scheme, unscored_labels(X)).plot(ax=ax)

    @classmethod
    def from_predictions(cls, y_true: Labels, y_pred: Labels, *, ax: "Axes | None" = None) -> Self:
        """Plot the confusions between true and predicted tags."""
        y_pred = check_sentences(y_pred, "y_pred")  # type: ignore[arg-type, assignment]
        y_true = check_sentences(y_true, "y_true")  # type: ignore[arg-type, assignment]
        if may_hold_spans(list(y_true)) or may_hold_spans(list(y_pred)):
            return cls._counted(y_true, y_pred, SPANS, ()).plot(ax=ax)
        y_true = check_tags(y_true, list(y_pred), y_name="y_true")
        scheme = detect_scheme(y_true) or detect_scheme(y_pred)
        return cls._counted(y_true, y_pred, scheme, ()).plot(ax=ax)

    @classmethod
    def _counted(
        cls, y_true: Labels, y_pred: Labels, scheme: str | None, ignored: Sequence[str]
    ) -> Self:
        # By (true label, predicted label). None stands for no span with the same ends.
        counts = Counter[tuple[str | None, str | None]]()
        for gold, found in paired_spans(y_true, y_pred, scheme, ignored):
            exact = set(gold) & set(found)
            counts.update((span.label, span.label) for span in exact)
            by_ends: dict[tuple[int, int], tuple[list[str], list[str]]] = {}
            for side, spans in enumerate((gold, found)):
                for start, end, label in sorted(set(spans) - exact):
                    by_ends.setdefault((start, end), ([], []))[side].append(label)
            for sides in by_ends.values():
                counts.update(zip_longest(*sides))
        labels = sorted({label for pair in counts for label in pair if label is not None}, key=str)
        keys = [*labels, None] if scheme else [*labels]
        matrix = np.array([[counts[true, guess] for guess in keys] for true in keys], int, ndmin=2)
        return cls(matrix, [_NO_SPAN if key is None else key for key in keys])

    def plot(self, *, ax: "Axes | None" = None) -> Self:
        """Draw on ``ax``, or on a new figure."""
        counts = self.confusion_matrix
        colors = import_extra("matplotlib.colors", "plot")
        scale = colors.SymLogNorm(1, vmin=0, vmax=max(counts.max(initial=0), 1))
        image = _heat_map(ax, counts, self.display_labels, cmap="Blues", norm=scale)
        self.ax_ = image.axes
        self.ax_.figure.colorbar(image, ax=self.ax_, label="Count", shrink=0.8, format="%d")
        if len(counts) <= _MOST_WRITTEN:
            for row, column in np.argwhere(counts):
                colour = "white" if scale(counts[row, column]) > 0.6 else "black"
                count = str(counts[row, column])
                self.ax_.text(column, row, count, ha="center", va="center", c=colour, size="small")
        self.ax_.set(xlabel="Predicted label", ylabel="True label")
        self.figure_ = self.ax_.figure
        return self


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


class TransitionDisplay:
    """The learned score of going from each tag to the next. Illegal moves are grey.

    Parameters
    ----------
    transitions : ndarray of shape (n_tags, n_tags)
        As :attr:`~sklearn_senna.SennaTagger.transitions_`.
    display_labels : list
        The tags.

    Attributes
    ----------
    ax_, figure_
        What :meth:`plot` drew on.

    Examples
    --------
    >>> TransitionDisplay(np.array([[1, -np.inf], [0, -2]]), ["A", "B"]).plot().ax_.get_ylabel()
    'From'
    """

    def __init__(self, transitions: np.ndarray, display_labels: Sequence[Tag]) -> None:
        self.transitions = transitions
        self.display_labels = display_labels

    @classmethod
    def from_estimator(cls, estimator: BaseEstimator, *, ax: "Axes | None" = None) -> Self:
        """Plot the transitions of a fitted :class:`~sklearn_senna.SennaTagger`."""
        if not hasattr(tagger := fitted_tagger(estimator, "estimator"), "transitions_"):
            raise ValueError(f"{type(tagger).__name__} has no transitions; pass a SennaTagger.")
        return cls(tagger.transitions_, tagger.transition_tags_).plot(ax=ax)

    def plot(self, *, ax: "Axes | None" = None) -> Self:
        """Draw on ``ax``, or on a new figure."""
        scores = np.ma.masked_invalid(self.transitions)
        reach = float(abs(scores).max()) or 1.0
        image = _heat_map(ax, scores, self.display_labels, cmap="RdBu", vmin=-reach, vmax=reach)
        self.ax_, self.figure_ = image.axes, image.axes.figure
        self.ax_.set(xlabel="To", ylabel="From", facecolor="0.7")
        self.figure_.colorbar(image, ax=self.ax_, label="Score", shrink=0.8)
        if np.ma.is_masked(scores):
            key = import_extra("matplotlib.patches", "plot").Patch(color="0.7", label="Not allowed")
            self.ax_.legend(handles=[key], loc="lower right", bbox_to_anchor=(1, 1), frameon=False)
        return self
