"""Score a model on labelled files."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.metrics import accuracy_score, classification_report

from .._finding import Finder, Wanted, checked_wanted, finders_by_task
from .._finding.batch import BATCH_CHARACTERS
from .._finding.spans import ScoredSpans
from .._utils.messages import counted, warn
from .._utils.streams import answer_stream
from .._utils.types import FilePath, Groups, Seed, State
from ..classification._answers import class_answers, classifies
from ..exceptions import Argument, InputError, InputWarning
from ..io import LabelledData, read_labelled
from ..metrics import Comparison, compare, span_classification_report, unscored_labels
from ..tags import Span
from ..tags._span_lists import SPANS
from ..tags._spelling import span_labels, tag_counts
from ..text._tokenizer import GivenTokenizer, as_tokenizer
from ._classes import ClassErrorReport, class_errors
from ._errors import ErrorReport, sorted_errors
from ._spans import paired_spans

_N_BINS = 10
# Warn if training had this share of the test sentences. An honest test set repeats a few.
_SUSPECT_SHARE = 0.1
_MOST_LISTED = 20


@dataclass(repr=False)
class ScoreReport:
    """What :func:`~sklearn_senna.inspection.score_files` measured. It prints as a report.

    Attributes
    ----------
    metric : {"f1", "accuracy"}
        What ``score`` is.
    score : float
        The micro-averaged F1 of spans, or the accuracy of tags or classes.
    sizes : dict
        How many ``"sentences"``, ``"tokens"`` and raw ``"texts"`` were scored.
    labels : dict or None
        Each label's precision, recall and F1, for spans and classes.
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
    _true: list[Any]
    _predicted: list[Any]
    _groups: Groups | None = None
    labels: State | None = None
    calibration_error: float | None = None
    _table: str = ""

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
        if self.metric != baseline.metric or self._true != baseline._true:
            return None
        sides = baseline._predicted, self._predicted
        return compare(self._true, *sides, groups=baseline._groups, random_state=random_state)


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
    finder = _task(estimator, task)
    if tokenizer is not None:
        finder = finder.after(as_tokenizer(tokenizer), ())
    if threshold and finder.scheme is None:
        raise InputError("the model's tags mark no spans.", "Drop ", Argument("threshold"), ".")
    kind = "predicates" if finder.labels == {"V"} else SPANS if finder.scheme == SPANS else "tags"
    data = read_labelled(path, kind=kind, tokenizer=finder.tokenizer, **options)
    if finder.tagset.tags:
        _check_labels(_labels_in(data, finder), finder.labels or finder.tagset.classes.tolist())
    batch = finder.batch_of_sentences(data.X)
    if (n_seen := finder.count_seen(batch)) >= _SUSPECT_SHARE * len(data.X):
        problem = f"the model was trained on {n_seen:,} of these {len(data.X):,} sentences."
        warn(InputWarning(problem, "Score it on others, as these flatter it."))
    wanted = checked_wanted(threshold, "likeliest")
    sizes = {"sentences": len(data.X), "tokens": sum(map(len, data.X))}
    if data.documents and finder.scheme and not gold_tokens:
        samples, ids, groups = data.texts or [], [text.name for text in data.documents], None
        scored, sizes["texts"] = _found_in_texts(finder, samples, wanted), len(samples)
        pairs = list(map(_pair_of_text, data.documents, scored))
    else:
        samples, ids, groups = data.X, data.ids, data.groups
        predicted = finder.predict(batch, wanted)
        scored = finder.predict_spans(batch, wanted) if finder.scheme else []
        pairs = list(paired_spans(data.y, predicted, finder.scheme, unscored_labels(samples)))
    errors = sorted_errors(finder, samples, pairs, ids)
    true, found = map(list, zip(*pairs, strict=True))
    if not finder.scheme:  # each labelled token is a span
        accuracy = sum(errors.counts["correct"].values()) / sum(map(len, true))
        return ScoreReport("accuracy", accuracy, sizes, errors, data.y, predicted, groups)
    labels = span_classification_report(true, found, output_dict=True, zero_division=0)
    table = span_classification_report(true, found, digits=4, zero_division=0)
    f1, gap = labels["micro avg"]["f1-score"], _calibration_error(pairs, scored)
    return ScoreReport("f1", f1, sizes, errors, true, found, groups, labels, gap, table)


