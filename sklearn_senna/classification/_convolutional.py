"""The ConvolutionalClassifier estimator."""

from collections.abc import Sequence
from typing import Any, ClassVar

import numpy as np
from sklearn.base import clone

from .._encoding.documents import check_documents, check_text
from .._encoding.sentences import Tokens, is_sequence
from .._encoding.tokens import TokenEncoder
from .._encoding.word_features import check_word_features
from .._params import FEATURE_NAMES, FLAG, SIZES, Rule, check_argument, one_of, whole
from ..text._tokenizer import TOKENIZER, Tokenizer, as_tokenizer, token_lists
from ..vectors import loaded_vectors
from ._base import NeuralClassifier
from ._text_network import TextNetwork


class ConvolutionalClassifier(NeuralClassifier):
    """A convolutional network over the words of a text, after Kim (2014).

    Filters of several widths slide over the word vectors, each keeps its largest value, and a
    dense layer gives the scores. ``X`` is a list of texts, or of lists of tokens, from empty to a
    million tokens each. A text gets the same answer alone as in a batch.

    Parameters
    ----------
    window_sizes : int or tuple of int, default=(2, 3, 4)
        The widths of the filters, in words.
    n_filters : int, default=100
        The number of filters of each width; 50 to 300 is usual.
    activation : {"relu", "tanh"}, default="relu"
        The filters' non-linearity.
    pooling : {"max", "mean"}, default="max"
        How a filter's values over a text become one.
    embedding_size : int, default=64
        The width of the word table; 32 to 128 is usual.
    word_vectors, fine_tune_vectors
        As for :class:`SennaTagger`.
    word_features : sequence of str, default=("case", "prefix5")
        As for :class:`SennaTagger`.
    tokenizer : Tokenizer or str, optional
        What splits the texts; by default ``Tokenizer()``. A copy is fitted on them.
    class_weight : dict or "balanced", optional
        Multiplies the weight of each class's samples. For several labels, a list of dicts.
    dropout : float or "auto", default="auto"
        The share of the word vectors' and pooled units that is dropped in training; 0.45 if "auto".
    label_smoothing : float or "auto", default="auto"
        As for :class:`FeedForwardClassifier`; by default 0.1, or 0 with several labels.
    solver : {"adam", "fan_in_sgd"}, default="adam"
        As for :class:`SennaTagger`.
    learning_rate_init, batch_size, max_iter : number or "auto", default="auto"
        The highest learning rate, the texts in a batch, and the epochs. By default they follow the
        amount of text.
    early_stopping, validation_fraction, n_iter_no_change, tol, engine, random_state, verbose
        As for :class:`SennaTagger`. The held-out part is stratified, and scored by accuracy.

    Attributes
    ----------
    classes_, is_multilabel_
        As for :class:`FeedForwardClassifier`.
    tokenizer_ : Tokenizer
        The fitted tokenizer.
    network_, encoder_, weights_, loss_curve_, n_iter_, validation_scores_, best_validation_score_
        As for :class:`SennaTagger`.

    Notes
    -----
    To bound memory, a training text of over 20,000 tokens is learned from in pieces of at most
    that length, each with the text's label. Prediction always pools over the whole text.

    Examples
    --------
    >>> texts, y = ["The sea is calm.", "The sea is not calm."] * 20, ["sail", "stay"] * 20
    >>> model = ConvolutionalClassifier(random_state=0).fit(texts, y)
    >>> model.predict(["It is not calm."]).tolist()
    ['stay']
    >>> phrase, weight = model.explain(["It is not calm."])[0][0]
    >>> "not" in phrase
    True
    """

    _rules: ClassVar[dict[str, Rule]] = {
        **NeuralClassifier._rules,
        "window_sizes": whole(1) | SIZES,
        "n_filters": whole(1),
        "activation": one_of("relu", "tanh"),
        "pooling": one_of("max", "mean"),
        "embedding_size": whole(1),
        "fine_tune_vectors": FLAG,
        "word_features": FEATURE_NAMES,
        "tokenizer": TOKENIZER,
    }

    def __init__(
        self,
        *,
        window_sizes: Sequence[int] | int = (2, 3, 4),
        n_filters: int = 100,
        activation: str = "relu",
        pooling: str = "max",
        embedding_size: int = 64,
        word_vectors: Any = None,
        fine_tune_vectors: bool = False,
        word_features: Sequence[str] | None = ("case", "prefix5"),
        tokenizer: Any = None,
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
        self.window_sizes = window_sizes
        self.n_filters = n_filters
        self.activation = activation
        self.pooling = pooling
        self.embedding_size = embedding_size
        self.word_vectors = word_vectors
        self.fine_tune_vectors = fine_tune_vectors
        self.word_features = word_features
        self.tokenizer = tokenizer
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

    def explain(self, X: Any, n: int = 5, *, label: Any = None) -> list[list[tuple[str, float]]]:
        """Give the phrases that spoke most for each text's predicted class.

        The scores are a sum over filters, and each filter's part goes to the window where it was
        largest. A phrase is a window with the weight of all the weaker windows that overlap it.

        Parameters
        ----------
        X : sequence of texts, or of lists of tokens
            As for :meth:`fit`.
        n : int, default=5
            The most phrases for a text.
        label : optional
            The class to explain, in place of the likeliest. With several labels, its number.

        Returns
        -------
        list of lists of (str, float)
            For each text, phrases as they stand in it, strongest first. A weight is what the
            phrase adds to the class's score, less the mean over classes where there is a softmax.
        """
        network, documents, targets = self._fitted_runtime(), check_documents(X), self._targets
        check_argument("n", n, whole(1))
        classes, samples = self.classes_.tolist(), self._read(documents)
        if label is not None and label not in classes:
            raise ValueError(f"label is {label!r}, which is not among the classes {classes}.")
        directions = np.eye(len(classes)) - targets.is_softmax / len(classes)
        directions = directions if targets.n_outputs == len(classes) else np.array([[-1], [1]])
        likeliest = targets.probabilities(network.numpy_scores(samples)).argmax(axis=1)
        explanations = []
        for document, words, best in zip(documents, samples, likeliest, strict=True):
            direction = directions[best if label is None else classes.index(label)]
            phrases = _phrases(network.shares(words, direction), self.network_["window_sizes"], n)
            if isinstance(document, str):
                at = self.tokenizer_.offsets(document)
                quoted = [(document[at[a][0] : at[b - 1][1]], share) for a, b, share in phrases]
            else:
                texts = Tokens([words], "word").words
                quoted = [(" ".join(filter(None, texts[a:b])), share) for a, b, share in phrases]
            explanations.append(quoted)
        return explanations

    def _learn_reading(self, X: Any) -> np.ndarray:
        documents = check_documents(X)
        texts = [check_text(d, index) for index, d in enumerate(documents) if not is_sequence(d)]
        tokenizer = as_tokenizer(self.tokenizer)
        is_frozen = hasattr(self.tokenizer, "estimator")
        self.tokenizer_ = tokenizer if is_frozen or not texts else clone(tokenizer).fit(texts)
        return self._read(documents)

    def _read(self, X: Any, name: str = "X") -> np.ndarray:
        samples = token_lists(X, self.tokenizer_, name)
        return np.fromiter(samples, object, len(samples))

    def _tokenizer(self) -> Tokenizer:
        return self.tokenizer_

    def _design(self, samples: np.ndarray, n_outputs: int) -> TextNetwork:
        if not (tokens := Tokens(list(samples), "word")):
            raise ValueError(
                "empty vocabulary: no training text has a token. Are all its words stop words?"
            )
        encoder = TokenEncoder.learn(
            tokens,
            word_features=check_word_features(self.word_features),
            embedding_size=int(self.embedding_size),
            word_vectors=loaded_vectors(self.word_vectors),
            fine_tune_vectors=self.fine_tune_vectors,
        )
        description = {
            "window_sizes": np.unique(self.window_sizes).tolist(),
            "n_filters": int(self.n_filters),
            "activation": str(self.activation),
            "pooling": str(self.pooling),
            "n_outputs": n_outputs,
        }
        return TextNetwork(description, encoder)

    def _build_runtime(self) -> TextNetwork:
        return TextNetwork(self.network_, TokenEncoder.restore(self.encoder_)).load(self.weights_)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array, tags.input_tags.string = False, True
        return tags


def _phrases(shares: np.ndarray, sizes: list[int], n: int) -> list[tuple[int, int, float]]:
    """Give the extents and weights of the strongest windows that do not overlap."""
    owners = np.full(len(shares), -1)
    phrases: list[list[Any]] = []
    places = np.flatnonzero(shares)
    for place in places[np.argsort(-shares.flat[places], kind="stable")].tolist():
        position, size = place // len(sizes), sizes[place % len(sizes)]
        start, end = max(position - (size - 1) // 2, 0), min(position + size // 2 + 1, len(shares))
        if taken := [owner for owner in owners[start:end].tolist() if owner >= 0]:
            phrases[min(taken)][2] += shares.item(place)
        else:
            owners[start:end] = len(phrases)
            phrases.append([start, end, shares.item(place)])
    strongest = sorted(phrases, key=lambda phrase: -phrase[2])[:n]
    return [(start, end, weight) for start, end, weight in strongest if weight > 0]
