"""What estimators share: saved state, and the settings of the training loop."""

import inspect
from typing import Any, ClassVar

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.exceptions import NotFittedError
from sklearn.utils import check_random_state

from ._params import AUTO, FLAG, NOT_NEGATIVE, Rule, instance_of, number, one_of, whole

# Raise it, and add a migration to __setstate__, whenever the fitted state changes its meaning.
FORMAT_VERSION = 1

FRACTION = number(lambda share: 0 < share < 1, "between 0 and 1")
RANDOM_STATE = (
    one_of(None) | whole(0) | instance_of(np.random.RandomState, description="a RandomState")
)


def new_rng(random_state: Any) -> np.random.Generator:
    return np.random.default_rng(check_random_state(random_state).randint(2**31 - 1))


class PlainStateEstimator(BaseEstimator):
    """An estimator whose saved state is plain data with a format number.

    Whatever is not plain data lives in ``_runtime``, which is rebuilt from the fitted attributes.
    """

    def _build_runtime(self) -> Any:
        raise NotImplementedError

    def _fitted_runtime(self) -> Any:
        try:
            return self._runtime
        except AttributeError:
            raise NotFittedError(
                f"This {type(self).__name__} instance is not fitted yet. Call 'fit' first."
            ) from None

    def _adopt(self, fitted: dict[str, Any]) -> None:
        """Replace the fitted attributes, all at once so that a failed fit changes nothing."""
        trial = object.__new__(type(self))
        trial.__dict__.update(vars(self) | fitted)
        self.__dict__.update(fitted, _runtime=trial._build_runtime())

    def __getstate__(self) -> dict[str, Any]:
        # Not scikit-learn's version stamp: the format number alone says what can be loaded.
        state = {name: value for name, value in vars(self).items() if name != "_runtime"}
        return {**state, "format_version": FORMAT_VERSION}

    def __setstate__(self, state: dict[str, Any]) -> None:
        state = dict(state)
        version = state.pop("format_version", None)
        if version != FORMAT_VERSION:
            raise ValueError(
                f"this {type(self).__name__} was saved in format {version!r}, but this release of "
                f"sklearn_senna reads formats up to {FORMAT_VERSION}. Upgrade sklearn_senna."
            )
        parameters = inspect.signature(type(self)).parameters.values()
        defaults = {p.name: p.default for p in parameters if p.default is not p.empty}
        self.__dict__.update(defaults | state)
        if any(name.endswith("_") for name in state):
            try:
                self._runtime = self._build_runtime()
            except (AttributeError, LookupError, TypeError) as error:
                raise ValueError(
                    f"this saved {type(self).__name__} is damaged ({error!r}). Load another copy."
                ) from error


class NeuralEstimator(PlainStateEstimator):
    """The parameters and bookkeeping of fitting a Keras network."""

    _rules: ClassVar[dict[str, Rule]] = {
        "dropout": AUTO | number(lambda rate: 0 <= rate < 1, "from 0 up to but excluding 1"),
        "learning_rate_init": AUTO | number(lambda rate: rate > 0, "above 0"),
        "batch_size": AUTO | whole(1),
        "max_iter": AUTO | whole(1),
        "early_stopping": AUTO | FLAG,
        "validation_fraction": FRACTION,
        "n_iter_no_change": whole(1),
        "tol": NOT_NEGATIVE,
        "engine": one_of("auto", "numpy", "keras"),
        "random_state": RANDOM_STATE,
        "verbose": FLAG | whole(0),
    }
