"""The ConvolutionalClassifier estimator."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import ClassVar

import numpy as np
from sklearn.base import clone
from sklearn.utils import Tags as EstimatorTags

from .._encoding.documents import check_documents, check_text
from .._encoding.sentences import Tokens, is_sequence
from .._encoding.tokens import TokenEncoder, with_normal_encoder
from .._encoding.word_features import check_word_features
from .._estimators.training import Defaults
from .._networks.backbones import FilterBackbone
from .._networks.heads import ClassesHead
from .._networks.network import TokenNetwork
from .._networks.operations import Window
from .._training.batches import BatchSource
from .._training.batches.samples import BatchSize, SampleTargets, TextBatches
from .._training.batches.word_dropout import RowCounts, WordDropout
from .._utils.parameters import FEATURE_NAMES, FLAG, SIZES, Rule, check_argument, one_of, whole
from .._utils.types import Document
from ..text._tokenizer import TOKENIZER, GivenTokenizer, Tokenizer, as_tokenizer, token_lists
from ..vectors import GivenVectors, loaded_vectors
from ._base import GivenSamples, NeuralClassifier
from ._scorers import Samples, TextNetwork, TextScorer


@dataclass(eq=False, repr=False, kw_only=True)
class ConvolutionalClassifier(NeuralClassifier[TextNetwork, TextScorer]):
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
    dropout : float or "auto", default="auto"
        The share of the word vectors' and pooled units that is dropped in training; 0.45 if "auto".
    label_smoothing : float or "auto", default="auto"
        As for :class:`FeedForwardClassifier`; by default 0.1, or 0 with several labels.
    class_weight, solver, learning_rate_init, batch_size, max_iter
        As for :class:`FeedForwardClassifier`. The defaults follow the amount of text.
    early_stopping, validation_fraction, n_iter_no_change, tol, engine, random_state, verbose
        As for :class:`FeedForwardClassifier`.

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

    window_sizes: Sequence[int] | int = (2, 3, 4)
    n_filters: int = 100
    activation: str = "relu"
    pooling: str = "max"
    embedding_size: int = 64
    word_vectors: GivenVectors = None
    fine_tune_vectors: bool = False
    word_features: Sequence[str] | None = ("case", "prefix5")
    tokenizer: GivenTokenizer = None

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
    _scorer_type = TextScorer
    _migrations = (dict, with_normal_encoder)

    def explain(
        self, X: Iterable[Document], n: int = 5, *, label: Hashable = None
    ) -> list[list[tuple[str, float]]]:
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
            The class to explain, in place of the likeliest. With several labels, its name or
            its number.

        Returns
        -------
        list of lists of (str, float)
            For each text, phrases as they stand in it, strongest first. A weight is what the
            phrase adds to the class's score, less the mean over classes where there is a softmax.
        """
        scorer, documents, head = self._fitted_runtime(), check_documents(X), self._head
        check_argument("n", n, whole(1))
        classes, samples = self.classes_.tolist(), self._read(documents)
        if head.is_multilabel and isinstance(label, Integral) and label in range(len(classes)):
            label = classes[label]
        if label is not None and label not in classes:
            raise ValueError(f"label is {label!r}, which is not among the classes {classes}.")
        directions = _class_directions(head)
        likeliest = head.probabilities(scorer.numpy_scores(samples)).argmax(axis=1)
        explanations = []
        for document, words, best in zip(documents, samples, likeliest, strict=True):
            direction = directions[best if label is None else classes.index(label)]
            contributions = scorer.contributions(words, direction)
            phrases = _phrases(contributions, scorer.network.backbone.windows, n)
            if isinstance(document, str):
                extents = self.tokenizer_.offsets(document)
                quotes = [document[extents[a][0] : extents[b - 1][1]] for a, b, _ in phrases]
            else:
                texts = Tokens([words], "word").words
                quotes = [" ".join(filter(None, texts[a:b])) for a, b, _ in phrases]
            explanations.append(list(zip(quotes, (weight for *_, weight in phrases), strict=True)))
        return explanations

    def _learn_reading(self, X: GivenSamples) -> np.ndarray:
        documents = check_documents(X)
        texts = [check_text(d, index) for index, d in enumerate(documents) if not is_sequence(d)]
        tokenizer = as_tokenizer(self.tokenizer)
        is_frozen = hasattr(self.tokenizer, "estimator")
        self.tokenizer_ = tokenizer if is_frozen or not texts else clone(tokenizer).fit(texts)
        return self._read(documents)

    def _read(self, X: GivenSamples, name: str = "X") -> np.ndarray:
        samples = token_lists(X, self.tokenizer_, name)
        return np.fromiter(samples, object, len(samples))

    def _tokenizer(self) -> Tokenizer:
        return self.tokenizer_

    def _learn_network(self, samples: Samples, head: ClassesHead) -> TextNetwork:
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
        self.encoder_ = encoder.state()
        backbone = FilterBackbone(
            np.unique(self.window_sizes).tolist(),
            int(self.n_filters),
            str(self.activation),
            str(self.pooling),
        )
        return TokenNetwork(encoder, backbone, head)

    def _defaults(self, network: TextNetwork, samples: Samples) -> Defaults:
        batch_size = int(np.clip(len(samples) ** 0.5 / 2, 8, 256))
        # With more tokens, overfitting sets in after fewer epochs.
        n_epochs = np.clip(round(12 * (sum(map(len, samples)) / 50_000) ** -0.6), 5, 12)
        max_iter = max(int(n_epochs), round(200 / max(4, len(samples) / batch_size)))
        return Defaults(batch_size, max_iter, 5e-3, dropout=0.45, label_smoothing=0.1)

    def _batches(
        self,
        network: TextNetwork,
        samples: Samples,
        labels: SampleTargets,
        size: BatchSize,
        dropout: float,
        rng: np.random.Generator,
    ) -> BatchSource:
        encoded = network.encoder.encode(Tokens(list(samples), "word"))
        counts = RowCounts(network.encoder)
        counts.add(encoded)
        return TextBatches(encoded, labels, WordDropout(counts), size, rng)

    def _build_runtime(self) -> TextScorer:
        encoder = TokenEncoder.restore(self.encoder_)
        backbone = FilterBackbone.restore(self.network_)
        return TextScorer(TokenNetwork(encoder, backbone, self._head), self.weights_)

    def __sklearn_tags__(self) -> EstimatorTags:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array, tags.input_tags.string = False, True
        return tags


