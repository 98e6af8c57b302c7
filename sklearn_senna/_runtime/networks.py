"""The taggers' networks in NumPy: from tokens to (n_tokens, n_tags) scores."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from .._encoding.inputs import Encoded
from .._encoding.predicates import STEPS
from .._encoding.sentences import Tokens
from .._encoding.tokens import TokenEncoder
from .dense import BOUNDS, activate, dense
from .first_layer import BLOCK, FirstLayer
from .products import panels
from .sentence import gated_recurrence, max_pool, mean_pool, predicate_context
from .windows import UNBOUNDED, add_to_means, side_by_side, sum_windows, window_scores


class _Network:
    clips_first_layer = False
    most_fused_words = 0  # how many words, with no columns, ``fused_scores`` takes

    def __init__(
        self, network: Mapping[str, Any], encoder: TokenEncoder, weights: Mapping[str, np.ndarray]
    ) -> None:
        self._network = network
        self._encoder = encoder
        self._weights = weights
        self._activation = network["activation"]
        self._from_mean = weights["mean_scores/kernel"] if network.get("sentence_mean") else None
        self._upper_names = [f"hidden{i}" for i in range(1, len(network["hidden_layer_sizes"]))]
        bounds = BOUNDS[self._activation] if self.clips_first_layer else UNBOUNDED
        self.first_layer = FirstLayer(encoder, weights, bounds)

    def __call__(self, tokens: Tokens, offsets: np.ndarray) -> np.ndarray:
        columns = self._encoder.encode_columns(tokens)
        blocks = self.first_layer.blocks(tokens.words, columns, offsets)
        scores: list[np.ndarray] = []
        means = np.zeros((len(offsets) - 1, self._network["hidden_layer_sizes"][-1]), np.float32)
        for hidden in self._hidden(blocks, columns, offsets):
            for name in self._upper_names:
                hidden = activate(self._activation, dense(self._weights, name, hidden))
            if self._from_mean is not None:
                add_to_means(hidden, offsets, sum(map(len, scores)), means)
            scores.append(dense(self._weights, "scores", hidden))
        joined = scores[0] if len(scores) == 1 else np.concatenate(scores)
        if self._from_mean is not None:
            joined += np.repeat(means @ self._from_mean, np.diff(offsets), axis=0)
        return joined

    def _hidden(
        self, blocks: Iterable[np.ndarray], columns: Encoded, offsets: np.ndarray
    ) -> Iterable[np.ndarray]:
        """Turn the first layer's output into the input of the dense layers."""
        raise NotImplementedError


class WindowNetwork(_Network):
    clips_first_layer = True

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        layer, bias = self.first_layer, self._weights["scores/bias"]
        top = panels(self._weights["scores/kernel"], bias)
        from_mean = top[:0] if self._from_mean is None else panels(self._from_mean, 0 * bias)
        self._fused = layer.words.padding, layer.bounds, layer.bias, top, from_mean, len(bias)
        has_more = self._encoder.token_inputs or self._upper_names or self._activation == "tanh"
        self.most_fused_words = 0 if has_more else BLOCK

    def __call__(self, tokens: Tokens, offsets: np.ndarray) -> np.ndarray:
        if len(tokens.words) <= self.most_fused_words:
            return self.fused_scores(tokens.words, offsets)
        return super().__call__(tokens, offsets)

    def fused_scores(self, words: Sequence[Any], offsets: np.ndarray) -> np.ndarray:
        return window_scores(*self.first_layer.cache.lookup(words), offsets, *self._fused)

    def _hidden(
        self, blocks: Iterable[np.ndarray], columns: Encoded, offsets: np.ndarray
    ) -> Iterable[np.ndarray]:
        return map(np.tanh, blocks) if self._activation == "tanh" else blocks


