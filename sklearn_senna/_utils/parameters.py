"""Ranges of parameter values, checked when an estimator is fitted."""

import math
import reprlib
from collections.abc import Callable, Mapping
from dataclasses import fields
from numbers import Integral, Real
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from ..exceptions import ParameterError
from .types import Auto, State

if TYPE_CHECKING:
    from _typeshed import DataclassInstance
    from sklearn.base import BaseEstimator

Setting = TypeVar("Setting")
Fields = TypeVar("Fields", bound="DataclassInstance")


class Rule(NamedTuple):
    """A test of a parameter's value, and the words for it in an error. ``a | b`` accepts either."""

    accepts: Callable[[Any], bool]
    description: str

    def __or__(self, other: "Rule") -> "Rule":
        return Rule(
            lambda value: self.accepts(value) or other.accepts(value),
            f"{self.description} or {other.description}",
        )


def one_of(*options: str | None) -> Rule:
    return Rule(
        lambda value: (value is None or isinstance(value, str)) and value in options,
        " or ".join(map(repr, options)),
    )


def whole(least: int) -> Rule:
    """Give the rule for an integer of at least ``least``."""
    return Rule(
        lambda value: (
            isinstance(value, Integral) and not isinstance(value, bool) and int(value) >= least
        ),
        f"a whole number of at least {least}",
    )


def number(accepts: Callable[[float], bool], description: str) -> Rule:
    return Rule(
        lambda value: isinstance(value, Real) and math.isfinite(value) and accepts(float(value)),
        f"a number {description}",
    )


def instance_of(*types: type, description: str) -> Rule:
    return Rule(lambda value: isinstance(value, types), description)


AUTO = one_of("auto")
FLAG = instance_of(bool, np.bool_, description="True or False")
NOT_NEGATIVE = number(lambda value: value >= 0, "of at least 0")
STRING = instance_of(str, description="a str")
WORDS = Rule(
    lambda words: (
        isinstance(words, list | tuple | set | frozenset | np.ndarray)
        and all(isinstance(word, str) for word in words)
    ),
    "a list of words",
)
FEATURE_NAMES = one_of(None) | instance_of(list, tuple, description="a list of names")
N_JOBS = one_of(None) | Rule(lambda n: isinstance(n, Integral) and n != 0, "a whole number but 0")
SOLVER = one_of("adam", "muon", "fan_in_sgd")
SIZES = Rule(
    lambda sizes: (
        isinstance(sizes, list | tuple) and bool(sizes) and all(map(whole(1).accepts, sizes))
    ),
    "a tuple of whole numbers of at least 1",
)
ONE_SIZE = whole(1) | Rule(lambda sizes: SIZES.accepts(sizes) and len(sizes) == 1, "a tuple of one")


def check_params(estimator: "BaseEstimator", rules: Mapping[str, Rule]) -> None:
    """Raise ``ParameterError`` for the first of an estimator's parameters that breaks its rule."""
    for name, rule in rules.items():
        value = getattr(estimator, name)
        if not rule.accepts(value):
            raise ParameterError(
                f"The {name!r} parameter of {type(estimator).__name__} must be "
                f"{rule.description}. Got {value!r} instead.",
                name,
            )


def check_argument(name: str, value: object, rule: Rule) -> None:
    if not rule.accepts(value):
        problem = f"{name} must be {rule.description}. Got {reprlib.repr(value)} instead."
        raise ParameterError(problem, name)


def or_automatic(value: Setting | Auto, automatic: Setting) -> Setting:
    """Give ``value``, or ``automatic`` where it is ``"auto"``."""
    return automatic if isinstance(value, str) and value == "auto" else value


def from_fields(kind: type[Fields], values: State) -> Fields:
    """Make a dataclass from those of ``values`` that are its fields."""
    return kind(
        **{field.name: values[field.name] for field in fields(kind) if field.name in values}
    )


def check_member_weights(weights: ArrayLike | None, n_members: int) -> np.ndarray:
    """Give the weights of an ensemble's members, equal by default, scaled to sum to one."""
    rule = Rule(
        lambda given: (
            isinstance(given, list | tuple | np.ndarray)
            and len(given) == n_members
            and all(map(NOT_NEGATIVE.accepts, given))
            and any(given)
        ),
        f"a number of at least 0 for each of the {n_members} members, not all 0",
    )
    if weights is None:
        return np.ones(n_members) / n_members
    check_argument("weights", weights, rule)
    given = np.array(weights, float)
    return given / given.sum()
