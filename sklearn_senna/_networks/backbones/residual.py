"""Deep backbones, in which each layer adds to a running state."""

from abc import abstractmethod
from dataclasses import dataclass, field, replace
from typing import ClassVar, Self

from ..operations import Dropout, Operations, Value
from .base import Defaults, TaggerBackbone


@dataclass(frozen=True, kw_only=True)
class _ResidualBackbone(TaggerBackbone):
    """Layers that each read the normalised state, and add their output to it."""

    layers_between_predicates: ClassVar[int]

    # For semantic roles: the layers before which each token is given its predicate's hidden vector.
    predicate_depths: list[int] = field(default_factory=list)

    @property
    @abstractmethod
    def depths(self) -> range:
        """The numbers of the residual layers."""

    @abstractmethod
    def layer(self, ops: Operations[Value], depth: int, hidden: Value) -> Value:
        """Give what one layer adds to the state."""

    def with_predicate(self) -> Self:
        depths = self.depths[:: self.layers_between_predicates]
        return replace(self, predicate_depths=list(depths))

    def forward(self, ops: Operations[Value], x: Value) -> Value:
        state = x
        for depth in self.depths:
            hidden = ops.dropout(self._activated(ops, state), self.hidden_dropout)
            if depth in self.predicate_depths:
                context = ops.predicate_context(hidden)
                state = ops.add(state, ops.dense(f"predicate{depth}", context, self.n_units))
            state = ops.add(state, self.layer(ops, depth, hidden))
        return self.upper_layers(ops, self._activated(ops, state))

    def _activated(self, ops: Operations[Value], state: Value) -> Value:
        return ops.activate(ops.normalise(state), self.activation)


@dataclass(frozen=True, kw_only=True)
class DilatedBackbone(_ResidualBackbone):
    """Convolutions whose inputs stand further apart in each layer (Strubell et al., 2017)."""

    architecture = "dilated"
    # A convolution could recover a dropped unit from a neighbour, so all positions lose it.
    input_dropout = hidden_dropout = Dropout(is_spatial=True)
    layers_between_predicates = 3

    dilations: list[int]

    @property
    def depths(self) -> range:
        return range(len(self.dilations))

    def layer(self, ops: Operations[Value], depth: int, hidden: Value) -> Value:
        dilation = self.dilations[depth]
        return ops.convolution(f"dilated{depth}", hidden, self.n_units, dilation=dilation)


@dataclass(frozen=True, kw_only=True)
class RecurrentBackbone(_ResidualBackbone):
    """Gated recurrences, which read the sentence in both directions."""

    architecture = "recurrent"
    hidden_dropout = Dropout(share=0.25)
    layers_between_predicates = 2
    defaults = Defaults(dropout=0.35)

    n_layers: int

    @property
    def depths(self) -> range:
        return range(self.n_layers)

    def layer(self, ops: Operations[Value], depth: int, hidden: Value) -> Value:
        gates = ops.dense(f"gates{depth}", hidden, 3 * self.n_units)
        return ops.dense(f"recurrent{depth}", ops.gated_recurrence(gates), self.n_units)
