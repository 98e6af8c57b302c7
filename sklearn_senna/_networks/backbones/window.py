"""The window network of Collobert et al. (2011)."""

from dataclasses import dataclass

from ..operations import Dropout, Operations, Value
from .base import Defaults, TaggerBackbone


@dataclass(frozen=True)
class WindowBackbone(TaggerBackbone):
    """Dense layers over a fixed window of words around each token."""

    architecture = "window"
    hidden_dropout = Dropout(share=0.25)
    is_deep = False
    defaults = Defaults(
        window_size=5,
        hidden_layer_sizes=(128,),
        embedding_size=48,
        dropout=0.35,
        dropouts_with_vectors=(0.45, 0.2),
        learning_rate=7.5e-3,
        n_epochs=7,
        batch_tokens=1536,
        fewest_batch_tokens=(400, 64),  # below 400 tokens, its step is mostly overhead
        muon_rows_have_momentum=False,
    )

    def forward(self, ops: Operations[Value], x: Value) -> Value:
        return self.upper_layers(ops, ops.activate(x, self.activation))
