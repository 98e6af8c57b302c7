"""What the models that give each next word a probability have in common.

``ids`` is a flat array of word ids: each sentence's words and then ``END``, the end mark's id.
"""

from collections.abc import Iterator, Sequence
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import Tags as EstimatorTags
from sklearn.utils import check_random_state

from .._encoding.normal_form import with_normal_words
from .._encoding.sentences import check_sentences, check_weights
from .._encoding.text import END, Lexicon, sum_by_sentence
from .._estimators.base import PlainStateEstimator
from .._utils.packed_strings import PackedStrings, unpack_strings
from .._utils.parameters import Rule, check_argument, instance_of, one_of, whole
from .._utils.types import Labels, Seed, Sentences, State

# Working arrays over the whole vocabulary hold at most about this many numbers.
MOST_SCORES = 2**22

VOCABULARY = (
    one_of(None)
    | whole(1)
    | instance_of(list, tuple, set, frozenset, dict, np.ndarray, description="a list of words")
)


def order_rule(least: int) -> Rule:
    return Rule(lambda n: whole(least).accepts(n) and n <= 100, f"a whole number, {least} to 100")


def weighted_ratio(values: np.ndarray, sizes: np.ndarray, sample_weight: ArrayLike | None) -> float:
    """Divide one weighted sum over the sentences by another."""
    weights = check_weights(sample_weight, len(values))
    if not weights @ sizes:
        raise ValueError("there is nothing to score; give at least one sentence of weight above 0.")
    return float(weights @ values / (weights @ sizes))


class TextRuntime:
    """What a fitted model of text predicts with: at least its lexicon, which maps words to ids."""

    def __init__(self, lexicon: Lexicon) -> None:
        self.lexicon = lexicon


SomeRuntime = TypeVar("SomeRuntime", bound=TextRuntime)


def _with_normal_vocabulary(state: State) -> State:
    """Upgrade an older saved model, by putting its vocabulary in Unicode normal form."""
    state = dict(state)
    if not state.pop("normalises_", False) and "packed_vocabulary_" in state:
        state["packed_vocabulary_"] = with_normal_words(state["packed_vocabulary_"])
    return state


class TextEstimator(PlainStateEstimator[SomeRuntime]):
    """An estimator of unlabelled sentences."""

    _migrations = (dict, _with_normal_vocabulary)

    packed_vocabulary_: PackedStrings

    @property
    def vocabulary_(self) -> np.ndarray:
        """``"<unk>"``, ``"</s>"`` and then the known words, by default the most frequent first."""
        return self._fitted_runtime().lexicon.words.copy()

    def _lexicon(self) -> Lexicon:
        words = unpack_strings(self.packed_vocabulary_)
        return Lexicon(words, self.word_column, getattr(self, "lowercase", False))

    def __sklearn_tags__(self) -> EstimatorTags:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array = False
        tags.input_tags.string = True
        return tags


