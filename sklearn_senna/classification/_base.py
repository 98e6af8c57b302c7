"""What the classifiers share: labels, weights, early stopping and prediction.

A scorer is a network with its weights. A head is the output layer: it turns classes into targets,
and scores into probabilities.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, ClassVar, Generic, Self, TypeAlias, TypeVar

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
from .._estimators.base import PlainStateEstimator, new_rng
from .._estimators.training import SHARE, Defaults, KerasModelMixin, TrainingParameters
from .._networks.heads import ClassesHead
from .._training.batches import BatchSource
from .._training.batches.samples import BatchSize, SampleTargets
from .._training.fit import Callbacks, fit
from .._training.objective import Objective
from .._training.schedule import Schedule
from .._utils.parameters import FLAG, Rule, check_params, instance_of, one_of, or_automatic
from .._utils.types import Arrays, Auto, Groups, State, Weights
from ._scorers import Samples, Scorer, SomeNetwork

# Texts, or a matrix, as each classifier describes them.
GivenSamples: TypeAlias = Iterable[Any] | sparray | spmatrix
# Each class's weight; with several labels, one such dict for each.
ClassWeight = Mapping[Any, float] | list[dict[int, float]] | str | None

SomeScorer = TypeVar("SomeScorer", bound=Scorer[Any])


@dataclass(eq=False, repr=False, kw_only=True)
class NeuralClassifier(
    ClassifierMixin,
    KerasModelMixin,
    TrainingParameters,
    PlainStateEstimator[SomeScorer],
    Generic[SomeNetwork, SomeScorer],
):
    """Fits and predicts. A subclass says how samples are read, and which network scores them."""

    class_weight: ClassWeight = None
    label_smoothing: float | Auto = "auto"

    _rules: ClassVar[dict[str, Rule]] = {
        **TrainingParameters._rules,
        "label_smoothing": SHARE,
        "solver": one_of("adam", "fan_in_sgd"),
        "class_weight": one_of(None, "balanced") | instance_of(dict, list, description="a dict"),
    }
    _scorer_type: ClassVar[type[Scorer[Any]]]

    def _learn_reading(self, X: GivenSamples) -> Samples:
        """Set the fitted attributes that ``_read`` needs, and give the samples."""
        raise NotImplementedError

    def _read(self, X: GivenSamples, name: str = "X") -> Samples:
        """Check ``X``, and give it as the samples that the network takes."""
        raise NotImplementedError

    def _learn_network(self, samples: Samples, head: ClassesHead) -> SomeNetwork:
        """Choose a network for the training samples, and set any attributes for its inputs."""
        raise NotImplementedError

    def _defaults(self, network: SomeNetwork, samples: Samples) -> Defaults:
        """Say what ``"auto"`` means for these training samples."""
        raise NotImplementedError

    def _batches(
        self,
        network: SomeNetwork,
        samples: Samples,
        labels: SampleTargets,
        size: BatchSize,
        dropout: float,
        rng: np.random.Generator,
    ) -> BatchSource:
        """Give a function that makes the batches of each epoch."""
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
        sample_weight, groups, keras_callbacks : optional
            As for :meth:`SennaTagger.fit`, with a sample in place of a sentence.
        X_val, y_val : as X and y, optional
            Data whose accuracy is measured after each epoch.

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
        network = draft._learn_network(samples, head)
        labels = SampleTargets(head.targets(y), weights / weights.mean())
        objective, batches, schedule = self._plan(network, samples, labels, rng)
        if validation is not None:
            objective = replace(objective, validate=partial(self._accuracy, network, *validation))
        schedule = replace(schedule, stopping=stopping)
        fitted = fit([objective], [batches], schedule, rng, keras_callbacks)
        self._take_over(draft, network, fitted.attributes() | {"n_training_samples_": len(y)})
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

    def encode(self, X: GivenSamples) -> Arrays:
        """Give the inputs of :meth:`to_keras`'s model, padded to the longest sample.

        The model gives the scores under the softmax or sigmoid.

        Parameters
        ----------
        X : samples
            As for :meth:`fit`.

        Returns
        -------
        dict of str to ndarray
            One row a sample.
        """
        return self._fitted_runtime().keras_inputs(self._read(X))

    @property
    def _head(self) -> ClassesHead:
        return ClassesHead(self.classes_, self.is_multilabel_)

    def _scores(self, X: GivenSamples) -> np.ndarray:
        return self._fitted_runtime().scores(self._read(X), self.engine)

    def _accuracy(
        self, network: SomeNetwork, samples: Samples, y: np.ndarray, weights: Weights
    ) -> float:
        """Score a network with these weights on validation samples."""
        scores = self._scorer_type(network, weights).numpy_scores(samples)
        return float(accuracy_score(y, network.head.decode(scores)))

    def _draft(self) -> Self:
        """Give an unfitted twin to work on, so that a failed call changes nothing here."""
        return type(self)(**self.get_params(deep=False))

    def _take_over(self, draft: Self, network: SomeNetwork, trained: State) -> None:
        """Become fitted: take the draft's fitted attributes, the network's and ``trained``."""
        read = {name: value for name, value in vars(draft).items() if name.endswith("_")}
        labels = {"classes_": network.head.classes, "is_multilabel_": network.head.is_multilabel}
        self._adopt(read | labels | {"network_": network.description()} | trained)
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
        self,
        network: SomeNetwork,
        samples: Samples,
        labels: SampleTargets,
        rng: np.random.Generator,
    ) -> tuple[Objective, BatchSource, Schedule]:
        """Plan the training, with the default for each parameter that is ``"auto"``."""
        defaults = self._defaults(network, samples)
        # With several labels, smoothing would drown the rare ones.
        smoothing = 0.0 if network.head.is_multilabel else defaults.label_smoothing
        smoothing = float(or_automatic(self.label_smoothing, smoothing))
        network = replace(network, head=replace(network.head, label_smoothing=smoothing))
        dropout = or_automatic(self.dropout, defaults.dropout)
        size = BatchSize(
            or_automatic(self.batch_size, defaults.batch_size), self.batch_size == "auto"
        )
        objective = Objective(network, dropout, seed=int(rng.integers(2**31)))
        batches = self._batches(network, samples, labels, size, dropout, rng)
        return objective, batches, self._schedule(defaults)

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
