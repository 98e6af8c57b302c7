"""Scores for tagged sentences: token accuracy, and precision, recall and F1 of whole spans."""

import warnings
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Set
from itertools import chain
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator
from sklearn.exceptions import UndefinedMetricWarning
from sklearn.metrics import make_scorer
from sklearn.utils.metadata_routing import MetadataRequest

from .._encoding.sentences import check_weights
from .._utils.types import Document, Labels, Sentences, Tags
from ..tags import Span, _checked_scheme, _strict_scheme, detect_scheme, tags_to_spans
from ..tags._span_lists import holds_spans, span_lists
from ._comparison import Comparison, compare
from ._curves import span_precision_recall_curve

__all__ = [
    "Comparison",
    "compare",
    "span_classification_report",
    "span_f1_score",
    "span_f1_scorer",
    "span_precision_recall_curve",
    "span_precision_score",
    "span_recall_score",
    "token_accuracy_score",
    "token_accuracy_scorer",
    "unscored_labels",
]

_AVERAGES = ("micro", "macro", "weighted")
# Each measure, with the kind of span whose absence leaves it undefined.
_MEASURES = {"precision": "predicted", "recall": "true", "f1-score": "true or predicted"}


def token_accuracy_score(
    y_true: Labels, y_pred: Labels, *, sample_weight: ArrayLike | None = None
) -> float:
    """Give the share of tokens whose tag is right.

    Parameters
    ----------
    y_true : iterable of sequences of tags
        The true tags, one sequence a sentence. A token whose tag is None is left out; where
        it is a set, any tag of the set is right.
    y_pred : iterable of sequences of tags
        The predicted tags.
    sample_weight : array-like of shape (n_sentences,), optional
        One weight a sentence, which each of its tokens takes.

    Returns
    -------
    float
        From 0 to 1.

    Examples
    --------
    >>> token_accuracy_score([["DET", "NOUN", "VERB"], ["X"]], [["DET", "NOUN", "NOUN"], ["X"]])
    0.75
    """
    true, predicted = _paired_sentences(y_true, y_pred)
    weights = check_weights(sample_weight, len(true)).tolist()
    right = total = 0.0
    for true_tags, predicted_tags, weight in zip(true, predicted, weights, strict=True):
        outcomes = [
            guess in tag if isinstance(tag, Set) else guess == tag
            for tag, guess in zip(true_tags, predicted_tags, strict=True)
            if tag is not None
        ]
        right += weight * sum(outcomes)
        total += weight * len(outcomes)
    if not total:
        raise ValueError("y_true has no labelled token with a weight above 0: nothing to score.")
    return float(right / total)


def span_precision_score(
    y_true: Labels,
    y_pred: Labels,
    *,
    average: str | None = "micro",
    strict: bool = False,
    scheme: str | None = None,
    ignore_labels: Collection[str] = (),
    sample_weight: ArrayLike | None = None,
    zero_division: str | float = "warn",
) -> Any:
    """Give the share of predicted spans that are true.

    Parameters
    ----------
    y_true, y_pred, average, strict, scheme, ignore_labels, sample_weight, zero_division
        As in :func:`span_f1_score`.

    Returns
    -------
    float, or ndarray with ``average=None``

    Examples
    --------
    >>> span_precision_score([["B-PER", "O", "O"]], [["B-PER", "O", "B-LOC"]])
    0.5
    """
    counts = _count_spans(y_true, y_pred, strict, scheme, ignore_labels, sample_weight)
    return _span_score(counts, "precision", average, zero_division)


def span_recall_score(
    y_true: Labels,
    y_pred: Labels,
    *,
    average: str | None = "micro",
    strict: bool = False,
    scheme: str | None = None,
    ignore_labels: Collection[str] = (),
    sample_weight: ArrayLike | None = None,
    zero_division: str | float = "warn",
) -> Any:
    """Give the share of true spans that are predicted.

    Parameters
    ----------
    y_true, y_pred, average, strict, scheme, ignore_labels, sample_weight, zero_division
        As in :func:`span_f1_score`.

    Returns
    -------
    float, or ndarray with ``average=None``

    Examples
    --------
    >>> span_recall_score([["B-PER", "O", "B-LOC"]], [["B-PER", "O", "O"]])
    0.5
    """
    counts = _count_spans(y_true, y_pred, strict, scheme, ignore_labels, sample_weight)
    return _span_score(counts, "recall", average, zero_division)


