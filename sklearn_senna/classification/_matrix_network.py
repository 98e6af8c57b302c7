"""The feed-forward classifier's network, over the rows of a matrix."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import chain, pairwise
from typing import Any, Self

import numpy as np
from scipy.sparse import csr_array, issparse

from .._encoding.grid import grid_inputs
from .._encoding.inputs import Bags
from .._runtime.dense import activate, dense
from .._runtime.shapes import check_weights, layer_shapes
from ._base import Network

# With a smaller share of values than this, features are taken to be words or indicators.
_WORD_LIKE = 0.2
_BLOCK = 4096  # rows


def _bags(samples: Any) -> Bags:
    rows = csr_array(samples)
    return Bags(rows.indptr, rows.indices.astype(np.int32), rows.data.astype(np.float32))


@dataclass
class MatrixNetwork(Network):
    description: dict[str, Any]
    weights: Mapping[str, np.ndarray] = field(default_factory=dict)

    @classmethod
    def design(cls, samples: Any, sizes: Any, activation: str, n_outputs: int) -> Self:
        values = samples.data if issparse(samples) else samples
        is_word_like = np.count_nonzero(values) < _WORD_LIKE * np.prod(samples.shape, dtype=float)
        # So that one learning rate suits counts and TF-IDF alike, a typical row has length 1.
        length = np.linalg.norm(values.ravel().astype(float)) / samples.shape[0] ** 0.5
        return cls(
            {
                "sizes": [samples.shape[1], *np.atleast_1d(sizes).tolist(), n_outputs],
                "activation": str(activation),
                "is_word_like": bool(is_word_like),
                "is_sparse": bool(is_word_like or issparse(samples)),
                "scale": float(1 / length) if is_word_like and length else 1.0,
            }
        )

    @property
    def _layer_names(self) -> list[str]:
        return [
            *(f"hidden{depth}" for depth in range(len(self.description["sizes"]) - 2)),
            "scores",
        ]

    def load(self, weights: Mapping[str, np.ndarray]) -> Self:
        layers = zip(self._layer_names, pairwise(self.description["sizes"]), strict=True)
        check_weights(weights, chain.from_iterable(layer_shapes(n, *pair) for n, pair in layers))
        return replace(self, weights=weights)

    def state(self) -> dict[str, Any]:
        return {"network_": self.description}

    def build(self, dropout: float = 0.0, seed: int | None = None) -> Any:
        from .._training.classifiers import build_feed_forward

        return build_feed_forward(self.description, self._layer_names, dropout, seed)

    def automatic(self, samples: Any) -> dict[str, Any]:
        n_samples, is_word_like = samples.shape[0], self.description["is_word_like"]
        batch_size = int(np.clip(n_samples**0.5, 16, 512))
        least_epochs = round(300 / max(1, n_samples / batch_size))
        return {
            "batch_size": batch_size,
            "max_iter": max(8 if is_word_like else 20, least_epochs),
            "learning_rate_init": 1e-2 if is_word_like else 5e-3,
            "dropout": 0.1,
            "label_smoothing": 0.1 * is_word_like,
        }

    def batches(
        self, samples: Any, labels: dict[str, np.ndarray], settings: Any, rng: np.random.Generator
    ) -> Callable[[], Iterator[Any]]:
        from .._training.document_batches import row_batches

        scale, is_word_like = self.description["scale"], self.description["is_word_like"]
        rows = _bags(samples) if self.description["is_sparse"] else samples
        return row_batches(rows, scale, settings["dropout"] * is_word_like, labels, settings, rng)

    def inputs(self, samples: Any) -> dict[str, np.ndarray]:
        scaled = samples * self.description["scale"]
        if self.description["is_sparse"]:
            return grid_inputs({"features": _bags(scaled)}, np.ones((samples.shape[0], 1), bool))
        return {"features": (scaled.toarray() if issparse(scaled) else scaled).astype(np.float32)}

    def n_inputs(self, samples: Any) -> np.ndarray:
        if issparse(samples):
            return np.diff(samples.indptr)
        return np.full(len(samples), samples.shape[1])

    def numpy_scores(self, samples: Any) -> np.ndarray:
        first, *upper = self._layer_names
        kernel, blocks = self.weights[f"{first}/kernel"], []
        for start in range(0, samples.shape[0], _BLOCK):
            block = samples[start : start + _BLOCK]
            # A sparse product sums row by row. A dense one's order depends on the batch, and
            # float64 keeps that from showing.
            block = block.astype(np.float32 if issparse(block) else float, copy=False)
            hidden = (block @ kernel).astype(float) * self.description["scale"]
            hidden += self.weights[f"{first}/bias"]
            for name in upper:
                hidden = dense(self.weights, name, activate(self.description["activation"], hidden))
            blocks.append(hidden)
        return np.concatenate(blocks)
