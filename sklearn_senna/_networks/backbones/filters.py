"""The convolutional classifier's backbone, after Kim (2014): one vector for a whole text."""

from dataclasses import dataclass

from ..operations import Operations, Value, Window
from .base import Backbone

# The lowest value of each activation.
_FLOORS = {"relu": 0.0, "tanh": -1.0}


@dataclass(frozen=True)
class FilterBackbone(Backbone):
    """Filters of several widths, each pooled over the whole text."""

    architecture = "convolutional"

    window_sizes: list[int]
    n_filters: int
    activation: str
    pooling: str

    @property
    def windows(self) -> list[Window]:
        """A window of even size has one more word after its position than before."""
        return [
            Window(f"window{size}", (size - 1) // 2, size // 2, self.n_filters)
            for size in self.window_sizes
        ]

    def forward(self, ops: Operations[Value], x: Value) -> Value:
        activations = ops.activate(x, self.activation)
        return ops.text_pooling(activations, self.pooling, _FLOORS[self.activation])
