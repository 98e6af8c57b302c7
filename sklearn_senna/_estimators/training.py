"""What the estimators that train a network share: the training loop's parameters, and Keras."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

from .._training.schedule import EarlyStopping, Schedule
from .._utils.parameters import (
    AUTO,
    FLAG,
    NOT_NEGATIVE,
    SOLVER,
    Rule,
    number,
    one_of,
    or_automatic,
    whole,
)
from .._utils.types import Auto, Seed, State
from .base import FRACTION, RANDOM_STATE

if TYPE_CHECKING:
    from .._training.in_keras.models import Model

SHARE = AUTO | number(lambda share: 0 <= share < 1, "from 0 up to but excluding 1")


class Defaults(NamedTuple):
    """What "auto" means for each setting of the training."""

    batch_size: float
    max_iter: int
    learning_rate: float
    dropout: float
    label_smoothing: float = 0.0


@dataclass(eq=False, repr=False, kw_only=True)
class TrainingParameters:
    """The parameters of fitting any network. ``SennaTagger`` describes them."""

    dropout: float | Auto = "auto"
    solver: str = "adam"
    learning_rate_init: float | Auto = "auto"
    batch_size: int | Auto = "auto"
    max_iter: int | Auto = "auto"
    early_stopping: bool | Auto = "auto"
    validation_fraction: float = 0.1
    n_iter_no_change: int = 5
    tol: float = 1e-4
    engine: str = "auto"
    random_state: Seed = None
    verbose: bool | int = False

    _rules: ClassVar[dict[str, Rule]] = {
        "dropout": SHARE,
        "solver": SOLVER,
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

    def _stopping(self, has_validation: bool) -> EarlyStopping | None:
        """Give the early-stopping settings, or None to train for every epoch."""
        stops = has_validation if self.early_stopping == "auto" else self.early_stopping
        if not stops:
            return None
        return EarlyStopping(self.n_iter_no_change, self.tol, self.validation_fraction)

    def _schedule(self, defaults: Defaults) -> Schedule:
        """Give the optimiser's settings, with the default for each that is ``"auto"``."""
        return Schedule(
            self.solver,
            float(or_automatic(self.learning_rate_init, defaults.learning_rate)),
            n_epochs=int(or_automatic(self.max_iter, defaults.max_iter)),
            verbose=bool(self.verbose),
        )


def continued(earlier: Mapping[str, Any], fitted: State) -> State:
    """Count the epochs of an earlier fit in with those of the one that went on from it."""
    return fitted | {name: earlier[name] + fitted[name] for name in ("loss_curve_", "n_iter_")}


class KerasModelMixin:
    """Gives ``to_keras`` to an estimator that has ``encode``, and a runtime with a Keras engine."""

    _fitted_runtime: Callable[..., Any]

    def to_keras(self) -> "Model":
        """Build a Keras model with a copy of the fitted weights.

        Returns
        -------
        keras.Model
            It maps arrays to scores. :meth:`encode` gives those arrays, and describes both.
        """
        return self._fitted_runtime().keras_engine.model()
