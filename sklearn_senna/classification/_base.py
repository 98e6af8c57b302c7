"""What the classifiers share: labels, weights, early stopping and prediction.

A design is a network without weights, and how it reads samples; a scorer is one with its weights.
A head is the output layer: it turns classes into targets, and scores into probabilities.
"""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Self, TypeAlias, TypeVar

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import sparray, spmatrix
from sklearn.base import ClassifierMixin
from sklearn.metrics import accuracy_score
from sklearn.utils import Tags as EstimatorTags
from sklearn.utils.class_weight import compute_class_weight, compute_sample_weight

from .._encoding.groups import held_out, held_out_by_class, numbered_groups
from .._encoding.sentences import check_weights
from .._encoding.targets import check_labels, label_names, learn_classes, refuse_other_names
from .._estimators.base import NeuralEstimator, new_rng
from .._networks.heads import ClassesHead
from .._training.batches import BatchSource
from .._training.batches.samples import BatchSize, SampleTargets
from .._training.fit import Callbacks, fit
from .._training.objective import Objective
from .._training.schedule import Schedule
from .._utils.parameters import FLAG, Rule, check_params, instance_of, one_of, or_automatic
from .._utils.types import Arrays, Groups, State, Weights
from ._design import Design, Samples, Scorer

if TYPE_CHECKING:
    from .._training.in_keras.models import Model

# Texts, or a matrix, as each classifier describes them.
GivenSamples: TypeAlias = Iterable[Any] | sparray | spmatrix
# Each class's weight; with several labels, one such dict for each.
ClassWeight = Mapping[Any, float] | list[dict[int, float]] | str | None

SomeScorer = TypeVar("SomeScorer", bound=Scorer[Design])


class Plan(NamedTuple):
    """The arguments of a fit: the network to train, its batches, and the optimiser's settings."""

    objective: Objective
    batches: BatchSource
    schedule: Schedule


def _accuracy(design: Design, samples: Samples, y: np.ndarray, weights: Weights) -> float:
    scores = design.with_weights(weights).numpy_scores(samples)
    return float(accuracy_score(y, design.head.decode(scores)))


