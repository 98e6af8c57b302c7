"""The neural language models' networks."""

from dataclasses import asdict, dataclass
from typing import ClassVar

from .._utils.types import State
from .network import Network
from .operations import Dropout, Ids, Loss, Losses, Operations, Table, Value


@dataclass(frozen=True)
class LanguageNetwork(Network):
    """A network over a table of ``n_words`` word vectors. Its fields are saved in ``network_``."""

    kind: ClassVar[str]
    training_fields: ClassVar[tuple[str, ...]] = ()  # which are not saved
    allows_half_precision = False

    n_words: int
    embedding_size: int
    hidden_layer_sizes: list[int]
    activation: str

    @property
    def name(self) -> str:
        return self.kind

    def description(self) -> State:
        sizes = {name: v for name, v in asdict(self).items() if name not in self.training_fields}
        return {"kind": self.kind, **sizes}


@dataclass(frozen=True)
class NextWordNetwork(LanguageNetwork):
    """Scores each word as the next one after the ids in ``"context"`` (Bengio et al., 2003)."""

    kind = "feed_forward"

    order: int

    @property
    def _table(self) -> Table:
        return Table("word_table", self.n_words, self.embedding_size, is_tied=True)

    def forward(self, ops: Operations[Value]) -> Value:
        n_context = self.order - 1
        hidden = ops.lookup(self._table, Ids("context", (n_context,)), range(n_context))
        for depth, n_units in enumerate(self.hidden_layer_sizes):
            hidden = ops.dense(f"hidden{depth}", ops.dropout(hidden, Dropout()), n_units)
            hidden = ops.activate(hidden, self.activation)
        expected = ops.dense("expected", ops.dropout(hidden, Dropout()), self.embedding_size)
        return ops.word_scores(self._table, expected)

    def loss(self, losses: Losses[Loss]) -> Loss:
        return losses.sampled_softmax(self._table, "expected")


@dataclass(frozen=True)
class RankingNetwork(LanguageNetwork):
    """Scores real windows, and each with a random "corrupt" middle word (Collobert et al., 2011).

    A window's middle word comes last. The first layer is split in two, so that the context's part
    is computed once for all the words that it is tried with.
    """

    kind = "ranking"
    training_fields = ("criterion", "n_corrupt")

    window_size: int
    criterion: str = "ranking"
    n_corrupt: int = 1

    def forward(self, ops: Operations[Value]) -> Value:
        (n_units,), size = self.hidden_layer_sizes, self.window_size
        table = Table("word_table", self.n_words, self.embedding_size)
        windows = Ids("windows", (None, size))
        contexts = ops.lookup(table, windows, range(size - 1))
        middles = ops.lookup(table, windows, range(size - 1, size))
        corrupt = ops.lookup(table, Ids("corrupt", (None,)))
        contexts = ops.dense("context", ops.dropout(contexts, Dropout()), n_units)
        middles = ops.dense("middle", middles, n_units, bias=False)
        corrupt = ops.dense("middle", corrupt, n_units, bias=False, reuse=True)
        return ops.pair_scores("scores", contexts, middles, corrupt, self.activation)

    def loss(self, losses: Losses[Loss]) -> Loss:
        return losses.ranking("scores", self.criterion, self.n_corrupt)