class SentenceNetwork(_Network):
    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        margin, clip = self._network["window_size"] // 2, self._network["max_distance"]
        distances = np.arange(-clip - margin, clip + margin + 1)
        windows = (distances[:, None] + np.arange(-margin, margin + 1)).clip(-clip, clip)
        rows = self._weights["pool/embeddings"][windows + clip]
        self._by_distance = np.tensordot(rows, self._weights["pool/kernel"], 2)
        self._pool = max_pool if self._network["pooling"] == "max" else mean_pool

    def _hidden(
        self, blocks: Iterable[np.ndarray], columns: Encoded, offsets: np.ndarray
    ) -> Iterable[np.ndarray]:
        return [self._pool(np.concatenate(list(blocks)), offsets, self._by_distance)]


class _ResidualNetwork(_Network):
    _n_layers: int

    def _hidden(
        self, blocks: Iterable[np.ndarray], columns: Encoded, offsets: np.ndarray
    ) -> Iterable[np.ndarray]:
        state = np.concatenate(list(blocks))
        for depth in range(self._n_layers):
            hidden = self._normalised_activation(state)
            if depth in self._network["predicate_depths"]:
                context = predicate_context(hidden, offsets, columns[STEPS])
                state += dense(self._weights, f"predicate{depth}", context)
            state += self._change(depth, hidden, offsets)
        return [self._normalised_activation(state)]

    def _change(self, depth: int, hidden: np.ndarray, offsets: np.ndarray) -> np.ndarray:
        """Give what a layer adds to the state."""
        raise NotImplementedError

    def _normalised_activation(self, state: np.ndarray) -> np.ndarray:
        mean_square = np.einsum("tu,tu->t", state, state)[:, None] / state.shape[1]
        return activate(self._activation, state * (mean_square + 1e-5) ** -0.5)


class DilatedNetwork(_ResidualNetwork):
    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._n_layers = len(self._network["dilations"])
        depths = range(self._n_layers)
        self._kernels = [side_by_side(self._weights[f"dilated{d}/kernel"]) for d in depths]

    def _change(self, depth: int, hidden: np.ndarray, offsets: np.ndarray) -> np.ndarray:
        shares, rows = hidden @ self._kernels[depth], np.arange(len(hidden), dtype=np.int32)
        where = offsets, 0, (0, len(hidden)), self._network["dilations"][depth]
        bias = np.array(self._weights[f"dilated{depth}/bias"], ndmin=2)
        return sum_windows(shares, rows, np.zeros_like(shares[0]), *where, UNBOUNDED, bias)


class RecurrentNetwork(_ResidualNetwork):
    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._n_layers = self._network["n_layers"]

    def _change(self, depth: int, hidden: np.ndarray, offsets: np.ndarray) -> np.ndarray:
        carried = gated_recurrence(dense(self._weights, f"gates{depth}", hidden), offsets)
        return dense(self._weights, f"recurrent{depth}", carried)


class GreedyNetwork:
    """Gives the words' part of the hidden layer; ``beam`` adds that of the earlier tags."""

    most_fused_words = 0

    def __init__(
        self, network: Mapping[str, Any], encoder: TokenEncoder, weights: Mapping[str, np.ndarray]
    ) -> None:
        # A window that ends at its word is a centred one whose right half has no weights.
        kernel = np.pad(weights["window/kernel"], [(0, network["window_size"] - 1), (0, 0), (0, 0)])
        self._encoder = encoder
        self.first_layer = FirstLayer(encoder, {**weights, "window/kernel": kernel}, UNBOUNDED)

    def __call__(self, tokens: Tokens, offsets: np.ndarray) -> np.ndarray:
        columns = self._encoder.encode_columns(tokens)
        return np.concatenate(list(self.first_layer.blocks(tokens.words, columns, offsets)))


NETWORKS: dict[str, Any] = {
    "window": WindowNetwork,
    "greedy": GreedyNetwork,
    "sentence": SentenceNetwork,
    "dilated": DilatedNetwork,
    "recurrent": RecurrentNetwork,
}
