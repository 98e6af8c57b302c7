"""What a fit is asked to learn."""

from collections.abc import Callable
from dataclasses import dataclass

from .._networks.network import Network
from .._utils.types import Arrays, Weights


@dataclass(frozen=True)
class Objective:
    """One task: a network, which names its own loss. Tasks of one fit share embedding tables."""

    network: Network
    dropout: float
    seed: int  # of the dropout
    # Scores weights after each epoch; higher is better.
    validate: Callable[[Weights], float] | None = None
    # The weights to go on from. By default they are drawn, and ``adjust`` may then change some.
    weights: Weights | None = None
    adjust: Callable[[Arrays], None] | None = None
    shares_first_layer: bool = False
    # Where tasks differ: this one's passes over its data, and a factor for its learning rate.
    n_passes: int | None = None
    rate: float = 1.0
    # Compute the CRF's loss in Keras even on a CPU, where compiled code would be faster.
    all_in_keras: bool = False
