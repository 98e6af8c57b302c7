"""A tagger's errors, by kind and by whether it had seen the words."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any, NamedTuple

from sklearn.base import BaseEstimator

from .._encoding.documents import check_texts
from .._encoding.inputs import UNKNOWN
from .._encoding.sentences import Tokens, is_sequence
from .._encoding.word_features import Spellings
from .._finding import BEST_PATH, Finder, Wanted, finder_of
from .._finding.batch import BATCH_CHARACTERS
from .._finding.spans import ScoredSpans
from .._utils.streams import answer_stream
from .._utils.types import Labels, Sentence, Sentences
from ..classification._answers import classifies
from ..metrics import unscored_labels
from ..tagging._fitting.corpus import corpus_type
from ..tags import Span
from ..tags._span_lists import span_lists
from ._classes import ClassErrorReport, class_errors
from ._spans import Placed, checked_ids, in_context, paired_spans, past_tokenizer, quoted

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


class _Outcome(NamedTuple):
    kind: str
    true: Span | None
    predicted: Span | None

    @property
    def span(self) -> Any:
        return self.true or self.predicted


def _outcomes(true: list[Span], found: list[Span]) -> Iterator[_Outcome]:
    """Pair each true span with the found one that fits it best, then give the found ones left."""
    exact = set(true) & set(found)
    others = [span for span in found if span not in exact]
    covering = defaultdict(list)
    for span in others:
        for position in range(span.start, span.end):
            covering[position].append(span)
    touched = set()
    for span in true:
        if span in exact:
            yield _Outcome("correct", span, span)
            continue
        overlaps = Counter(chain.from_iterable(covering[i] for i in range(span.start, span.end)))
        touched |= set(overlaps)
        same_ends = next((other for other in overlaps if other[:2] == span[:2]), None)
        if same_ends is not None:
            yield _Outcome("wrong type", span, same_ends)
        else:
            guess = max(overlaps, key=overlaps.__getitem__, default=None)
            yield _Outcome("missed" if guess is None else "wrong boundary", span, guess)
    yield from (_Outcome("spurious", None, span) for span in others if span not in touched)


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
        Sentences and their true tags or spans, as for :meth:`~sklearn_senna.SennaTagger.fit`; raw
        texts and their ``(start, end, label)`` in characters, as the errors then are too; or a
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
    >>> error_report(tagger, ["Tarn won"], [[(0, 4, "LOC")]]).errors[0].context
    '[Tarn] won'
    """
    if classifies(estimator):
        return class_errors(estimator, X, y, ids)
    finder = finder_of(estimator, allows_plain=True)
    if is_sequence(X) and is_sequence(y) and _are_raw(X := list(X), y := list(y)):
        texts = check_texts(X)  # type: ignore[arg-type]
        true = span_lists([[span[:3] for span in spans] for spans in y], "y", texts)  # type: ignore[index]
        scored = found_in_texts(finder_of(estimator), texts, BEST_PATH)
        found = [[span for span, _ in pairs] for pairs in scored]
        return errors_in_texts(finder, texts, true, found, checked_ids(ids, len(texts)))
    X = past_tokenizer(estimator, X)[1]
    y = corpus_type(y, finder.scheme).checked_labels(y, X)
    predicted = finder.predict(finder.batch_of_sentences(X))
    return errors_in_sentences(finder, X, y, predicted, checked_ids(ids, len(X)))


def _are_raw(X: list[Any], y: list[Any]) -> bool:
    """Tell texts with spans in characters. A ``Span`` counts tokens, and a tag is no tuple."""
    if not X or not all(isinstance(text, str) for text in X) or not all(map(is_sequence, y)):
        return False
    spans = chain.from_iterable(y)
    return all(isinstance(span, tuple | list) and not isinstance(span, Span) for span in spans)


def _are_known(finder: Finder, words: Sequence[str | None]) -> list[bool]:
    """Tell, for each word, whether the tagger's training had it in any case."""
    encoder = finder.encoder
    if not (words and encoder and encoder.spelling_inputs):
        return [False] * len(words)
    spellings = Spellings(encoder.as_seen(words)).strings("word")
    return (encoder.spelling_inputs[0].encode(spellings) > UNKNOWN).tolist()


def _empty_report() -> ErrorReport:
    return ErrorReport({kind: {"seen": 0, "unseen": 0} for kind in KINDS}, [])


def errors_in_sentences(
    finder: Finder, X: list[Sentence], y: Labels, predicted: Labels, ids: Sequence[Hashable]
) -> ErrorReport:
    """Sort the differences between true and predicted tags, or spans of tokens."""
    tokens, report = Tokens(X, finder.word_column), _empty_report()
    known = tokens.by_sentence(_are_known(finder, tokens.words))
    sentences = tokens.by_sentence(tokens.words)
    for index, sides in enumerate(paired_spans(y, predicted, finder.scheme, unscored_labels(X))):
        for outcome in _outcomes(*sides):
            start, end, _ = outcome.span
            is_seen = all(known[index][start:end])
            _add(report, outcome, index, ids[index], is_seen, sentences[index], start, end)
    return report


def found_in_texts(finder: Finder, texts: list[str], wanted: Wanted) -> list[ScoredSpans]:
    """Give each text's spans in characters, with their probabilities."""

    def search(some_texts: list[str], first: int) -> list[ScoredSpans]:
        batch = finder.batch_of_texts(some_texts, first)
        by_text = batch.entities(finder.find(batch, wanted))
        return [[(Span(*e[:3]), e.probability) for e in entities] for entities in by_text]

    return list(answer_stream(texts, BATCH_CHARACTERS, search, finder.n_jobs))


def errors_in_texts(
    finder: Finder,
    texts: list[str],
    true: list[list[Span]],
    found: list[list[Span]],
    ids: Sequence[Hashable],
) -> ErrorReport:
    """Sort the differences between true and found spans of characters."""
    report = _empty_report()
    for index, (text, *sides) in enumerate(zip(texts, true, found, strict=True)):
        for outcome in _outcomes(*sides):
            start, end, _ = outcome.span
            reach = 0 if outcome.kind == "correct" else _CONTEXT_CHARACTERS
            parts = text[max(start - reach, 0) : start], text[start:end], text[end : end + reach]
            before, words, after = finder.tokenizer.transform(parts)
            is_seen, first = all(_are_known(finder, words)), len(before)
            around = [*before, *words, *after]
            _add(report, outcome, index, ids[index], is_seen, around, first, first + len(words))
    return report


def _add(
    report: ErrorReport,
    outcome: _Outcome,
    index: int,
    id: Hashable,
    is_seen: bool,
    words: Sequence[str | None],
    start: int,
    end: int,
) -> None:
    """Count an outcome whose span covers ``words[start:end]``, and list it if it is an error."""
    report.counts[outcome.kind]["seen" if is_seen else "unseen"] += 1
    if outcome.kind != "correct":
        kind, true, predicted = outcome
        error = SpanError(index, kind, quoted(words, start, end), true, predicted, is_seen)
        report.errors.append(error._placed(id, in_context(words, start, end)))
