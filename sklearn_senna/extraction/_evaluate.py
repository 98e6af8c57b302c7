"""Score a tagger as it is used: on raw texts, with spans in characters."""

from collections.abc import Iterable, Sequence
from typing import Any

from sklearn.base import BaseEstimator

from .._encoding.documents import check_texts
from .._finding.labelled import spans_of_texts
from .._utils.messages import warn
from ..exceptions import InputWarning
from ..metrics import span_classification_report
from ._extract import extract


def evaluate(
    estimator: BaseEstimator,
    texts: Iterable[str],
    spans: Iterable[Iterable[Sequence[Any]]],
    *,
    threshold: float | None = None,
    overlap: str = "likeliest",
) -> dict[str, dict[str, float]]:
    """Score what :func:`extract` finds in raw texts against their true spans.

    A span is right if its label and both its ends are. Unlike a tagger's ``score``, this counts
    the tokenizer's mistakes too.

    Parameters
    ----------
    estimator : fitted estimator
        As for :func:`extract`.
    texts : iterable of str
        The texts.
    spans : iterable of lists of (start, end, label)
        Each text's true spans, counted in characters with the end excluded. They may overlap, and
        an :class:`Entity` serves as one. White space at either end of a span is left out.
    threshold, overlap
        As for :func:`extract`.

    Returns
    -------
    dict
        What :func:`~sklearn_senna.metrics.span_classification_report` gives with
        ``output_dict=True``: a row for each label, and for ``"micro avg"`` and the other averages.

    Examples
    --------
    >>> from sklearn_senna import RuleTagger
    >>> rules = RuleTagger(terms={"LOC": ["Tarn"]})
    >>> evaluate(rules, ["From Tarn to Oslo."], [[(5, 9, "LOC"), (13, 17, "LOC")]])["LOC"]
    {'precision': 1.0, 'recall': 0.5, 'f1-score': 0.66..., 'support': 2}
    """
    texts = check_texts(texts, "texts")
    true: list[Any] = spans_of_texts(texts, spans, "spans")
    found = extract(estimator, texts, threshold=threshold, overlap=overlap)
    trimmed: list[Any] = spans_of_texts(texts, found, "what was found")
    true_labels, labels = (
        {span.label for spans in side for span in spans} for side in (true, trimmed)
    )
    if true_labels and labels and true_labels.isdisjoint(labels):
        problem = f"the tagger found {sorted(labels)}, and spans has only {sorted(true_labels)}."
        warn(InputWarning(problem, "If they mean the same, name them alike."))
    return span_classification_report(true, trimmed, output_dict=True, zero_division=0)
