"""Ranges of parameter values, checked when an estimator is fitted."""

import math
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
SIZES = Rule(
    lambda sizes: (
        isinstance(sizes, list | tuple) and bool(sizes) and all(map(whole(1).accepts, sizes))
    ),
    "a tuple of whole numbers of at least 1",
)


def check_params(estimator: Any, rules: Mapping[str, Rule]) -> None:
    for name, rule in rules.items():
        value = getattr(estimator, name)
        if not rule.accepts(value):
            raise ValueError(
                f"The {name!r} parameter of {type(estimator).__name__} must be "
                f"{rule.description}. Got {value!r} instead."
            )
