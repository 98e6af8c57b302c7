"""Score a model on labelled files."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.metrics import accuracy_score, classification_report

from .._estimators.composition import steps_and_tagger
from .._finding import Finder, Wanted, checked_wanted, finders_by_task
from .._utils.messages import counted, warn
from .._utils.types import FilePath, Groups, Seed, State
from ..classification._answers import class_answers, classifies
from ..exceptions import Argument, InputError, InputWarning
from ..io import LabelledData, read_labelled
from ..metrics import (
    Comparison,
    compare,
    span_classification_report,
    span_f1_score,
    unscored_labels,
)
from ..tagging._fitting.corpus import corpus_type
from ..tags import Span
from ..tags._span_lists import SPANS, span_lists
from ..tags._spelling import span_labels, tag_counts
from ..text._tokenizer import GivenTokenizer, as_tokenizer
from ._classes import ClassErrorReport, sorted_class_errors
from ._errors import ErrorReport, errors_in_sentences, errors_in_texts, found_in_texts

_N_BINS = 10
# Of sentences that training had. An honest test set repeats a few short ones.
_SUSPECT_SHARE = 0.1
_MOST_LISTED = 20


@dataclass(repr=False)
class ScoreReport:
    """What :func:`score_files` measured. It prints as ``senna evaluate`` does.

    Attributes
    ----------
    metric : {"f1", "accuracy"}
        What ``score`` is.
    score : float
        The micro-averaged F1 of spans, or the accuracy of tags or classes.
    sizes : dict
        How many ``"sentences"``, ``"tokens"`` and raw ``"texts"`` were scored.
    labels : dict or None
        Each label's precision, recall and F1, where there are fully labelled spans or classes.
    calibration_error : float or None
        How far the found spans' probabilities are from the share of them that is right: the mean
        gap over ten bins of probability, each weighted by its spans.
    errors : ErrorReport or ClassErrorReport
        As :func:`error_report` gives.

    Examples
    --------
    >>> score_files(second, "test.txt").compare(score_files(first, "test.txt"))  # doctest: +SKIP
    Comparison(difference=0.02, low=0.01, high=0.03)
    """

    metric: str
    score: float
    sizes: dict[str, int]
    errors: ErrorReport | ClassErrorReport
    # What two models are compared on.
    _true: Sequence[Any]
    _predicted: Sequence[Any]
    _groups: Groups | None = None
    labels: State | None = None
    calibration_error: float | None = None
    _table: str = field(default="", init=False)

    def __repr__(self) -> str:
        unit = "sentences" if "sentences" in self.sizes else "texts"
        line = f"{self.metric} {self.score:.4f} on {self.sizes[unit]:,} {unit}"
        if unit == "sentences" and "texts" in self.sizes:
            line += f", in {counted(self.sizes['texts'], 'raw text')}"
        paragraphs = [line, self._table.rstrip()]
        if self.calibration_error is not None:
            paragraphs.append(f"calibration error of the spans {self.calibration_error:.4f}")
        return "\n\n".join(filter(None, paragraphs))

    def compare(self, baseline: "ScoreReport", random_state: Seed = 0) -> Comparison | None:
        """Give this score less another model's on the same files, with a 95% interval.

        It is None where the two split the texts differently, or are scored differently.
        """
        if self.metric != baseline.metric or list(self._true) != list(baseline._true):
            return None
        sides = baseline._predicted, self._predicted
        return compare(self._true, *sides, groups=baseline._groups, random_state=random_state)

    def _add_spans(self, scored: Sequence[Sequence[tuple[Span, float]]]) -> None:
        """Add what needs fully labelled spans. ``scored`` are the found ones' probabilities."""
        sides = self._true, self._predicted
        self.labels = span_classification_report(*sides, output_dict=True, zero_division=0)
        self._table = span_classification_report(*sides, digits=4, zero_division=0)
        outcomes = [
            (probability, span in true)
            for pairs, true in zip(scored, map(set, span_lists(self._true)), strict=True)
            for span, probability in pairs
        ]
        if outcomes:
            probabilities, is_right = np.array(outcomes).T
            bins = np.minimum(probabilities * _N_BINS, _N_BINS - 1).astype(int)
            gaps = np.bincount(bins, probabilities - is_right)
            self.calibration_error = float(np.abs(gaps).sum() / len(outcomes))


