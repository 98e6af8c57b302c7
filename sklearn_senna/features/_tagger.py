"""One tagger's output as a column for the next."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from itertools import chain
from typing import ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator, clone
from sklearn.exceptions import NotFittedError
from sklearn.frozen import FrozenEstimator
from sklearn.utils.parallel import Parallel, delayed
from sklearn.utils.validation import check_is_fitted

from .._encoding.context import in_same_documents
from .._encoding.groups import balanced_folds, numbered_groups, with_repeats_together
from .._encoding.predicates import PREDICATE_COLUMN, depends_on_predicate
from .._encoding.sentences import Tokens, check_sentences
from .._estimators.composition import unfrozen
from .._utils.parameters import N_JOBS, STRING, Rule, instance_of, one_of, whole
from .._utils.types import Groups, Labels, Sentences, Tags
from ..io._tokenized import tokenized_alike
from ..tags._span_lists import holds_spans
from ._base import ColumnFeature, Samples, copied_rows, refuse_clash, required_column, with_column


def _fitted(
    tagger: BaseEstimator, X: Samples, y: Sequence[Tags], chosen: np.ndarray
) -> BaseEstimator:
    """Fit a clone of the tagger on the ``chosen`` samples."""
    return clone(tagger).fit([X[i] for i in chosen], [y[i] for i in chosen])


def _out_of_fold(
    tagger: BaseEstimator, X: Samples, y: Sequence[Tags], train: np.ndarray, test: np.ndarray
) -> np.ndarray:
    """Predict the ``test`` samples with a clone that has learned only the ``train`` samples."""
    return _fitted(tagger, X, y, train).predict([X[i] for i in test])


@dataclass(eq=False, repr=False)
class TaggerFeature(ColumnFeature[BaseEstimator]):
    """Add a tagger's predicted tags as a column, as from parts of speech to chunks.

    A frozen tagger is used as it is. Any other learns the gold column ``target``. Then
    :meth:`fit_transform`, which a ``Pipeline`` calls, predicts each training sentence with a
    tagger that has not seen it, so that the next step learns how far to trust the column.
    ``fit(X).transform(X)`` does not, and would leak. Neither gives the gold column back.

    Parameters
    ----------
    tagger : tagger
        Anything with a tagger's ``fit`` and ``predict``. Wrap a fitted one in
        ``sklearn.frozen.FrozenEstimator``, or ``clone`` forgets what it learned.
    target : str, optional
        The column of ``X`` that holds the gold tags. The output never has them, and prediction
        does not need them.
    column : str, optional
        The new column's name; by default ``target``, or without one ``"tag"``.
    inputs : list of str, default=()
        The columns beside the word that a learning tagger sees. It sees no others, since they may
        be gold tags of a later step. Where tokens have no word, it sees all by default.
    cv : int, default=5
        The number of folds, each a run of neighbouring sentences. The tagger is fitted once for
        each, and once on everything.
    n_jobs : int, optional
        How many of those fits run at once.
    word_column : str, default="word"
        The key that holds the text in tokens that are dicts.

    Attributes
    ----------
    tagger_ : tagger
        The tagger that :meth:`transform` uses.

    Examples
    --------
    >>> from sklearn.frozen import FrozenEstimator
    >>> from sklearn_senna import SennaTagger
    >>> pos = SennaTagger(random_state=0).fit([["we", "row"]] * 20, [["PRON", "VERB"]] * 20)
    >>> TaggerFeature(FrozenEstimator(pos), column="pos").fit_transform([["we", "row"]])
    [[{'word': 'we', 'pos': 'PRON'}, {'word': 'row', 'pos': 'VERB'}]]
    """

    tagger: BaseEstimator
    target: str | None = None
    _: KW_ONLY
    column: str | None = None
    inputs: Sequence[str] = ()
    cv: int = 5
    n_jobs: int | None = None
    word_column: str = "word"

    _rules: ClassVar[dict[str, Rule]] = {
        **ColumnFeature._rules,
        "tagger": Rule(lambda t: hasattr(t, "get_params") and hasattr(t, "predict"), "a tagger"),
        "target": one_of(None) | STRING,
        "column": one_of(None) | STRING,
        "inputs": instance_of(list, tuple, description="a list of columns"),
        "cv": whole(2),
        "n_jobs": N_JOBS,
    }

    def fit(self, X: Sentences, y: Labels | None = None) -> Self:
        """Fit the tagger on all of ``X``, unless it is frozen.

        Parameters
        ----------
        X : sequence of sentences
            Their tokens have the column ``target``.
        y : ignored
            Present for the sake of pipelines.

        Returns
        -------
        self
        """
        tokens = self._tokens(X)
        if self._learns:
            tagger = _fitted(self.tagger, *self._training_data(tokens))
        else:
            tagger = self._already_fitted()
        self._adopt({"tagger_": tagger})
        return self

    def fit_transform(
        self, X: Sentences, y: Labels | None = None, *, groups: Groups | None = None
    ) -> Samples:
        """Fit, and give the training sentences with tags predicted out of fold.

        Parameters
        ----------
        X, y
            As for :meth:`fit`.
        groups : array-like of shape (n_sentences,), optional
            Sentences of one group, such as a document, stay in one fold. So do sentences with the
            same words.

        Returns
        -------
        list of lists of dict
        """
        X = check_sentences(X)
        if not self._learns:
            return self.fit(X).transform(X)
        tokens = self._tokens(X)
        refuse_clash(tokens, self._column, [self.target])  # now, and not after the fits
        inputs, gold, trained_on = self._training_data(tokens)
        groups = np.arange(len(X)) if groups is None else numbered_groups(groups, len(X))
        texts = tokens.texts() if any(tokens.words) else range(len(X))
        folds = balanced_folds(with_repeats_together(groups, texts), self.cv)
        tests = [np.flatnonzero(folds == fold) for fold in np.unique(folds)]
        jobs = [
            delayed(_out_of_fold)(self.tagger, inputs, gold, np.setdiff1d(trained_on, test), test)
            for test in tests
        ]
        jobs.append(delayed(_fitted)(self.tagger, inputs, gold, trained_on))
        *predictions, tagger = Parallel(self.n_jobs)(jobs)
        tags = dict(zip(chain(*tests), chain(*predictions), strict=True))
        self._adopt({"tagger_": tagger})
        tagged = self._with_tags(tokens, map(tags.__getitem__, range(len(X))))
        return in_same_documents(X, tokenized_alike(X, tagged))

    def _transform(self, X: Sentences) -> Samples:
        tagger, X = self._fitted_runtime(), check_sentences(X)
        tokens = self._tokens(X)
        if self.target is not None and tokens.has(self.target):
            X = [*in_same_documents(X, tokens.by_sentence(copied_rows(tokens, [self.target])))]
        predicted = tagger.predict(X)
        if len(predicted) and isinstance(predicted[0], Mapping):
            raise ValueError("the tagger has several tasks; pass its tagger_for(task) instead.")
        if holds_spans(predicted):
            raise ValueError("the tagger gives spans, and a column needs one tag for each token.")
        return self._with_tags(tokens, predicted)

    @property
    def _column(self) -> str:
        return self.column or self.target or "tag"

    @property
    def _learns(self) -> bool:
        return self.target is not None and not isinstance(self.tagger, FrozenEstimator)

    def _already_fitted(self) -> BaseEstimator:
        try:
            check_is_fitted(unfrozen(self.tagger))
        except NotFittedError:
            raise ValueError(
                "the tagger is not fitted. Name the gold column that it should learn with target=, "
                "or pass FrozenEstimator(fitted_tagger), which stays fitted through clone."
            ) from None
        return unfrozen(self.tagger)

    def _build_runtime(self) -> BaseEstimator:
        return self.tagger_

    def _training_data(self, tokens: Tokens) -> tuple[Samples, Sequence[Tags], np.ndarray]:
        """Give the tagger's X and y, and the indices of the samples to train on."""
        mend = "Every training token needs the gold tag that target names."
        gold = tokens.by_sentence(required_column(tokens, str(self.target), mend))
        hidden, trained_on = {self.target}, np.arange(len(gold))
        for name in self.inputs:
            if name == self.target or not tokens.has(name):
                raise ValueError(f"inputs names {name!r}, which is the target or no column of X.")
        if self.inputs or any(tokens.words):
            seen = {self.word_column, PREDICATE_COLUMN, *self.inputs}
            hidden |= set(chain.from_iterable(tokens.rows or ())) - seen
        if tokens.has(PREDICATE_COLUMN) and not depends_on_predicate(tokens, gold):
            # Role data repeats a sentence for each predicate. These tags do not vary: use one copy.
            hidden.add(PREDICATE_COLUMN)
            if any(tokens.words):
                pairs = zip(tokens.texts(), map(tuple, gold), strict=True)
                trained_on = np.unique(numbered_groups(pairs, len(gold)), return_index=True)[1]
        inputs = tokens.by_sentence(copied_rows(tokens, hidden))
        return in_same_documents(tokens.sentences, inputs), gold, trained_on

    def _with_tags(self, tokens: Tokens, tags: Labels) -> Samples:
        return with_column(tokens, self._column, list(chain.from_iterable(tags)), [self.target])
