"""What estimators share: their saved state, and their seeds."""

import inspect
from typing import ClassVar, Generic, Self, TypeVar

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.exceptions import NotFittedError
from sklearn.utils import Tags as EstimatorTags
from sklearn.utils import check_random_state

from .._saving.formats import Versioned
from .._utils.parameters import (
    Rule,
    check_params,
    instance_of,
    number,
    one_of,
    whole,
)
from .._utils.types import Labels, Seed, Sentences, State

FRACTION = number(lambda share: 0 < share < 1, "between 0 and 1")
RANDOM_STATE = (
    one_of(None) | whole(0) | instance_of(np.random.RandomState, description="a RandomState")
)

Runtime = TypeVar("Runtime")


def new_rng(random_state: Seed) -> np.random.Generator:
    return np.random.default_rng(check_random_state(random_state).randint(2**31 - 1))


class PlainStateEstimator(Versioned, BaseEstimator, Generic[Runtime]):
    """An estimator whose saved state is plain data with a format number.

    Whatever is not plain data lives in ``_runtime``, which is rebuilt from the fitted attributes.
    """

    _runtime: Runtime

    def _build_runtime(self) -> Runtime:
        """Build what predicts from the fitted attributes, after a fit or a load."""
        raise NotImplementedError

    def _fitted_runtime(self) -> Runtime:
        try:
            return self._runtime
        except AttributeError:
            raise NotFittedError(
                f"This {type(self).__name__} instance is not fitted yet. Call 'fit' first."
            ) from None

    def _adopt(self, fitted: State) -> None:
        """Replace the fitted attributes, all at once so that a failed fit changes nothing."""
        trial = object.__new__(type(self))
        trial.__dict__.update(vars(self) | fitted)
        self.__dict__.update(fitted, _runtime=trial._build_runtime())

    def __getstate__(self) -> State:
        # Not scikit-learn's version stamp: the format number alone says what can be loaded.
        return self._stamped({name: v for name, v in vars(self).items() if name != "_runtime"})

    def __setstate__(self, state: State) -> None:
        state = self._migrated(state)
        parameters = inspect.signature(type(self)).parameters.values()
        defaults = {p.name: p.default for p in parameters if p.default is not p.empty}
        self.__dict__.update(defaults | state)  # a parameter may be newer than the file
        if any(name.endswith("_") for name in state):
            try:
                self._runtime = self._build_runtime()
            except (AttributeError, LookupError, TypeError) as error:
                raise ValueError(
                    f"this saved {type(self).__name__} is damaged ({error!r}). Load another copy."
                ) from error


class FixedEstimator(PlainStateEstimator[Runtime]):
    """An estimator that learns nothing, and so needs no ``fit``."""

    _rules: ClassVar[dict[str, Rule]] = {}

    def fit(self, X: Sentences | None = None, y: Labels | None = None) -> Self:
        """Check the parameters, and read anew any files or model that they name.

        Nothing is trained.

        Parameters
        ----------
        X, y : ignored
            Present for the sake of pipelines and cross-validation.

        Returns
        -------
        self
        """
        check_params(self, self._rules)
        self._prepare()
        return self

    def _prepare(self) -> None:
        """Do now whatever the first use would, such as reading files."""

    def __sklearn_tags__(self) -> EstimatorTags:
        tags = super().__sklearn_tags__()
        tags.requires_fit = False
        return tags
