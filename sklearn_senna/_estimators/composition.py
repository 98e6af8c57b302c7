"""Estimators that hold other estimators."""

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from sklearn.base import BaseEstimator, clone, is_classifier
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import Pipeline

from .._utils.types import State
from .base import PlainStateEstimator, Runtime

if TYPE_CHECKING:
    from .._encoding.tokens import TokenEncoder

Members = Sequence[tuple[str, BaseEstimator]]


def unfrozen(estimator: BaseEstimator) -> BaseEstimator:
    return estimator.estimator if isinstance(estimator, FrozenEstimator) else estimator


def steps_and_tagger(estimator: BaseEstimator) -> tuple[list[Pipeline], BaseEstimator]:
    """Unwrap frozen estimators, fitted searches and pipelines: the transformers, then the last."""
    estimator = unfrozen(estimator)
    if hasattr(estimator, "best_estimator_"):
        return steps_and_tagger(estimator.best_estimator_)
    if not isinstance(estimator, Pipeline):
        return [], estimator
    inner, tagger = steps_and_tagger(estimator[-1])
    return ([estimator[:-1], *inner] if len(estimator) > 1 else inner), tagger


def fitted_tagger(estimator: BaseEstimator, name: str) -> BaseEstimator:
    """Give the tagger in which the argument ``name`` ends, which must be fitted."""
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
    """Give each part that has no seed of its own a different one."""
    estimator = clone(estimator)
    for name, value in estimator.get_params().items():
        if name.split("__")[-1] == "random_state" and value is None:
            estimator.set_params(**{name: int(rng.integers(2**31))})
    return estimator


def encoder_of(tagger: BaseEstimator) -> "TokenEncoder | None":
    """Give a network's token encoder; an ensemble's first member stands for it."""
    if hasattr(tagger, "named_estimators_"):
        _, tagger = steps_and_tagger(next(iter(tagger.named_estimators_.values())))
    return tagger._fitted_runtime().encoder if hasattr(tagger, "encoder_") else None


class KeepsFitted(BaseEstimator):
    """The parameter ``_kept_fitted`` is a tagger that it uses and never fits: clones share it."""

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
    """Made of named members, whose parameters are reached as ``name__parameter``."""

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
        """Give no members where ``estimators`` is malformed, which only ``fit`` may refuse."""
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
