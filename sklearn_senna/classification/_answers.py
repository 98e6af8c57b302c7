"""Any classifier's predictions, in one form whether a sample has one label or several."""

from typing import Any, NamedTuple

import numpy as np
from sklearn.base import BaseEstimator, is_classifier

from .._estimators.composition import steps_and_tagger


class ClassAnswers(NamedTuple):
    """A classifier's probabilities for some samples, with the classes that they are of."""

    classes: list[Any]
    probabilities: np.ndarray  # (n_samples, n_classes)
    is_multilabel: bool

    @property
    def labels(self) -> list[Any]:
        """Each sample's class, or its list of labels."""
        if self.is_multilabel:
            return [self.named(row > 0.5) for row in self.probabilities]
        return [self.classes[index] for index in self.probabilities.argmax(axis=1)]

    @property
    def confidence(self) -> np.ndarray:
        """The probability that each sample's whole answer is right."""
        if self.is_multilabel:
            return np.maximum(self.probabilities, 1 - self.probabilities).prod(axis=1)
        return self.probabilities.max(axis=1)

    def named(self, indicators: np.ndarray) -> list[Any]:
        """Give the labels at which one row of an indicator matrix is true."""
        return [self.classes[index] for index in np.flatnonzero(indicators)]


def classifies(estimator: object) -> bool:
    """Tell whether an estimator, or a pipeline's or a search's last step, is a classifier."""
    last = steps_and_tagger(estimator)[1]
    return isinstance(last, BaseEstimator) and is_classifier(last)


def class_answers(estimator: BaseEstimator, X: Any) -> ClassAnswers:
    """Ask any classifier, or a pipeline that ends in one, for its probabilities."""
    last = steps_and_tagger(estimator)[1]
    if not hasattr(estimator, "predict_proba"):
        raise ValueError(
            f"a {type(last).__name__} gives no probabilities; wrap it in CalibratedClassifierCV."
        )
    probabilities = np.asarray(estimator.predict_proba(X))
    is_multilabel = getattr(last, "is_multilabel_", False) or getattr(last, "multilabel_", False)
    return ClassAnswers(np.asarray(last.classes_).tolist(), probabilities, bool(is_multilabel))
