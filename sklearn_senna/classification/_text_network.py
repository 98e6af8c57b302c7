"""The convolutional classifier's network, over lists of tokens."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain
from typing import Any, Self

import numpy as np

from .._encoding.grid import padded
from .._encoding.sentences import Tokens
from .._encoding.tokens import TokenEncoder
from .._runtime.dense import FLOORS, activate, dense
from .._runtime.first_layer import FirstLayer
from .._runtime.shapes import check_weights, input_shapes, layer_shapes
from .._runtime.windows import UNBOUNDED
from ._base import Network

_CHUNK = 256  # texts


@dataclass
class TextNetwork(Network):
    """A window of even size has one more word after its position than before."""

    description: dict[str, Any]
    encoder: TokenEncoder
    weights: Mapping[str, np.ndarray] = field(default_factory=dict)

    def load(self, weights: Mapping[str, np.ndarray]) -> Self:
        sizes, n_filters = self.description["window_sizes"], self.description["n_filters"]
        width = sum(source.width for source in self.encoder.inputs)
        windows = (layer_shapes(f"window{size}", size, width, n_filters) for size in sizes)
        scores = layer_shapes("scores", len(sizes) * n_filters, self.description["n_outputs"])
        check_weights(weights, chain(input_shapes(self.encoder), scores, *windows))
        return replace(self, weights=weights)

    def state(self) -> dict[str, Any]:
        return {"network_": self.description, "encoder_": self.encoder.state()}

    def build(self, dropout: float = 0.0, seed: int | None = None) -> Any:
        from .._training.classifiers import build_convolutional

        return build_convolutional(self.description, self.encoder, dropout, seed)

    def automatic(self, samples: Any) -> dict[str, Any]:
        batch_size = int(np.clip(len(samples) ** 0.5 / 2, 8, 256))
        # The more words there are to learn by heart, the sooner that sets in.
        n_epochs = np.clip(round(12 * (self.n_inputs(samples).sum() / 50_000) ** -0.6), 5, 12)
        return {
            "batch_size": batch_size,
            "max_iter": max(int(n_epochs), round(200 / max(4, len(samples) / batch_size))),
            "learning_rate_init": 5e-3,
            "dropout": 0.45,
            "label_smoothing": 0.1,
        }

    def batches(
        self, samples: Any, labels: dict[str, np.ndarray], settings: Any, rng: np.random.Generator
    ) -> Callable[[], Iterator[Any]]:
        from .._training.document_batches import text_batches

        return text_batches(self.encoder.encode(self._tokens(samples)), labels, settings, rng)

    def inputs(self, samples: Any) -> dict[str, np.ndarray]:
        return padded(self.encoder.encode(self._tokens(samples)))

    def n_inputs(self, samples: Any) -> np.ndarray:
        return np.fromiter(map(len, samples), int)

    def numpy_scores(self, samples: Any) -> np.ndarray:
        starts = range(0, max(len(samples), 1), _CHUNK)
        pooled = (self.pooled(self._tokens(samples[at : at + _CHUNK], at)) for at in starts)
        return np.concatenate([dense(self.weights, "scores", part) for part in pooled])

    def pooled(self, tokens: Tokens) -> np.ndarray:
        is_max, offsets = self.description["pooling"] == "max", np.array(tokens.offsets)
        pool = np.maximum if is_max else np.add
        nothing = FLOORS[self.description["activation"]] if is_max else 0.0
        pooled = np.full((len(offsets) - 1, len(self.weights["scores/kernel"])), nothing)
        for start, values in self._activations(tokens):
            owners = np.searchsorted(offsets, range(start, start + len(values)), "right") - 1
            texts, firsts = np.unique(owners, return_index=True)
            pooled[texts] = pool(pooled[texts], pool.reduceat(values, firsts))
        return pooled if is_max else pooled / np.maximum(np.diff(offsets), 1)[:, None]

    def shares(self, words: list[Any], direction: np.ndarray) -> np.ndarray:
        """Give what each window (position, size) adds to the scores' product with ``direction``."""
        tokens, n_sizes = self._tokens([words]), len(self.description["window_sizes"])
        worth = self.weights["scores/kernel"] @ direction
        shares, tops = np.zeros((len(words), n_sizes)), self.pooled(tokens)[0]
        for start, values in self._activations(tokens):
            if self.description["pooling"] == "max":
                wins = values >= tops - 1e-6
                wins &= wins.cumsum(axis=0) == 1
                values, tops = values * wins, np.where(wins.any(axis=0), np.inf, tops)
            else:
                values /= len(words)
            by_size = (values * worth).reshape(len(values), n_sizes, -1)
            shares[start : start + len(values)] = by_size.sum(axis=2)
        return shares

    def _tokens(self, samples: Any, first: int = 0) -> Tokens:
        return Tokens(list(samples), self.encoder.word_column, range(first, first + len(samples)))

    def _activations(self, tokens: Tokens) -> Iterator[tuple[int, np.ndarray]]:
        columns, start = self.encoder.encode_columns(tokens), 0
        for block in self._first_layer.blocks(tokens.words, columns, np.array(tokens.offsets)):
            yield start, activate(self.description["activation"], block)
            start += len(block)

    @cached_property
    def _first_layer(self) -> FirstLayer:
        """All windows as one: a narrower window has no weights at the outer positions."""
        sizes = self.description["window_sizes"]
        margin = max(sizes) // 2
        kernels = [
            np.pad(
                self.weights[f"window{size}/kernel"],
                [(margin - (size - 1) // 2, margin - size // 2), (0, 0), (0, 0)],
            )
            for size in sizes
        ]
        joined = {
            "window/kernel": np.concatenate(kernels, axis=2),
            "window/bias": np.concatenate([self.weights[f"window{size}/bias"] for size in sizes]),
        }
        return FirstLayer(self.encoder, {**self.weights, **joined}, UNBOUNDED)
