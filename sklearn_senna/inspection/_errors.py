"""A tagger's errors, by kind and by whether it had seen the words."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from sklearn.base import BaseEstimator

from .._encoding.inputs import UNKNOWN
from .._encoding.sentences import Tokens
from .._encoding.word_features import Spellings
from .._finding import Finder, finder_of
from .._utils.types import Labels, Sentence, Sentences
from ..classification._answers import classifies
from ..metrics import unscored_labels
from ..tagging._fitting.corpus import corpus_type
from ..tags import Span
from ._classes import ClassErrorReport, class_errors
from ._spans import Placed, checked_ids, in_context, paired_spans, past_tokenizer, quoted

KINDS = ("correct", "wrong type", "wrong boundary", "missed", "spurious")
_N_EXAMPLES = 3


class _SpanError(NamedTuple):
    sentence: int
    kind: str
    text: str
    true: Span | None
    predicted: Span | None
    is_seen: bool


class SpanError(_SpanError, Placed):
    """One error. A missed span has no ``predicted``, and a spurious one no ``true``.

    Beside its fields, it has its record's ``id``, and as ``context`` the words around it.

    Examples
    --------
    >>> SpanError(7, "missed", "Tarn", Span(2, 3, "LOC"), None, False).true.label
    'LOC'
    """


@dataclass(repr=False)
class ErrorReport:
    """What ``error_report`` found. It prints as a table with examples.

    Attributes
    ----------
    counts : dict
        ``counts[kind]["seen"]`` and ``["unseen"]``, for ``"correct"`` and each kind of error.
    errors : list of SpanError
        Every error, in the order of the sentences; ``pandas.DataFrame`` takes it.

    Examples
    --------
    >>> ErrorReport({"missed": {"seen": 1, "unseen": 4}}, [])
                         seen  unseen     all
    missed                  1       4       5
    """

    counts: dict[str, dict[str, int]]
    errors: list[SpanError]

    def __repr__(self) -> str:
        lines = [f"{'':17}{'seen':>8}{'unseen':>8}{'all':>8}"]
        for kind, own in self.counts.items():
            examples = Counter(error.text for error in self.errors if error.kind == kind)
            commonest = ", ".join(repr(text[:30]) for text, _ in examples.most_common(_N_EXAMPLES))
            numbers = f"{own['seen']:>8}{own['unseen']:>8}{sum(own.values()):>8}"
            lines.append(f"{kind:17}{numbers}  {commonest}".rstrip())
        return "\n".join(lines)


def _outcomes(
    gold: list[Span], found: list[Span]
) -> Iterator[tuple[str, Span | None, Span | None]]:
    exact = set(gold) & set(found)
    others = [span for span in found if span not in exact]
    covering = defaultdict(list)
    for span in others:
        for at in range(span.start, span.end):
            covering[at].append(span)
    touched = set()
    for span in gold:
        if span in exact:
            yield "correct", span, span
            continue
        overlaps = Counter(other for at in range(span.start, span.end) for other in covering[at])
        touched |= set(overlaps)
        same_ends = next((other for other in overlaps if other[:2] == span[:2]), None)
        if same_ends is not None:
            yield "wrong type", span, same_ends
        else:
            guess = max(overlaps, key=overlaps.__getitem__, default=None)
            yield "missed" if guess is None else "wrong boundary", span, guess
    yield from (("spurious", None, span) for span in others if span not in touched)


def error_report(
    estimator: BaseEstimator, X: Sentences, y: Labels, *, ids: Iterable[Hashable] | None = None
) -> ErrorReport | ClassErrorReport:
    """Sort a tagger's errors by kind, and by whether its training had the words.

    A true span is correct, of the wrong type, overlapped by a span with the wrong boundary, or
    missed. Any other predicted span is spurious. A span is seen if training had all its words, in
    any case. With plain tags, each token is a span. A classifier's errors are sorted by their true
    and predicted classes.

    Parameters
    ----------
    estimator : fitted tagger or classifier
        Or a ``Pipeline`` or search that ends in one.
    X, y
        Sentences and their true tags or spans, as for :meth:`~sklearn_senna.SennaTagger.fit`; or
        a classifier's samples and labels.
    ids : iterable, optional
        The id of each sentence's record, as a reader gives with ``return_ids=True``.

    Returns
    -------
    ErrorReport or ClassErrorReport

    Examples
    --------
    >>> from sklearn_senna import SennaTagger
    >>> tagger = SennaTagger(random_state=0).fit([["Tarn", "won"]] * 20, [["B-ORG", "O"]] * 20)
    >>> error_report(tagger, [["Tarn", "won"]], [["B-LOC", "O"]]).counts["wrong type"]
    {'seen': 1, 'unseen': 0}
    """
    if classifies(estimator):
        return class_errors(estimator, X, y, ids)
    finder = finder_of(estimator, allows_plain=True)
    X = past_tokenizer(estimator, X)[1]
    y = corpus_type(y, finder.scheme).checked_labels(y, X)
    predicted = finder.predict(finder.batch_of_sentences(X))
    return sorted_errors(finder, X, y, predicted, checked_ids(ids, len(X)))


def sorted_errors(
    finder: Finder, X: list[Sentence], y: Labels, predicted: Labels, ids: Sequence[Hashable]
) -> ErrorReport:
    encoder, tokens = finder.encoder, Tokens(X, finder.word_column)
    known = [False] * len(tokens)
    if encoder and encoder.spelling_inputs:
        words = Spellings(encoder.as_seen(tokens.words)).strings("word")
        known = (encoder.spelling_inputs[0].encode(words) > UNKNOWN).tolist()
    report = ErrorReport({kind: {"seen": 0, "unseen": 0} for kind in KINDS}, [])
    by_sentence = tokens.by_sentence(tokens.words)
    pairs = paired_spans(y, predicted, finder.scheme, unscored_labels(X))
    for index, (first, pair) in enumerate(zip(tokens.offsets, pairs, strict=False)):
        for kind, true, guess in _outcomes(*pair):
            span = true or guess
            assert span is not None
            start, end = first + span.start, first + span.end
            is_seen = all(known[start:end])
            report.counts[kind]["seen" if is_seen else "unseen"] += 1
            if kind != "correct":
                text = quoted(tokens.words, start, end)
                error = SpanError(index, kind, text, true, guess, is_seen)
                context = in_context(by_sentence[index], span.start, span.end)
                report.errors.append(error._placed(ids[index], context))
    return report
