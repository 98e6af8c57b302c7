"""Open the models that the command is given, and set up those that it trains."""

import os
import sys
from argparse import Namespace
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import joblib
from sklearn.base import BaseEstimator

from .._composition import encoder_of, fitted_tagger, steps_and_tagger
from .._encoding.tagset import TagSet
from .._persistence import load
from .._pretrained import NAMES, shared_models
from .._span_lists import SPANS
from .._tag_spelling import span_labels
from .._types import State
from ..exceptions import InputError, PickleFileError
from ..tagging._extraction import Stages


@dataclass(frozen=True)
class Layer:
    """One tagger, and the name of its column."""

    name: str
    stages: Stages

    @property
    def tagger(self) -> BaseEstimator:
        return self.stages.last

    @cached_property
    def labels(self) -> set[str]:
        """The labels of its spans; plain tags have none."""
        if self.tagger.tag_scheme_ is None:
            return set()
        if self.tagger.tag_scheme_ == SPANS:
            return set(self.tagger.classes_)
        return span_labels(getattr(self.tagger, "classes_", ()), self.tagger.tag_scheme_)

    @property
    def tagset(self) -> TagSet:
        if self.stages.reads_text:  # whose labels are known only once it has answered
            return TagSet(self.tagger.tag_scheme_, [])
        return self.tagger._fitted_runtime().tagset

    @property
    def finds_predicates(self) -> bool:
        return self.labels == {"V"}

    @cached_property
    def finds_roles(self) -> bool:
        encoder = encoder_of(self.tagger)
        return self.labels > {"V"} and bool(encoder and encoder.predicate_input)


def open_model(name: str, arguments: Namespace) -> BaseEstimator:
    if name in NAMES and not os.path.isfile(name):
        return shared_models()[name]
    if not os.path.exists(name):
        raise ValueError(f"there is no model file {name}. The ready models are {', '.join(NAMES)}.")
    if not arguments.pickle:
        try:
            return load(name, arguments.trusted)
        except PickleFileError as error:
            raise InputError(error.problem, "If you trust it, pass --pickle.") from None
    try:
        return joblib.load(name)
    except Exception as error:  # a pickle can raise anything
        raise ValueError(f"{name} is no joblib file ({error!r}). Try without --pickle.") from None


def open_layers(name: str, arguments: Namespace) -> list[Layer]:
    """Give a model's tagger, or one for each of its tasks."""
    model = open_model(name, arguments)
    tasks = getattr(steps_and_tagger(model)[1], "taggers_", None)
    if tasks is None:
        tasks = {Path(name).stem.removeprefix("en_"): fitted_tagger(model, name)}
    stages = Stages.of(model)
    return [Layer(str(task), stages._replace(last=tagger)) for task, tagger in tasks.items()]


def configured(kind: type[BaseEstimator], arguments: Namespace, params: State) -> BaseEstimator:
    """Give an estimator with ``params``, and over them those of ``--set``."""
    estimator = kind(**params | {"random_state": arguments.seed, "verbose": sys.stderr.isatty()})
    if unknown := dict(arguments.set).keys() - (known := estimator.get_params(deep=False).keys()):
        raise ValueError(f"--set has no {min(unknown)!r}; choose from {', '.join(known)}.")
    return estimator.set_params(**dict(arguments.set))
