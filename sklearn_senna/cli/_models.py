"""Open the models that the command is given, and set up those that it trains."""

import os
import re
import sys
from argparse import Namespace
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import joblib
from sklearn.base import BaseEstimator
from sklearn.pipeline import Pipeline

from .. import HubTagger, RuleTagger, list_pretrained, load, load_pretrained
from .._utils.types import State
from ..exceptions import InputError, PickleFileError
from ..io import read_terms
from ..presets import PATTERNS
from ._options import labelled_path

_HUB_NAME = re.compile(r"\w[\w.-]*/[\w.-]+(?<!\.skops)(?<!\.joblib)")


def open_model(name: str, arguments: Namespace) -> BaseEstimator:
    """Open a pretrained model, a model file, or a Hub model by its OWNER/NAME or its folder."""
    if name in list_pretrained() and not os.path.isfile(name):
        return load_pretrained(name, copy=False)
    if os.path.isdir(name) or (not os.path.exists(name) and _HUB_NAME.fullmatch(name)):
        return hub_tagger(name, arguments)
    if not os.path.exists(name):
        raise ValueError(
            f"there is no model file {name}. The ready models are {', '.join(list_pretrained())}; "
            "a Hub model is named OWNER/NAME."
        )
    if not arguments.pickle:
        try:
            return load(name, arguments.trusted)
        except PickleFileError as error:
            raise InputError(error.problem, "If you trust it, pass --pickle.") from None
    try:
        return joblib.load(name)
    except Exception as error:  # a pickle can raise anything
        raise ValueError(f"{name} is no joblib file ({error!r}). Try without --pickle.") from None


def hub_tagger(name: str, arguments: Namespace) -> BaseEstimator:
    """Give a Hub model's tagger, in the precision that is asked for."""
    return HubTagger(name, precision=fastest_precision(arguments))


def fastest_precision(arguments: Namespace) -> str:
    """Give a transformer's --precision, which by default is int8 if that extra is installed."""
    has_int8 = all(map(find_spec, ("onnx", "onnxscript", "onnxruntime")))
    return vars(arguments).get("precision") or ("int8" if has_int8 else "float32")


def has_rules(arguments: Namespace) -> bool:
    return bool(arguments.terms or arguments.pattern)


def _terms(arguments: Namespace) -> dict[str, list[str]]:
    """Read the files of --terms."""
    terms: dict[str, list[str]] = {}
    for given in arguments.terms:
        label, path = labelled_path(given)
        if not os.path.exists(path):
            raise ValueError(f"there is no file {path}; --terms takes LABEL=FILE, a term a line.")
        by_label = read_terms(path, label=label or None, encoding=arguments.encoding)
        for name, listed in by_label.items():
            terms.setdefault(name, []).extend(listed)
    return terms


def with_rules(model: BaseEstimator | None, arguments: Namespace) -> BaseEstimator:
    """Give a tagger that adds the matches of --terms and --pattern to a model's, if any."""
    patterns: dict[str, list[str]] = {}
    for given in arguments.pattern:
        label, equals, expression = given.partition("=")
        ready = {name: found for name, found in PATTERNS.items() if given.upper() in (name, "ALL")}
        if not (equals or ready):
            raise ValueError(
                f"--pattern {given!r} is not LABEL=EXPRESSION, 'all' or one of "
                f"{', '.join(PATTERNS)}."
            )
        for name, found in (ready or {label: expression}).items():
            patterns.setdefault(name, []).extend([found] if isinstance(found, str) else found)
    if model is not None and not (patterns or arguments.terms):
        return model
    terms, lowercase = _terms(arguments), arguments.lowercase
    return RuleTagger(terms=terms, patterns=patterns, tagger=model, lowercase=lowercase).fit()


def last_step(model: BaseEstimator) -> BaseEstimator:
    """Give the tagger or the classifier of a model that the command has built."""
    return model[-1] if isinstance(model, Pipeline) else model


def fit_with_validation(
    model: BaseEstimator, X: Any, y: Any, validation: tuple[Any, Any] | None, **options: Any
) -> BaseEstimator:
    """Fit a model whose steps must also transform the validation data."""
    X_val, y_val = validation or (None, None)
    for _, step in model.steps[:-1] if isinstance(model, Pipeline) else ():
        X = step.fit_transform(X)
        X_val = X_val and step.transform(X_val)
    last_step(model).fit(X, y, X_val=X_val, y_val=y_val, **options).set_params(verbose=False)
    return model


def configured(kind: type[BaseEstimator], arguments: Namespace, params: State) -> BaseEstimator:
    """Give an estimator with ``params``, and over them those of ``--set``."""
    estimator = kind(**params | {"random_state": arguments.seed, "verbose": sys.stderr.isatty()})
    if unknown := dict(arguments.set).keys() - (known := estimator.get_params(deep=False).keys()):
        raise ValueError(f"--set has no {min(unknown)!r}; choose from {', '.join(known)}.")
    return estimator.set_params(**dict(arguments.set))


def notes_of(arguments: Namespace) -> State:
    """Give a trained model's metadata."""
    given = {name: v if isinstance(v, int | float) else str(v) for name, v in arguments.metadata}
    return {"trained_on": [Path(path).name for path in arguments.files], **given}
