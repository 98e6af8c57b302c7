"""A new network, described in one place. docs/architecture.rst shows this file."""

from dataclasses import dataclass

from sklearn_senna._networks.backbones import Defaults, TaggerBackbone


@dataclass(frozen=True)
class ToyBackbone(TaggerBackbone):
    architecture = "toy"
    defaults = Defaults(window_size=1, hidden_layer_sizes=(24,), dropout=0.05)

    def forward(self, ops, x):
        hidden = ops.activate(x, self.activation)
        neighbours = ops.convolution("wide", hidden, self.n_units, size=5)
        return ops.activate(ops.add(hidden, neighbours), self.activation)
