"""The fast path: a whole window network of one hidden layer as one compiled kernel.

It sums each window's projections (what a word adds to the hidden units from each place), clips
them as the activation, and applies the output layer. Sentence ``i`` starts at ``offsets[i]``.
Tests hold it equal to ``WindowBackbone`` and ``ChainHead``, the general path.
"""

from collections.abc import Sequence

import numpy as np

from .._encoding.sentences import Word
from .._networks.backbones import WindowBackbone
from .._networks.heads import ChainHead
from .._networks.network import AnyTokenNetwork
from .._utils.types import Weights
from .activations import CLIPS
from .first_layer import FirstLayer
from .jit import kernel
from .lanes import LANES, add, load, store
from .products import BLOCK_ROWS, multiply, panels
from .windows import add_to_means, sum_windows

MOST_FUSED = 16_384  # tokens, whose words must all be in the cache at once


@kernel
def _window_scores(
    projections: np.ndarray,
    rows: np.ndarray,
    offsets: np.ndarray,
    padding: np.ndarray,
    bounds: tuple[float, float],
    bias: np.ndarray,
    top: np.ndarray,
    from_mean: np.ndarray,
    means: np.ndarray,
    scores: np.ndarray,
) -> None:
    """Write each token's tag scores, from its window of cached projections.

    Token ``i`` has ``projections[rows[i]]``. ``top`` maps a token's hidden units to scores, and
    ``from_mean`` its sentence's mean of them; both are cut into panels of ``LANES`` columns.
    ``means`` is zeroed room for those means, and has no rows if the head uses none.
    """
    first, dilation = np.int64(0), np.int64(1)  # or the callee is compiled again for literals
    # So few tokens at a time that their hidden units never leave the nearest cache.
    for start in range(0, len(rows), BLOCK_ROWS):
        stop = min(start + BLOCK_ROWS, len(rows))
        hidden = sum_windows(
            projections, rows, padding, offsets, first, (start, stop), dilation, bounds, bias
        )
        multiply(hidden, top, scores[start:stop])
        if len(means):
            add_to_means(hidden, offsets, start, means)
    add_mean_scores(means, from_mean, offsets, scores)


@kernel
def add_mean_scores(
    means: np.ndarray, from_mean: np.ndarray, offsets: np.ndarray, scores: np.ndarray
) -> None:
    """Add to each token's scores the product of its sentence's mean and ``from_mean``."""
    n_tags = scores.shape[1]
    shifts = np.empty((len(means), n_tags), np.float32)
    multiply(means, from_mean, shifts)
    for sentence in range(len(means)):
        for tag in range(0, len(from_mean) * LANES, LANES):
            shift = load(shifts, sentence * n_tags + tag, n_tags - tag)
            for token in range(offsets[sentence], offsets[sentence + 1]):
                cell = token * n_tags + tag
                store(scores, cell, n_tags - tag, add(load(scores, cell, n_tags - tag), shift))


class FusedWindow:
    """Gives the tag scores of up to ``MOST_FUSED`` words, in one call of a kernel."""

    def __init__(
        self, first_layer: FirstLayer, activation: str, weights: Weights, are_tags: bool = True
    ) -> None:
        bias = weights["scores/bias"]
        # Only the differences between tags' scores count. Where the last tag would be alone in its
        # panel, as with four kinds of span, the others are scored against it and it stays at zero.
        spares_a_panel = are_tags and len(bias) > LANES and len(bias) % LANES == 1

        def packed(matrix: np.ndarray, bias: np.ndarray) -> np.ndarray:
            if spares_a_panel:
                return panels(matrix[:, :-1] - matrix[:, -1:], bias[:-1] - bias[-1])
            return panels(matrix, bias)

        top = packed(weights["scores/kernel"], bias)
        from_mean = top[:0]
        if "mean_scores/kernel" in weights:
            from_mean = packed(weights["mean_scores/kernel"], np.zeros_like(bias))
        self._lookup = first_layer.cache.lookup
        padding, bounds = first_layer.word_padding, CLIPS[activation]
        self._parameters = padding, bounds, first_layer.bias, top, from_mean
        self._n_units, self._n_tags = weights["scores/kernel"].shape
        self._has_mean = len(from_mean) > 0

    def __call__(self, words: Sequence[Word], offsets: np.ndarray) -> np.ndarray:
        projections, rows = self._lookup(words)
        means = np.zeros(((len(offsets) - 1) * self._has_mean, self._n_units), np.float32)
        scores = np.zeros((len(rows), self._n_tags), np.float32)
        _window_scores(projections, rows, offsets, *self._parameters, means, scores)
        return scores


def can_be_fused(network: AnyTokenNetwork) -> bool:
    """Tell whether a network is the kind that ``FusedWindow`` computes."""
    backbone = network.backbone
    return (
        type(backbone) is WindowBackbone
        and type(network.head) is ChainHead
        and len(backbone.hidden_layer_sizes) == 1
        and backbone.activation in CLIPS
        and not network.encoder.token_inputs
    )
