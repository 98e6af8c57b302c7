"""Train and score classifiers of whole texts."""

import sys
import warnings
from argparse import Namespace
from collections import Counter
from collections.abc import Hashable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import BaseEstimator, clone
from sklearn.model_selection import KFold, cross_val_score
from sklearn.pipeline import make_pipeline

from .. import ConvolutionalClassifier, Tokenizer, TransformerFeature, WordVectors, save
from .._estimators.composition import steps_and_tagger
from .._utils.messages import counted
from ..exceptions import InputError, Reader
from ..io import read_labelled_texts
from ..io._labelled_texts import class_folders
from ..io._reading import Reading
from ._corpora import Labelled, commonest, read_corpus
from ._interruption import interruptible, unfinished_is_fatal
from ._models import configured, notes_of
from ._terminal import printable, write

_ONLY_FOR_TAGGERS = ("preset", "context", "gazetteer", "unlabelled")
# A transformer's vectors know their context already, and their mean overfits few labels least.
_OVER_A_TRANSFORMER = {"window_sizes": 1, "pooling": "mean"}


class LabelledTexts(NamedTuple):
    texts: list[str]
    labels: list[list[str]]
    ids: list[Hashable]

    @property
    def is_multilabel(self) -> bool:
        return any(len(own) != 1 for own in self.labels)

    @property
    def names(self) -> list[str]:
        return sorted({name for own in self.labels for name in own})

    def y(self, names: Sequence[str] | None) -> np.ndarray:
        """Give an indicator matrix with these columns, or with None each text's class."""
        if names is not None:
            return np.array([[name in own for name in names] for own in self.labels], int)
        if self.is_multilabel:
            raise ValueError("some texts have several labels, and the model gives each one class.")
        return np.array([own[0] for own in self.labels], object)


def read_texts(paths: Sequence[str], arguments: Namespace, says_what: bool = True) -> LabelledTexts:
    named = {"text": arguments.word, "label": arguments.tag, "on_error": arguments.on_error}
    options = {name: value for name, value in named.items() if value is not None}
    if unknown := dict(arguments.read).keys() - {"text", "label", "label_separator", "header"}:
        raise ValueError(
            f"labelled texts take --read label_separator or header, not {min(unknown)}."
        )
    found = LabelledTexts([], [], [])
    for path in paths:
        texts, labels, ids = reading = read_labelled_texts(
            path, **options | dict(arguments.read), encoding=arguments.encoding, return_ids=True
        )
        assert isinstance(reading, Reading)
        if not texts:
            raise ValueError(f"{path}, read as {reading.layout}, has no labelled text.")
        lists = [list(map(str, own if isinstance(own, list) else [own])) for own in labels]
        found = LabelledTexts(found.texts + texts, found.labels + lists, found.ids + ids)
        if says_what:
            counts = commonest(Counter(name for own in lists for name in own))
            line = (
                f"{path} as {reading.layout}; {counted(len(texts), 'text')} to classify: {counts}"
            )
            print(
                f"senna {arguments.command}: read {printable(' '.join(line.split()))}",
                file=sys.stderr,
            )
    return found


def read_either(arguments: Namespace) -> Labelled | LabelledTexts:
    """Read tagged sentences, unless the files hold texts with classes."""
    tokenizer = dict(arguments.set).get("tokenizer", arguments.tokenizer)
    given = arguments.input_format
    has_folders = class_folders(arguments.files[0]) and not any(
        Path(arguments.files[0]).rglob("*.ann")
    )
    if given != "labelled_texts" and (given or not has_folders):
        try:
            return read_corpus(arguments.files, arguments, tokenizer)
        except InputError as error:
            if given or Reader("labelled_texts") not in error.arguments:
                raise
    return read_texts(arguments.files, arguments)


def unfitted_classifier(arguments: Namespace) -> BaseEstimator:
    options = vars(arguments)
    if taken := [name for name in _ONLY_FOR_TAGGERS if options.get(name)]:
        raise ValueError(f"--{taken[0]} is for taggers, and these texts are for a classifier.")
    vectors = list(map(WordVectors.load, options.get("vectors", ())))
    vectors += map(WordVectors.from_hub, options.get("hub_vectors", ()))
    params = {"word_vectors": vectors or None, "tokenizer": arguments.tokenizer}
    if not options.get("transformer"):
        return configured(ConvolutionalClassifier, arguments, params)
    return make_pipeline(
        Tokenizer(arguments.tokenizer or "words"),
        TransformerFeature(arguments.transformer, precision=arguments.precision or "float32"),
        configured(ConvolutionalClassifier, arguments, params | _OVER_A_TRANSFORMER),
    )


def _report_folds(model: BaseEstimator, X: list[str], y: np.ndarray, arguments: Namespace) -> None:
    if arguments.cv < 2:
        raise ValueError("--cv needs at least 2 folds.")
    folds = KFold(arguments.cv, shuffle=True, random_state=arguments.seed)
    with warnings.catch_warnings(action="ignore"), unfinished_is_fatal():
        scores = 100 * cross_val_score(clone(model), X, y, cv=folds, error_score="raise")
    write(
        f"accuracy by {len(scores)} folds: {scores.mean():.1f} "
        f"(from {scores.min():.1f} to {scores.max():.1f})\n"
    )


def train_classifier(data: LabelledTexts, arguments: Namespace) -> None:
    model, names = unfitted_classifier(arguments), data.names if data.is_multilabel else None
    X: Any = data.texts
    X_val = y_val = None
    if arguments.dev:
        validation = read_texts([arguments.dev], arguments)
        X_val, y_val = validation.texts, validation.y(names)
    if arguments.cv is not None:
        _report_folds(model, X, data.y(names), arguments)
    with interruptible(arguments.output) as outcome:
        steps, classifier = steps_and_tagger(model)
        for step in steps:
            X = step.fit_transform(X)
            X_val = X_val and step.transform(X_val)
        classifier.fit(X, data.y(names), X_val=X_val, y_val=y_val).set_params(verbose=False)
        if names is not None:
            classifier._adopt({"classes_": np.array(names, object)})
        save(model, outcome.output, notes_of(arguments))
        facts = [f"texts {len(X):,}", f"epochs {classifier.n_iter_}", f"labels {len(data.names)}"]
        if (score := classifier.best_validation_score_) is not None:
            facts.append(f"validation score {score:.4f}")
        write(f"{outcome.output}: {', '.join(facts)}\n")
