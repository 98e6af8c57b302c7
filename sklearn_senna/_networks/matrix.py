"""The feed-forward classifier's network, over the rows of a matrix."""

from dataclasses import dataclass
from typing import Self

from .._utils.types import State
from .heads import ClassesHead
from .network import Network
from .operations import Dropout, Loss, Losses, Operations, Value


@dataclass(frozen=True)
class MatrixNetwork(Network):
    """Dense layers over a sample's features, then a classifier's head."""

    n_features: int
    hidden_layer_sizes: list[int]
    activation: str
    is_word_like: bool  # whether most values are zero, as counts of words are
    is_sparse: bool  # whether its Keras model takes only the nonzero values
    scale: float  # what the features are multiplied by first
    head: ClassesHead

    @property
    def name(self) -> str:
        return "feed_forward_classifier"

    def forward(self, ops: Operations[Value]) -> Value:
        first, *upper = self.hidden_layer_sizes
        hidden = ops.feature_layer("hidden0", self.n_features, first, self.is_sparse)
        hidden = ops.activate(hidden, self.activation)
        for depth, n_units in enumerate(upper, 1):
            hidden = ops.dense(f"hidden{depth}", ops.dropout(hidden, Dropout()), n_units)
            hidden = ops.activate(hidden, self.activation)
        return self.head.forward(ops, hidden, Dropout())

    def loss(self, losses: Losses[Loss]) -> Loss:
        return self.head.loss(losses)

    def description(self) -> State:
        return {
            "sizes": [self.n_features, *self.hidden_layer_sizes, self.head.n_outputs],
            "activation": self.activation,
            "is_word_like": self.is_word_like,
            "is_sparse": self.is_sparse,
            "scale": self.scale,
        }

    @classmethod
    def restore(cls, description: State, head: ClassesHead) -> Self:
        others = dict(description)
        n_features, *hidden_layer_sizes, _ = others.pop("sizes")
        return cls(n_features, hidden_layer_sizes, head=head, **others)
