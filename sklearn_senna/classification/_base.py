"""What the classifiers share: labels, weights, early stopping and their engines."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import ClassifierMixin
from sklearn.metrics import accuracy_score

from .._base import NeuralEstimator, new_rng
from .._encoding.sentences import check_weights
from .._encoding.targets import Targets, check_labels
from .._params import FLAG, Rule, check_params, instance_of, one_of
from .._runtime.engine import uses_keras
from .._split import held_out, numbered_groups


class Network:
    """A classifier's network. Its samples are a matrix, or an object array of token lists."""

    weights: Mapping[str, np.ndarray]

    def load(self, weights: Mapping[str, np.ndarray]) -> Self:
        """Give this network with checked weights, ready to score."""
        raise NotImplementedError

    def state(self) -> dict[str, Any]:
        raise NotImplementedError

    def build(self, dropout: float = 0.0, seed: int | None = None) -> Any:
        """Give a Keras model that maps inputs to scores; one to be trained needs a ``seed``."""
        raise NotImplementedError

    def automatic(self, samples: Any) -> dict[str, Any]:
        """Give what "auto" means for each setting of the training."""
        raise NotImplementedError

    def batches(
        self, samples: Any, labels: dict[str, np.ndarray], settings: Any, rng: np.random.Generator
    ) -> Callable[[], Iterator[Any]]:
        raise NotImplementedError

    def inputs(self, samples: Any) -> dict[str, np.ndarray]:
        raise NotImplementedError

    def n_inputs(self, samples: Any) -> np.ndarray:
        """Give each sample's number of tokens or of features."""
        raise NotImplementedError

    def numpy_scores(self, samples: Any) -> np.ndarray:
        raise NotImplementedError

    def to_keras(self) -> Any:
        from .._training.weights import set_weights

        set_weights(model := self.build(), self.weights)
        return model

    def scores(self, samples: Any, engine: str) -> np.ndarray:
        if not (samples.shape[0] and uses_keras(engine, lambda: self.n_inputs(samples).sum())):
            return self.numpy_scores(samples)
        from .._training.inference import similar_lengths

        groups = list(similar_lengths(np.maximum(self.n_inputs(samples), 1)))
        scores = np.vstack([self._keras_scorer(self.inputs(samples[own])) for own in groups])
        return scores[np.concatenate(groups).argsort()]

    @cached_property
    def _keras_scorer(self) -> Callable[[Mapping[str, np.ndarray]], np.ndarray]:
        from .._training.inference import traced

        return traced(self.to_keras())


