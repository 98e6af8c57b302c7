"""What is worth a person's time: unlabelled sentences to label, and labels to look at again."""

from collections.abc import Hashable, Iterable, Iterator
from functools import partial
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import BaseEstimator, clone
from sklearn.utils import _safe_indexing
from sklearn.utils.parallel import Parallel, delayed

from .._encoding.documents import check_texts
from .._encoding.groups import balanced_folds, numbered_groups, with_repeats_together
from .._encoding.partial import comparable, is_open
from .._encoding.sentences import Tokens, check_tags, is_sequence
from .._encoding.tagset import TagSet
from .._encoding.targets import check_labels
from .._estimators.composition import fitted_tagger, steps_and_tagger
from .._finding import Batch, finder_of
from .._finding.batch import BATCH_CHARACTERS
from .._utils.parameters import check_argument, whole
from .._utils.streams import answer_stream
from .._utils.types import Document, Groups, Labels, Sentence, Sentences, Tag, Tags
from ..classification._answers import class_answers, classifies
from ..tags._spelling import standard_tags
from ._classes import hashable, texts_of, true_labels
from ._spans import Placed, checked_ids, in_context, past_tokenizer, quoted, spans_of


class _Suspect(NamedTuple):
    sentence: int
    start: int
    end: int
    text: str
    label: Any
    suggestion: Any
    probability: float


class Suspect(_Suspect, Placed):
    """Tokens whose ``label`` a model that never saw them gives a low ``probability``.

    ``suggestion`` is the label that it prefers. Outside all spans the label is ``"O"``. For a
    classifier it is a whole text. Beside its fields, it has its record's ``id``, and as
    ``context`` the words around it.

    Examples
    --------
    >>> Suspect(7, 2, 3, "Tarn", "PER", "LOC", 0.001).suggestion
    'LOC'
    """


def _tag_doubts(
    estimator: BaseEstimator, X: list[Sentence], y: list[Tags], is_held: np.ndarray, has_spans: bool
) -> list[Suspect]:
    """Fit a clone without the held sentences, and list their labels that it disagrees with."""
    held, kept = np.flatnonzero(is_held).tolist(), np.flatnonzero(~is_held).tolist()
    model = clone(estimator).fit([X[i] for i in kept], [y[i] for i in kept])
    tagger, sentences = fitted_tagger(model, "estimator"), [X[i] for i in held]
    scheme = tagger.tag_scheme_
    (classes,) = standard_tags([tagger.classes_.tolist()], scheme)
    of_class: list[Any] = [str(tag)[2:] if has_spans and tag != "O" else tag for tag in classes]
    # ``is_label`` is (n_tags, n_labels): it sums the probabilities of B-PER, I-PER, ... into PER's.
    places = {label: place for place, label in enumerate(dict.fromkeys(of_class))}
    labels, is_label = list(places), np.eye(len(places))[[places[label] for label in of_class]]

    def candidates(true: Tags, predicted: Tags) -> Iterator[tuple[int, int, Tag]]:
        """Give the spans to check: the labelled ones, and as "O" those predicted on all-O tags."""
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
    for index, predicted, marginals in answers:
        words = Tokens([X[index]], getattr(tagger, "word_column", "word")).words
        for start, end, label in candidates(*standard_tags([y[index], predicted], scheme)):
            by_label = marginals[start:end].mean(axis=0) @ is_label
            if (best := labels[by_label.argmax()]) != label:
                probability = float(by_label[places[label]]) if label in places else 0.0
                parts = words[:start], words[start:end], words[end:]
                suspect = Suspect(index, start, end, quoted(parts[1]), label, best, probability)
                suspects.append(suspect._placed(None, in_context(*parts)))
    return suspects


def _class_doubts(estimator: BaseEstimator, X: Any, y: Any, is_held: np.ndarray) -> list[Suspect]:
    """Fit a clone without the held samples, and list those of them that it gets wrong."""
    held, kept = np.flatnonzero(is_held), np.flatnonzero(~is_held)
    model = clone(estimator).fit(_safe_indexing(X, kept), _safe_indexing(y, kept))
    answers = class_answers(model, samples := _safe_indexing(X, held))
    labels = true_labels(answers, _safe_indexing(y, held)), hashable(answers.labels)
    rows = zip(held.tolist(), texts_of(samples), *labels, answers.probabilities, strict=True)
    suspects = []
    for index, text, label, guess, probabilities in rows:
        if label != guess:
            names = label if isinstance(label, tuple) else (label,)
            is_given = np.array([name in names for name in answers.classes])
            agreeing = (
                np.where(is_given, probabilities, 1 - probabilities).min()
                if answers.is_multilabel
                else probabilities @ is_given
            )
            suspect = Suspect(index, 0, len(text), text, label, guess, float(agreeing))
            suspects.append(suspect._placed(None, text))
    return suspects


