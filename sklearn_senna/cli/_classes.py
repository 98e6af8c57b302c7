"""senna train, for a classifier of whole texts."""

import warnings
from argparse import Namespace

import numpy as np
from sklearn.base import BaseEstimator, clone
from sklearn.model_selection import KFold, cross_val_score
from sklearn.pipeline import make_pipeline

from .. import ConvolutionalClassifier, Tokenizer, TransformerFeature, WordVectors, save
from .._utils.terminal import write
from ..io import LabelledData
from ._files import read_files
from ._interruption import interruptible, unfinished_is_fatal
from ._models import configured, fit_with_validation, last_step, notes_of

_ONLY_FOR_TAGGERS = ("preset", "context", "gazetteer", "unlabelled")
# A transformer's vectors hold their context already, and with little data the mean overfits least.
_OVER_A_TRANSFORMER = {"window_sizes": 1, "pooling": "mean"}


def label_names(data: LabelledData) -> list[str] | None:
    """Give all the labels, if a text may have several."""
    if not isinstance(data.y[0], list):
        return None
    return sorted({name for labels in data.y for name in labels})


def targets(data: LabelledData, names: list[str] | None) -> np.ndarray:
    """Give an indicator matrix with these columns, or with None each text's class."""
    if names is not None:
        return np.array([np.isin(names, labels) for labels in data.y], int)
    if label_names(data):
        raise ValueError("some texts have several labels, and the model gives each one class.")
    return np.array(data.y, object)


def unfitted_classifier(arguments: Namespace) -> BaseEstimator:
    """Give the classifier that the options ask for."""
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


def train_classifier(data: LabelledData, arguments: Namespace) -> None:
    """Fit and save a classifier, and say how it went."""
    model, names = unfitted_classifier(arguments), label_names(data)
    y, validation = targets(data, names), None
    if arguments.dev:
        held = read_files([arguments.dev], arguments, kind="classes")
        validation = held.X, targets(held, names)
    if arguments.cv is not None:
        _report_folds(model, data.X, y, arguments)
    with interruptible(arguments.output) as outcome:
        classifier = last_step(fit_with_validation(model, data.X, y, validation))
        if names is not None:
            classifier.classes_ = np.array(names, object)
        save(model, outcome.output, notes_of(arguments))
        facts = [f"texts {len(y):,}", f"epochs {classifier.n_iter_}"]
        facts.append(f"labels {len(classifier.classes_)}")
        if (score := classifier.best_validation_score_) is not None:
            facts.append(f"validation score {score:.4f}")
        write(f"{outcome.output}: {', '.join(facts)}\n")
