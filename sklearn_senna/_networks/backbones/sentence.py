"""The sentence network of Collobert et al. (2011)."""

from dataclasses import dataclass

from ..operations import Distances, Dropout, Operations, Value
from .base import Defaults, TaggerBackbone

_DISTANCE_WIDTH = 5


@dataclass(frozen=True)
class SentenceBackbone(TaggerBackbone):
    """A convolution that is pooled over the whole sentence, once for each tagged word."""

    architecture = "sentence"
    # Pooling could recover a dropped unit from other positions, so all positions lose it.
    input_dropout = hidden_dropout = Dropout(is_spatial=True)
    learns_from_pieces = False
    defaults = Defaults(
        hidden_layer_sizes=(300, 500),
        dropout=0.12,
        learning_rate=6e-3,
        n_epochs=7,
        batch_tokens=512,
    )

    pooling: str
    max_distance: int

    def forward(self, ops: Operations[Value], x: Value) -> Value:
        distances = Distances(self.window_size, self.max_distance, _DISTANCE_WIDTH)
        return self.upper_layers(ops, ops.distance_pooling("pool", x, distances, self.pooling))
