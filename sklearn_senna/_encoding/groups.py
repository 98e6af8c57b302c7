"""Split samples, by groups that stay together, for early stopping and for folds."""

from collections.abc import Hashable, Sequence

import numpy as np

from .._utils.types import Groups
from ..exceptions import Argument, InputError

_LONGEST_RUN = 20
_NO_EARLY_STOPPING = "Pass X_val and y_val, or set ", Argument("early_stopping", False), "."


def numbered_groups(groups: Groups, n_sentences: int) -> np.ndarray:
    """Check the caller's group ids, and number them from 0 in the order in which they appear."""
    numbers: dict[Hashable, int] = {}
    try:
        numbered = [numbers.setdefault(group, len(numbers)) for group in groups]
    except TypeError:
        numbered = []
    if len(numbered) != n_sentences:
        raise ValueError(f"groups must hold one id for each of the {n_sentences} sentences.")
    return np.array(numbered)


def with_repeats_together(groups: np.ndarray, texts: Groups) -> np.ndarray:
    """Move each sample to the group of the first with the same text."""
    by_text = numbered_groups(texts, len(groups))
    return groups[np.unique(by_text, return_index=True)[1][by_text]]


def neighbouring_runs(n_sentences: int) -> np.ndarray:
    """Give default groups: short runs of neighbouring sentences."""
    # Neighbours share names and topics, so a split between them would flatter the model.
    return np.arange(n_sentences) // np.clip(n_sentences // 50, 1, _LONGEST_RUN)


def balanced_folds(groups: np.ndarray, n_folds: int) -> np.ndarray:
    """Give each sample a fold: runs of neighbouring groups, of about equal size."""
    _, groups, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    if len(sizes) < 2:
        raise ValueError(
            "predicting out of fold needs at least two different sentences, in different groups."
        )
    middles = (sizes.cumsum() - sizes / 2) / sizes.sum()
    return (middles * n_folds).astype(int)[groups]


def held_out(
    groups: np.ndarray,
    fraction: float,
    rng: np.random.Generator,
    advice: Sequence[str | Argument] = _NO_EARLY_STOPPING,
) -> np.ndarray:
    """Give a mask that holds out about ``fraction`` of the sentences, in whole groups (from 0)."""
    sizes = np.bincount(groups)
    order = rng.permutation(np.flatnonzero(sizes))
    if len(order) < 2:
        raise InputError(
            "holding some out needs at least two sentences in different groups.", *advice
        )
    wanted = fraction * len(groups)
    # A group far larger than the whole share goes last, so that it stays in training.
    order = order[np.argsort(sizes[order] > max(2 * wanted, sizes[order].min()), kind="stable")]
    n_groups = 1 + np.abs(np.cumsum(sizes[order[:-1]]) - wanted).argmin()
    return np.isin(groups, order[:n_groups])


def held_out_by_class(y: np.ndarray, fraction: float, rng: np.random.Generator) -> np.ndarray:
    """Mark about ``fraction`` of each class. A class of one sample stays in training."""
    from sklearn.model_selection import StratifiedShuffleSplit  # a slow import, not for predicting

    _, classes, sizes = np.unique(y, return_inverse=True, return_counts=True)
    divisible = np.flatnonzero(sizes[classes] > 1)
    n_classes = int((sizes > 1).sum())
    if not n_classes:
        return held_out(np.arange(len(y)), fraction, rng)
    # The splitter wants room for every class on each side.
    n_held = int(np.clip(round(fraction * len(y)), n_classes, len(divisible) - n_classes))
    splitter = StratifiedShuffleSplit(1, test_size=n_held, random_state=int(rng.integers(2**31)))
    ((_, chosen),) = splitter.split(divisible, classes[divisible])
    return np.isin(np.arange(len(y)), divisible[chosen])
