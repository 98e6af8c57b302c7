"""The RankingLanguageModel estimator."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from numpy.typing import ArrayLike

from .._encoding.text import END, Lexicon, sentence_numbers, windows
from .._estimators.training import Defaults
from .._networks.language import RankingNetwork
from .._training.batches.text import with_corrupt_words
from .._utils.parameters import (
    FLAG,
    NOT_NEGATIVE,
    ONE_SIZE,
    Rule,
    instance_of,
    number,
    one_of,
    whole,
)
from .._utils.types import Arrays, FilePath, Labels, Sentences
from ._base import weighted_ratio
from ._neural import NeuralLanguageModel, Plan

_N_REFERENCE_WORDS = 32
_WINDOWS_AT_ONCE = 4096


def _steps(window_size: int) -> np.ndarray:
    """Give the offsets from a window's middle word to each neighbour, and last 0 for itself."""
    margin = window_size // 2
    return np.r_[-margin:0, 1 : margin + 1, 0]


@dataclass(eq=False, repr=False, kw_only=True)
class RankingLanguageModel(NeuralLanguageModel):
    """Learn word vectors from unlabelled text, as Collobert et al. (2011) do.

    A window network learns to score each window of the text above the same window with a random
    middle word. It gives no probabilities; its product is ``word_vectors_``.

    Parameters
    ----------
    window_size : int, default=5
        The odd number of words in a window.
    max_words : int, default=100_000
        The number of most frequent words that get a vector. The rest are read as ``"<unk>"``.
    lowercase : bool, default=True
        Whether to read words in lower case. A tagger finds their vectors in any case.
    criterion : {"ranking", "entropy"}, default="ranking"
        The paper's hinge, which wants the true word to lead each corrupt word by 1, or the
        cross-entropy of picking it from among them.
    n_corrupt : int, default=16
        The number of corrupt words that each window is ranked against, at most 256.
    sampling_power : float, default=0.75
        Corrupt words are drawn by their count to this power; 0 draws them uniformly.
    subsample : float or None, default=1e-4
        A word whose share ``f`` of the text is above this is the middle of a window only
        ``sqrt(subsample / f)`` of the time. It is always context. None keeps every window.
    embedding_size : int, default=64
        The width of the vectors; 50 to 128 is usual.
    hidden_layer_sizes : int or tuple of one int, default=(128,)
        The width of the one hidden layer.
    activation : {"relu", "hardtanh", "tanh"}, default="relu"
        Its non-linearity.
    dropout : float or "auto", default="auto"
        The share of the context's inputs that is dropped in training; by default none.
    solver : {"adam", "muon", "fan_in_sgd"}, default="adam"
        As for :class:`SennaTagger`.
    learning_rate_init, batch_size, max_iter : number or "auto", default="auto"
        As for :class:`FeedForwardLanguageModel`. A batch is counted in windows.
    checkpoint_path : path, optional
        A file that holds the state of the training. Where it exists, :meth:`fit` goes on from it,
        and ends with the model that an unbroken run gives. One from other text or settings is
        refused.
    checkpoint_interval : float, default=120
        The seconds between checkpoints.
    early_stopping, validation_fraction, n_iter_no_change, tol
        As for :class:`SennaTagger`.
    engine, word_column, random_state, verbose
        As for :class:`SennaTagger`.

    Attributes
    ----------
    word_vectors_ : WordVectors
        The known words' vectors.
    vocabulary_ : ndarray of str
        ``"<unk>"``, ``"</s>"`` and the known words, the most frequent first.
    reference_words_ : ndarray of int
        The places in ``vocabulary_`` of 32 words, evenly spread over the training text's
        frequencies, that scoring ranks each word against.
    network_, weights_, loss_curve_, n_iter_, validation_scores_, best_validation_score_
        As for :class:`SennaTagger`.

    Examples
    --------
    >>> X = [["we", "sail", "on", day] for day in ["Monday", "Friday"]] * 100
    >>> X += [[name, "mends", "the", "nets"] for name in ["Orla", "Piet"]] * 100
    >>> model = RankingLanguageModel(random_state=0).fit(X)
    >>> fluent, jumbled = model.score_samples([["we", "sail", "on"], ["on", "we", "sail"]])
    >>> bool(fluent > jumbled), "monday" in model.word_vectors_
    (True, True)
    """

    window_size: int = 5
    max_words: int = 100_000
    lowercase: bool = True
    criterion: str = "ranking"
    n_corrupt: int = 16
    sampling_power: float = 0.75
    subsample: float | None = 1e-4
    embedding_size: int = 64
    hidden_layer_sizes: Sequence[int] | int = (128,)
    activation: str = "relu"
    checkpoint_path: FilePath | None = None
    checkpoint_interval: float = 120
    word_column: str = "word"

    _rules: ClassVar[dict[str, Rule]] = {
        **NeuralLanguageModel._rules,
        "window_size": Rule(lambda n: whole(3).accepts(n) and n % 2, "an odd number above 1"),
        "max_words": whole(1),
        "lowercase": FLAG,
        "criterion": one_of("ranking", "entropy"),
        "n_corrupt": Rule(lambda n: whole(1).accepts(n) and n <= 256, "a whole number, 1 to 256"),
        "sampling_power": number(lambda power: 0 <= power <= 1, "from 0 to 1"),
        "subsample": one_of(None) | number(lambda share: share > 0, "above 0"),
        "hidden_layer_sizes": ONE_SIZE,
        "checkpoint_path": one_of(None) | instance_of(str, os.PathLike, description="a path"),
        "checkpoint_interval": NOT_NEGATIVE,
    }
    _network_type = RankingNetwork

    def score_samples(self, X: Sentences) -> np.ndarray:
        """Give how well each sentence's words fit their windows.

        Parameters
        ----------
        X : iterable of sentences
            A word that is not in ``vocabulary_`` is read as ``"<unk>"``.

        Returns
        -------
        ndarray of shape (n_sentences,)
            The mean lead of its words over the reference words; 0 for an empty sentence. It is no
            log probability.
        """
        n_pairs, leads, _ = self._sentence_totals(X)
        return leads / np.maximum(n_pairs, 1)

    def score(
        self, X: Sentences, y: Labels | None = None, sample_weight: ArrayLike | None = None
    ) -> float:
        """Give how often a word of the text outscores a reference word in its window.

        Parameters
        ----------
        X : iterable of sentences
            As for :meth:`score_samples`.
        y : ignored
            Present for the sake of pipelines.
        sample_weight : array-like of shape (n_sentences,), optional
            Each sentence's weight.

        Returns
        -------
        float
            From 0 to 1, where guessing gives 0.5.
        """
        n_pairs, _, n_wins = self._sentence_totals(X)
        return weighted_ratio(n_wins, n_pairs, sample_weight)

    def encode(self, X: Sentences) -> Arrays:
        """Give the inputs of :meth:`to_keras`'s model.

        Parameters
        ----------
        X : iterable of sentences
            As for :meth:`score_samples`.

        Returns
        -------
        dict of str to ndarray
            Places in ``vocabulary_``. ``"windows"``, of shape (1, n_words, window_size), has each
            word's neighbours and then the word. ``"corrupt"`` has the reference words. The model
            gives each window's score, then its score with each of those in the middle.
        """
        ids = self._fitted_runtime().lexicon.all_ids(X)
        return self._inputs(ids, sentence_numbers(ids), np.flatnonzero(ids != END))

    def _inputs(self, ids: np.ndarray, numbers: np.ndarray, positions: np.ndarray) -> Arrays:
        around = windows(ids, numbers, positions, _steps(self.network_["window_size"]))
        return {"windows": around[None], "corrupt": self.reference_words_[None]}

    def _sentence_totals(self, X: Sentences) -> np.ndarray:
        """Give three rows with a column for each sentence.

        They are its number of pairs of a word and a different reference word, the sum of its words'
        leads in those pairs (a word's score less the reference's), and how many leads are positive.
        """
        runtime, totals = self._fitted_runtime(), [np.empty((3, 0))]
        for ids in runtime.lexicon.blocks(X):
            numbers, positions = sentence_numbers(ids), np.flatnonzero(ids != END)
            scorer = runtime.scorer(self.engine, len(positions) * _N_REFERENCE_WORDS)
            by_token = np.zeros((3, len(ids)))
            for start in range(0, len(positions), _WINDOWS_AT_ONCE):
                block = positions[start : start + _WINDOWS_AT_ONCE]
                (scores,) = scorer(self._inputs(ids, numbers, block))
                differs = ids[block, None] != self.reference_words_
                leads = (scores[:, :1] - scores[:, 1:]) * differs
                by_token[:, block] = differs.sum(axis=1), leads.sum(axis=1), (leads > 0).sum(axis=1)
            totals.append(np.array([np.bincount(numbers, row) for row in by_token]))
        return np.hstack(totals)

    def _learn_lexicon(self, X: Sentences) -> tuple[Lexicon, int]:
        return Lexicon.learn(X, self.max_words, self.word_column, self.lowercase)

    def _plan(self, lexicon: Lexicon, counts: np.ndarray) -> Plan:
        network = RankingNetwork(
            n_words=len(counts),
            embedding_size=int(self.embedding_size),
            hidden_layer_sizes=np.atleast_1d(self.hidden_layer_sizes).tolist(),
            activation=str(self.activation),
            window_size=int(self.window_size),
            criterion=self.criterion,
            n_corrupt=int(self.n_corrupt),
        )
        finish = with_corrupt_words(counts, network.n_corrupt, float(self.sampling_power))
        counts = np.where(np.arange(len(counts)) == END, 0, counts)
        # In a small text every word is above the threshold; its rarest is kept whole.
        threshold = max((self.subsample or 1) * counts.sum(), counts[counts > 0].min())
        keep_rates = np.minimum(np.sqrt(threshold / np.maximum(counts, 1)), counts > 0)
        scale = counts @ keep_rates / 1e7  # tens of millions of windows in an epoch
        defaults = Defaults(
            dropout=0.0,
            learning_rate=0.01,
            batch_size=np.clip(4096 * scale**0.5, 64, 4096),
            max_iter=np.clip(round(4 * scale**-0.35), 2, 20),
        )
        shares = (np.arange(_N_REFERENCE_WORDS) + 0.5) / _N_REFERENCE_WORDS
        reference = np.searchsorted(counts.cumsum(), shares * counts.sum()).astype(np.int32)
        fitted = {"reference_words_": reference}
        return Plan(network, defaults, _steps(self.window_size), keep_rates, finish, fitted)
