"""Is one tagger better than another, or was it the luck of the test set?"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ._base import new_rng
from ._encoding.partial import comparable
from ._encoding.sentences import check_sentences, check_tags
from ._split import numbered_groups
from ._tag_spelling import standard_tags
from ._types import Groups, Labels, Seed, Tags
from .tags import detect_scheme, tags_to_spans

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


def _counts(y_true: Sequence[Tags], y_pred: Sequence[Tags], has_spans: bool) -> np.ndarray:
    """Give each sentence's numerator and denominator of F1, or of accuracy."""
    rows = []
    for pair in zip(y_true, y_pred, strict=True):
        true, predicted = comparable(*pair, has_spans)
        if has_spans:
            gold, found = set(tags_to_spans(true)), set(tags_to_spans(predicted))
            rows.append((2 * len(gold & found), len(gold) + len(found)))
        else:
            rows.append((sum(a == b for a, b in zip(true, predicted, strict=True)), len(true)))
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
        The true tags, which may be partial.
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
    sentences = check_sentences(y_true, "y_true")  # type: ignore[arg-type]  # only their shape
    if not sentences:
        raise ValueError("y_true has no sentences: nothing to compare.")
    given = {"y_true": sentences, "y_a": y_a, "y_b": y_b}
    tags = [check_tags(y, sentences, y_name=name) for name, y in given.items()]  # type: ignore[arg-type]
    scheme = next(filter(None, map(detect_scheme, tags)), None)
    true, *predictions = (standard_tags(y, scheme) for y in tags)
    counts = np.hstack([_counts(true, y, scheme is not None) for y in predictions])
    numbers = np.arange(len(true)) if groups is None else numbered_groups(groups, len(true))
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
