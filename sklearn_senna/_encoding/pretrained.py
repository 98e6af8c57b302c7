"""Pretrained word vectors as a network input."""

from collections.abc import Iterable, Sequence
from typing import Self

import numpy as np

from .._utils.types import State
from ..vectors import WordVectors
from .inputs import WIDEST_DENSE, Encoded, Input, Lookup, restore_table

_DEVIATION = 0.3  # of the scaled vectors' numbers
# With fewer different words than this, a network can learn them by heart from their vectors, and
# then neglects their spelling. So the vectors are scaled down.
_MANY_WORDS = 20_000
_FEWEST_WORDS = 400  # they are scaled no further, or a toy corpus could not learn from them


class Pretrained(Input):
    """A word's vector, centred and scaled, and an indicator that is 1 where it has none.

    Fine-tuning leaves the vectors alone and learns a table of corrections, ``tuned``, for the
    training words. Every other word keeps its vector.
    """

    kind = "pretrained"

    def __init__(
        self, name: str, vectors: WordVectors, mean: np.ndarray, scale: float, tuned: Lookup | None
    ) -> None:
        self.size = vectors.n_dimensions + 1
        super().__init__(name, min(self.size, WIDEST_DENSE))
        self.vectors = vectors
        self.mean = mean
        self.scale = scale
        self.tuned = tuned

    @classmethod
    def learn(
        cls,
        name: str,
        vectors: WordVectors,
        words: Sequence[str],
        fine_tune: bool,
        beside_spelling: bool,
    ) -> Self:
        """Fit the mean and the scale to the vectors of the distinct training ``words``.

        ``beside_spelling`` tells that the network also reads features such as suffixes.
        """
        matrix, found = vectors.lookup(words)
        if not found.any():
            raise ValueError(
                f"word_vectors know none of the {len(words):,} different words of X, in any case. "
                "Are they for another language?"
            )
        mean = matrix[found].mean(axis=0)
        deviation = _DEVIATION
        if beside_spelling and len(words) < _MANY_WORDS:
            deviation *= (max(len(words), _FEWEST_WORDS) / _MANY_WORDS) ** 0.5
        scale = deviation / (float((matrix[found] - mean).std()) or 1.0)
        tuned = Lookup(f"{name}_tuning", len(mean) + 1, []) if fine_tune else None
        return cls(name, vectors, mean, scale, tuned).grown(words)

    def encode_words(self, words: Sequence[str]) -> Encoded:
        """Give the words' vectors and, with fine-tuning, their rows in the table of corrections."""
        values = self.scaled(*self.vectors.lookup(words))
        if self.tuned is None:
            return {self.name: values}
        return {self.name: values, self.tuned.name: self.tuned.encode(_keys(self.vectors, words))}

    def scaled(self, matrix: np.ndarray, found: np.ndarray) -> np.ndarray:
        """Give the network's input for some vectors, of which only those ``found`` count."""
        values = np.empty((len(matrix), self.size), np.float32)
        values[:, :-1] = (matrix - self.mean) * (found[:, None] * np.float32(self.scale))
        values[:, -1] = ~found
        return values

    def grown(self, values: Iterable[str]) -> Self:
        tuned = self.tuned and self.tuned.grown(_keys(self.vectors, values))
        return type(self)(self.name, self.vectors, self.mean, self.scale, tuned)

    def state(self) -> State:
        return {
            "name": self.name,
            "vectors": self.vectors,
            "mean": self.mean,
            "scale": self.scale,
            "tuned": self.tuned and self.tuned.state(),
        }

    @classmethod
    def restore(cls, state: State) -> Self:
        tuned = None if state["tuned"] is None else restore_table(state["tuned"])
        return cls(state["name"], state["vectors"], state["mean"], state["scale"], tuned)


def _keys(vectors: WordVectors, words: Iterable[str]) -> list[str | None]:
    """Name the vector that each word gets, so that words which share one share its correction."""
    keys = (word if word in vectors else word.lower() for word in words)
    return [key if key in vectors else None for key in keys]