def span_f1_score(
    y_true: Labels,
    y_pred: Labels,
    *,
    average: str | None = "micro",
    strict: bool = False,
    scheme: str | None = None,
    ignore_labels: Collection[str] = (),
    sample_weight: ArrayLike | None = None,
    zero_division: str | float = "warn",
) -> Any:
    """Give the harmonic mean of span precision and recall.

    A predicted span is right if its start, its end and its label all are.

    Parameters
    ----------
    y_true, y_pred : iterable of sequences of str
        The true and the predicted tags, one sequence a sentence, in any span scheme. Either may
        instead hold a list of ``(start, end, label)`` a sentence, and those may overlap.
    average : {"micro", "macro", "weighted"} or None, default="micro"
        Pool all spans; take the mean over labels; or weigh that mean by each label's true
        spans. None gives each label's score, in the labels' sorted order.
    strict, scheme
        How tags are read, as in :func:`~sklearn_senna.tags.tags_to_spans`. Unless ``strict`` is
        true, ``I-X I-X`` matches ``B-X I-X``.
    ignore_labels : collection of str, default=()
        Labels, such as ``"MISC"``, whose spans are left out on both sides.
    sample_weight : array-like of shape (n_sentences,), optional
        One weight a sentence, which each of its spans takes.
    zero_division : {"warn", 0, 1}, default="warn"
        The score where there is no span to divide by. ``"warn"`` is 0 with a warning.

    Returns
    -------
    float, or ndarray with ``average=None``
        From 0 to 1.

    Examples
    --------
    >>> span_f1_score([["B-PER", "I-PER", "B-LOC"]], [["I-PER", "I-PER", "B-ORG"]])
    0.5
    >>> span_f1_score([["B-PER", "I-PER", "B-LOC"]], [["I-PER", "I-PER", "B-ORG"]], strict=True)
    0.0
    """
    counts = _count_spans(y_true, y_pred, strict, scheme, ignore_labels, sample_weight)
    return _span_score(counts, "f1-score", average, zero_division)


def span_classification_report(
    y_true: Labels,
    y_pred: Labels,
    *,
    digits: int = 2,
    output_dict: bool = False,
    strict: bool = False,
    scheme: str | None = None,
    ignore_labels: Collection[str] = (),
    sample_weight: ArrayLike | None = None,
    zero_division: str | float = "warn",
) -> Any:
    """Tabulate span precision, recall and F1 for each label and on average.

    :doc:`/guide/scoring` shows the table.

    Parameters
    ----------
    y_true, y_pred, strict, scheme, ignore_labels, sample_weight, zero_division
        As in :func:`span_f1_score`.
    digits : int, default=2
        The decimals to print.
    output_dict : bool, default=False
        Whether to return a dict of rows, unrounded, in place of text.

    Returns
    -------
    str or dict
        ``support`` counts true spans. Spans with no label are listed as ``_``.

    Examples
    --------
    >>> span_classification_report([["B-PER", "O"]], [["B-PER", "B-PER"]], output_dict=True)["PER"]
    {'precision': 0.5, 'recall': 1.0, 'f1-score': 0.66..., 'support': 1}
    """
    counts = _count_spans(y_true, y_pred, strict, scheme, ignore_labels, sample_weight)
    as_support = int if sample_weight is None else float
    by_label: dict[str, dict[str, float]] = {label or "_": {} for label in counts.labels}
    averages: dict[str, dict[str, float]] = {f"{average} avg": {} for average in _AVERAGES}
    rows = by_label | averages
    for measure in _MEASURES:
        scores = list(_span_score(counts, measure, None, zero_division))
        for average in _AVERAGES:
            # The label rows have already warned of whatever is undefined.
            fill = 0 if zero_division == "warn" and counts.labels else zero_division
            scores.append(_span_score(counts, measure, average, fill))
        for row, score in zip(rows.values(), scores, strict=True):
            row[measure] = float(score)
    supports = [*counts.true, *[counts.true.sum()] * len(averages)]
    for row, support in zip(rows.values(), supports, strict=True):
        row["support"] = as_support(support)
    return rows if output_dict else _format_report([by_label, averages], digits)


def unscored_labels(X: Iterable[Document]) -> tuple[str, ...]:
    """Name the span labels that a score on these samples leaves out.

    In semantic role labelling the predicate is given, so its own spans, ``V`` and the
    continuation ``C-V``, are no achievement.

    Parameters
    ----------
    X : iterable of sentences
        The samples that are tagged.

    Returns
    -------
    tuple of str
        For ``ignore_labels``: ``("V", "C-V")`` if a token has a ``"predicate"`` column, else
        nothing.

    Examples
    --------
    >>> unscored_labels([[{"word": "Go", "predicate": True}]]), unscored_labels([["Go"]])
    (('V', 'C-V'), ())
    """
    tokens = chain.from_iterable(sentence for sentence in X if not isinstance(sentence, str))
    if any(isinstance(token, Mapping) and "predicate" in token for token in tokens):
        return ("V", "C-V")
    return ()