def _held_out(y: np.ndarray, groups: Any, fraction: float, rng: np.random.Generator) -> np.ndarray:
    if groups is not None or y.ndim > 1:
        return held_out(np.arange(len(y)) if groups is None else groups, fraction, rng)
    # Evenly along the samples sorted by class, so that each class gives its share.
    order = rng.permutation(len(y))
    order = order[y[order].argsort(kind="stable")]
    n_held = min(max(1, round(fraction * len(y))), len(y) - 1)
    return np.isin(
        np.arange(len(y)), order[((np.arange(n_held) + 0.5) * len(y) // n_held).astype(int)]
    )


class NeuralClassifier(ClassifierMixin, NeuralEstimator):
    _rules: ClassVar[dict[str, Rule]] = {
        **NeuralEstimator._rules,
        "label_smoothing": NeuralEstimator._rules["dropout"],
        "solver": one_of("adam", "fan_in_sgd"),
        "class_weight": one_of(None, "balanced") | instance_of(dict, list, description="a dict"),
    }

    def _learn_reading(self, X: Any) -> Any:
        """Set the fitted attributes that ``_read`` needs, and give the samples."""
        raise NotImplementedError

    def _read(self, X: Any, name: str = "X") -> Any:
        raise NotImplementedError

    def _design(self, samples: Any, n_outputs: int) -> Network:
        raise NotImplementedError

    def fit(
        self,
        X: Any,
        y: Any,
        sample_weight: Any = None,
        *,
        groups: Any = None,
        X_val: Any = None,
        y_val: Any = None,
        keras_callbacks: Sequence[Any] | None = None,
    ) -> Self:
        """Train a new network.

        Ctrl-C ends training with a warning and keeps the best epoch's weights, or without early
        stopping the latest. If the call fails, the classifier stays as it was.

        Parameters
        ----------
        X : samples
            As the class describes them.
        y : array-like of shape (n_samples,) or (n_samples, n_labels)
            Each sample's class, or flags of 0 and 1 for its labels.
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
        y = check_labels(y, samples.shape[0])
        targets, validation = Targets.learn(y), None
        weights = self._weights(targets, y, sample_weight)
        groups = None if groups is None else numbered_groups(groups, len(y))
        stops = X_val is not None if self.early_stopping == "auto" else self.early_stopping
        kept = weights > 0
        if X_val is not None:
            X_val = draft._read(X_val, "X_val")
            validation = X_val, check_labels(y_val, X_val.shape[0], "y_val")
        elif stops:
            held = _held_out(y, groups, self.validation_fraction, rng)
            validation, kept = (samples[held], y[held]), kept & ~held
        if not kept.all():
            samples, y, weights = samples[kept], y[kept], weights[kept]
        network = draft._design(samples, targets.n_outputs)
        labels = {"targets": targets.encode(y), "sample_weights": weights / weights.mean()}

        def validate(weights: Mapping[str, np.ndarray]) -> float:
            assert validation is not None
            scores = network.load(weights).numpy_scores(validation[0])
            return float(accuracy_score(validation[1], targets.decode(scores)))

        from .._training.classifiers import Trainer

        settings = self._settings(network, samples, targets)
        fitted = Trainer(network, targets, settings, stops, rng).run(
            network.batches(samples, labels, settings, rng),
            validation and validate,
            keras_callbacks or (),
        )
        self._take_over(draft, network, targets, fitted)
        return self

    def predict(self, X: Any) -> np.ndarray:
        """Give each sample's likeliest class, or flags for its labels.

        Parameters
        ----------
        X : samples
            As for :meth:`fit`.

        Returns
        -------
        ndarray of shape (n_samples,) or (n_samples, n_labels)
        """
        scores = self._scores(X)
        return self._targets.decode(scores)

    def predict_proba(self, X: Any) -> np.ndarray:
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
        return self._targets.probabilities(scores)

    def to_keras(self) -> Any:
        """Build a Keras model with a copy of the fitted weights.

        Returns
        -------
        keras.Model
            It maps :meth:`encode`'s arrays to the scores under the softmax or sigmoid.
        """
        return self._fitted_runtime().to_keras()

    def encode(self, X: Any) -> dict[str, np.ndarray]:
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
        return self._fitted_runtime().inputs(self._read(X))

    @property
    def _targets(self) -> Targets:
        return Targets(self.classes_, self.is_multilabel_)

    def _scores(self, X: Any) -> np.ndarray:
        return self._fitted_runtime().scores(self._read(X), self.engine)

    def _draft(self) -> Self:
        """Give an unfitted twin to work on, so that a failed call changes nothing here."""
        return type(self)(**self.get_params(deep=False))

    def _take_over(
        self, draft: Self, network: Network, targets: Targets, trained: dict[str, Any]
    ) -> None:
        read = {name: value for name, value in vars(draft).items() if name.endswith("_")}
        labels = {"classes_": targets.classes, "is_multilabel_": targets.is_multilabel}
        self._adopt(read | labels | network.state() | trained)
        if "feature_names_in_" not in read:
            self.__dict__.pop("feature_names_in_", None)

    def _weights(self, targets: Targets, y: np.ndarray, sample_weight: Any) -> np.ndarray:
        weights = check_weights(sample_weight, len(y), "sample")
        if not ((by_class := targets.weights(y, self.class_weight)) >= 0).all():
            raise ValueError(f"class_weight must be at least 0, but is {self.class_weight}.")
        if not (weights := weights * by_class).any():
            raise ValueError("sample_weight and class_weight give every sample a weight of zero.")
        return weights

    def _settings(self, network: Network, samples: Any, targets: Targets) -> dict[str, Any]:
        params, automatic = self.get_params(deep=False), network.automatic(samples)
        if targets.is_multilabel:  # smoothing would drown the rare labels
            automatic["label_smoothing"] = 0.0
        chosen = {name: value for name, value in automatic.items() if params[name] == "auto"}
        return params | chosen | {"has_own_batch_size": self.batch_size != "auto"}

    def __getstate__(self) -> dict[str, Any]:
        state = super().__getstate__()
        if isinstance(weights := self.class_weight, dict):  # skops loses the key False, but not 0
            state["class_weight"] = {
                int(k) if FLAG.accepts(k) else k: v for k, v in weights.items()
            }
        return state

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_label = True
        return tags
