"""The greedy tagger's backbone: a window that ends at its word."""

from dataclasses import dataclass

from ..operations import Dropout, Operations, Value, Window
from .base import Defaults, TaggerBackbone


@dataclass(frozen=True)
class CausalBackbone(TaggerBackbone):
    """One convolution over a word and those before it.

    ``forward`` applies no activation: the output layers (the head) first add the earlier tags.
    """

    architecture = "greedy"
    hidden_dropout = Dropout(share=0.25)
    defaults = Defaults(
        hidden_layer_sizes=(128,),
        dropout=0.25,
        solver="adam",
        learning_rate=6e-3,
        weight_decay=0.0,
        n_epochs=8,
        batch_tokens=1024,
    )

    @property
    def windows(self) -> list[Window]:
        return [Window("window", self.window_size - 1, 0, self.n_units)]

    def forward(self, ops: Operations[Value], x: Value) -> Value:
        return x
