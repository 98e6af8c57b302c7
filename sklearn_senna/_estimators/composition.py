"""Estimators that hold other estimators."""

import os
from collections.abc import Iterator, Sequence
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, clone, is_classifier
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import Pipeline

from .._utils.types import State
from .base import PlainStateEstimator, Runtime

Members = Sequence[tuple[str, BaseEstimator]]


def unfrozen(estimator: BaseEstimator) -> BaseEstimator:
    """Give the estimator inside a ``FrozenEstimator``, or any other as it is."""
    return estimator.estimator if isinstance(estimator, FrozenEstimator) else estimator


def _flat_steps(step: BaseEstimator | str | None) -> Iterator[BaseEstimator]:
    """Give the transformers in a pipeline's step, which may be a pipeline itself."""
    if isinstance(step := unfrozen(step), Pipeline):
        for _, inner in step.steps:
            yield from _flat_steps(inner)
    elif step not in (None, "passthrough"):
        yield step


def steps_and_tagger(estimator: BaseEstimator) -> tuple[list[BaseEstimator], BaseEstimator]:
    """Unwrap frozen estimators, fitted searches and pipelines: the transformers, then the last."""
    estimator = unfrozen(estimator)
    if hasattr(estimator, "best_estimator_"):
        return steps_and_tagger(estimator.best_estimator_)
    if not isinstance(estimator, Pipeline):
        return [], estimator
    outer_steps = [step for _, outer in estimator.steps[:-1] for step in _flat_steps(outer)]
    inner_steps, tagger = steps_and_tagger(estimator.steps[-1][1])
    return outer_steps + inner_steps, tagger


def parts_of(estimator: BaseEstimator) -> Iterator[BaseEstimator]:
    """Give a fitted estimator's steps and its tagger, and then those of the taggers inside."""
    steps, tagger = steps_and_tagger(estimator)
    yield from (*steps, tagger)
    members = [*getattr(tagger, "named_estimators_", {}).values(), getattr(tagger, "tagger", None)]
    for member in members:
        if member is not None:
            yield from parts_of(member)


def fitted_tagger(estimator: BaseEstimator, name: str) -> BaseEstimator:
    """Unwrap an estimator to its fitted tagger, or raise an error about the argument ``name``."""
    if isinstance(estimator, str | os.PathLike):
        raise ValueError(f"{name} must be a tagger; open one with load or load_pretrained.")
    tagger = steps_and_tagger(estimator)[1]
    if not hasattr(tagger, "tag_scheme_"):
        kind = type(tagger).__name__
        if hasattr(tagger, "tagger_for"):
            cause = f"a {kind} has several tasks. Take its tagger_for(task)"
        elif hasattr(tagger, "predict_spans"):
            cause = f"this {kind} is not fitted. Fit it first"
        elif isinstance(tagger, BaseEstimator) and is_classifier(tagger):
            cause = f"a {kind} is a classifier, which labels whole texts. Use its predict"
        else:
            cause = f"a {kind} tags no tokens"
        raise ValueError(
            f"{name} must be a fitted tagger of one task, or a Pipeline or search that ends in "
            f"one, but {cause}."
        )
    return tagger


def seeded_clone(estimator: BaseEstimator, rng: np.random.Generator) -> BaseEstimator:
    """Clone an estimator, and give a different seed to each of its parts that has none."""
    estimator = clone(estimator)
    for name, value in estimator.get_params().items():
        if name.split("__")[-1] == "random_state" and value is None:
            estimator.set_params(**{name: int(rng.integers(2**31))})
    return estimator


class KeepsFitted(BaseEstimator):
    """An estimator that uses a fitted tagger and never fits it, so that its clones share it.

    ``_kept_fitted`` names the parameter that holds the tagger.
    """

    _kept_fitted: str

    def __sklearn_clone__(self) -> Self:
        params = self.get_params(deep=False)
        kept = {self._kept_fitted: params.pop(self._kept_fitted)}
        return type(self)(**kept, **{name: clone(v, safe=False) for name, v in params.items()})


def _is_pair(entry: object) -> bool:
    return (
        isinstance(entry, tuple | list)
        and len(entry) == 2
        and isinstance(entry[0], str)
        and hasattr(entry[1], "get_params")
    )


class Composition(PlainStateEstimator[Runtime]):
    """An estimator made of named members, with parameters such as ``name__parameter``."""

    estimators: Members

    def get_params(self, deep: bool = True) -> State:
        """Give the parameters, and with ``deep`` each member and its parameters too."""
        params = super().get_params(deep)
        if not deep:
            return params
        for name, member in self._pairs():
            params[name] = member
            params |= {f"{name}__{key}": value for key, value in member.get_params().items()}
        return params

    def set_params(self, **params: Any) -> Self:
        """Set parameters, replace a member by its name, or set its ``name__parameter``."""
        self.estimators = params.pop("estimators", self.estimators)
        if any(name in params for name, _ in self._pairs()):
            self.estimators = [(name, params.pop(name, member)) for name, member in self._pairs()]
        return super().set_params(**params)

    def _pairs(self) -> Members:
        """Give the members, or none if ``estimators`` is malformed: only ``fit`` may refuse it."""
        is_valid = isinstance(self.estimators, list | tuple) and all(map(_is_pair, self.estimators))
        return list(self.estimators) if is_valid else []

    def _checked_members(self) -> dict[str, BaseEstimator]:
        if not self._pairs():
            raise ValueError(
                f"The 'estimators' parameter of {type(self).__name__} must be a list of "
                "(name, estimator) pairs, with at least one."
            )
        members: dict[str, BaseEstimator] = {}
        for name, member in self._pairs():
            if name in members or "__" in name or name in self.get_params(deep=False):
                raise ValueError(
                    f"a member is named {name!r}; names must differ from each other and from "
                    f"the parameters of {type(self).__name__}, and hold no '__'."
                )
            members[name] = member
        return members
