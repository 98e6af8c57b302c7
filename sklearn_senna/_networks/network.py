"""A network in general, and the usual one: a backbone and a head over tokens."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, Generic, TypeVar

from .._encoding.tokens import TokenEncoder
from .._saving.formats import damaged
from .._utils.types import State, Weights
from .backbones import Backbone, TaggerBackbone
from .declarations import Declarations
from .document import with_document
from .heads import Head, TaggerHead
from .operations import Loss, Losses, Operations, Value
from .weights import Weight

SomeBackbone = TypeVar("SomeBackbone", bound=Backbone, covariant=True)
SomeHead = TypeVar("SomeHead", bound=Head, covariant=True)


class Network(ABC):
    """A network without its weights: its forward pass, its loss, and its saved description."""

    # Whether a recent GPU may train its hidden layers in bfloat16.
    allows_half_precision: ClassVar[bool] = True

    @property
    @abstractmethod
    def name(self) -> str:
        """The name of its Keras model."""

    @abstractmethod
    def forward(self, ops: Operations[Value]) -> Value:
        """Give the scores."""

    def before_decoding(self, ops: Operations[Value]) -> Value:
        """Give what prediction starts from: the scores, unless they depend on earlier answers."""
        return self.forward(ops)

    @abstractmethod
    def loss(self, losses: Losses[Loss]) -> Loss:
        """Choose what it is trained on."""

    @abstractmethod
    def description(self) -> State:
        """Give its sizes as plain data, for an estimator's ``network_``."""

    @property
    def weights(self) -> dict[str, Weight]:
        return self._declared.weights

    @property
    def reach(self) -> int:
        """The padding that keeps the sentences of one row from seeing each other."""
        return self._declared.reach

    def check(self, values: Weights) -> None:
        """Refuse weights that are not exactly those declared."""
        declared = Declarations(lambda weight: weight.check(values.get(weight.path)))
        self.forward(declared)
        if strays := values.keys() - declared.weights.keys():
            raise damaged(f"its network has no use for the weight {min(strays)!r}")

    @cached_property
    def _declared(self) -> Declarations:
        declared = Declarations()
        self.forward(declared)
        return declared


@dataclass(frozen=True)
class TokenNetwork(Network, Generic[SomeBackbone, SomeHead]):
    """A network over tokens: an encoder's inputs, a backbone of hidden layers, an output head."""

    encoder: TokenEncoder
    backbone: SomeBackbone
    head: SomeHead

    @property
    def name(self) -> str:
        return f"{self.backbone.architecture}_{self.head.purpose}"

    def first_layer(self, ops: Operations[Value]) -> Value:
        return ops.token_windows(self.encoder, self.backbone.windows, self.backbone.input_dropout)

    def hidden(self, ops: Operations[Value]) -> Value:
        hidden = self.backbone.forward(ops, self.first_layer(ops))
        if self.encoder.reads_documents:
            return with_document(ops, hidden, self.backbone.hidden_dropout)
        return hidden

    def forward(self, ops: Operations[Value]) -> Value:
        return self.head.forward(ops, self.hidden(ops), self.backbone.hidden_dropout)

    def before_decoding(self, ops: Operations[Value]) -> Value:
        return self.head.before_decoding(ops, self.hidden(ops), self.backbone.hidden_dropout)

    def loss(self, losses: Losses[Loss]) -> Loss:
        return self.head.loss(losses)

    def description(self) -> State:
        return self.backbone.description() | self.head.description()


AnyTokenNetwork = TokenNetwork[Backbone, Head]
TaggerNetwork = TokenNetwork[TaggerBackbone, TaggerHead]