class _SpanF1Scorer:
    """Score an estimator by micro-averaged span F1, leaving out :func:`unscored_labels`.

    Pass it as ``scoring=``, or call it with ``(estimator, X, y_true, sample_weight=None)``.

    Examples
    --------
    >>> class CapitalsAreNames:
    ...     def predict(self, X):
    ...         return [["B-PER" if word.istitle() else "O" for word in words] for words in X]
    >>> span_f1_scorer(CapitalsAreNames(), [["Orla", "left", "Oslo"]], [["B-PER", "O", "B-LOC"]])
    0.5
    """

    def __init__(self) -> None:
        # A scorer from make_scorer never sees X, so this one only holds the metadata requests.
        self._requests = make_scorer(span_f1_score)

    def __call__(
        self,
        estimator: BaseEstimator,
        X: Sentences,
        y_true: Labels,
        sample_weight: ArrayLike | None = None,
    ) -> float:
        return span_f1_score(
            y_true,
            estimator.predict(X),
            ignore_labels=unscored_labels(X),
            sample_weight=sample_weight,
        )

    def __repr__(self) -> str:
        return "span_f1_scorer"

    def set_score_request(self, *, sample_weight: bool | str | None) -> Self:
        """Say whether metadata routing passes ``sample_weight`` to this scorer."""
        self._requests.set_score_request(sample_weight=sample_weight)
        return self

    def get_metadata_routing(self) -> MetadataRequest:
        """Give the scorer's metadata requests."""
        return self._requests.get_metadata_routing()

    def _accept_sample_weight(self) -> bool:
        # A weighted search with several scorers calls this on each, and fails without it.
        return True


span_f1_scorer = _SpanF1Scorer()

#: Score an estimator by :func:`token_accuracy_score`; pass it as ``scoring=``.
token_accuracy_scorer = make_scorer(token_accuracy_score)


def _as_sentences(name: str, y: Labels) -> list[Tags]:
    if not isinstance(y, Iterable):
        raise ValueError(f"{name} needs one sequence of tags a sentence; got {y!r}.")
    sentences: list[Tags] = []
    for index, tags in enumerate(y):
        if isinstance(tags, str | Mapping) or not isinstance(tags, Iterable):
            raise ValueError(
                f"{name} needs one sequence of tags a sentence, but sentence {index} is {tags!r}. "
                "For a single sentence, pass [tags]."
            )
        sentences.append(list(tags))
    return sentences


def _paired_sentences(
    y_true: Labels, y_pred: Labels, may_be_spans: bool = False
) -> tuple[list[Tags], list[Tags]]:
    """Check that the true and the predicted labels match in shape, and give both as lists."""
    true, predicted = _as_sentences("y_true", y_true), _as_sentences("y_pred", y_pred)
    if len(true) != len(predicted):
        raise ValueError(
            f"y_true has {len(true)} sentences but y_pred has {len(predicted)}; they must match."
        )
    if holds_spans(true) or holds_spans(predicted):
        if not may_be_spans:
            raise ValueError("lists of spans have no token accuracy; use span_f1_score.")
        return true, predicted
    if may_be_spans and not (any(true) and any(predicted)):  # span lists, with no span in them
        return true, predicted
    for index, (true_tags, predicted_tags) in enumerate(zip(true, predicted, strict=True)):
        if len(true_tags) != len(predicted_tags):
            raise ValueError(
                f"sentence {index} has {len(true_tags)} tags in y_true but {len(predicted_tags)} "
                "in y_pred; they must match sentence by sentence."
            )
    return true, predicted


class _SpanCounts(NamedTuple):
    """Weighted numbers of spans; each array has one entry a label."""

    labels: list[str]
    true: NDArray[np.float64]
    predicted: NDArray[np.float64]
    right: NDArray[np.float64]