def score_files(
    estimator: BaseEstimator,
    path: FilePath | Iterable[FilePath],
    *,
    task: Hashable = None,
    threshold: float | None = None,
    tokenizer: GivenTokenizer = None,
    gold_tokens: bool = False,
    **options: Any,
) -> ScoreReport:
    r"""Score a tagger or a classifier on any labelled files, and sort its errors.

    A labelling tool's export is scored as it will be met: from raw text, on character offsets. A
    warning counts the sentences that the model was trained on, if they are a tenth or more.

    Parameters
    ----------
    estimator : fitted tagger or classifier
        Or a ``Pipeline`` or search that ends in one.
    path : path, or iterable of paths
        As for :func:`~sklearn_senna.io.read_labelled`.
    task : str, optional
        Which task of a :class:`~sklearn_senna.MultiTaskTagger`.
    threshold : float, optional
        As for :func:`~sklearn_senna.extract`.
    tokenizer : Tokenizer or str, optional
        By default the model's.
    gold_tokens : bool, default=False
        Whether an export's true spans help to split its texts, which flatters the model.
    **options
        Go to :func:`~sklearn_senna.io.read_labelled`.

    Returns
    -------
    ScoreReport

    Examples
    --------
    >>> import pathlib, tempfile
    >>> from sklearn_senna import RuleTagger
    >>> folder = tempfile.TemporaryDirectory()
    >>> path = pathlib.Path(folder.name, "test.txt")
    >>> _ = path.write_text("Tarn B-LOC\nor O\nOban B-LOC\n")
    >>> score_files(RuleTagger(terms={"LOC": ["Tarn"]}), path).labels["LOC"]["recall"]
    0.5
    >>> folder.cleanup()
    """
    if classifies(estimator):
        return _of_classes(estimator, read_labelled(path, kind="classes", **options))
    finder, tagger = _task(estimator, task)
    if tokenizer is not None:
        finder = finder.after(as_tokenizer(tokenizer), ())
    if threshold and finder.scheme is None:
        raise InputError("the model's tags mark no spans.", "Drop ", Argument("threshold"), ".")
    kind = "predicates" if finder.labels == {"V"} else SPANS if finder.scheme == SPANS else "tags"
    data = read_labelled(path, kind=kind, tokenizer=finder.tokenizer, **options)
    corpus = corpus_type(data.y, finder.scheme).checked(data.X, data.y, None, None, "")
    if finder.tagset.tags:
        _refuse_other_tags(finder, data)
        corpus.warn_of_unknown_labels(finder.tagset)
    n_seen = tagger.count_seen(data.X) if hasattr(tagger, "count_seen") else 0
    if n_seen >= _SUSPECT_SHARE * len(data.X):
        problem = f"the model was trained on {n_seen:,} of these {len(data.X):,} sentences."
        warn(InputWarning(problem, "Score it on others, as these flatter it."))
    wanted = checked_wanted(threshold, "likeliest")
    sizes = {"sentences": len(data.X), "tokens": sum(map(len, data.X))}
    if data.documents and finder.scheme and not gold_tokens:
        return _of_texts(finder, data, wanted, sizes)

    batch = finder.batch_of_sentences(data.X)
    predicted, ignored = finder.predict(batch, wanted), unscored_labels(data.X)
    true: Sequence[Any] = finder.tagset.standard(data.y)
    found: Sequence[Any] = finder.tagset.standard(predicted)
    has_all_spans = finder.scheme and not any(None in tags for tags in data.y)
    if has_all_spans:
        true, found = (
            [[span for span in spans if span.label not in ignored] for spans in span_lists(side)]
            for side in (true, found)
        )
    metric, score = "f1" if finder.scheme else "accuracy", corpus.score_of(predicted, finder.tagset)
    errors = errors_in_sentences(finder, data.X, data.y, predicted, data.ids)
    report = ScoreReport(metric, score, sizes, errors, true, found, data.groups)
    if has_all_spans:
        scored = finder.predict_spans(batch, wanted)
        report._add_spans([[p for p in pairs if p[0].label not in ignored] for pairs in scored])
    return report


