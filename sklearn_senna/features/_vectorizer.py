"""A scikit-learn vectoriser's row for each token as a column."""

from dataclasses import KW_ONLY, dataclass
from itertools import filterfalse, pairwise
from typing import ClassVar, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, clone
from sklearn.pipeline import FeatureUnion, Pipeline
from sklearn.utils import InputTags, get_tags

from .._encoding.addresses import holds_address
from .._encoding.columns import Column
from .._encoding.sentences import Tokens
from .._estimators.composition import unfrozen
from .._utils.parameters import STRING, Rule, one_of
from .._utils.types import Labels, Sentences
from ._base import ColumnFeature, Samples, copied_rows, required_column, with_column


def _input_tags(vectorizer: BaseEstimator) -> InputTags:
    """Give what a vectoriser takes; a pipeline or a union takes what its first step does."""
    vectorizer = unfrozen(vectorizer)
    if isinstance(vectorizer, Pipeline):
        return _input_tags(vectorizer[0])
    if isinstance(vectorizer, FeatureUnion):
        return _input_tags(vectorizer.transformer_list[0][1])
    return get_tags(vectorizer).input_tags


def _has_address(sample: object) -> bool:
    """Tell whether a vectoriser could learn an address from a token's string, list or dict."""
    if isinstance(sample, dict):  # the key of a number is itself the feature
        sample = [key if isinstance(value, int | float) else value for key, value in sample.items()]
    if isinstance(sample, list | tuple | set):
        return any(map(_has_address, sample))
    return holds_address(sample)


def _column_values(matrix: np.ndarray | sparse.sparray) -> Column:
    """Give a dense matrix's rows as arrays, and a sparse one's as bags."""
    if not sparse.issparse(matrix):
        return list(np.asarray(matrix, np.float32))
    matrix = sparse.csr_array(matrix)
    members = list(zip(map(str, matrix.indices.tolist()), matrix.data.tolist(), strict=True))
    return [dict(members[start:end]) for start, end in pairwise(matrix.indptr.tolist())]


@dataclass(eq=False, repr=False)
class VectorizerFeature(ColumnFeature[BaseEstimator]):
    """Add each token's row from a scikit-learn vectoriser or encoder as a column.

    A sparse row becomes a bag, ``{place: value}``, and is never made dense. A dense row becomes an
    array.

    Parameters
    ----------
    vectorizer : transformer
        Such as ``TfidfVectorizer(analyzer="char_wb")``, ``OneHotEncoder(handle_unknown="ignore")``
        or a pipeline. It is cloned and fitted on the training tokens. A ``DictVectorizer`` or
        ``FeatureHasher`` is given each whole token. It is not fitted on tokens that hold an email
        address, a URL or a handle.
    column : str, default="vector"
        The new column's name.
    source : str, optional
        The column to vectorise, by default the word.
    word_column : str, default="word"
        The key that holds the text in tokens that are dicts.

    Attributes
    ----------
    vectorizer_ : transformer
        The fitted clone.

    Examples
    --------
    >>> from sklearn.feature_extraction.text import CountVectorizer
    >>> VectorizerFeature(CountVectorizer(analyzer="char")).fit_transform([["ebb"]])
    [[{'word': 'ebb', 'vector': {'0': 2, '1': 1}}]]
    """

    vectorizer: BaseEstimator
    _: KW_ONLY
    column: str = "vector"
    source: str | None = None
    word_column: str = "word"

    _rules: ClassVar[dict[str, Rule]] = {
        **ColumnFeature._rules,
        "vectorizer": Rule(
            lambda v: hasattr(v, "get_params") and hasattr(v, "fit"), "a transformer"
        ),
        "source": one_of(None) | STRING,
    }

    def fit(self, X: Sentences, y: Labels | None = None) -> Self:
        """Fit the vectoriser, with each token as a sample.

        Parameters
        ----------
        X : sequence of sentences
            The training sentences.
        y : ignored
            Present for the sake of pipelines.

        Returns
        -------
        self
        """
        tokens = self._tokens(X)
        if not len(tokens):
            raise ValueError("X has no tokens; give at least one sentence that has some.")
        values = self._values(tokens, self.vectorizer)
        samples = self._shaped(list(filterfalse(_has_address, values)), self.vectorizer)
        self._adopt({"vectorizer_": unfrozen(clone(self.vectorizer).fit(samples, None))})
        return self

    def _transform(self, X: Sentences) -> Samples:
        vectorizer, tokens = self._fitted_runtime(), self._tokens(X)
        values = self._values(tokens, vectorizer)
        # Each different string is transformed once, and its tokens share the result.
        keys = [value if isinstance(value, str) else index for index, value in enumerate(values)]
        distinct = dict(zip(keys, values, strict=True))
        if distinct:
            matrix = vectorizer.transform(self._shaped(list(distinct.values()), vectorizer))
            distinct = dict(zip(distinct, _column_values(matrix), strict=True))
        return with_column(tokens, self.column, [distinct[key] for key in keys])

    def _build_runtime(self) -> BaseEstimator:
        return self.vectorizer_

    def _values(self, tokens: Tokens, vectorizer: BaseEstimator) -> Column:
        """Give what the vectoriser reads of each token: one column, or the whole dict."""
        tags = _input_tags(vectorizer)
        if self.source is None and tags.dict:
            return copied_rows(tokens)
        mend = "Name the column to vectorise with source."
        return required_column(tokens, self.source or self.word_column, mend)

    @staticmethod
    def _shaped(values: Column, vectorizer: BaseEstimator) -> Column | np.ndarray:
        """Give the values as a list, or as a 2-D array where the vectoriser needs one."""
        tags = _input_tags(vectorizer)
        if tags.dict or not tags.two_d_array:
            return values
        return np.array(values, object).reshape(len(values), -1)
