"""The FeedForwardLanguageModel estimator."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from scipy.special import softmax

from .._encoding.text import END, Lexicon, Vocabulary, sentence_numbers, windows
from .._estimators.training import Defaults
from .._networks.language import NextWordNetwork
from .._training.batches.text import with_candidates
from .._utils.parameters import NOT_NEGATIVE, SIZES, Rule, whole
from .._utils.types import Arrays, Sentences
from ..vectors import GivenVectors, loaded_vectors
from ._base import MOST_SCORES, VOCABULARY, LanguageModel, order_rule
from ._neural import NeuralLanguageModel, NeuralRuntime, Plan


def _start_from_vectors(table: np.ndarray, words: np.ndarray, word_vectors: GivenVectors) -> None:
    """Write the pretrained vectors' principal components into the rows of the words they know."""
    looked_up = [vectors.lookup(words) for vectors in loaded_vectors(word_vectors)]
    if not looked_up:
        return
    known = np.any([found for _, found in looked_up], axis=0) & (np.arange(len(words)) > END)
    if not known.any():
        raise ValueError("word_vectors know no word of X. Are they for another language?")
    rows = np.hstack([matrix[known] / (matrix[known].std() or 1) for matrix, _ in looked_up])
    rows -= rows.mean(axis=0)
    rows = rows @ np.linalg.eigh(rows.T @ rows).eigenvectors[:, ::-1][:, : table.shape[1]]
    table[known, : rows.shape[1]] = rows * (table.std() / (rows.std() or 1))


