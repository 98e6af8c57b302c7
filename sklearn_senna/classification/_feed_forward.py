"""The FeedForwardClassifier estimator."""

from collections.abc import Sequence
from typing import Any, ClassVar, Self

import numpy as np
from scipy.sparse import csr_array, issparse
from sklearn.utils.validation import validate_data

from .._base import new_rng
from .._encoding.targets import Targets, check_labels
from .._params import SIZES, Rule, check_params, one_of, whole
from ._base import NeuralClassifier
from ._matrix_network import MatrixNetwork


class FeedForwardClassifier(NeuralClassifier):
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
        from leaning on rare words. Probabilities then seldom pass 1 less that share. ``"auto"`` is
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
        Whether ``y`` was a matrix of flags.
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

    _rules: ClassVar[dict[str, Rule]] = {
        **NeuralClassifier._rules,
        "hidden_layer_sizes": whole(1) | SIZES,
        "activation": one_of("relu", "tanh", "logistic"),
    }

    def __init__(
        self,
        *,
        hidden_layer_sizes: Sequence[int] | int = (100,),
        activation: str = "relu",
        class_weight: Any = None,
        dropout: float | str = "auto",
        label_smoothing: float | str = "auto",
        solver: str = "adam",
        learning_rate_init: float | str = "auto",
        batch_size: int | str = "auto",
        max_iter: int | str = "auto",
        early_stopping: bool | str = "auto",
        validation_fraction: float = 0.1,
        n_iter_no_change: int = 5,
        tol: float = 1e-4,
        engine: str = "auto",
        random_state: int | np.random.RandomState | None = None,
        verbose: bool | int = False,
    ) -> None:
        self.hidden_layer_sizes = hidden_layer_sizes
        self.activation = activation
        self.class_weight = class_weight
        self.dropout = dropout
        self.label_smoothing = label_smoothing
        self.solver = solver
        self.learning_rate_init = learning_rate_init
        self.batch_size = batch_size
        self.max_iter = max_iter
        self.early_stopping = early_stopping
        self.validation_fraction = validation_fraction
        self.n_iter_no_change = n_iter_no_change
        self.tol = tol
        self.engine = engine
        self.random_state = random_state
        self.verbose = verbose

    def partial_fit(self, X: Any, y: Any, classes: Any = None, sample_weight: Any = None) -> Self:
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
        earlier: Any = getattr(self, "_runtime", None)
        draft = self if earlier else self._draft()
        samples = self._read(X) if earlier else draft._learn_reading(X)
        y = check_labels(y, samples.shape[0])
        targets = self._targets if earlier else Targets.learn(y, classes)
        if y.ndim == 1 and classes is not None and set(classes) != set(targets.classes):
            raise ValueError(
                f"classes are {classes}, but were {targets.classes} in the first call."
            )
        labels = {"targets": targets.encode(y)}
        labels["sample_weights"] = self._weights(targets, y, sample_weight)
        network = earlier or draft._design(samples, targets.n_outputs)
        settings = self._settings(network, samples, targets) | {"max_iter": 1, "is_steady": True}

        from .._training.classifiers import Trainer

        # Taken out, so that after a failure the next call starts from the fitted weights.
        params, trainer = vars(network).pop("kept", (None, None))
        if params != repr(self.get_params()):
            trainer = Trainer(network, targets, settings, False, new_rng(self.random_state))
        fitted = trainer.run(network.batches(samples, labels, settings, trainer.rng), None, ())
        if earlier:
            fitted["loss_curve_"] = self.loss_curve_ + fitted["loss_curve_"]
            fitted["n_iter_"] += self.n_iter_
        self._take_over(draft, network, targets, fitted)
        self._runtime.kept = repr(self.get_params()), trainer
        return self

    def _learn_reading(self, X: Any) -> Any:
        return self._matrix(X, reset=True)

    def _read(self, X: Any, name: str = "X") -> Any:
        return self._matrix(X, reset=False)

    def _matrix(self, X: Any, *, reset: bool) -> Any:
        is_column = isinstance(X, list | tuple) or getattr(X, "ndim", None) == 1
        if isinstance(X, str) or (is_column and isinstance(next(iter(X), None), str)):
            raise ValueError(
                "X holds text, but FeedForwardClassifier takes a matrix. Put a TfidfVectorizer "
                "before it in a Pipeline, or use ConvolutionalClassifier."
            )
        X = validate_data(self, X, reset=reset, accept_sparse="csr", dtype=np.float32)
        return csr_array(X) if issparse(X) else X

    def _design(self, samples: Any, n_outputs: int) -> MatrixNetwork:
        return MatrixNetwork.design(samples, self.hidden_layer_sizes, self.activation, n_outputs)

    def _build_runtime(self) -> MatrixNetwork:
        return MatrixNetwork(self.network_).load(self.weights_)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags
