"""A classifier's labels, and the outputs that its network has for them."""

from collections.abc import Set
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy.sparse import issparse
from scipy.special import expit, softmax
from sklearn.utils import check_array, column_or_1d
from sklearn.utils.class_weight import compute_class_weight, compute_sample_weight
from sklearn.utils.multiclass import check_classification_targets, type_of_target

from .sentences import brief
from .tagset import MOST_TAGS


def _refuse_odd_labels(labels: list[Any], name: str) -> None:
    for index, label in enumerate(labels):
        if (
            label is None
            or type(label).__name__ == "NAType"
            or (isinstance(label, float) and np.isnan(label))
        ):
            raise ValueError(f"{name} is {label} for sample {index}; drop or label it.")
        is_list = isinstance(label, list | tuple)
        if isinstance(label, Set) or (is_list and np.shape(label) != np.shape(labels[0])):
            raise ValueError(f"{name} holds sets of labels; make flags with MultiLabelBinarizer.")
        if isinstance(label, str) != isinstance(labels[0], str):
            raise ValueError(
                f"{name} is {brief(label)} for sample {index} but {brief(labels[0])} for sample 0; "
                "make all labels text, or all numbers."
            )


def check_labels(y: Any, n_samples: int, name: str = "y") -> np.ndarray:
    """Give one label a sample, or a matrix of flags where a sample may have several."""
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


@dataclass
class Targets:
    """Two classes share one sigmoid output, several labels have one each, and the rest softmax."""

    classes: np.ndarray
    is_multilabel: bool

    @classmethod
    def learn(cls, y: np.ndarray, classes: Any = None) -> Self:
        if y.ndim > 1:
            return cls(np.arange(y.shape[1]), True)
        classes = np.unique(y if classes is None else classes)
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
        return cls(classes, False)

    @property
    def is_softmax(self) -> bool:
        return not self.is_multilabel and len(self.classes) > 2

    @property
    def n_outputs(self) -> int:
        return len(self.classes) if self.is_softmax or self.is_multilabel else 1

    def encode(self, y: np.ndarray) -> np.ndarray:
        """Give class numbers for a softmax, and a matrix of flags for sigmoids."""
        if y.shape[1:] != (self.classes.shape if self.is_multilabel else ()):
            raise ValueError(f"y has the shape {y.shape}, unlike the y that was first fitted on.")
        if self.is_multilabel:
            return y.astype(np.float32)
        if strays := set(y.tolist()) - set(self.classes.tolist()):
            raise ValueError(f"y has {brief(strays)}, which are not among the classes.")
        numbers = np.searchsorted(self.classes, y)
        return numbers.astype(np.int32) if self.is_softmax else numbers[:, None].astype(np.float32)

    def weights(self, y: np.ndarray, class_weight: Any) -> np.ndarray:
        if class_weight is None:
            return np.ones(len(y))
        if self.is_multilabel:
            return compute_sample_weight(class_weight, y)
        by_class = compute_class_weight(class_weight, classes=self.classes, y=y)
        return by_class[np.searchsorted(self.classes, y)]

    def probabilities(self, scores: np.ndarray) -> np.ndarray:
        scores = scores.astype(float)
        if self.is_softmax:
            return softmax(scores, axis=1)
        return expit(scores if self.is_multilabel else np.hstack([-scores, scores]))

    def decode(self, scores: np.ndarray) -> np.ndarray:
        if self.is_multilabel:
            return (scores > 0).astype(int)
        return self.classes[scores.argmax(axis=1) if self.is_softmax else 0 + (scores[:, 0] > 0)]