@dataclass(eq=False, repr=False, kw_only=True)
class FeedForwardLanguageModel(NeuralLanguageModel, LanguageModel[NeuralRuntime]):
    """The neural language model of Bengio et al. (2003).

    The vectors of the last ``order - 1`` words are concatenated, and go through tanh units to a
    softmax over the vocabulary, which scores words with the same table. Training samples the
    softmax; scoring is exact.

    Parameters
    ----------
    order : int, default=5
        A word's probability depends on the ``order - 1`` words before it in its sentence.
    vocabulary : int or list of str, optional
        As for :class:`NGramLanguageModel`.
    word_vectors : WordVectors, path, or list of these, optional
        Starting values for the table, reduced to ``embedding_size`` if they are wider.
    embedding_size : int, default=128
        The width of the word table; 64 to 256 is usual.
    hidden_layer_sizes : int or tuple of int, default=(384,)
        The hidden layers' widths.
    activation : {"tanh", "relu", "hardtanh"}, default="tanh"
        Their non-linearity.
    n_sampled : int, default=512
        How many words stand in for the vocabulary in each training batch.
    dropout : float or "auto", default="auto"
        The share of each layer's inputs that is dropped in training. By default it falls as the
        text grows.
    weight_decay : float, default=0.1
        Shrinks the dense layers at each step, by this times the learning rate.
    solver : {"muon", "adam", "fan_in_sgd"}, default="muon"
        As for :class:`SennaTagger`.
    learning_rate_init : float or "auto", default="auto"
        The highest learning rate.
    batch_size : int or "auto", default="auto"
        The number of words predicted in a batch. By default it grows with the text.
    max_iter : int or "auto", default="auto"
        The number of epochs. By default it falls as the text grows.
    early_stopping, validation_fraction, n_iter_no_change, tol
        As for :class:`SennaTagger`.
    engine, word_column, random_state, verbose
        As for :class:`SennaTagger`.

    Attributes
    ----------
    vocabulary_ : ndarray of str
        ``"<unk>"``, ``"</s>"`` and the known words: the columns of :meth:`predict_proba`.
    word_vectors_ : WordVectors
        The known words' rows of the table.
    network_, weights_, loss_curve_, n_iter_, validation_scores_, best_validation_score_
        As for :class:`SennaTagger`.

    Examples
    --------
    >>> X = [["the", "tide", "turns"], ["a", "boat", "waits"]] * 100
    >>> model = FeedForwardLanguageModel(order=3, hidden_layer_sizes=32, random_state=0).fit(X)
    >>> model.predict([["the"], ["a", "boat"], ["a", "boat", "waits"]]).tolist()
    ['tide', 'waits', '</s>']
    """

    order: int = 5
    vocabulary: Vocabulary = None
    word_vectors: GivenVectors = None
    embedding_size: int = 128
    hidden_layer_sizes: Sequence[int] | int = (384,)
    activation: str = "tanh"
    n_sampled: int = 512
    weight_decay: float = 0.1
    solver: str = "muon"
    word_column: str = "word"

    _rules: ClassVar[dict[str, Rule]] = {
        **NeuralLanguageModel._rules,
        "order": order_rule(2),
        "vocabulary": VOCABULARY,
        "hidden_layer_sizes": whole(1) | SIZES,
        "n_sampled": whole(1),
        "weight_decay": NOT_NEGATIVE,
    }
    _network_type = NextWordNetwork

    def encode(self, X: Sentences) -> Arrays:
        """Give the inputs of :meth:`to_keras`'s model, which gives a score for each word.

        Parameters
        ----------
        X : iterable of sentences
            As for :meth:`score_samples`.

        Returns
        -------
        dict of str to ndarray
            ``"context"`` has a row for each word and end mark: the places in ``vocabulary_`` of
            the words before it.
        """
        ids = self._fitted_runtime().lexicon.all_ids(X)
        return {"context": windows(ids, sentence_numbers(ids), np.arange(len(ids)), self._steps)}

    def _learn_lexicon(self, X: Sentences) -> tuple[Lexicon, int]:
        return Lexicon.learn(X, self.vocabulary, self.word_column)

    def _plan(self, lexicon: Lexicon, counts: np.ndarray) -> Plan:
        network = NextWordNetwork(
            n_words=len(counts),
            embedding_size=int(self.embedding_size),
            hidden_layer_sizes=np.atleast_1d(self.hidden_layer_sizes).tolist(),
            activation=str(self.activation),
            order=int(self.order),
        )
        scale = counts.sum() / 1e6  # millions of tokens
        defaults = Defaults(
            dropout=np.clip(0.2 * scale**-0.3, 0.05, 0.5),
            learning_rate=0.01 if self.solver == "fan_in_sgd" else 4e-3,
            batch_size=np.clip(2048 * scale**0.5, 64, 4096),
            max_iter=np.clip(round(8 * scale**-0.4), 2, 10),
        )

        def start_from_what_is_known(weights: Arrays) -> None:
            weights["word_table/biases"][:] = np.log((counts + 1) / counts.sum())
            _start_from_vectors(weights["word_table/embeddings"], lexicon.words, self.word_vectors)

        return Plan(
            network,
            defaults,
            steps=np.arange(1 - self.order, 1),
            keep_rates=np.ones(len(counts)),
            finish=with_candidates(counts, int(self.n_sampled)),
            fitted={},
            adjust=start_from_what_is_known,
            weight_decay=float(self.weight_decay),
        )

    @property
    def _reach(self) -> int:
        return self.network_["order"] - 1

    @property
    def _steps(self) -> np.ndarray:
        return np.arange(-self._reach, 0)

    def _scores(self, ids: np.ndarray, positions: np.ndarray) -> Iterator[tuple[np.ndarray, ...]]:
        """Give blocks of ``positions`` in ``ids``, each with its (len(block), n_words) logits."""
        n_words, numbers = self.network_["n_words"], sentence_numbers(ids)
        scorer = self._runtime.scorer(self.engine, len(positions) * n_words)
        block_size = 1 + MOST_SCORES // n_words
        for start in range(0, len(positions), block_size):
            block = positions[start : start + block_size]
            yield block, scorer({"context": windows(ids, numbers, block, self._steps)})

    def _log_probabilities(self, ids: np.ndarray) -> np.ndarray:
        result = np.empty(len(ids))
        for positions, scores in self._scores(ids, np.arange(len(ids))):
            scores -= scores.max(axis=1, keepdims=True)
            result[positions] = scores[np.arange(len(positions)), ids[positions]]
            result[positions] -= np.log(np.exp(scores, out=scores).sum(axis=1))
        return result

    def _next_word(self, ids: np.ndarray) -> np.ndarray:
        scored = self._scores(ids, np.flatnonzero(ids == END))
        return np.vstack([softmax(scores.astype(float), axis=1) for _, scores in scored])
