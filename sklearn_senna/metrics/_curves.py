"""Precision and recall as the threshold on spans' probabilities moves."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from .._utils.messages import brief, located
from ..tags import Entity, Span
from ..tags._span_lists import checked_spans


def _scored(span: Any) -> tuple[Span, float]:
    """Give an ``Entity``, or a pair from ``predict_spans``, as a span and its probability."""
    if isinstance(span, Entity):
        return Span(*span[:3]), span.probability
    if isinstance(span, tuple) and len(span) == 2 and isinstance(span[0], tuple):
        return Span(*span[0]), span[1]
    raise ValueError(f"{brief(span)} has no probability; give what extract or predict_spans does.")


def span_precision_recall_curve(
    y_true: Iterable[Any], y_score: Iterable[Iterable[Any]]
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Give the precision and recall of spans at each threshold on their probability.

    Parameters
    ----------
    y_true : iterable of lists
        Each text's true ``(start, end, label)`` in characters; or each sentence's spans or tags.
    y_score : iterable of lists
        What ``extract(model, texts, threshold=0.01)`` gives; or ``predict_spans``.

    Returns
    -------
    precision, recall : ndarray of shape (n_thresholds + 1,)
        The scores of the spans whose probability is at least each threshold. A precision of 1 and
        a recall of 0 are added at the end, as in scikit-learn.
    thresholds : ndarray of shape (n_thresholds,)
        The distinct probabilities in ``y_score``, in increasing order.

    Examples
    --------
    >>> found = [[Entity(0, 4, "PER", "Orla", 0.9), Entity(5, 9, "LOC", "left", 0.2)]]
    >>> [part.tolist() for part in span_precision_recall_curve([[(0, 4, "PER")]], found)]
    [[0.5, 1.0, 1.0], [1.0, 1.0, 0.0], [0.2, 0.9]]
    """
    y_true, y_score = list(y_true), list(y_score)
    if len(y_true) != len(y_score):
        raise ValueError(
            f"y_true has {len(y_true)} lists but y_score {len(y_score)}; they must match."
        )
    n_true, probabilities, is_right = 0, [], []
    for number, (given, found) in enumerate(zip(y_true, y_score, strict=True)):
        with located(f"text {number}"):
            spans = [span[:3] if isinstance(span, Entity) else span for span in given]
            true = set(checked_spans(spans))
            for span, probability in dict(map(_scored, found)).items():
                probabilities.append(probability)
                is_right.append(span in true)
        n_true += len(true)
    thresholds, ranks = np.unique(np.array(probabilities, float), return_inverse=True)
    n_found = np.bincount(ranks)[::-1].cumsum()[::-1]
    n_right = np.bincount(ranks, is_right)[::-1].cumsum()[::-1]
    return np.append(n_right / n_found, 1), np.append(n_right / max(n_true, 1), 0), thresholds
