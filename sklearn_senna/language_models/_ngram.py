"""The NGramLanguageModel estimator."""

from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from .._encoding.text import Lexicon, Vocabulary
from .._runtime import ngrams
from .._utils.packed_strings import pack_strings
from .._utils.parameters import STRING, Rule, check_params, number, one_of
from .._utils.types import Labels, Sentences
from ._base import VOCABULARY, LanguageModel, TextRuntime, order_rule
from ._smoothing import add_k, kneser_ney


@dataclass(eq=False, repr=False, kw_only=True)
class NGramLanguageModel(LanguageModel[TextRuntime]):
    """A language model of smoothed n-gram counts.

    Parameters
    ----------
    order : int, default=3
        A word's probability depends on the ``order - 1`` words before it in its sentence.
    smoothing : {"kneser_ney", "add_k"}, default="kneser_ney"
        Interpolated modified Kneser-Ney, or ``k`` added to every count.
    k : float, default=1.0
        What ``"add_k"`` adds.
    vocabulary : int or list of str, optional
        That many of the most frequent training words, or these words. By default all training
        words. Every other word is read as ``"<unk>"``, in training too.
    word_column : str, default="word"
        The key that holds the text in tokens that are dicts.

    Attributes
    ----------
    vocabulary_ : ndarray of str
        ``"<unk>"``, ``"</s>"`` and the known words: the columns of :meth:`predict_proba`.
    levels_ : list of dict
        The tables of n-grams of each length. Their layout is private.

    Examples
    --------
    >>> model = NGramLanguageModel(order=2).fit([["the", "tide", "turns"], ["the", "tide"]])
    >>> model.predict([[], ["the"]]).tolist()
    ['the', 'tide']
    >>> round(model.perplexity([["the", "tide", "turns"]]), 2)
    1.87
    """

    order: int = 3
    smoothing: str = "kneser_ney"
    k: float = 1.0
    vocabulary: Vocabulary = None
    word_column: str = "word"

    _rules: ClassVar[dict[str, Rule]] = {
        "order": order_rule(1),
        "smoothing": one_of("kneser_ney", "add_k"),
        "k": number(lambda k: k > 0, "above 0"),
        "vocabulary": VOCABULARY,
        "word_column": STRING,
    }

    def fit(self, X: Sentences, y: Labels | None = None) -> Self:
        """Count the n-grams.

        Parameters
        ----------
        X : re-iterable of sentences
            Such as a list or an :class:`~sklearn_senna.io.TextCorpus`; not a generator.
        y : ignored
            Present for the sake of pipelines.

        Returns
        -------
        self
        """
        check_params(self, self._rules)
        lexicon, n_sentences = Lexicon.learn(X, self.vocabulary, self.word_column)
        ids = lexicon.all_ids(X, n_sentences)
        if self.smoothing == "kneser_ney":
            levels = kneser_ney(ids, len(lexicon), self.order)
        else:
            levels = add_k(ids, len(lexicon), self.order, self.k)
        self._adopt({"packed_vocabulary_": pack_strings(lexicon.words.tolist()), "levels_": levels})
        return self

    def _build_runtime(self) -> TextRuntime:
        return TextRuntime(self._lexicon())

    @property
    def _reach(self) -> int:
        return len(self.levels_) - 1

    def _log_probabilities(self, ids: np.ndarray) -> np.ndarray:
        return ngrams.log_probabilities(self.levels_, ids)

    def _next_word(self, ids: np.ndarray) -> np.ndarray:
        return ngrams.next_word_probabilities(self.levels_, ids)