def suspect_labels(
    estimator: BaseEstimator,
    X: Sentences,
    y: Labels,
    *,
    cv: int = 5,
    groups: Groups | None = None,
    n_jobs: int | None = None,
    ids: Iterable[Hashable] | None = None,
) -> list[Suspect]:
    """Find likely mistakes in labelled data.

    Each sentence is tagged by a clone that was fitted without it. A true span is a suspect if
    another label is likelier over its tokens, and so is a span predicted where all tags are ``O``.

    Parameters
    ----------
    estimator : tagger or classifier
        Or a ``Pipeline`` that ends in one. It is cloned and fitted ``cv`` times.
    X, y
        Sentences and their tags, as for :meth:`~sklearn_senna.SennaTagger.fit`; or a
        classifier's samples and labels.
    cv : int, default=5
        The number of folds.
    groups : array-like of shape (n_sentences,), optional
        Sentences of one group stay in one fold. That finds mistakes repeated through a document,
        and fewer single slips.
    n_jobs : int, optional
        How many folds are fitted at once.
    ids : iterable, optional
        The id of each sentence's record, as a reader gives with ``return_ids=True``.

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
    texts: list[Any]
    if classifies(estimator):
        texts, doubts = texts_of(X), _class_doubts
        check_labels(y, len(texts))
        rows = np.asarray(y.toarray() if hasattr(y, "toarray") else y).tolist()
        ranks = np.argsort(list(map(str, rows)), kind="stable").argsort()
        has_words = any(texts)
    else:
        estimator, X = past_tokenizer(estimator, X)
        tagger = steps_and_tagger(estimator)[1]
        y, tokens = check_tags(y, X), Tokens(X, getattr(tagger, "word_column", "word"))
        scheme = TagSet.learn(y, getattr(tagger, "tag_scheme", "auto")).scheme
        texts, doubts = list(tokens.texts()), partial(_tag_doubts, has_spans=scheme is not None)
        ranks, has_words = np.arange(len(X)), any(tokens.words)
    names, size = checked_ids(ids, len(texts)), len(texts)
    # Without groups, deal the samples to the folds in turn: sentences in order, a classifier's by
    # class. Neighbours are the best evidence on each other, so they should be in different folds.
    numbers = ranks % cv * size + ranks if groups is None else numbered_groups(groups, size)
    folds = balanced_folds(with_repeats_together(numbers, texts if has_words else range(size)), cv)
    found = Parallel(n_jobs)(
        delayed(doubts)(estimator, X, y, folds == fold) for fold in np.unique(folds)
    )
    suspects = sorted(chain.from_iterable(found), key=lambda s: (s.probability, s[:2]))
    return [suspect._placed(names[suspect.sentence], suspect.context) for suspect in suspects]


def rank_by_uncertainty(
    estimator: BaseEstimator, X: Iterable[Document], *, per_token: bool = False
) -> np.ndarray:
    """Order unlabelled sentences or texts by how unsure a model is of its whole answer.

    Parameters
    ----------
    estimator : fitted tagger or classifier
        Or a ``Pipeline`` or search that ends in one.
    X : sequence of sentences, or of str
        The sentences or raw texts to choose from; or a classifier's samples.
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
    if isinstance(X, Iterator):
        X = list(X)
    if classifies(estimator):
        texts = texts_of(X)
        confidence = class_answers(estimator, X).confidence
        return _least_first(confidence, texts if any(texts) else range(len(texts)))
    finder = finder_of(estimator, allows_plain=True)

    def confidence_of(batch: Batch) -> np.ndarray:
        lengths = np.maximum(np.diff(batch.token_offsets), 1)
        return finder.confidence(batch) / (lengths if per_token else 1)

    if is_sequence(X) and any(isinstance(document, str) for document in X):
        texts = check_texts(X)  # type: ignore[arg-type]
        answers = answer_stream(
            texts, BATCH_CHARACTERS, lambda *given: confidence_of(finder.batch_of_texts(*given))
        )
        return _least_first(np.array(list(answers)), texts)
    batch = finder.batch_of_sentences(X)
    keys = batch.tokens.texts() if any(batch.tokens.words) else range(len(batch.sentences))
    return _least_first(confidence_of(batch), keys)


def _least_first(confidence: np.ndarray, texts: Iterable[Hashable]) -> np.ndarray:
    """Order positions by rising confidence, with the repeats of a text last."""
    numbers, order = numbered_groups(texts, len(confidence)), np.argsort(confidence, kind="stable")
    is_repeat = np.ones(len(confidence), bool)
    is_repeat[np.unique(numbers[order], return_index=True)[1]] = False
    return order[np.argsort(is_repeat, kind="stable")]