def _count_spans(
    y_true: Labels,
    y_pred: Labels,
    strict: bool,
    scheme: str | None,
    ignore_labels: Collection[str],
    sample_weight: ArrayLike | None,
) -> _SpanCounts:
    """Count the true, the predicted and the right spans of each label."""
    if isinstance(ignore_labels, str):
        raise ValueError(f"ignore_labels takes a list of labels; pass [{ignore_labels!r}].")
    ignored = set(ignore_labels)
    true, predicted = _paired_sentences(y_true, y_pred, may_be_spans=True)
    weights = check_weights(sample_weight, len(true)).tolist()
    true_tags, predicted_tags = ([] if holds_spans(y) else y for y in (true, predicted))
    scheme = _scheme_to_hold_to(true_tags, predicted_tags, strict, scheme)
    true_spans = _read_spans("y_true", true, scheme)
    predicted_spans = _read_spans("y_pred", predicted, scheme)

    totals: list[dict[str, float]] = [defaultdict(float) for _ in ("true", "predicted", "right")]
    for gold, guess, weight in zip(true_spans, predicted_spans, weights, strict=True):
        for total, spans in zip(totals, (gold, guess, gold & guess), strict=True):
            for span in spans:
                total[span.label] += weight
    # A sentence of weight 0 brings no label to a macro average.
    labels = sorted({label for total in totals for label in total if total[label]} - ignored)
    return _SpanCounts(
        labels, *(np.array([total[label] for label in labels], dtype=float) for total in totals)
    )


def _scheme_to_hold_to(
    true: list[Tags], predicted: list[Tags], strict: bool, scheme: str | None
) -> str | None:
    """Give the scheme of a strict reading, or None for conlleval's reading."""
    if scheme is not None:
        scheme = _checked_scheme(scheme)
        if strict or scheme == "IO":
            return scheme
        warnings.warn("scheme has no effect without strict=True.", stacklevel=4)
    elif detect_scheme([*true, *predicted]) == "IO":
        return "IO"
    if not strict:
        return None
    if detect_scheme(true) == "IOB1":
        warnings.warn(
            "y_true looks like IOB1, but strict=True holds it to IOB2, where a span that starts "
            "with I does not count. Pass scheme='IOB1', or scheme='IOB2' if that is meant.",
            stacklevel=4,
        )
    return _strict_scheme(chain(*true, *predicted))


def _read_spans(name: str, y: list[Tags], scheme: str | None) -> list[set[Span]]:
    """Give each sentence's spans. With a ``scheme``, tags are read strictly."""
    if holds_spans(y):
        return list(map(set, span_lists(y, name)))
    spans = []
    for index, tags in enumerate(y):
        try:
            spans.append(set(tags_to_spans(tags, strict=scheme is not None, scheme=scheme)))
        except ValueError as error:
            raise ValueError(f"{name}, sentence {index}: {error}") from None
    return spans


def _span_score(
    counts: _SpanCounts, measure: str, average: str | None, zero_division: str | float
) -> Any:
    """Give one of ``_MEASURES`` from the counts: an average, or an array by label."""
    if average is not None and average not in _AVERAGES:
        raise ValueError(f"average is {average!r}; choose one of {', '.join(_AVERAGES)} or None.")
    if zero_division != "warn" and zero_division not in (0, 1):
        raise ValueError(f"zero_division is {zero_division!r}; choose 'warn', 0 or 1.")
    right = counts.right
    out_of = {
        "precision": counts.predicted,
        "recall": counts.true,
        "f1-score": (counts.predicted + counts.true) / 2,
    }[measure]
    label_weights = counts.true if average == "weighted" else np.ones(len(counts.labels))
    # With no label to average over, the pooled counts still have an answer.
    if average == "micro" or (average is not None and not label_weights.any()):
        right, out_of = right.sum(keepdims=True), out_of.sum(keepdims=True)
        label_weights = np.ones(1)

    if zero_division == "warn" and (label_weights[out_of == 0] > 0).any():
        warnings.warn(
            f"{measure} is set to 0 where there is no {_MEASURES[measure]} span. "
            "Pass zero_division=0 or 1 to choose.",
            UndefinedMetricWarning,
            stacklevel=3,
        )
    scores = np.full(len(right), 1.0 if zero_division == 1 else 0.0)
    np.divide(right, out_of, out=scores, where=out_of > 0)
    return scores if average is None else float(np.average(scores, weights=label_weights))


def _format_report(sections: list[dict[str, dict[str, float]]], digits: int) -> str:
    """Lay the report's rows out as a table, with a blank line after each section."""
    width = max(len(name) for section in sections for name in section)
    lines = [" " * (width + 1) + "".join(f" {title:>9}" for title in [*_MEASURES, "support"]), ""]
    for section in sections:
        for name, row in section.items():
            scores = "".join(f" {row[measure]:>9.{digits}f}" for measure in _MEASURES)
            lines.append(f"{name:>{width}} {scores} {round(row['support'], digits):>9}")
        lines.append("")
    return "\n".join(lines)
