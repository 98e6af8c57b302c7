"""Score a tagger as it is used: on raw texts, with spans in characters."""

from collections.abc import Iterable, Sequence
from numbers import Integral
from typing import Any

from sklearn.base import BaseEstimator

from .._encoding.documents import check_texts
from .._encoding.sentences import is_sequence
from .._utils.messages import brief, counted, located
from ..metrics import span_classification_report
from ..tags import Span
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
    if not is_sequence(spans) or len(spans := list(spans)) != len(texts):
        raise ValueError(
            f"spans must hold one list for each text, and there are {counted(len(texts), 'text')}. "
            "A text with no span has []."
        )
    true = []
    for number, (text, text_spans) in enumerate(zip(texts, spans, strict=True)):
        with located(f"text {number} of spans"):
            if not is_sequence(text_spans):
                raise ValueError(f"{brief(text_spans)} is no list of spans.")
            true.append([_trimmed(text, span) for span in text_spans])
    by_text = extract(estimator, texts, threshold=threshold, overlap=overlap)
    found = [
        [_trimmed(text, entity) for entity in entities]
        for text, entities in zip(texts, by_text, strict=True)
    ]
    return span_classification_report(true, found, output_dict=True, zero_division=0)


def _trimmed(text: str, span: Sequence[Any]) -> Span:
    """Check a span of a text, and give it without white space at its ends."""
    fields = tuple(span)[:3] if is_sequence(span) else ()
    if len(fields) < 3 or not all(map(isinstance, fields, (Integral, Integral, str))):
        raise ValueError(f"{brief(span)} is no span; give a list of (start, end, label).")
    start, end, label = fields
    if not 0 <= start < end <= len(text):
        raise ValueError(
            f"the span {fields} does not fit {counted(len(text), 'character')}. A span needs "
            "0 <= start < end <= the text's length, with its end excluded."
        )
    if (covered := text[start:end]).isspace():
        return Span(start, end, label)
    return Span(end - len(covered.lstrip()), start + len(covered.rstrip()), label)