def _task(estimator: BaseEstimator, task: Hashable) -> Finder:
    """Give the finder of the task to score, or the only one."""
    finders = {str(name): finder for name, finder in finders_by_task(estimator).items()}
    if len(finders) > 1 and str(task) not in finders:
        advice = "Give ", Argument("task"), f" one of {list(finders)}."
        raise InputError("the model has several tasks.", *advice)
    return finders.get(str(task)) or next(iter(finders.values()))


def _labels_in(data: LabelledData, finder: Finder) -> set[Any]:
    if data.kind == "spans":
        return {span.label for spans in data.y for span in spans}
    tags = set(tag_counts(data.y)) - {"O", None}
    return set((finder.scheme and span_labels(tags, finder.scheme)) or tags)


def _check_labels(true: set[Any], known: Iterable[Any]) -> list[Any]:
    """Give the true labels that the model lacks, with a warning. Raise if it lacks them all."""
    unknown, listed = sorted(true.difference(known), key=str), sorted(known, key=str)
    names = f"{unknown[:_MOST_LISTED]}; its own are {listed[:_MOST_LISTED]}."
    advice = "Give the labels the model's names, or choose their column with ", Argument("tag"), "."
    if unknown and len(unknown) == len(true):
        raise InputError(f"the model has none of these tags: {names}", *advice)
    if unknown:
        warn(InputWarning(f"the model lacks the labels {names}", *advice))
    return unknown


def _found_in_texts(finder: Finder, texts: list[str], wanted: Wanted) -> list[ScoredSpans]:
    """Give each text's spans in characters, with their probabilities."""

    def search(some_texts: list[str], first: int) -> list[ScoredSpans]:
        batch = finder.batch_of_texts(some_texts, first)
        by_text = batch.entities(finder.find(batch, wanted))
        return [[(Span(*e[:3]), e.probability) for e in entities] for entities in by_text]

    return list(answer_stream(texts, BATCH_CHARACTERS, search, finder.n_jobs))


def _pair_of_text(document: Any, scored: ScoredSpans) -> tuple[list[Span], list[Span]]:
    """Give a text's true spans, and those of the found ones that can be judged."""
    true, found = [Span(*mark[:3]) for mark in document.marks], [span for span, _ in scored]
    if document.is_partial:  # nobody has said what is right outside its spans
        found = [a for a in found if any(a.start < b.end and b.start < a.end for b in true)]
    return true, found


def _calibration_error(pairs: list[Any], scored: list[ScoredSpans]) -> float | None:
    """Give the expected calibration error of the found spans, or None if none can be judged."""
    outcomes = []
    for sides, spans in zip(pairs, scored, strict=True):
        true, judged = map(set, sides)
        outcomes += [(probability, span in true) for span, probability in spans if span in judged]
    if not outcomes:
        return None
    probabilities, is_right = np.array(outcomes).T
    bins = np.minimum(probabilities * _N_BINS, _N_BINS - 1).astype(int)
    return float(np.abs(np.bincount(bins, probabilities - is_right)).sum() / len(outcomes))


def _of_classes(estimator: BaseEstimator, data: LabelledData) -> ScoreReport:
    answers = class_answers(estimator, data.X)
    answers = answers._replace(classes=list(map(str, answers.classes)))
    has_lists = isinstance(data.y[0], list)
    lists = data.y if has_lists else [[label] for label in data.y]
    unknown = _check_labels({label for labels in lists for label in labels}, answers.classes)
    true, names = data.y, None
    sides: list[Any] = [true, answers.labels]
    if answers.is_multilabel:
        names = [*answers.classes, *unknown]
        true = [[name for name in names if name in labels] for labels in lists]
        sides = [np.array([np.isin(names, row) for row in y]) for y in (true, answers.labels)]
    elif has_lists:
        raise ValueError("some texts have several labels, and the model gives each one class.")
    errors = class_errors(answers, data.X, true, data.ids)
    # For ``compare``, each text is a one-token sentence, tagged 1 if right, whose true tag is 1.
    is_right = [[int(a == b)] for a, b in zip(true, answers.labels, strict=True)]
    score, sizes = accuracy_score(*sides), {"texts": len(true)}
    report = ScoreReport("accuracy", score, sizes, errors, [[1]] * len(true), is_right)
    options = {"target_names": names, "digits": 4, "zero_division": 0}
    report.labels = classification_report(*sides, output_dict=True, **options)
    report._table = classification_report(*sides, **options)
    return report
