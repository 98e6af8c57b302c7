"""senna train: fit a tagger or a classifier on labelled files."""

import reprlib
import warnings
from argparse import Namespace
from contextlib import nullcontext
from typing import Any

from sklearn.base import BaseEstimator

from .. import SennaTagger, SpanTagger, distill, save
from .._utils.messages import brief, warn
from .._utils.terminal import write
from .._utils.types import Document
from ..exceptions import InputWarning
from ..inspection import compare_by_folds
from ..io import LabelledData
from ..tags import detect_scheme
from ._classes import train_classifier
from ._files import check_output, read_files
from ._interruption import interruptible, unfinished_is_fatal
from ._models import last_step, notes_of
from ._setups import Setup, setups
from ._teaching import agreement_of, teaching_options, unlabelled_texts

# Each fold's student learns from this much of the text, whose encoding the folds can share.
_STUDENT_CHARACTERS = 400_000


def _start_of_text(arguments: Namespace) -> tuple[list[Document], bool]:
    """Give the first unlabelled texts, and whether there are no more."""
    texts: list[Document] = []
    size = 0
    for text in unlabelled_texts(arguments.unlabelled, arguments):
        if size > _STUDENT_CHARACTERS:
            return texts, False
        texts.append(text)
        size += len(text if isinstance(text, str) else " ".join(map(str, text)))
    return texts, True


def _report_gains(steps: list[Setup], data: LabelledData, arguments: Namespace) -> None:
    """Print what each option gains in cross-validation. Each setup adds one to the one before."""
    texts, is_all = _start_of_text(arguments)
    teachers: list[BaseEstimator] = []  # each fold's, kept for its student

    def fit_teacher(*fold: Any) -> BaseEstimator:
        teachers.append(steps[-1].fitted(*fold))
        return teachers[-1]

    def fit_student(X: Any, y: Any, groups: Any) -> BaseEstimator:
        student = steps[-1].student(teacher := teachers.pop(0), arguments.context)
        return distill(teacher, texts, student=student, X=X, y=y, random_state=arguments.seed)

    fits: dict[str, Any] = {setup.option: setup.fitted for setup in steps}
    if texts:
        fits |= {steps[-1].option: fit_teacher, "--unlabelled": fit_student}
    results = compare_by_folds(fits, data.X, data.y, groups=data.groups, cv=arguments.cv)
    for option, metric, score, gain in results:
        line = f"{option:<15}{100 * score:5.1f}"
        if gain is None:
            name = "F1" if metric == "f1" else metric
            write(f"{name} by {arguments.cv} folds, and the gain over the line above:\n")
        else:
            difference, low, high = (100 * value for value in gain)
            line += f"  {difference:+5.1f}  (95% interval {low:+.1f} to {high:+.1f})"
        write(line + "\n")
    if not is_all:
        write(f"Those students saw only the first {len(texts):,} texts; the final one sees all.\n")


def run(arguments: Namespace) -> None:
    check_output(arguments)
    texts = unlabelled_texts(arguments.unlabelled, arguments)
    X, y = data = read_files(arguments.files, arguments)
    if data.kind == "classes":
        train_classifier(data, arguments)
        return
    *_, setup = steps = setups(arguments, SpanTagger if data.kind == "spans" else SennaTagger)
    different = {tag for tags in y for tag in tags} - {None}
    if data.kind == "tags" and len(different) == 1 and not detect_scheme(y):
        raise ValueError(
            f"every tag is {brief(*different)}, so there is nothing to learn. Choose the tags' "
            "column with --tag, or label some spans."
        )
    validation = None
    if arguments.dev:
        held = read_files([arguments.dev], arguments, kind="tags")
        validation = held.X, held.y
    if arguments.unlabelled and not (setup.transformer or setup.tagger.word_vectors):
        warn(InputWarning("a model learns little from its own labels.", "Add --transformer."))
    if arguments.cv is not None:
        with warnings.catch_warnings(action="ignore", category=InputWarning), unfinished_is_fatal():
            _report_gains(steps, data, arguments)
    with interruptible(arguments.output) as outcome:
        with unfinished_is_fatal() if arguments.unlabelled else nullcontext():
            model = setup.fitted(X, y, data.groups, validation)
        notes, score = [], last_step(model).best_validation_score_
        if arguments.unlabelled:
            student = setup.student(model, arguments.context)
            model = distill(model, texts, student=student, X=X, y=y, **teaching_options(arguments))
            notes.append(agreement_of(model))
            score = None if validation is None else model.score(*validation)
        tagger = last_step(model).set_params(verbose=False)
        save(model, outcome.output, notes_of(arguments))
        if score is not None:
            notes.append(f"validation score {score:.4f}")
        tags = reprlib.repr(tagger.classes_.tolist())
        facts = [f"sentences {len(X):,}", f"epochs {tagger.n_iter_}", f"tags {tags}", *notes]
        write(f"{outcome.output}: {', '.join(facts)}\n")