class NeuralClassifier(ClassifierMixin, NeuralEstimator[SomeScorer]):
    """Fits and predicts. A subclass says how samples are read, and which network scores them."""

    _rules: ClassVar[dict[str, Rule]] = {
        **NeuralEstimator._rules,
        "label_smoothing": NeuralEstimator._rules["dropout"],
        "solver": one_of("adam", "fan_in_sgd"),
        "class_weight": one_of(None, "balanced") | instance_of(dict, list, description="a dict"),
    }

    def _learn_reading(self, X: GivenSamples) -> Samples:
        """Set the fitted attributes that ``_read`` needs, and give the samples."""
        raise NotImplementedError

    def _read(self, X: GivenSamples, name: str = "X") -> Samples:
        """Check ``X``, and give it as the samples that the design takes."""
        raise NotImplementedError

    def _design(self, samples: Samples, head: ClassesHead) -> Design:
        """Choose the network's sizes and inputs for the training samples."""
        raise NotImplementedError

    def fit(
        self,
        X: GivenSamples,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        *,
        groups: Groups | None = None,
        X_val: GivenSamples | None = None,
        y_val: ArrayLike | None = None,
        keras_callbacks: Callbacks = None,
    ) -> Self:
        """Train a new network.

        Ctrl-C ends training with a warning and keeps the best epoch's weights, or without early
        stopping the latest. If the call fails, the classifier stays as it was.

        Parameters
        ----------
        X : samples
            As the class describes them.
        y : array-like of shape (n_samples,) or (n_samples, n_labels)
            Each sample's class, or an indicator matrix of its labels. A DataFrame's headings
            become ``classes_``.
        sample_weight : array-like of shape (n_samples,), optional
            Each sample's weight in the loss.
        groups : array-like of shape (n_samples,), optional
            Samples of one group stay on one side of the early-stopping split.
        X_val, y_val : as X and y, optional
            Data whose accuracy is measured after each epoch.
        keras_callbacks : list of keras.callbacks.Callback, optional
            Their logs hold ``"loss"`` and, with validation data, ``"val_score"``.

        Returns
        -------
        self
        """
        check_params(self, self._rules)
        if (X_val is None) != (y_val is None):
            raise ValueError("X_val and y_val go together; pass both or neither.")
        draft, rng = self._draft(), new_rng(self.random_state)
        samples = draft._learn_reading(X)
        names, y = label_names(y), check_labels(y, samples.shape[0])
        head = ClassesHead(learn_classes(y, names), is_multilabel=y.ndim > 1)
        refuse_other_names(y_val, head.classes, "y_val")
        weights = self._weights(head, y, sample_weight)
        group_ids = None if groups is None else numbered_groups(groups, len(y))
        stopping = self._stopping(has_validation=X_val is not None)
        kept, validation = weights > 0, None
        if X_val is not None:
            samples_val = draft._read(X_val, "X_val")
            validation = samples_val, check_labels(y_val, samples_val.shape[0], "y_val")
        elif stopping:
            if group_ids is None and not head.is_multilabel:
                held = held_out_by_class(y, stopping.fraction, rng)
            else:
                group_ids = np.arange(len(y)) if group_ids is None else group_ids
                held = held_out(group_ids, stopping.fraction, rng)
            validation, kept = (samples[held], y[held]), kept & ~held
        if not kept.all():
            samples, y, weights = samples[kept], y[kept], weights[kept]
        design = draft._design(samples, head)
        labels = SampleTargets(head.targets(y), weights / weights.mean())
        objective, batches, schedule = self._plan(design, samples, labels, rng)
        if validation is not None:
            objective = replace(objective, validate=partial(_accuracy, design, *validation))
        schedule = replace(schedule, stopping=stopping)
        fitted = fit([objective], [batches], schedule, rng, keras_callbacks)
        self._take_over(draft, design, fitted.attributes() | {"n_training_samples_": len(y)})
        return self

    def predict(self, X: GivenSamples) -> np.ndarray:
        """Give each sample's likeliest class, or an indicator matrix of its labels.

        Parameters
        ----------
        X : samples
            As for :meth:`fit`.

        Returns
        -------
        ndarray of shape (n_samples,) or (n_samples, n_labels)
        """
        scores = self._scores(X)
        return self._head.decode(scores)

    def predict_proba(self, X: GivenSamples) -> np.ndarray:
        """Give the probability of each class, or of each label.

        Parameters
        ----------
        X : samples
            As for :meth:`fit`.

        Returns
        -------
        ndarray of shape (n_samples, n_classes)
            Columns follow ``classes_``.
        """
        scores = self._scores(X)
        return self._head.probabilities(scores)

    def predict_log_proba(self, X: GivenSamples) -> np.ndarray:
        """Give the logarithms of :meth:`predict_proba`, which stay finite where it rounds to 0.

        Parameters
        ----------
        X : samples
            As for :meth:`fit`.

        Returns
        -------
        ndarray of shape (n_samples, n_classes)
        """
        scores = self._scores(X)
        return self._head.log_probabilities(scores)

    def decision_function(self, X: GivenSamples) -> np.ndarray:
        """Give the scores under the softmax or the sigmoids.

        Parameters
        ----------
        X : samples
            As for :meth:`fit`.

        Returns
        -------
        ndarray of shape (n_samples, n_classes), or (n_samples,) for two classes
            Of two classes, a score above 0 speaks for the second.
        """
        scores = self._scores(X).astype(float)
        return scores[:, 0] if self._head.n_outputs == 1 else scores

    def to_keras(self) -> "Model":
        """Build a Keras model with a copy of the fitted weights.

        Returns
        -------
        keras.Model
            It maps :meth:`encode`'s arrays to the scores under the softmax or sigmoid.
        """
        return self._fitted_runtime().keras_engine.model()

    def encode(self, X: GivenSamples) -> Arrays:
        """Give the inputs of :meth:`to_keras`'s model, padded to the longest sample.

        Parameters
        ----------
        X : samples
            As for :meth:`fit`.

        Returns
        -------
        dict of str to ndarray
            One row a sample.
        """
        return self._fitted_runtime().design.keras_inputs(self._read(X))

    @property
    def _head(self) -> ClassesHead:
        return ClassesHead(self.classes_, self.is_multilabel_)

    def _scores(self, X: GivenSamples) -> np.ndarray:
        return self._fitted_runtime().scores(self._read(X), self.engine)

    def _draft(self) -> Self:
        """Give an unfitted twin to work on, so that a failed call changes nothing here."""
        return type(self)(**self.get_params(deep=False))

    def _take_over(self, draft: Self, design: Design, trained: State) -> None:
        """Become fitted: take the draft's fitted attributes, the design's and ``trained``."""
        read = {name: value for name, value in vars(draft).items() if name.endswith("_")}
        labels = {"classes_": design.head.classes, "is_multilabel_": design.head.is_multilabel}
        self._adopt(read | labels | design.state() | trained)
        if "feature_names_in_" not in read:
            self.__dict__.pop("feature_names_in_", None)

    def _weights(
        self, head: ClassesHead, y: np.ndarray, sample_weight: ArrayLike | None
    ) -> np.ndarray:
        """Give each sample's weight in the loss: ``sample_weight`` times its class's weight."""
        weights = check_weights(sample_weight, len(y), "sample")
        if self.class_weight is not None:
            if head.is_multilabel:
                factors = compute_sample_weight(self.class_weight, y)
            else:
                by_class = compute_class_weight(self.class_weight, classes=head.classes, y=y)
                factors = by_class[np.searchsorted(head.classes, y)]
            if not (factors >= 0).all():
                raise ValueError(f"class_weight must be at least 0, but is {self.class_weight}.")
            weights = weights * factors
        if not weights.any():
            raise ValueError("sample_weight and class_weight give every sample a weight of zero.")
        return weights

    def _plan(
        self, design: Design, samples: Samples, labels: SampleTargets, rng: np.random.Generator
    ) -> Plan:
        """Plan the training, with the design's default for each parameter that is ``"auto"``."""
        defaults = design.defaults(samples)
        # With several labels, smoothing would drown the rare ones.
        smoothing = 0.0 if design.head.is_multilabel else defaults.label_smoothing
        network = design.network(float(or_automatic(self.label_smoothing, smoothing)))
        dropout = or_automatic(self.dropout, defaults.dropout)
        size = BatchSize(
            or_automatic(self.batch_size, defaults.batch_size), self.batch_size == "auto"
        )
        schedule = Schedule(
            self.solver,
            float(or_automatic(self.learning_rate_init, defaults.learning_rate)),
            n_epochs=int(or_automatic(self.max_iter, defaults.max_iter)),
            verbose=bool(self.verbose),
        )
        objective = Objective(network, dropout, seed=int(rng.integers(2**31)))
        return Plan(objective, design.batches(samples, labels, size, dropout, rng), schedule)

    def __getstate__(self) -> State:
        state = super().__getstate__()
        if isinstance(weights := self.class_weight, dict):  # skops loses the key False, but not 0
            state["class_weight"] = {
                int(k) if FLAG.accepts(k) else k: v for k, v in weights.items()
            }
        return state

    def __sklearn_tags__(self) -> EstimatorTags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_label = True
        return tags
