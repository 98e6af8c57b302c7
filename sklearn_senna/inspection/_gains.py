"""What each of several taggers gains over the one before it, by cross-validation."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, clone

from .._encoding.groups import balanced_folds, with_repeats_together
from .._finding import finder_of
from .._utils.parameters import check_argument, whole
from .._utils.types import Groups, Labels, Sentences
from ..metrics import Comparison, compare, unscored_labels
from ..tagging._fitting.corpus import Corpus, SpanCorpus
from ..tags._span_lists import holds_spans, may_hold_spans


def _without(labels: Sequence[str], y: Sequence[Any]) -> list[Any]:
    """Leave the spans with these labels out of span lists, or of tags spelled as ``B-PER``."""
    if holds_spans(y):
        return [[span for span in spans if span.label not in labels] for spans in y]
    return [["O" if str(tag)[2:] in labels else tag for tag in tags] for tags in y]


def compare_by_folds(
    taggers: Mapping[str, BaseEstimator | Callable[..., BaseEstimator]],
    X: Sentences,
    y: Labels,
    *,
    groups: Groups | None = None,
    cv: int = 5,
) -> Iterator[tuple[str, str, float, Comparison | None]]:
    """Score several taggers on the same folds, and give each one's gain over the one before.

    Parameters
    ----------
    taggers : dict
        By name, an estimator to clone, or a function of ``X, y, groups`` that gives a fitted one.
        Each is fitted on every fold, in the same order.
    X, y
        As for :meth:`~sklearn_senna.SennaTagger.fit`.
    groups : array-like of shape (n_sentences,), optional
        Sentences of one group stay in one fold, as do the repeats of a sentence.
    cv : int, default=5
        The number of folds.

    Yields
    ------
    name : str
        The tagger's, as soon as it has been scored.
    metric : {"f1", "accuracy"}
        What the score is.
    score : float
        Of all the folds' predictions together.
    gain : Comparison or None
        As :func:`~sklearn_senna.metrics.compare` gives. The first tagger has none.

    Examples
    --------
    >>> from sklearn_senna import RuleTagger
    >>> X, y = [["Tarn"], ["Oban"]], [["B-LOC"], ["B-LOC"]]
    >>> taggers = {"all": RuleTagger(terms={"LOC": ["Tarn", "Oban"]})}
    >>> list(compare_by_folds(taggers, X, y, cv=2))
    [('all', 'f1', 1.0, None)]
    """
    check_argument("cv", cv, whole(2))
    y = list(y)
    corpus = (SpanCorpus if may_hold_spans(y) else Corpus).checked(X, y, None, groups, "word")
    numbers = corpus.numbers if corpus.groups is None else corpus.groups
    numbers = with_repeats_together(numbers, corpus.tokens.texts())
    folds, before = balanced_folds(numbers, cv), None
    for name, tagger in taggers.items():
        predicted: list[Any] = list(corpus.tags)
        for fold in np.unique(folds):
            kept, held = corpus.subset(folds != fold), corpus.subset(folds == fold)
            if isinstance(tagger, BaseEstimator):
                model = clone(tagger).fit(kept.sentences, kept.tags)
            else:
                model = tagger(kept.sentences, kept.tags, kept.groups)
            for number, tags in zip(held.numbers, model.predict(held.sentences), strict=True):
                predicted[number] = tags
        tagset = finder_of(model, allows_plain=True).tagset
        unscored = unscored_labels(corpus.sentences) if tagset.scheme else ()
        true, after = (_without(unscored, tagset.standard(y)) for y in (corpus.tags, predicted))
        gain = before and compare(true, before, after, groups=numbers, random_state=0)
        yield name, "f1" if tagset.scheme else "accuracy", corpus.score_of(predicted, tagset), gain
        before = after
