"""What is worth a person's time: unlabelled sentences to label, and labels to look at again."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import BaseEstimator, clone
from sklearn.utils.parallel import Parallel, delayed

from .._composition import fitted_tagger, steps_and_tagger
from .._encoding.partial import comparable, is_open
from .._encoding.sentences import Tokens, check_tags
from .._encoding.tagset import TagSet
from .._params import check_argument, whole
from .._split import balanced_folds, numbered_groups, with_repeats_together
from .._tag_spelling import standard_tags
from .._types import Groups, Labels, Sentence, Sentences, Tag, Tags
from ._spans import past_tokenizer, quoted, spans_of


class Suspect(NamedTuple):
    """Tokens whose ``label`` a tagger that never saw them gives a low ``probability``.

    ``suggestion`` is the label that it prefers. Outside all spans the label is ``"O"``.

    Examples
    --------
    >>> Suspect(7, 2, 3, "Tarn", "PER", "LOC", 0.001).suggestion
    'LOC'
    """

    sentence: int
    start: int
    end: int
    text: str
    label: Tag
    suggestion: Tag
    probability: float


def _doubts(
    estimator: BaseEstimator, X: list[Sentence], y: list[Tags], is_held: np.ndarray, has_spans: bool
) -> list[Suspect]:
    held, kept = np.flatnonzero(is_held).tolist(), np.flatnonzero(~is_held).tolist()
    model = clone(estimator).fit([X[i] for i in kept], [y[i] for i in kept])
    tagger, sentences = fitted_tagger(model, "estimator"), [X[i] for i in held]
    scheme = tagger.tag_scheme_
    (classes,) = standard_tags([tagger.classes_.tolist()], scheme)
    of_class: list[Any] = [str(tag)[2:] if has_spans and tag != "O" else tag for tag in classes]
    places = {label: place for place, label in enumerate(dict.fromkeys(of_class))}
    labels, is_label = list(places), np.eye(len(places))[[places[label] for label in of_class]]

    def candidates(true: Tags, predicted: Tags) -> Iterator[tuple[int, int, Tag]]:
        filled = comparable(true, predicted, has_spans)[0] if has_spans else true
        for start, end, label in spans_of(filled, has_spans):
            if not all(map(is_open, true[start:end])):
                yield start, end, label
        if not has_spans:
            return
        for start, end, _ in spans_of(predicted, has_spans):
            if all(tag == "O" for tag in true[start:end]):
                yield start, end, "O"

    suspects = []
    answers = zip(held, model.predict(sentences), model.predict_proba(sentences), strict=True)
    for index, predicted, chances in answers:
        words = Tokens([X[index]], getattr(tagger, "word_column", "word")).words
        for start, end, label in candidates(*standard_tags([y[index], predicted], scheme)):
            by_label = chances[start:end].mean(axis=0) @ is_label
            if (best := labels[by_label.argmax()]) != label:
                chance = float(by_label[places[label]]) if label in places else 0.0
                text = quoted(words, start, end)
                suspects.append(Suspect(index, start, end, text, label, best, chance))
    return suspects


def suspect_labels(
    estimator: BaseEstimator,
    X: Sentences,
    y: Labels,
    *,
    cv: int = 5,
    groups: Groups | None = None,
    n_jobs: int | None = None,
) -> list[Suspect]:
    """Find likely mistakes in labelled data.

    Each sentence is tagged by a clone that was fitted without it. A true span is a suspect if
    another label is likelier over its tokens, and so is a span predicted where all tags are ``O``.

    Parameters
    ----------
    estimator : tagger
        Or a ``Pipeline`` that ends in one. It is cloned and fitted ``cv`` times.
    X, y
        Sentences and their tags, as for :meth:`~sklearn_senna.SennaTagger.fit`.
    cv : int, default=5
        The number of folds.
    groups : array-like of shape (n_sentences,), optional
        Sentences of one group stay in one fold. That finds mistakes repeated through a document,
        and fewer single slips.
    n_jobs : int, optional
        How many folds are fitted at once.

    Returns
    -------
    list of Suspect
        The least probable label first.

    Examples
    --------
    >>> from sklearn_senna import SennaTagger
    >>> X, y = [["in", "Tarn", letter] for letter in "abcdefghijkl"], [["O", "B-LOC", "O"]] * 12
    >>> y[5] = ["O", "B-PER", "O"]
    >>> suspect_labels(SennaTagger(random_state=0), X, y, cv=2)[0]
    Suspect(sentence=5, start=1, end=2, text='Tarn', label='PER', suggestion='LOC', probability=0.0)
    """
    check_argument("cv", cv, whole(2))
    estimator, X = past_tokenizer(estimator, X)
    tagger = steps_and_tagger(estimator)[1]
    y, tokens = check_tags(y, X), Tokens(X, getattr(tagger, "word_column", "word"))
    has_spans = TagSet.learn(y, getattr(tagger, "tag_scheme", "auto")).scheme is not None
    # Neighbours are dealt to different folds: how they label the same name is the best evidence.
    dealt = np.arange(len(X)) % cv * len(X) + np.arange(len(X))
    groups = dealt if groups is None else numbered_groups(groups, len(X))
    texts = tokens.texts() if any(tokens.words) else range(len(X))
    folds = balanced_folds(with_repeats_together(groups, texts), cv)
    found = Parallel(n_jobs)(
        delayed(_doubts)(estimator, X, y, folds == fold, has_spans) for fold in np.unique(folds)
    )
    return sorted((one for part in found for one in part), key=lambda s: (s.probability, s[:2]))


def rank_by_uncertainty(
    estimator: BaseEstimator, X: Sentences, *, per_token: bool = False
) -> np.ndarray:
    """Order unlabelled sentences by how unsure a tagger is of its best path.

    Parameters
    ----------
    estimator : fitted SennaTagger
        Or a ``Pipeline`` or search that ends in one.
    X : sequence of sentences
        The sentences to choose from.
    per_token : bool, default=False
        Whether to divide the log probability by the length. Long sentences are otherwise
        favoured: they teach more each, but take longer to label.

    Returns
    -------
    ndarray of int, shape (n_sentences,)
        Positions in ``X``, the least sure first. Repeats of a sentence go last.

    Examples
    --------
    >>> from sklearn_senna import SennaTagger
    >>> tagger = SennaTagger(random_state=0).fit([["Tarn", "won"]] * 20, [["B-ORG", "O"]] * 20)
    >>> rank_by_uncertainty(tagger, [["Tarn", "won"], ["7", "?", "é"]]).tolist()
    [1, 0]
    """
    if not hasattr(tagger := fitted_tagger(estimator, "estimator"), "score_samples"):
        raise ValueError(f"{type(tagger).__name__} gives no path's probability; use SennaTagger.")
    estimator, X = past_tokenizer(estimator, X)
    sureness = estimator.score_samples(X)
    if per_token:
        sureness = sureness / [max(len(sentence), 1) for sentence in X]
    texts = numbered_groups(Tokens(X, tagger.word_column).texts(), len(X))
    order = np.argsort(sureness, kind="stable")
    is_repeat = np.ones(len(X), bool)
    is_repeat[np.unique(texts[order], return_index=True)[1]] = False
    has_words = bool(tagger._fitted_runtime().encoder.spelling_inputs)
    return order[np.argsort(is_repeat & has_words, kind="stable")]
