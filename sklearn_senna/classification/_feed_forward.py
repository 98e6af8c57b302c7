"""The FeedForwardClassifier estimator."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array, issparse
from sklearn.utils import Tags as EstimatorTags
from sklearn.utils.validation import validate_data

from .._encoding.targets import check_labels, label_names, learn_classes, refuse_other_names
from .._estimators.base import new_rng
from .._estimators.training import Defaults, continued
from .._networks.heads import ClassesHead
from .._networks.matrix import MatrixNetwork
from .._training.batches import BatchSource
from .._training.batches.samples import BatchSize, RowBatches, SampleTargets
from .._utils.parameters import SIZES, Rule, check_params, one_of, whole
from ._base import GivenSamples, NeuralClassifier
from ._scorers import MatrixScorer, OngoingTraining, Samples, row_bags

# With a smaller share of nonzero values than this, features are taken to be words or indicators.
_WORD_LIKE = 0.2


@dataclass(eq=False, repr=False, kw_only=True)
class FeedForwardClassifier(NeuralClassifier[MatrixNetwork, MatrixScorer]):
    """A feed-forward network over a sparse or dense matrix, such as a vectoriser gives.

    A sparse ``X`` is never made dense: each step reads and updates only the first layer's rows
    for the features in its batch. Two classes have one sigmoid output, more have a softmax, and a
    multi-label ``y`` has a sigmoid for each label. Standardise dense features first.

    Parameters
    ----------
    hidden_layer_sizes : int or tuple of int, default=(100,)
        The width of each hidden layer; 50 to 500 is usual.
    activation : {"relu", "tanh", "logistic"}, default="relu"
        The hidden layers' non-linearity.
    class_weight : dict or "balanced", optional
        Multiplies the weight of each class's samples. For several labels, a list of dicts.
    dropout : float or "auto", default="auto"
        The share of hidden units that is dropped in training; by default 0.1. Where under a fifth
        of ``X`` is nonzero, as with words, it applies to the features too.
    label_smoothing : float or "auto", default="auto"
        The share of each target that is spread evenly over the classes, which keeps the network
        from leaning on rare words. It also makes probabilities more cautious. ``"auto"`` is
        0.1 where ``X`` is as sparse as above and ``y`` has one class a sample, and otherwise 0.
    solver : {"adam", "fan_in_sgd"}, default="adam"
        As for :class:`SennaTagger`.
    learning_rate_init, batch_size, max_iter : number or "auto", default="auto"
        The highest learning rate, the samples in a batch, and the epochs. By default they follow
        the size of ``X``.
    early_stopping, validation_fraction, n_iter_no_change, tol, engine, random_state, verbose
        As for :class:`SennaTagger`. The held-out part is stratified, and scored by accuracy.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The classes, or the numbers of the labels.
    is_multilabel_ : bool
        Whether ``y`` was an indicator matrix.
    n_features_in_, feature_names_in_
        As in scikit-learn.
    network_, weights_, loss_curve_, n_iter_, validation_scores_, best_validation_score_
        As for :class:`SennaTagger`.

    Examples
    --------
    >>> from sklearn.feature_extraction.text import TfidfVectorizer
    >>> from sklearn.pipeline import make_pipeline
    >>> texts, y = ["a calm sea", "a rough sea"] * 20, ["sail", "stay"] * 20
    >>> model = make_pipeline(TfidfVectorizer(), FeedForwardClassifier(random_state=0))
    >>> model.fit(texts, y).predict(["calm today"]).tolist()
    ['sail']
    """

    hidden_layer_sizes: Sequence[int] | int = (100,)
    activation: str = "relu"

    _rules: ClassVar[dict[str, Rule]] = {
        **NeuralClassifier._rules,
        "hidden_layer_sizes": whole(1) | SIZES,
        "activation": one_of("relu", "tanh", "logistic"),
    }
    _scorer_type = MatrixScorer

    def partial_fit(
        self,
        X: GivenSamples,
        y: ArrayLike,
        classes: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
    ) -> Self:
        """Train for one epoch at a steady rate, from the fitted weights if there are any.

        The optimiser's state is kept from call to call, but is not saved with the classifier.

        Parameters
        ----------
        X, y, sample_weight
            As for :meth:`fit`.
        classes : array-like, optional
            All the classes. The first call needs them if its ``y`` lacks some.

        Returns
        -------
        self
        """
        check_params(self, self._rules)
        if self.class_weight == "balanced":
            raise ValueError(
                "class_weight='balanced' needs all of y; give partial_fit a dict of weights."
            )
        earlier: MatrixScorer | None = getattr(self, "_runtime", None)
        draft = self if earlier else self._draft()
        samples = self._read(X) if earlier else draft._learn_reading(X)
        given, y = y, check_labels(y, samples.shape[0])
        names = label_names(given) if y.ndim > 1 else classes
        head = self._head if earlier else ClassesHead(learn_classes(y, names), y.ndim > 1)
        refuse_other_names(given, head.classes, "y")
        if y.ndim == 1 and classes is not None and set(np.ravel(classes)) != set(head.classes):
            raise ValueError(f"classes are {classes!r}, but were {head.classes} in the first call.")
        labels = SampleTargets(head.targets(y), self._weights(head, y, sample_weight))
        network = earlier.network if earlier else draft._learn_network(samples, head)

        params, ongoing = repr(self.get_params()), None
        if earlier:  # taken out, so that after a failure the next call starts from the weights
            ongoing, earlier.ongoing = earlier.ongoing, None
        if ongoing is not None and ongoing.params != params:
            ongoing = None
        rng = ongoing.rng if ongoing else new_rng(self.random_state)
        objective, batches, schedule = self._plan(network, samples, labels, rng)
        if ongoing is None:
            from .._training.in_keras.trainer import Trainer  # which loads TensorFlow

            objective = replace(objective, weights=earlier.weights if earlier else None)
            trainer = Trainer([objective], replace(schedule, n_epochs=1, is_steady=True), rng)
            ongoing = OngoingTraining(params, trainer, rng)
        fitted = ongoing.trainer.run([batches]).attributes()
        self._take_over(draft, network, continued(vars(self), fitted) if earlier else fitted)
        self._runtime.ongoing = ongoing
        return self

    def _learn_reading(self, X: GivenSamples) -> Samples:
        return self._matrix(X, reset=True)

    def _read(self, X: GivenSamples, name: str = "X") -> Samples:
        return self._matrix(X, reset=False)

    def _matrix(self, X: GivenSamples, *, reset: bool) -> Samples:
        is_column = isinstance(X, list | tuple) or getattr(X, "ndim", None) == 1
        if isinstance(X, str) or (is_column and isinstance(next(iter(X), None), str)):
            raise ValueError(
                "X holds text, but FeedForwardClassifier takes a matrix. Put a TfidfVectorizer "
                "before it in a Pipeline, or use ConvolutionalClassifier."
            )
        X = validate_data(self, X, reset=reset, accept_sparse="csr", dtype=np.float32)
        return csr_array(X) if issparse(X) else X

    def _learn_network(self, samples: Samples, head: ClassesHead) -> MatrixNetwork:
        """Size the network for a training matrix, and choose whether to treat it as sparse."""
        values = samples.data if isinstance(samples, csr_array) else samples
        is_word_like = np.count_nonzero(values) < _WORD_LIKE * np.prod(samples.shape, dtype=float)
        # So that one learning rate suits counts and TF-IDF alike, a typical row has length 1.
        length = np.linalg.norm(values.ravel().astype(float)) / samples.shape[0] ** 0.5
        return MatrixNetwork(
            n_features=samples.shape[1],
            hidden_layer_sizes=np.atleast_1d(self.hidden_layer_sizes).tolist(),
            activation=str(self.activation),
            is_word_like=bool(is_word_like),
            is_sparse=bool(is_word_like or issparse(samples)),
            scale=float(1 / length) if is_word_like and length else 1.0,
            head=head,
        )

    def _defaults(self, network: MatrixNetwork, samples: Samples) -> Defaults:
        n_samples = samples.shape[0]
        batch_size = int(np.clip(n_samples**0.5, 16, 512))
        least_epochs = round(300 / max(1, n_samples / batch_size))
        n_epochs, rate, smoothing = (8, 1e-2, 0.1) if network.is_word_like else (20, 5e-3, 0.0)
        max_iter = max(n_epochs, least_epochs)
        return Defaults(batch_size, max_iter, rate, dropout=0.1, label_smoothing=smoothing)

    def _batches(
        self,
        network: MatrixNetwork,
        samples: Samples,
        labels: SampleTargets,
        size: BatchSize,
        dropout: float,
        rng: np.random.Generator,
    ) -> BatchSource:
        rows = row_bags(samples) if network.is_sparse else samples
        feature_dropout = dropout if network.is_word_like else 0.0
        return RowBatches(rows, network.scale, feature_dropout, labels, size, rng)

    def _build_runtime(self) -> MatrixScorer:
        return MatrixScorer(MatrixNetwork.restore(self.network_, self._head), self.weights_)

    def __sklearn_tags__(self) -> EstimatorTags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags
