"""Ranges of parameter values, checked when an estimator is fitted."""

import math
import reprlib
from collections.abc import Callable, Mapping
from numbers import Integral, Real
from typing import Any, NamedTuple

import numpy as np


class Rule(NamedTuple):
    accepts: Callable[[Any], bool]
    description: str

    def __or__(self, other: "Rule") -> "Rule":
        return Rule(
            lambda value: self.accepts(value) or other.accepts(value),
            f"{self.description} or {other.description}",
        )


def one_of(*options: str | None) -> Rule:
    return Rule(
        lambda value: isinstance(value, str | None) and value in options,
        " or ".join(map(repr, options)),
    )


def whole(least: int) -> Rule:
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


def check_params(estimator: Any, rules: Mapping[str, Rule]) -> None:
    for name, rule in rules.items():
        value = getattr(estimator, name)
        if not rule.accepts(value):
            raise ValueError(
                f"The {name!r} parameter of {type(estimator).__name__} must be "
                f"{rule.description}. Got {value!r} instead."
            )


def check_argument(name: str, value: Any, rule: Rule) -> None:
    if not rule.accepts(value):
        raise ValueError(f"{name} must be {rule.description}. Got {reprlib.repr(value)} instead.")


def check_member_weights(weights: Any, n_members: int) -> np.ndarray:
    """Give the weights of a composition's members, equal by default, scaled to sum to one."""
    rule = Rule(
        lambda given: (
            isinstance(given, list | tuple | np.ndarray)
            and len(given) == n_members
            and all(map(NOT_NEGATIVE.accepts, given))
            and any(given)
        ),
        f"a number of at least 0 for each of the {n_members} members, not all 0",
    )
    weights = np.ones(n_members) if weights is None else weights
    check_argument("weights", weights, rule)
    return np.array(weights, float) / sum(weights)