def _class_directions(head: ClassesHead) -> np.ndarray:
    """Give (n_classes, n_outputs) coefficients that turn the outputs into each class's score."""
    n_classes = len(head.classes)
    if head.is_softmax:
        return np.eye(n_classes) - 1 / n_classes
    return np.eye(n_classes) if head.is_multilabel else np.array([[-1], [1]])


def _phrases(
    contributions: np.ndarray, windows: list[Window], n: int
) -> list[tuple[int, int, float]]:
    """Give (start, end, weight) for the ``n`` strongest windows that do not overlap.

    ``contributions`` is (n_tokens, n_windows). A weaker window adds to the strongest it overlaps.
    """
    n_tokens = len(contributions)
    phrase_of = np.full(n_tokens, -1)  # by token
    extents: list[tuple[int, int]] = []
    weights: list[float] = []
    cells = np.flatnonzero(contributions)
    for cell in cells[np.argsort(-contributions.flat[cells], kind="stable")].tolist():
        position, window = cell // len(windows), windows[cell % len(windows)]
        start, end = max(position - window.before, 0), min(position + window.after + 1, n_tokens)
        if overlapped := [phrase for phrase in phrase_of[start:end].tolist() if phrase >= 0]:
            weights[min(overlapped)] += contributions.item(cell)
        else:
            phrase_of[start:end] = len(extents)
            extents.append((start, end))
            weights.append(contributions.item(cell))
    strongest = sorted(zip(extents, weights, strict=True), key=lambda pair: -pair[1])[:n]
    return [(start, end, weight) for (start, end), weight in strongest if weight > 0]
