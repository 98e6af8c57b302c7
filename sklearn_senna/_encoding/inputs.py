"""The three kinds of network input, each with what it learns from the training data.

An input turns one value a token into an array with one row a token: ids for a lookup, ids and
weights for a bag, standardised numbers for a dense input.
"""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from itertools import accumulate, chain, repeat
from typing import Any, Self

import numpy as np

from .._utils.bags import Bags
from .._utils.packed_strings import PackedStrings, pack_strings, unpack_strings
from .._utils.types import State
from .addresses import without_addresses

# The first rows of every table: for a value that training never saw, and for a token with none.
UNKNOWN, MISSING = 0, 1
N_RESERVED = 2

Bag = Sequence[str] | Mapping[str, float]

# A wider dense input is projected to this width before the first layer.
WIDEST_DENSE = 128
# Dense values are standardised this many tokens at a time, to bound the memory that it takes.
DENSE_BLOCK = 1024
# Standardised values are clipped, so that one wild value cannot overflow the network.
_LARGEST_DEVIATION = 20.0


# Each input's array, by its name.
Encoded = dict[str, np.ndarray | Bags]


class Input:
    """One part of a token's vector, and what turns the caller's values into arrays for it.

    ``name`` is its name in the network, and ``width`` how many numbers it adds to the vector.
    ``size`` is the number of rows of its table, or the number of values of a dense input.
    """

    kind: str
    size: int

    def __init__(self, name: str, width: int) -> None:
        self.name = name
        self.width = width

    @property
    def layer_name(self) -> str:
        """The name of its table, or of the projection of a wide dense input."""
        return f"{self.name}_table"

    def encode(self, values: Sequence[Any]) -> np.ndarray | Bags:
        raise NotImplementedError

    def grown(self, values: Iterable[Any]) -> Self:
        """Give this input with rows for any new values, after the old ones."""
        return self

    def state(self) -> State:
        """The plain data from which :func:`restore_input` rebuilds this input."""
        return {"kind": self.kind, "name": self.name, "width": self.width}


class Lookup(Input):
    """A table with a row for each value of its ``vocabulary``, after the two reserved rows."""

    kind = "lookup"

    def __init__(self, name: str, width: int, vocabulary: Iterable[str | None]) -> None:
        super().__init__(name, width)
        self.vocabulary = [key for key in dict.fromkeys(vocabulary) if key is not None]
        self.size = N_RESERVED + len(self.vocabulary)

    # A restored table has only ``packed``. Tagging seldom needs more, and a model loads sooner.
    @cached_property
    def packed(self) -> PackedStrings:
        return pack_strings(self.vocabulary)

    @cached_property
    def vocabulary(self) -> list[str]:
        return unpack_strings(self.packed)

    @cached_property
    def _rows(self) -> dict[str | None, int]:
        rows: dict[str | None, int] = {None: MISSING}
        rows.update(zip(self.vocabulary, range(N_RESERVED, self.size), strict=True))
        return rows

    def encode(self, values: Sequence[str | None]) -> np.ndarray:
        return np.fromiter(map(self._rows.get, values, repeat(UNKNOWN)), np.int32, len(values))

    def grown(self, values: Iterable[str | None]) -> Self:
        # A shape, such as "xx@xx.xx", looks like an address but has none of its letters.
        new = values if self.name == "shape" else without_addresses(values)
        return type(self)(self.name, self.width, chain(self.vocabulary, new))

    def state(self) -> State:
        return {**super().state(), "vocabulary": self.packed}


class WeightedBag(Lookup):
    """A lookup that sums the rows of a token's bag: its strings, which may have weights.

    ``scale`` multiplies the weights, so that those of a typical bag have a norm of 1.
    """

    kind = "bag"

    def __init__(
        self, name: str, width: int, vocabulary: Iterable[str | None], scale: float = 1.0
    ) -> None:
        super().__init__(name, width, vocabulary)
        self.scale = scale

    @classmethod
    def learn(cls, name: str, width: int, bags: Sequence[Bag | None]) -> Self:
        present = [bag for bag in bags if bag]
        squares = sum(
            sum(weight * weight for weight in bag.values()) if isinstance(bag, dict) else len(bag)
            for bag in present
        )
        scale = (len(present) / squares) ** 0.5 if squares else 1.0
        return cls(name, width, [], scale).grown(present)

    def encode(self, values: Sequence[Any]) -> Bags:  # type: ignore[override]
        """Give each bag's ids and scaled weights. A token with no bag has the ``MISSING`` row."""
        types = set(map(type, values))
        bags = values
        if type(None) in types:
            bags = [(None,) if bag is None else bag for bag in values]
        ids = super().encode(list(chain.from_iterable(bags)))
        weights = np.full(len(ids), self.scale, np.float32)
        if dict in types:
            given = (bag.values() if type(bag) is dict else [1.0] * len(bag) for bag in bags)
            scaled = np.fromiter(chain.from_iterable(given), float, len(ids)) * self.scale
            weights[:] = scaled.clip(-_LARGEST_DEVIATION, _LARGEST_DEVIATION)
        if type(None) in types:
            weights[ids == MISSING] = 1
        return Bags(np.array([0, *accumulate(map(len, bags))]), ids, weights)

    def grown(self, values: Iterable[Bag | None]) -> Self:
        new = without_addresses(chain.from_iterable(filter(None, values)))
        return type(self)(self.name, self.width, chain(self.vocabulary, new), self.scale)

    def state(self) -> State:
        return {**super().state(), "scale": self.scale}


class Dense(Input):
    """Standardised numbers and, last, an indicator that is 1 where the token has none.

    The indicator's weights in the next layer play the part of a table's "missing" row.
    """

    kind = "dense"

    def __init__(self, name: str, width: int, mean: np.ndarray, scale: np.ndarray) -> None:
        super().__init__(name, width)
        self.mean = mean
        self.scale = scale
        self.size = len(mean) + 1

    def encode(self, values: Sequence[np.ndarray | float | None]) -> np.ndarray:
        encoded = np.zeros((len(values), self.size), np.float32)
        encoded[:, -1] = 1
        present = [index for index, value in enumerate(values) if value is not None]
        for start in range(0, len(present), DENSE_BLOCK):
            block = present[start : start + DENSE_BLOCK]
            numbers = np.array([values[index] for index in block]).reshape(len(block), -1)
            deviations = (numbers - self.mean) * self.scale
            encoded[block, :-1] = deviations.clip(-_LARGEST_DEVIATION, _LARGEST_DEVIATION)
            encoded[block, -1] = 0
        return encoded

    def state(self) -> State:
        return {**super().state(), "mean": self.mean, "scale": self.scale}


def restore_input(state: State) -> Input:
    if state["kind"] == Dense.kind:
        return Dense(state["name"], state["width"], state["mean"], state["scale"])
    return restore_table(state)


def restore_table(state: State) -> Lookup:
    if state["kind"] == WeightedBag.kind:
        table: Lookup = WeightedBag(state["name"], state["width"], [], state["scale"])
    else:
        table = Lookup(state["name"], state["width"], [])
    del table.vocabulary
    table.packed = state["vocabulary"]
    table.size = N_RESERVED + len(table.packed["lengths"])
    return table
