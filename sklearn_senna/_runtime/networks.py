"""The taggers' networks in NumPy: from tokens to (n_tokens, n_tags) scores."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from .._encoding.sentences import Tokens
from .._encoding.tokens import TokenEncoder
from .first_layer import BLOCK, UNBOUNDED, FirstLayer

# Two of the activations are clips, which the first layer's kernel does on its way.
_BOUNDS = {"hardtanh": (-1.0, 1.0), "relu": (0.0, UNBOUNDED[1]), "tanh": UNBOUNDED}


class WindowNetwork:
    def __init__(
        self, network: Mapping[str, Any], encoder: TokenEncoder, weights: Mapping[str, np.ndarray]
    ) -> None:
        self._encoder = encoder
        self._weights = weights
        self._activation = network["activation"]
        self._upper_names = [f"hidden{i}" for i in range(1, len(network["hidden_layer_sizes"]))]
        self.first_layer = FirstLayer(encoder, weights, _BOUNDS[self._activation])

    def __call__(self, tokens: Tokens, offsets: np.ndarray) -> np.ndarray:
        columns = self._encoder.encode_columns(tokens)
        n_tokens = len(tokens.words)
        blocks = []
        for start in range(0, n_tokens, BLOCK):
            hidden = self.first_layer(tokens, columns, offsets, start, min(start + BLOCK, n_tokens))
            blocks.append(self._scores(np.tanh(hidden) if self._activation == "tanh" else hidden))
        return blocks[0] if len(blocks) == 1 else np.concatenate(blocks)

    def _activate(self, values: np.ndarray) -> np.ndarray:
        if self._activation == "tanh":
            return np.tanh(values, out=values)
        return np.clip(values, *_BOUNDS[self._activation], out=values)

    def _dense(self, name: str, values: np.ndarray) -> np.ndarray:
        out = values @ self._weights[name + "/kernel"]
        out += self._weights[name + "/bias"]
        return out

    def _scores(self, hidden: np.ndarray) -> np.ndarray:
        for name in self._upper_names:
            hidden = self._activate(self._dense(name, hidden))
        return self._dense("scores", hidden)


NETWORKS = {"window": WindowNetwork}
