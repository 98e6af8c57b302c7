"""senna train --cv: what each option gains, by cross-validation."""

from argparse import Namespace
from collections.abc import Sequence

import numpy as np

from .._encoding.groups import balanced_folds, with_repeats_together
from .._encoding.tagset import TagSet
from .._estimators.composition import steps_and_tagger
from .._utils.types import Document, Tags
from ..distillation import distill
from ..metrics._comparison import compare
from ..tagging._fitting.corpus import Corpus
from ._setups import Setup
from ._teaching import unlabelled_texts
from ._terminal import write

# Each fold's student learns from this much of the text, whose encoding the folds can share.
_STUDENT_CHARACTERS = 400_000


def _start_of_text(arguments: Namespace) -> tuple[list[Document], bool]:
    """Give some texts, and whether they are all."""
    texts: list[Document] = []
    size = 0
    for text in unlabelled_texts(arguments.unlabelled, arguments):
        if size > _STUDENT_CHARACTERS:
            return texts, False
        texts.append(text)
        size += len(text if isinstance(text, str) else " ".join(map(str, text)))
    return texts, True


def _out_of_fold(
    setup: Setup, corpus: Corpus, folds: np.ndarray, texts: list[Document], arguments: Namespace
) -> tuple[list[list[Tags]], TagSet]:
    """Give the setup's predictions and, if there are texts, its student's."""
    predictions: list[list[Tags]] = [list(corpus.tags) for _ in range(2 if texts else 1)]
    for fold in np.unique(folds):
        training, held = corpus.subset(folds != fold), corpus.subset(folds == fold)
        assert training.groups is not None
        models = [teacher := setup.fitted(training.sentences, training.tags, training.groups)]
        if texts:
            student, X, y = (
                setup.student(teacher, arguments.context),
                training.sentences,
                training.tags,
            )
            models.append(
                distill(teacher, texts, student=student, X=X, y=y, random_state=arguments.seed)
            )
        for model, predicted in zip(models, predictions, strict=True):
            for number, tags in zip(held.numbers, model.predict(held.sentences), strict=True):
                predicted[number] = tags
    return predictions, steps_and_tagger(teacher)[1]._fitted_runtime().tagset


def report_gains(setups: list[Setup], corpus: Corpus, arguments: Namespace) -> None:
    if arguments.cv < 2:
        raise ValueError("--cv needs at least 2 folds.")
    assert corpus.groups is not None
    groups = with_repeats_together(corpus.groups, corpus.tokens.texts())
    folds = balanced_folds(groups, arguments.cv)
    texts, is_all = _start_of_text(arguments)
    before: Sequence[Tags] | None = None
    for setup in setups:
        own_texts = texts if setup is setups[-1] else []
        predictions, tagset = _out_of_fold(setup, corpus, folds, own_texts, arguments)
        if before is None:
            metric = "F1" if tagset.scheme else "accuracy"
            write(f"{metric} by {len(set(folds))} folds, and the gain over the line above:\n")
        for option, predicted in zip([setup.option, "--unlabelled"], predictions, strict=False):
            line = f"{option:<15}{100 * corpus.score_of(predicted, tagset):5.1f}"
            now = tagset.standard(predicted)
            if before is not None:
                true = tagset.standard(corpus.tags)
                gain, low, high = compare(true, before, now, groups=groups, random_state=0)
                line += (
                    f"  {100 * gain:+5.1f}  (95% interval {100 * low:+.1f} to {100 * high:+.1f})"
                )
            write(line + "\n")
            before = now
    if not is_all:
        write(f"Those students saw only the first {len(texts):,} texts; the final one sees all.\n")
