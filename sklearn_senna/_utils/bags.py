"""Weighted sets of ids, stored as the rows of a sparse matrix are."""

from dataclasses import dataclass

import numpy as np


@dataclass(slots=True)
class Bags:
    """Many bags at once. Bag ``i`` is ``offsets[i]:offsets[i + 1]`` of ``ids`` and ``weights``.

    A SciPy sparse matrix would do, but making one takes longer than tagging a sentence.
    """

    offsets: np.ndarray
    ids: np.ndarray
    weights: np.ndarray

    @property
    def sizes(self) -> np.ndarray:
        return self.offsets[1:] - self.offsets[:-1]

    def __getitem__(self, bags: np.ndarray | slice) -> "Bags":
        starts, ends = self.offsets[:-1][bags], self.offsets[1:][bags]
        offsets = np.concatenate([[0], np.cumsum(ends - starts)])
        members = np.arange(offsets[-1]) + np.repeat(starts - offsets[:-1], ends - starts)
        return Bags(offsets, self.ids[members], self.weights[members])
