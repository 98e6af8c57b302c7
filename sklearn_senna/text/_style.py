"""The StyleVectorizer transformer."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from itertools import repeat
from typing import ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags as EstimatorTags

from .._encoding.addresses import holds_address
from .._encoding.documents import check_documents
from .._encoding.sentences import Tokens
from .._estimators.base import PlainStateEstimator
from .._estimators.composition import KeepsFitted, fitted_tagger
from .._saving.ready import shared_model
from .._utils.packed_strings import pack_strings, unpack_strings
from .._utils.parameters import SIZES, WORDS, Rule, check_params, one_of, whole
from .._utils.types import Document, Sentence
from ._methods import warn_of_split_words
from ._tokenizer import TOKENIZER, GivenTokenizer, as_tokenizer, token_lists

_QUANTILES = (0, 25, 50, 75, 100)
_DENSITIES = ("mean", "deviation", "min", "quartile1", "median", "quartile3", "max")


def _is_word(token: str) -> bool:
    return any(map(str.isalpha, token)) and not holds_address(token)


def _most_frequent(counts: Counter[str], n: int) -> list[str]:
    return sorted(counts, key=lambda key: (-counts[key], key))[:n]


@dataclass(eq=False, repr=False, kw_only=True)
class StyleVectorizer(
    KeepsFitted, TransformerMixin, PlainStateEstimator[tuple[dict[str, int], list[str]]]
):
    """Describe how a text is written and not what it is about, to tell authors or their traits.

    The features are each function word's share of the tokens; the share of function words, over
    the text and over windows of it; the distribution of the gaps between them; and, given a
    tagger, the shares of part-of-speech n-grams. They differ in scale, so standardise them.

    Parameters
    ----------
    function_words : int or collection of str, default=300
        The words, in any case, or how many of the most frequent training words to take.
    tagger : fitted tagger or str, optional
        Gives the parts of speech, and stays fitted through ``clone``. A str, such as
        ``"en_upos"``, names a model of :func:`load_pretrained`.
    ngram_range : (int, int), default=(1, 3)
        The shortest and longest runs of tags.
    max_ngrams : int, default=1000
        How many of the most frequent runs are kept.
    window_size : int, default=50
        The tokens in a sliding window.
    max_gap : int, default=10
        Longer gaps, in tokens between two function words, count as this long.
    tokenizer : Tokenizer or str, optional
        What splits the texts; by default ``Tokenizer()``.

    Attributes
    ----------
    function_words_ : list of str
        The function words, in lower case.

    Examples
    --------
    >>> style = StyleVectorizer(function_words=["upon", "on"], max_gap=1)
    >>> style.fit_transform(["Upon my word, upon it"])[0, :3].round(2).tolist()
    [0.33, 0.0, 0.33]
    >>> style.get_feature_names_out()[:3].tolist()
    ['word=upon', 'word=on', 'density']
    """

    function_words: int | Collection[str] = 300
    tagger: BaseEstimator | str | None = None
    ngram_range: tuple[int, int] = (1, 3)
    max_ngrams: int = 1000
    window_size: int = 50
    max_gap: int = 10
    tokenizer: GivenTokenizer = None

    _kept_fitted = "tagger"
    _rules: ClassVar[dict[str, Rule]] = {
        "function_words": whole(1) | WORDS,
        "ngram_range": Rule(
            lambda pair: SIZES.accepts(pair) and len(pair) == 2 and pair[0] <= pair[1],
            "a pair (least, most) of whole numbers of at least 1",
        ),
        "tagger": one_of("en_upos", "en_xpos", "en_chunks")
        | Rule(lambda tagger: not isinstance(tagger, str), "a fitted tagger"),
        "max_ngrams": whole(1),
        "window_size": whole(1),
        "max_gap": whole(1),
        "tokenizer": TOKENIZER,
    }

    def fit(self, X: Iterable[Document], y: ArrayLike | None = None) -> Self:
        """Choose the function words and the runs of tags.

        Parameters
        ----------
        X : iterable of str, or of lists of tokens
            The texts.
        y : ignored
            Present for the sake of pipelines.

        Returns
        -------
        self
        """
        check_params(self, self._rules)
        word_counts, run_counts = Counter[str](), Counter[str]()
        for words, runs in self._read(X):
            word_counts.update(words)
            run_counts.update(runs)
        given = self.function_words
        if not isinstance(given, Collection):
            only_words = Counter({word: n for word, n in word_counts.items() if _is_word(word)})
            chosen = _most_frequent(only_words, given)
        else:
            ordered = sorted(given) if isinstance(given, set | frozenset) else given
            chosen = list(dict.fromkeys(map(str.lower, ordered)))
            warn_of_split_words(frozenset(chosen).difference(word_counts), "function_words")
        if not any(word in word_counts for word in chosen):
            raise ValueError(
                "empty vocabulary: no text has a function word. Are the texts empty, or "
                "function_words for another language?"
            )
        common = _most_frequent(run_counts, self.max_ngrams)
        self._adopt({"packed_words_": pack_strings(chosen), "packed_runs_": pack_strings(common)})
        return self

    def fit_transform(self, X: Iterable[Document], y: ArrayLike | None = None) -> np.ndarray:
        """Fit on the texts and describe them.

        Parameters
        ----------
        X, y
            As for :meth:`fit`.

        Returns
        -------
        ndarray of shape (n_texts, n_features)
        """
        documents = check_documents(X)
        return self.fit(documents).transform(documents)

    def transform(self, X: Iterable[Document]) -> np.ndarray:
        """Describe each text. An empty one gives zeros.

        Parameters
        ----------
        X : iterable of str, or of lists of tokens
            The texts.

        Returns
        -------
        ndarray of shape (n_texts, n_features)
        """
        function_words, known_runs = self._fitted_runtime()
        rows: list[np.ndarray] = []
        for words, runs in self._read(X):
            ids = np.fromiter(map(function_words.get, words, repeat(-1)), int)
            is_function, n_tokens = ids >= 0, max(len(words), 1)
            gaps = (np.diff(np.flatnonzero(is_function)) - 1).clip(max=self.max_gap)
            parts: list[ArrayLike] = [
                np.bincount(ids[is_function], minlength=len(function_words)) / n_tokens,
                [is_function.sum() / n_tokens],
                self._window_densities(is_function),
                np.bincount(gaps, minlength=self.max_gap + 1) / max(len(gaps), 1),
                [runs[run] / n_tokens for run in known_runs],
            ]
            rows.append(np.concatenate(parts))
        return np.array(rows).reshape(len(rows), len(self.get_feature_names_out()))

    def get_feature_names_out(self, input_features: ArrayLike | None = None) -> np.ndarray:
        """Name the features.

        Parameters
        ----------
        input_features : ignored
            Present for the sake of pipelines.

        Returns
        -------
        ndarray of str objects
        """
        function_words, runs = self._fitted_runtime()
        names = [f"word={word}" for word in function_words]
        names += ["density", *(f"window_density_{name}" for name in _DENSITIES)]
        names += [*(f"gap={gap}" for gap in range(self.max_gap)), f"gap>={self.max_gap}"]
        return np.array([*names, *(f"tags={run}" for run in runs)], object)

    @property
    def function_words_(self) -> list[str]:
        """The function words, in lower case."""
        return list(self._fitted_runtime()[0])

    def _build_runtime(self) -> tuple[dict[str, int], list[str]]:
        words = unpack_strings(self.packed_words_)
        return {word: index for index, word in enumerate(words)}, unpack_strings(self.packed_runs_)

    def _read(self, X: Iterable[Document]) -> Iterator[tuple[list[str], Counter[str]]]:
        """Give each text's words in lower case, and the counts of its runs of tags."""
        tokenizer, (least, most) = as_tokenizer(self.tokenizer), self.ngram_range
        if tokenizer.method == "wordpiece":
            raise ValueError(
                "StyleVectorizer counts whole words; give it no 'wordpiece' tokenizer."
            )
        tagger = shared_model(self.tagger) if isinstance(self.tagger, str) else self.tagger
        if tagger is not None:
            fitted_tagger(tagger, "tagger")
        for index, document in enumerate(check_documents(X)):
            sentences: list[Sentence]
            if isinstance(document, str):
                sentences = tokenizer.sentences(document)
            else:
                sentences = token_lists([document], tokenizer, "X", index)
            words = Tokens(sentences, "word", [index] * len(sentences)).words
            tagged = [] if tagger is None else tagger.predict(sentences)
            runs: Counter[str] = Counter()
            for tags in tagged:
                names = list(map(str, tags))
                for size in range(least, most + 1):
                    starts = range(len(names) - size + 1)
                    runs.update(" ".join(names[start : start + size]) for start in starts)
            yield [(word or "").lower() for word in words], runs

    def _window_densities(self, is_function: np.ndarray) -> list[float]:
        """Give the ``_DENSITIES`` statistics of the function words' share of a sliding window."""
        if not (size := min(self.window_size, len(is_function))):
            return [0.0] * len(_DENSITIES)
        so_far = np.r_[0, is_function.cumsum()]
        shares = (so_far[size:] - so_far[:-size]) / size
        return [shares.mean(), shares.std(), *np.percentile(shares, _QUANTILES)]

    def __sklearn_tags__(self) -> EstimatorTags:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array, tags.input_tags.string = False, True
        return tags
