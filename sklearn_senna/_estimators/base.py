"""What estimators share: saved state, and the settings of the training loop."""

import inspect
from typing import ClassVar, Generic, TypeVar

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.exceptions import NotFittedError
from sklearn.utils import check_random_state

from .._saving.formats import Versioned
from .._training.schedule import EarlyStopping
from .._utils.parameters import AUTO, FLAG, NOT_NEGATIVE, Rule, instance_of, number, one_of, whole
from .._utils.types import Auto, Seed, State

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


class NeuralEstimator(PlainStateEstimator[Runtime]):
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

    early_stopping: bool | Auto
    validation_fraction: float
    n_iter_no_change: int
    tol: float

    def _stopping(self, has_validation: bool) -> EarlyStopping | None:
        """Give the early-stopping settings, or None to train for every epoch."""
        stops = has_validation if self.early_stopping == "auto" else self.early_stopping
        if not stops:
            return None
        return EarlyStopping(self.n_iter_no_change, self.tol, self.validation_fraction)

    def _continued(self, fitted: State) -> State:
        """Count the epochs of an earlier fit in with those of the one that went on from it."""
        return fitted | {
            "loss_curve_": self.loss_curve_ + fitted["loss_curve_"],
            "n_iter_": self.n_iter_ + fitted["n_iter_"],
        }
