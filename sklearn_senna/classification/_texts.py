"""The convolutional classifier's training defaults, batches and scoring, for lists of tokens."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from .._encoding.grid import padded
from .._encoding.sentences import Tokens
from .._networks.backbones import FilterBackbone
from .._networks.heads import ClassesHead
from .._networks.network import TokenNetwork
from .._runtime.blocks import blocks, whole
from .._runtime.networks import NumpyTokenNetwork
from .._training.batches import BatchSource
from .._training.batches.samples import BatchSize, SampleTargets, TextBatches
from .._training.batches.word_dropout import RowCounts, WordDropout
from .._utils.types import Arrays, Sentence, State, Weights
from ._design import Defaults, Design, Samples, Scorer

_CHUNK = 256  # texts that are scored at once


@dataclass(frozen=True)
class TextDesign(Design):
    """The convolutional network, and how it reads lists of tokens."""

    base: TokenNetwork[FilterBackbone, ClassesHead]

    def state(self) -> State:
        return {"network_": self.base.description(), "encoder_": self.base.encoder.state()}

    def defaults(self, samples: Samples) -> Defaults:
        batch_size = int(np.clip(len(samples) ** 0.5 / 2, 8, 256))
        # With more tokens, overfitting sets in after fewer epochs.
        n_epochs = np.clip(round(12 * (self.sizes(samples).sum() / 50_000) ** -0.6), 5, 12)
        max_iter = max(int(n_epochs), round(200 / max(4, len(samples) / batch_size)))
        return Defaults(batch_size, max_iter, 5e-3, dropout=0.45, label_smoothing=0.1)

    def batches(
        self,
        samples: Samples,
        labels: SampleTargets,
        size: BatchSize,
        dropout: float,
        rng: np.random.Generator,
    ) -> BatchSource:
        encoded = self.base.encoder.encode(self.tokens(samples))
        counts = RowCounts(self.base.encoder)
        counts.add(encoded)
        return TextBatches(encoded, labels, WordDropout(counts), size, rng)

    def keras_inputs(self, samples: Samples) -> Arrays:
        return padded(self.base.encoder.encode(self.tokens(samples)))

    def sizes(self, samples: Samples) -> np.ndarray:
        return np.fromiter(map(len, samples), int)

    def with_weights(self, weights: Weights) -> "TextScorer":
        return TextScorer(self, weights)

    def tokens(self, samples: Iterable[Sentence], first: int = 0) -> Tokens:
        texts = list(samples)
        return Tokens(texts, self.base.encoder.word_column, range(first, first + len(texts)))


class TextScorer(Scorer[TextDesign]):
    """A fitted convolutional network."""

    def __init__(self, design: TextDesign, weights: Weights) -> None:
        super().__init__(design, weights)
        self.encoder = design.base.encoder
        self._numpy_network = NumpyTokenNetwork(design.base, weights)

    def numpy_scores(self, samples: Samples) -> np.ndarray:
        scores = []
        for start in range(0, max(len(samples), 1), _CHUNK):
            tokens = self.design.tokens(samples[start : start + _CHUNK], start)
            scores.append(self._numpy_network(tokens, np.array(tokens.offsets)))
        return np.concatenate(scores)

    def contributions(self, text: Sentence, direction: np.ndarray) -> np.ndarray:
        """Give (n_tokens, n_window_sizes): what each window adds to ``scores @ direction``."""
        network, tokens = self.design.base, self.design.tokens([text])
        backbone, offsets = network.backbone, np.array(tokens.offsets)
        ops = self._numpy_network.operations(self._numpy_network.inputs(tokens, offsets))
        filters = network.first_layer(ops)
        (pooled,) = whole(backbone.forward(ops, filters))
        worth = self.weights["scores/kernel"] @ direction  # score per unit of a filter
        n_sizes = len(backbone.window_sizes)
        contributions = np.zeros((len(text), n_sizes))
        for start, values in blocks(ops.activate(filters, backbone.activation)):
            if backbone.pooling == "max":
                wins = values >= pooled - 1e-6
                wins &= wins.cumsum(axis=0) == 1  # of equal windows, the first
                values = values * wins
                pooled = np.where(wins.any(axis=0), np.inf, pooled)  # no later block may win
            else:
                values = values / len(text)
            by_size = (values * worth).reshape(len(values), n_sizes, backbone.n_filters)
            contributions[start : start + len(values)] = by_size.sum(axis=2)
        return contributions
