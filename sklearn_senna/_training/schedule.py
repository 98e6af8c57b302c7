"""How long training goes on, and how fast it moves."""

from dataclasses import dataclass
from typing import NamedTuple

# The rate rises over this share of the training, then falls to zero.
_WARM_UP = 0.02
_STEADY_RATE = 0.5  # the mean of that rise and fall, for a fit that keeps one rate


class EarlyStopping(NamedTuple):
    """When to end a fit whose validation score has stopped rising."""

    patience: int  # how many epochs to wait for a gain
    tol: float  # the least gain that counts
    fraction: float  # what to hold out where there is no validation data


@dataclass(frozen=True)
class Schedule:
    """The optimiser's settings, and the number of epochs."""

    solver: str
    learning_rate: float
    n_epochs: int
    stopping: EarlyStopping | None = None  # None also keeps the last epoch, and not the best
    verbose: bool = False
    weight_decay: float = 0.0
    is_steady: bool = False  # whether the rate is constant, since more training will follow
    rows_have_momentum: bool = True

    @property
    def is_papers(self) -> bool:
        """Whether the optimiser is the plain SGD of Collobert et al. (2011)."""
        return self.solver == "fan_in_sgd"

    def rate_factor(self, progress: float) -> float:
        """Give what multiplies the learning rate once that share of the training is done."""
        if self.is_papers:
            return 1.0
        if self.is_steady:
            return _STEADY_RATE
        return min((progress + 1e-3) / _WARM_UP, 1 - progress)
