"""Test whether one tagger is better than another, by a paired bootstrap."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from .._encoding.groups import numbered_groups
from .._encoding.partial import comparable
from .._encoding.sentences import check_sentences, check_tags
from .._estimators.base import new_rng
from .._utils.types import Groups, Labels, Seed, Tags
from ..tags import Span, detect_scheme, tags_to_spans
from ..tags._span_lists import may_hold_spans, span_lists
from ..tags._spelling import standard_tags

_N_RESAMPLES = 2000
_BOUNDS = (2.5, 97.5)


class Comparison(NamedTuple):
    """A difference of two scores, and its 95% interval.

    Examples
    --------
    >>> Comparison(0.03, 0.01, 0.05).low > 0
    True
    """

    difference: float
    low: float
    high: float


def _f1_fraction(true: Sequence[Span], predicted: Sequence[Span]) -> tuple[int, int]:
    """Give one sentence's part of F1's numerator and of its denominator."""
    return 2 * len(set(true) & set(predicted)), len(true) + len(predicted)


def _tags_fraction(true: Tags, predicted: Tags, has_spans: bool) -> tuple[int, int]:
    """Give one sentence's part of the numerator and denominator of F1, or of accuracy."""
    true, predicted = comparable(true, predicted, has_spans)
    if has_spans:
        return _f1_fraction(tags_to_spans(true), tags_to_spans(predicted))
    return sum(a == b for a, b in zip(true, predicted, strict=True)), len(true)


def _counts(given: dict[str, list[Any]]) -> np.ndarray:
    """Give (n_sentences, 4): the numerator and denominator of a's F1 or accuracy, then of b's."""
    sentences = given["y_true"]
    count: Callable[[Any, Any], tuple[int, int]]
    labels: list[Sequence[Any]]
    if any(map(may_hold_spans, given.values())):
        count, labels = _f1_fraction, [span_lists(y, name) for name, y in given.items()]
        if len(set(map(len, labels))) > 1:
            raise ValueError("y_true, y_a and y_b must each have one list for every sentence.")
    else:
        tags = [check_tags(y, sentences, y_name=name) for name, y in given.items()]
        scheme = next(filter(None, map(detect_scheme, tags)), None)
        count = partial(_tags_fraction, has_spans=scheme is not None)
        labels = [standard_tags(y, scheme) for y in tags]
    rows = [(*count(true, a), *count(true, b)) for true, a, b in zip(*labels, strict=True)]
    return np.array(rows, float)


def compare(
    y_true: Labels,
    y_a: Labels,
    y_b: Labels,
    *,
    groups: Groups | None = None,
    random_state: Seed = None,
) -> Comparison:
    """Give b's score minus a's, with a 95% interval from a paired bootstrap.

    The score is span F1 where ``y_true`` marks spans, and otherwise token accuracy. The interval
    covers the choice of test sentences, and not the luck of training.

    Parameters
    ----------
    y_true : iterable of sequences of tags
        The true tags, which may be partial, or lists of spans.
    y_a, y_b : iterable of sequences of tags
        Two taggers' predictions.
    groups : array-like of shape (n_sentences,), optional
        Sentences of one group, such as a document, are drawn together.
    random_state : int, RandomState or None, default=None
        Seeds the draws.

    Returns
    -------
    Comparison
        ``(difference, low, high)``.

    Examples
    --------
    >>> true = [["B-PER", "O"]] * 50
    >>> compare(true, [["O", "B-PER"]] * 25 + true[25:], true, random_state=0)
    Comparison(difference=0.5, low=0.3..., high=0.6...)
    """
    named: dict[str, Any] = {"y_true": y_true, "y_a": y_a, "y_b": y_b}
    given = {name: check_sentences(y, name) for name, y in named.items()}  # only their shape
    if not given["y_true"]:
        raise ValueError("y_true has no sentences: nothing to compare.")
    counts = _counts(given)
    numbers = np.arange(len(counts)) if groups is None else numbered_groups(groups, len(counts))
    by_group = np.zeros((numbers.max() + 1, 4))
    np.add.at(by_group, numbers, counts)

    def difference(rows: np.ndarray) -> float:
        right_a, all_a, right_b, all_b = rows.sum(axis=0)
        return float(right_b / (all_b or 1) - right_a / (all_a or 1))

    rng, n_groups = new_rng(random_state), len(by_group)
    draws = [
        difference(by_group[rng.integers(n_groups, size=n_groups)]) for _ in range(_N_RESAMPLES)
    ]
    return Comparison(difference(by_group), *np.percentile(draws, _BOUNDS).tolist())