def _task(estimator: BaseEstimator, task: Hashable) -> tuple[Finder, BaseEstimator]:
    """Give the finder of the task to score, and its tagger."""
    finders, tagger = finders_by_task(estimator), steps_and_tagger(estimator)[1]
    if None in finders:
        return finders[None], tagger
    by_name = {str(name): name for name in finders}
    if len(finders) > 1 and str(task) not in by_name:
        advice = "Give ", Argument("task"), f" one of {list(by_name)}."
        raise InputError("the model has several tasks.", *advice)
    name = by_name.get(str(task), next(iter(finders)))
    return finders[name], tagger.taggers_[name]


def _refuse_other_tags(finder: Finder, data: LabelledData) -> None:
    known: set[Any] = finder.labels or set(finder.tagset.classes.tolist()) - {"O"}
    true: set[Any]
    if data.kind == "spans":
        true = {span.label for spans in data.y for span in spans}
    else:
        true = set(tag_counts(data.y)) - {"O"}
        true = set((finder.scheme and span_labels(true, finder.scheme)) or true)
    if true and not true & known:
        raise _unknown_labels("has none of these tags:", true, known, InputError)


def _unknown_labels(problem: str, true: Iterable[Any], known: Iterable[Any], kind: type) -> Any:
    listed = [sorted(labels, key=str)[:_MOST_LISTED] for labels in (true, known)]
    return kind(
        f"the model {problem} {listed[0]}; its own are {listed[1]}.",
        *("Give the labels the model's names, or choose their column with ", Argument("tag"), "."),
    )


def _of_texts(
    finder: Finder, data: LabelledData, wanted: Wanted, sizes: dict[str, int]
) -> ScoreReport:
    documents, texts = data.documents or [], data.texts or []
    true: list[Any] = [[Span(*mark[:3]) for mark in document.marks] for document in documents]
    scored = found_in_texts(finder, texts, wanted)
    for document, spans, pairs in zip(documents, true, scored, strict=True):
        if document.is_partial:  # nobody has said what is right outside its spans
            pairs[:] = [pair for pair in pairs if any(_overlap(pair[0], span) for span in spans)]
    found: list[Any] = [[span for span, _ in pairs] for pairs in scored]
    errors = errors_in_texts(finder, texts, true, found, [text.name for text in documents])
    score = span_f1_score(true, found, zero_division=0)
    report = ScoreReport("f1", score, sizes | {"texts": len(texts)}, errors, true, found)
    report._add_spans(scored)
    return report


def _overlap(a: Span, b: Span) -> bool:
    return a.start < b.end and b.start < a.end


def _of_classes(estimator: BaseEstimator, data: LabelledData) -> ScoreReport:
    answers = class_answers(estimator, data.X)
    answers = answers._replace(classes=list(map(str, answers.classes)))
    has_lists = isinstance(data.y[0], list)
    lists = data.y if has_lists else [[label] for label in data.y]
    given = {label for labels in lists for label in labels}
    if unknown := sorted(given - set(answers.classes)):
        if len(unknown) == len(given):
            raise _unknown_labels("lacks the labels", unknown, answers.classes, InputError)
        warn(_unknown_labels("lacks the labels", unknown, answers.classes, InputWarning))
    true, names = data.y, None
    sides: list[Any] = [true, answers.labels]
    if answers.is_multilabel:
        names = [*answers.classes, *unknown]
        true = [[name for name in names if name in labels] for labels in lists]
        sides = [np.array([np.isin(names, row) for row in y]) for y in (true, answers.labels)]
    elif has_lists:
        raise ValueError("some texts have several labels, and the model gives each one class.")
    errors = sorted_class_errors(answers, data.X, true, data.ids)
    is_right = [[int(a == b)] for a, b in zip(true, answers.labels, strict=True)]
    score, sizes = accuracy_score(*sides), {"texts": len(true)}
    report = ScoreReport("accuracy", score, sizes, errors, [[1]] * len(true), is_right)
    options = {"target_names": names, "digits": 4, "zero_division": 0}
    report.labels = classification_report(*sides, output_dict=True, **options)
    report._table = classification_report(*sides, **options)
    return report
