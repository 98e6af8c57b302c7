"""Hold out sentences for early stopping."""

from collections.abc import Iterable
from typing import Any

import numpy as np

_LONGEST_RUN = 20


def numbered_groups(groups: Any, n_sentences: int) -> np.ndarray:
    numbers: dict[Any, int] = {}
    try:
        numbered = [numbers.setdefault(group, len(numbers)) for group in groups]
    except TypeError:
        numbered = []
    if len(numbered) != n_sentences:
        raise ValueError(f"groups must hold one id for each of the {n_sentences} sentences.")
    return np.array(numbered)


def with_repeats_together(groups: np.ndarray, texts: Iterable[Any]) -> np.ndarray:
    """Move each sample to the group of the first with the same text."""
    by_text = numbered_groups(texts, len(groups))
    return groups[np.unique(by_text, return_index=True)[1][by_text]]


def neighbouring_runs(n_sentences: int) -> np.ndarray:
    """Group neighbours, which share names and topics: a split between them would flatter."""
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
    mend: str = "Pass X_val and y_val, or set early_stopping=False.",
) -> np.ndarray:
    """Mark whole groups, numbered from 0, that hold about ``fraction`` of the sentences."""
    sizes = np.bincount(groups)
    order = rng.permutation(np.flatnonzero(sizes))
    if len(order) < 2:
        raise ValueError(
            f"holding some out needs at least two sentences in different groups. {mend}"
        )
    wanted = fraction * len(groups)
    # A group far larger than the whole share goes last, so that it stays in training.
    order = order[np.argsort(sizes[order] > max(2 * wanted, sizes[order].min()), kind="stable")]
    n_groups = 1 + np.abs(np.cumsum(sizes[order[:-1]]) - wanted).argmin()
    return np.isin(groups, order[:n_groups])
