"""List a network's weights, by running its ``forward`` on widths in place of arrays."""

import math
from collections.abc import Callable, Sequence

from .._encoding.inputs import Input, Lookup
from .._encoding.pretrained import Pretrained
from .._encoding.tagset import LegalTransitions
from .._encoding.tokens import TokenEncoder
from .._saving.formats import damaged
from .operations import Distances, Dropout, Ids, Operations, Table, Window, widest_margin
from .weights import Role, Weight


def _check_sizes(*sizes: int) -> None:
    if not all(isinstance(size, int) and 0 < size < 2**31 for size in sizes):
        raise damaged("the network's sizes are out of range")


class Declarations(Operations[int]):
    """The operations on widths. Each declares its layer's weights and gives its output's width.

    ``check`` is called on each weight as it is declared, so a damaged description fails early.
    """

    def __init__(self, check: Callable[[Weight], None] | None = None) -> None:
        self.weights: dict[str, Weight] = {}
        # The most tokens that a layer reads to one side. Sentences packed in one row need this gap.
        self.reach = 1
        self._check = check
        self._tables: set[Table] = set()
        self._has_predicate = False

    def token_windows(
        self, encoder: TokenEncoder, windows: Sequence[Window], dropout: Dropout
    ) -> int:
        self._has_predicate = encoder.predicate_input is not None
        for source in encoder.inputs:
            self._token_input(source)
        width = sum(source.width for source in encoder.inputs)
        self._declare(Weight("padding/vector", (width,), Role.TABLE))
        for window in windows:
            _check_sizes(window.size, window.n_units)
            self._layer(window.name, (window.size, width, window.n_units))
        self.reach = max(self.reach, widest_margin(windows))
        return sum(window.n_units for window in windows)

    def feature_layer(self, name: str, n_features: int, n_units: int, is_sparse: bool) -> int:
        role = Role.SPARSE_KERNEL if is_sparse else Role.HIDDEN_KERNEL
        self._layer(name, (n_features, n_units), role)
        return n_units

    def lookup(self, table: Table, ids: Ids, columns: range | None = None) -> int:
        if table not in self._tables:
            self._tables.add(table)
            self._table(table.name, table.n_rows, table.width)
            if table.is_tied:
                shape = (table.n_rows,)
                self._declare(Weight(f"{table.name}/biases", shape, Role.BIAS, starts_at_zero=True))
        return table.width if columns is None else table.width * len(columns)

    def dense(
        self,
        name: str,
        x: int,
        n_units: int,
        *,
        bias: bool = True,
        is_output: bool = False,
        reuse: bool = False,
    ) -> int:
        if not reuse:
            role = Role.OUTPUT_KERNEL if is_output else Role.HIDDEN_KERNEL
            self._layer(name, (x, n_units), role, bias)
        return n_units

    def activate(self, x: int, activation: str) -> int:
        return x

    def normalise(self, x: int) -> int:
        return x

    def add(self, x: int, other: int) -> int:
        if x != other:
            raise ValueError(f"values of the widths {x} and {other} cannot be added.")
        return x

    def concatenate(self, *values: int) -> int:
        return sum(values)

    def dropout(self, x: int, dropout: Dropout) -> int:
        return x

    def convolution(
        self, name: str, x: int, n_units: int, *, size: int = 3, dilation: int = 1
    ) -> int:
        _check_sizes(size, dilation)
        if size % 2 == 0:
            raise ValueError(f"the convolution {name!r} needs an odd size, not {size}.")
        self._layer(name, (size, x, n_units))
        self.reach = max(self.reach, size // 2 * dilation)
        return n_units

    def gated_recurrence(self, gates: int) -> int:
        return gates // 3

    def distance_pooling(self, name: str, x: int, distances: Distances, pooling: str) -> int:
        _check_sizes(*distances)
        self._table(name, 2 * distances.max_distance + 1, distances.width)
        self._layer(name, (distances.window_size, distances.width, x), bias=False)
        return x

    def predicate_context(self, x: int) -> int:
        if not self._has_predicate:
            raise damaged("the network needs a predicate that its inputs lack")
        return 2 * x

    def sentence_mean(self, x: int) -> int:
        return x

    def text_pooling(self, x: int, pooling: str, floor: float) -> int:
        return x

    def over_spans(self, x: int) -> int:
        return x // 3

    def mean_of_others(self, x: int, groups: str) -> int:
        return x

    def crf(self, name: str, scores: int, legal: LegalTransitions) -> int:
        # The solver "fan_in_sgd" divides its rate by this. All tokens push the same few weights,
        # so at a higher rate they would only be noise.
        fan_in = scores**2
        for weight, shape in (("transitions", (scores, scores)), ("start", (scores,))):
            path = f"{name}/{weight}"
            self._declare(Weight(path, shape, Role.TRANSITIONS, fan_in, starts_at_zero=True))
        return scores

    def word_scores(self, table: Table, x: int) -> int:
        return table.n_rows

    def pair_scores(
        self, name: str, contexts: int, middles: int, corrupt: int, activation: str
    ) -> int:
        self._layer(name, (contexts, 1), Role.OUTPUT_KERNEL, bias=False)
        return 1

    def _token_input(self, source: Input) -> None:
        """Declare one input's table, or the projection that narrows a wide dense input."""
        if isinstance(source, Lookup):
            self._table(source.layer_name, source.size, source.width)
            return
        if isinstance(source, Pretrained) and source.tuned:
            corrections = source.tuned
            shape = corrections.size, corrections.width
            self._table(corrections.layer_name, *shape, starts_at_zero=True)
        if source.width != source.size:
            self._layer(source.layer_name, (source.size, source.width), bias=False)

    def _table(self, name: str, n_rows: int, width: int, starts_at_zero: bool = False) -> None:
        path = f"{name}/embeddings"
        self._declare(Weight(path, (n_rows, width), Role.TABLE, starts_at_zero=starts_at_zero))

    def _layer(
        self, name: str, shape: tuple[int, ...], role: Role = Role.HIDDEN_KERNEL, bias: bool = True
    ) -> None:
        fan_in = math.prod(shape[:-1])
        self._declare(Weight(f"{name}/kernel", shape, role, fan_in))
        if bias:
            self._declare(
                Weight(f"{name}/bias", shape[-1:], Role.BIAS, fan_in, starts_at_zero=True)
            )

    def _declare(self, weight: Weight) -> None:
        if weight.path in self.weights:
            raise ValueError(f"two layers declare the weight {weight.path!r}; rename one.")
        if self._check is not None:
            self._check(weight)
        self.weights[weight.path] = weight
