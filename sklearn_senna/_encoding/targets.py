"""Check a classifier's labels."""

from collections.abc import Set
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import issparse
from sklearn.utils import check_array, column_or_1d
from sklearn.utils.multiclass import check_classification_targets, type_of_target

from .._utils.messages import brief
from .tagset import MOST_TAGS


def _refuse_odd_labels(labels: list[Any], name: str) -> None:
    """Refuse a missing label, a set of labels, and a mix of text and numbers."""
    for index, label in enumerate(labels):
        if (
            label is None
            or type(label).__name__ == "NAType"
            or (isinstance(label, float) and np.isnan(label))
        ):
            raise ValueError(f"{name} is {label} for sample {index}; drop or label it.")
        is_list = isinstance(label, list | tuple)
        if isinstance(label, Set) or (is_list and np.shape(label) != np.shape(labels[0])):
            raise ValueError(
                f"{name} holds sets of labels; make an indicator matrix with MultiLabelBinarizer."
            )
        if isinstance(label, str) != isinstance(labels[0], str):
            raise ValueError(
                f"{name} is {brief(label)} for sample {index} but {brief(labels[0])} for sample 0; "
                "make all labels text, or all numbers."
            )


def check_labels(y: Any, n_samples: int, name: str = "y") -> np.ndarray:
    """Give one label a sample, or an indicator matrix where a sample may have several."""
    if y is None:
        raise ValueError(f"fit requires {name} to be passed, but the target {name} is None.")
    if hasattr(getattr(y, "dtype", None), "numpy_dtype"):
        y = y.tolist()  # or pandas's nullable types would become floats
    if isinstance(y, list | tuple) or (getattr(y, "ndim", 0) == 1 and y.dtype.kind == "O"):
        _refuse_odd_labels(list(y), name)
    y = check_array(y, accept_sparse="csr", ensure_2d=False, dtype=None, input_name=name)
    y = y.toarray() if issparse(y) else y
    if len(y) != n_samples:
        raise ValueError(f"X has {n_samples} samples but {name} has {len(y)}; they must match.")
    if y.ndim == 1 or y.shape[1] == 1:
        y = column_or_1d(y, warn=True)
    check_classification_targets(y)
    if y.ndim > 1 and (type_of_target(y) != "multilabel-indicator" or not np.isin(y, (0, 1)).all()):
        raise ValueError(f"a 2-D {name} must hold 0 and 1, as MultiLabelBinarizer gives.")
    return y


def label_names(y: Any) -> np.ndarray | None:
    """Give the headings of a DataFrame of several labels."""
    headings = list(getattr(y, "columns", ()))
    are_names = len(set(headings)) == len(headings) > 1 and all(type(h) is str for h in headings)
    return np.array(headings, object) if are_names else None


def refuse_other_names(y: Any, classes: np.ndarray, name: str) -> None:
    """Refuse a DataFrame of labels whose headings are not the fitted ``classes``."""
    names = label_names(y)
    if names is not None and classes.dtype == object and names.tolist() != classes.tolist():
        raise ValueError(
            f"{name} has the columns {brief(names.tolist())}, but the labels are "
            f"{brief(classes.tolist())}. Give the same, in that order."
        )


def learn_classes(y: np.ndarray, given: ArrayLike | None = None) -> np.ndarray:
    """Give the classes in order, or for an indicator matrix its labels' names or numbers."""
    if y.ndim > 1:
        return np.arange(y.shape[1]) if given is None else np.asarray(given)
    classes = np.unique(y if given is None else np.asarray(given))
    if len(classes) < 2:
        raise ValueError(
            f"y has only one class, {brief(classes.tolist())}; a classifier needs samples of "
            "at least two."
        )
    if len(classes) > MOST_TAGS:
        raise ValueError(
            f"y has {len(classes):,} different classes, and the limit is {MOST_TAGS:,}. "
            "Are X and y swapped?"
        )
    return classes
