"""The SennaTagger estimator."""

from collections.abc import Sequence
from typing import Any, ClassVar, Self

import numpy as np

from .._base import NeuralEstimator
from .._encoding.grid import PADDING, grid_inputs, one_sentence_a_row
from .._encoding.sentences import Tokens, check_sentences
from .._encoding.tagset import TagSet
from .._encoding.tokens import TokenEncoder
from .._params import AUTO, FLAG, SIZES, Rule, check_params, instance_of, one_of, whole
from .._runtime.decoding import FORBIDDEN
from ..tags import SCHEMES
from ._corpus import Corpus
from ._fitting import fit_tagger
from ._predictor import Predictor


class SennaTagger(NeuralEstimator):
    """DOC"""

    _rules: ClassVar[dict[str, Rule]] = {
        **NeuralEstimator._rules,
        "architecture": one_of("auto", "window", "sentence", "dilated"),
        "likelihood": one_of("sentence", "word"),
        "window_size": AUTO
        | Rule(lambda n: whole(1).accepts(n) and n % 2, "an odd number above 0"),
        "hidden_layer_sizes": AUTO | whole(1) | SIZES,
        "activation": one_of("relu", "hardtanh", "tanh"),
        "pooling": one_of("max", "mean"),
        "max_distance": whole(1),
        "dilations": SIZES,
        "embedding_size": whole(1),
        "fine_tune_vectors": FLAG,
        "word_features": one_of(None) | instance_of(list, tuple, description="a list of names"),
        "word_column": instance_of(str, description="a str"),
        "tag_scheme": one_of("auto", "plain", *SCHEMES),
        "solver": one_of("adam", "fan_in_sgd"),
    }

    def __init__(
        self,
        *,
        architecture: str = "auto",
        likelihood: str = "sentence",
        window_size: int | str = "auto",
        hidden_layer_sizes: Sequence[int] | int | str = "auto",
        activation: str = "relu",
        pooling: str = "max",
        max_distance: int = 8,
        dilations: Sequence[int] = (1, 2, 4, 1, 2, 4),
        embedding_size: int = 64,
        word_vectors: Any = None,
        fine_tune_vectors: bool = False,
        word_features: Sequence[str] | None = ("shape", "suffixes", "prefixes", "characters"),
        word_column: str = "word",
        tag_scheme: str = "auto",
        dropout: float | str = "auto",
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
        self.architecture = architecture
        self.likelihood = likelihood
        self.window_size = window_size
        self.hidden_layer_sizes = hidden_layer_sizes
        self.activation = activation
        self.pooling = pooling
        self.max_distance = max_distance
        self.dilations = dilations
        self.embedding_size = embedding_size
        self.word_vectors = word_vectors
        self.fine_tune_vectors = fine_tune_vectors
        self.word_features = word_features
        self.word_column = word_column
        self.tag_scheme = tag_scheme
        self.dropout = dropout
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
        """FIT"""
        check_params(self, self._rules)
        corpus = Corpus.checked(X, y, sample_weight, groups, self.word_column)
        validation = Corpus.checked_for_validation(X_val, y_val, self.word_column)
        params = self.get_params(deep=False)
        self._adopt(fit_tagger(params, corpus, validation, self._new_rng(), keras_callbacks or ()))
        return self

    def predict(self, X: Any) -> np.ndarray:
        return self._fitted_runtime().tags(check_sentences(X), self.engine)

    def predict_proba(self, X: Any) -> list[np.ndarray]:
        return self._fitted_runtime().probabilities(check_sentences(X), self.engine)

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        predictor = self._fitted_runtime()
        corpus = Corpus.checked(X, y, sample_weight, None, predictor.encoder.word_column)
        return corpus.score(predictor, self.engine)

    def to_keras(self) -> Any:
        return self._fitted_runtime().to_keras()

    def encode(self, X: Any) -> dict[str, np.ndarray]:
        encoder = self._fitted_runtime().encoder
        sentences = check_sentences(X)
        encoded = encoder.encode(Tokens(sentences, encoder.word_column))
        grid = one_sentence_a_row(encoded.offsets, np.arange(len(sentences)))
        mask = grid != PADDING
        return grid_inputs(encoded.take(grid[mask]), mask)

    @property
    def transitions_(self) -> np.ndarray:
        transitions = self._fitted_runtime().chain.transitions
        return np.where(transitions == FORBIDDEN, -np.inf, transitions)

    def _build_runtime(self) -> Predictor:
        tagset = TagSet(self.tag_scheme_, self.transition_tags_)
        return Predictor(self.network_, TokenEncoder.restore(self.encoder_), tagset, self.weights_)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array = False
        tags.input_tags.string = tags.input_tags.dict = tags.target_tags.required = True
        return tags
