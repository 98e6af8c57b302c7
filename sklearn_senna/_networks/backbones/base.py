"""Base classes of backbones: the hidden layers between token vectors and the output layers (head).

A backbone holds only settings. Its ``forward`` names its layers through ``ops``, so one definition
serves to list the weights, to build the Keras network and to predict in NumPy.
"""

from abc import ABC, abstractmethod
from dataclasses import asdict, dataclass
from typing import ClassVar, Self

from ..._utils.parameters import from_fields
from ..._utils.types import State
from ..operations import Dropout, Operations, Value, Window


@dataclass(frozen=True)
class Backbone(ABC):
    """The layers between a network's inputs and its head. Its fields are saved in ``network_``."""

    architecture: ClassVar[str]
    input_dropout: ClassVar[Dropout] = Dropout()
    hidden_dropout: ClassVar[Dropout] = Dropout()

    @property
    @abstractmethod
    def windows(self) -> list[Window]:
        """The convolutions of the first layer, which read the token vectors."""

    @abstractmethod
    def forward(self, ops: Operations[Value], x: Value) -> Value:
        """Give the last hidden layer, from the first layer's output before any activation."""

    def description(self) -> State:
        return asdict(self)

    @classmethod
    def restore(cls, description: State) -> Self:
        return from_fields(cls, description)


@dataclass(frozen=True)
class Defaults:
    """The values of a tagger's ``"auto"`` parameters with one backbone.

    ``n_epochs`` and ``batch_tokens`` are for a corpus of 200,000 tokens.
    """

    window_size: int = 3
    hidden_layer_sizes: tuple[int, ...] = (192,)
    embedding_size: int = 64
    dropout: float = 0.2
    word_dropout: float = 0.0
    # Replaces (dropout, word_dropout) where there are pretrained vectors.
    dropouts_with_vectors: tuple[float, float] | None = None
    solver: str = "muon"
    learning_rate: float = 5e-3
    weight_decay: float = 0.1
    n_epochs: int = 14
    batch_tokens: int = 768
    # A small corpus gets smaller batches, down to the first size. A fit that would still have under
    # 200 steps goes down to the second, and uses Adam, which learns sooner than Muon.
    fewest_batch_tokens: tuple[int, int] = (192, 192)
    # Whether embedding rows have momentum under the Muon solver. With it, a rare word's row is
    # pushed by a gradient from many steps ago.
    muon_rows_have_momentum: bool = True


# Every backbone that a tagger's ``architecture`` can name.
BACKBONES: dict[str, type["TaggerBackbone"]] = {}


@dataclass(frozen=True)
class TaggerBackbone(Backbone):
    """A tagger's backbone. A subclass that names its ``architecture`` enters ``BACKBONES``.

    Each field is filled from the tagger's parameter of the same name, if it has one.
    """

    defaults: ClassVar[Defaults] = Defaults()
    # Whether training may cut a very long sentence into pieces, at little cost in accuracy.
    learns_from_pieces: ClassVar[bool] = True
    # Tasks that train together share one optimiser, with the settings of the first deep backbone.
    is_deep: ClassVar[bool] = True

    activation: str
    window_size: int
    hidden_layer_sizes: list[int]

    def __init_subclass__(cls) -> None:
        if "architecture" in vars(cls):
            BACKBONES[cls.architecture] = cls

    @property
    def n_units(self) -> int:
        return self.hidden_layer_sizes[0]

    @property
    def windows(self) -> list[Window]:
        margin = self.window_size // 2
        return [Window("window", margin, margin, self.n_units)]

    def with_predicate(self) -> Self:
        """Give this backbone adapted to semantic roles, where each sentence marks a predicate."""
        return self

    def upper_layers(self, ops: Operations[Value], hidden: Value) -> Value:
        """Add a dense layer for each of ``hidden_layer_sizes`` after the first."""
        for depth, n_units in enumerate(self.hidden_layer_sizes[1:], 1):
            hidden = ops.dense(f"hidden{depth}", ops.dropout(hidden, self.hidden_dropout), n_units)
            hidden = ops.activate(hidden, self.activation)
        return hidden

    def description(self) -> State:
        return {"architecture": self.architecture, **super().description()}