class LanguageModel(TextEstimator[SomeRuntime]):
    """A model of each next word's probability. A subclass gives those for word ids."""

    @property
    def _reach(self) -> int:
        """How many words before a word its probability depends on."""
        raise NotImplementedError

    def _log_probabilities(self, ids: np.ndarray) -> np.ndarray:
        """Give each token's log probability, given the tokens before it in its sentence."""
        raise NotImplementedError

    def _next_word(self, ids: np.ndarray) -> np.ndarray:
        """Give (n_sentences, n_words) probabilities of the word that follows each sentence."""
        raise NotImplementedError

    def score_samples(self, X: Sentences) -> np.ndarray:
        """Give each sentence's natural-log probability, its end mark included.

        Parameters
        ----------
        X : iterable of sentences
            A word that is not in ``vocabulary_`` is scored as ``"<unk>"``.

        Returns
        -------
        ndarray of shape (n_sentences,)
        """
        return self._sentence_totals(X)[0]

    def score(
        self, X: Sentences, y: Labels | None = None, sample_weight: ArrayLike | None = None
    ) -> float:
        """Give the mean log probability of a word or end mark: minus the log of the perplexity.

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
            Higher is better, among models of one vocabulary.
        """
        log_probabilities, lengths = self._sentence_totals(X)
        return weighted_ratio(log_probabilities, lengths, sample_weight)

    def perplexity(self, X: Sentences) -> float:
        """Give the perplexity over all words and end marks.

        Parameters
        ----------
        X : iterable of sentences
            As for :meth:`score_samples`.

        Returns
        -------
        float
            Lower is better, among models of one vocabulary.
        """
        return float(np.exp(-self.score(X)))

    def predict_proba(self, X: Sentences) -> np.ndarray:
        """Give the probability of each word after each prefix.

        Parameters
        ----------
        X : iterable of sequences of tokens
            The first words of sentences; an empty one asks for a sentence's first word.

        Returns
        -------
        ndarray of shape (n_prefixes, n_words)
            Columns follow ``vocabulary_``.
        """
        return np.vstack(list(self._next_word_blocks(self._prefixes(X))))

    def predict(self, X: Sentences) -> np.ndarray:
        """Give the most probable word after each prefix.

        Parameters
        ----------
        X : iterable of sequences of tokens
            As for :meth:`predict_proba`.

        Returns
        -------
        ndarray of str, shape (n_prefixes,)
            Words of ``vocabulary_``, so ``"</s>"`` where the sentence most likely ends.
        """
        best = [block.argmax(axis=1) for block in self._next_word_blocks(self._prefixes(X))]
        return self._fitted_runtime().lexicon.words[np.concatenate(best)]

    def sample(
        self,
        n_samples: int = 1,
        *,
        prefix: Sequence[str] = (),
        max_length: int = 100,
        random_state: Seed = None,
    ) -> list[list[str]]:
        """Draw sentences, a word at a time.

        Parameters
        ----------
        n_samples : int, default=1
            The number of sentences.
        prefix : sequence of str, optional
            Words that each sentence starts with.
        max_length : int, default=100
            The most words to draw for a sentence.
        random_state : int or RandomState, optional
            An int gives the same sentences each time.

        Returns
        -------
        list of lists of str
            Without their end marks. ``"<unk>"`` stands for a word outside the vocabulary.
        """
        check_argument("n_samples", n_samples, whole(0))
        check_argument("max_length", max_length, whole(1))
        rng = check_random_state(random_state)
        (start,) = self._prefixes(check_sentences([prefix], "prefix"))
        sentences = [list(start) for _ in range(n_samples)]
        unfinished = sentences
        for _ in range(max_length):
            drawn = []
            for probabilities in self._next_word_blocks(unfinished):
                bounds = probabilities.cumsum(axis=1)
                points = rng.random_sample((len(bounds), 1)) * bounds[:, -1:]
                drawn += (bounds < points).sum(axis=1).tolist()
            growing = [pair for pair in zip(unfinished, drawn, strict=True) if pair[1] != END]
            for sentence, word in growing:
                sentence.append(word)
            unfinished = [sentence for sentence, _ in growing]
        words = self._fitted_runtime().lexicon.words
        return [[*prefix, *words[sentence[len(start) :]]] for sentence in sentences]

    def _scored_blocks(
        self, X: Sentences, name: str = "X"
    ) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Give the ids of some sentences at a time, with each token's log probability."""
        for ids in self._fitted_runtime().lexicon.blocks(X, name):
            yield ids, self._log_probabilities(ids)

    def _sentence_totals(self, X: Sentences) -> np.ndarray:
        """Give two rows: each sentence's log probability, and its length with the end mark."""
        totals = [
            [sum_by_sentence(ids, values), sum_by_sentence(ids, np.ones(len(ids)))]
            for ids, values in self._scored_blocks(X)
        ]
        return np.hstack([np.empty((2, 0)), *totals])

    def _prefixes(self, X: Sentences) -> list[list[int]]:
        """Give each sentence's word ids, without the end mark."""
        return [
            sentence[:-1].tolist()
            for ids in self._fitted_runtime().lexicon.blocks(X)
            for sentence in np.split(ids, np.flatnonzero(ids == END)[:-1] + 1)
        ]

    def _next_word_blocks(self, prefixes: list[list[int]]) -> Iterator[np.ndarray]:
        """Give (n_prefixes, n_words) probabilities, in blocks of about ``MOST_SCORES`` numbers."""
        n_words = len(self._fitted_runtime().lexicon)
        size, reach = 1 + MOST_SCORES // n_words, max(self._reach, 1)
        yield np.empty((0, n_words))
        for start in range(0, len(prefixes), size):
            ids = [word for p in prefixes[start : start + size] for word in (*p[-reach:], END)]
            yield self._next_word(np.array(ids, np.int32))
