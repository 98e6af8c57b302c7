"""Open the models that the command is given, and set up those that it trains."""

import os
import sys
from argparse import Namespace
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import joblib
from sklearn.base import BaseEstimator

from .._finding import Finder, finders_by_task
from .._finding.ready_patterns import PATTERNS
from .._saving.files import load
from .._saving.ready import NAMES, shared_model
from .._utils.text_files import unpacked_name
from .._utils.types import State
from ..exceptions import InputError, PickleFileError
from ..io._entries import read_terms
from ..tagging import RuleTagger


@dataclass(frozen=True)
class Layer:
    """One tagger, and the name of its column."""

    name: str
    finder: Finder

    @property
    def labels(self) -> set[str]:
        """The labels of its spans; plain tags have none."""
        return self.finder.labels or set()

    @property
    def finds_predicates(self) -> bool:
        return self.labels == {"V"}

    @cached_property
    def finds_roles(self) -> bool:
        encoder = self.finder.encoder
        return self.labels > {"V"} and bool(encoder and encoder.predicate_input)


def open_model(name: str, arguments: Namespace) -> BaseEstimator:
    if name in NAMES and not os.path.isfile(name):
        return shared_model(name)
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


def has_rules(arguments: Namespace) -> bool:
    return bool(arguments.terms or arguments.pattern)


def _terms(arguments: Namespace) -> dict[str, list[str]]:
    """A file that is given no label has its own, after a tab on each line, or else its name."""
    terms: dict[str, list[str]] = {}
    for given in arguments.terms:
        label, _, path = ("", "", given) if os.path.exists(given) else given.rpartition("=")
        if not os.path.exists(path):
            raise ValueError(f"there is no file {path}; --terms takes LABEL=FILE, a term a line.")
        name = unpacked_name(path).stem.upper()
        for _, term, own in read_terms(path, arguments.encoding, label or None):
            terms.setdefault(own or name, []).append(str(term))
    return terms


def with_rules(
    model: BaseEstimator | None,
    arguments: Namespace,
    standing: Mapping[str, str | list[str]] | None = None,
) -> BaseEstimator:
    """Put the rules of --terms and --pattern around a model, before any ``standing`` ones."""
    pairs: list[tuple[str, str | list[str]]] = []
    for given in arguments.pattern:
        label, equals, expression = given.partition("=")
        if equals:
            pairs.append((label, expression))
        elif given.upper() in (*PATTERNS, "ALL"):
            pairs += (pair for pair in PATTERNS.items() if given.upper() in (pair[0], "ALL"))
        else:
            raise ValueError(
                f"--pattern {given!r} is not LABEL=EXPRESSION, 'all' or one of "
                f"{', '.join(PATTERNS)}."
            )
    patterns: dict[str, list[str]] = {}
    for label, own in [*pairs, *(standing or {}).items()]:
        patterns.setdefault(label, []).extend([own] if isinstance(own, str) else own)
    if model is not None and not (patterns or arguments.terms):
        return model
    terms, lowercase = _terms(arguments), arguments.lowercase
    return RuleTagger(terms=terms, patterns=patterns, tagger=model, lowercase=lowercase).fit()


def open_layers(name: str, arguments: Namespace) -> list[Layer]:
    return layers_of(open_model(name, arguments), name)


def layers_of(model: BaseEstimator, name: str) -> list[Layer]:
    """Give a model's tagger, or one for each of its tasks."""
    usual = Path(name).stem.removeprefix("en_")
    finders = finders_by_task(model, name).items()
    return [Layer(usual if task is None else str(task), finder) for task, finder in finders]


def configured(kind: type[BaseEstimator], arguments: Namespace, params: State) -> BaseEstimator:
    """Give an estimator with ``params``, and over them those of ``--set``."""
    estimator = kind(**params | {"random_state": arguments.seed, "verbose": sys.stderr.isatty()})
    if unknown := dict(arguments.set).keys() - (known := estimator.get_params(deep=False).keys()):
        raise ValueError(f"--set has no {min(unknown)!r}; choose from {', '.join(known)}.")
    return estimator.set_params(**dict(arguments.set))


def notes_of(arguments: Namespace) -> State:
    """Give a trained model's metadata."""
    own = {name: v if isinstance(v, int | float) else str(v) for name, v in arguments.metadata}
    return {"trained_on": [Path(path).name for path in arguments.files], **own}
