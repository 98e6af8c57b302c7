"""Open the models that the command is given, and set up those that it trains."""

import os
import sys
from argparse import Namespace
from pathlib import Path
from typing import Any, NamedTuple

import joblib

from .._composition import encoder_of, fitted_tagger, steps_and_tagger, transformed
from .._persistence import load
from .._pretrained import NAMES, shared_models
from ..tagging._extraction import tokenizer_and_steps


class Layer(NamedTuple):
    """One tagger, and the name of its column."""

    name: str
    tokenizer: Any
    steps: list[Any]
    tagger: Any

    def features(self, X: Any) -> Any:
        return transformed(self.steps, X)

    @property
    def labels(self) -> set[str]:
        """The labels of its spans; plain tags have none."""
        has_spans = self.tagger.tag_scheme_ is not None
        return {tag[2:] for tag in self.tagger.classes_ if has_spans and tag != "O"}

    @property
    def finds_predicates(self) -> bool:
        return self.labels == {"V"}

    @property
    def finds_roles(self) -> bool:
        return self.labels > {"V"} and encoder_of(self.tagger).predicate_input is not None


def _open(name: str, arguments: Namespace) -> Any:
    if name in NAMES and not os.path.isfile(name):
        return shared_models()[name]
    if not os.path.exists(name):
        raise ValueError(f"there is no model file {name}. The ready models are {', '.join(NAMES)}.")
    if not arguments.pickle:
        try:
            return load(name, arguments.trusted)
        except ValueError as error:
            mend = "open it with joblib.load and write it again with save"
            raise ValueError(str(error).replace(mend, "pass --pickle")) from None
    try:
        return joblib.load(name)
    except Exception as error:  # a pickle can raise anything
        raise ValueError(f"{name} is no joblib file ({error!r}). Try without --pickle.") from None


def open_layers(name: str, arguments: Namespace) -> list[Layer]:
    """Give a model's tagger, or one for each of its tasks."""
    model = _open(name, arguments)
    tasks = getattr(steps_and_tagger(model)[1], "taggers_", None)
    if tasks is None:
        tasks = {Path(name).stem.removeprefix("en_"): fitted_tagger(model, name)}
    tokenizer, steps, _ = tokenizer_and_steps(model)
    return [Layer(str(task), tokenizer, steps, tagger) for task, tagger in tasks.items()]


def configured(kind: Any, arguments: Namespace, params: dict[str, Any]) -> Any:
    """Give an estimator with ``params``, and over them those of ``--set``."""
    estimator = kind(random_state=arguments.seed, verbose=sys.stderr.isatty(), **params)
    if unknown := dict(arguments.set).keys() - (known := estimator.get_params(deep=False).keys()):
        raise ValueError(f"--set has no {min(unknown)!r}; choose from {', '.join(known)}.")
    return estimator.set_params(**dict(arguments.set))
