"""A tagger's errors, by kind and by whether it had seen the words."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, compress
from typing import Any, NamedTuple

from sklearn.base import BaseEstimator

from .._encoding.inputs import UNKNOWN
from .._encoding.sentences import Tokens
from .._encoding.word_features import Spellings
from .._finding import Finder, finder_of
from .._utils.types import Labels, Sentences
from ..classification._answers import class_answers, classifies
from ..metrics import unscored_labels
from ..tagging._fitting.corpus import corpus_type
from ..tags import Span
from ._classes import ClassErrorReport, class_errors, texts_of, true_labels
from ._spans import (
    CONTEXT_WORDS,
    Placed,
    checked_ids,
    in_context,
    paired_spans,
    past_tokenizer,
    quoted,
)

KINDS = ("correct", "wrong type", "wrong boundary", "missed", "spurious")
_N_EXAMPLES = 3
_CONTEXT_CHARACTERS = 200  # on either side of a span, in which the words around it are looked for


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
        for kind, counts in self.counts.items():
            examples = Counter(error.text for error in self.errors if error.kind == kind)
            commonest = ", ".join(repr(text[:30]) for text, _ in examples.most_common(_N_EXAMPLES))
            numbers = f"{counts['seen']:>8}{counts['unseen']:>8}{sum(counts.values()):>8}"
            lines.append(f"{kind:17}{numbers}  {commonest}".rstrip())
        return "\n".join(lines)


def _outcomes(true: list[Span], found: list[Span]) -> Iterator[tuple[str, Any, Any]]:
    """Give (kind, true span, best-fitting found span) for each true span, then the spurious."""
    exact = set(true) & set(found)
    others = [span for span in found if span not in exact]
    covering = defaultdict(list)
    for span in others:
        for position in range(span.start, span.end):
            covering[position].append(span)
    touched = set()
    for span in true:
        if span in exact:
            yield "correct", span, span
            continue
        overlaps = Counter(chain.from_iterable(covering[i] for i in range(span.start, span.end)))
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
        Sentences and their true tags or spans, as for :meth:`~sklearn_senna.SennaTagger.fit`; or a
        classifier's samples and labels.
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
        answers = class_answers(estimator, X)
        return class_errors(answers, texts_of(X), true_labels(answers, y), ids)
    finder = finder_of(estimator, allows_plain=True)
    X = past_tokenizer(estimator, X)[1]
    y = corpus_type(y, finder.scheme).checked_labels(y, X)
    predicted = finder.predict(finder.batch_of_sentences(X))
    pairs = paired_spans(y, predicted, finder.scheme, unscored_labels(X))
    return sorted_errors(finder, X, pairs, checked_ids(ids, len(X)))


def sorted_errors(
    finder: Finder,
    samples: Sequence[Any],
    pairs: Iterable[tuple[list[Span], list[Span]]],
    ids: Sequence[Hashable],
) -> ErrorReport:
    """Build the report from each sentence's or raw text's pair of (true spans, found spans)."""
    if samples and not isinstance(samples[0], str):
        tokens = Tokens(samples, finder.word_column)
        samples = tokens.by_sentence(tokens.words)
    outcomes = [
        (index, kind, true, found, _words_around(finder, samples[index], true or found))
        for index, sides in enumerate(pairs)
        for kind, true, found in _outcomes(*sides)
    ]
    known = _known_words(finder, list({word for *_, around in outcomes for word in around[1]}))
    report = ErrorReport({kind: {"seen": 0, "unseen": 0} for kind in KINDS}, [])
    for index, kind, true, found, around in outcomes:
        is_seen = known.issuperset(around[1])
        report.counts[kind]["seen" if is_seen else "unseen"] += 1
        if kind != "correct":
            error = SpanError(index, kind, quoted(around[1]), true, found, is_seen)
            report.errors.append(error._placed(ids[index], in_context(*around)))
    return report


def _words_around(finder: Finder, sample: Any, span: Span) -> Sequence[Any]:
    """Give the words before a span, its own and those after it, in a sentence or a raw text."""
    start, end, _ = span
    reach = _CONTEXT_CHARACTERS if isinstance(sample, str) else CONTEXT_WORDS
    parts = [sample[max(start - reach, 0) : start], sample[start:end], sample[end : end + reach]]
    return finder.tokenizer.transform(parts) if isinstance(sample, str) else parts


def _known_words(finder: Finder, words: list[str | None]) -> set[str | None]:
    """Give those of the words that the tagger's training had, in any case."""
    encoder = finder.encoder
    if not (words and encoder and encoder.spelling_inputs):
        return set()
    spellings = Spellings(encoder.as_seen(words)).strings("word")
    return set(compress(words, encoder.spelling_inputs[0].encode(spellings) > UNKNOWN))
