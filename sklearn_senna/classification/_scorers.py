"""Score samples with a classifier's fitted network, in NumPy or in Keras."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import TYPE_CHECKING, Generic, NamedTuple, TypeAlias, TypeVar

import numpy as np
from scipy.sparse import csr_array

from .._encoding.grid import grid_inputs, padded
from .._encoding.sentences import Tokens
from .._networks.backbones import FilterBackbone
from .._networks.heads import ClassesHead
from .._networks.matrix import MatrixNetwork
from .._networks.network import TokenNetwork
from .._runtime.blocks import blocks, whole
from .._runtime.networks import NumpyNetwork, NumpyTokenNetwork
from .._runtime.operations import Inputs
from .._training.engine import KerasEngine, similar_lengths, uses_keras
from .._utils.bags import Bags
from .._utils.types import Arrays, Sentence, Weights

if TYPE_CHECKING:
    from .._training.in_keras.trainer import Trainer

# A matrix, or an object array of token lists. Either takes a mask or an array of rows as an index.
Samples: TypeAlias = np.ndarray | csr_array
TextNetwork: TypeAlias = TokenNetwork[FilterBackbone, ClassesHead]
SomeNetwork = TypeVar("SomeNetwork", bound=MatrixNetwork | TextNetwork)

_BLOCK = 4096  # rows that are scored at once
_CHUNK = 256  # texts that are scored at once


class Scorer(ABC, Generic[SomeNetwork]):
    """A network with its weights."""

    def __init__(self, network: SomeNetwork, weights: Weights) -> None:
        self.network = network
        self.weights = weights
        self.keras_engine = KerasEngine(network, weights)

    @abstractmethod
    def keras_inputs(self, samples: Samples) -> Arrays: ...

    @abstractmethod
    def sizes(self, samples: Samples) -> np.ndarray:
        """Give each sample's number of tokens or of features."""

    @abstractmethod
    def numpy_scores(self, samples: Samples) -> np.ndarray: ...

    def scores(self, samples: Samples, engine: str) -> np.ndarray:
        """Give (n_samples, n_outputs) scores, from NumPy or from Keras as ``engine`` says."""
        if not (samples.shape[0] and uses_keras(engine, lambda: self.sizes(samples).sum())):
            return self.numpy_scores(samples)
        groups = list(similar_lengths(np.maximum(self.sizes(samples), 1)))
        scores = [self.keras_engine.outputs(self.keras_inputs(samples[rows])) for rows in groups]
        return np.vstack(scores)[np.concatenate(groups).argsort()]


def row_bags(samples: Samples) -> Bags:
    """Give each row as the ids and values of its nonzero features."""
    rows = csr_array(samples)
    return Bags(rows.indptr, rows.indices.astype(np.int32), rows.data.astype(np.float32))


class OngoingTraining(NamedTuple):
    """What one call of ``partial_fit`` leaves for the next, if the parameters stay the same."""

    params: str
    trainer: "Trainer"
    rng: np.random.Generator


class MatrixScorer(Scorer[MatrixNetwork]):
    """A fitted feed-forward network, over a sparse or dense matrix."""

    def __init__(self, network: MatrixNetwork, weights: Weights) -> None:
        super().__init__(network, weights)
        self.ongoing: OngoingTraining | None = None
        self._numpy_network = NumpyNetwork(network, weights)

    def keras_inputs(self, samples: Samples) -> Arrays:
        scaled = samples * self.network.scale
        if self.network.is_sparse:
            return grid_inputs({"features": row_bags(scaled)}, np.ones((samples.shape[0], 1), bool))
        rows = scaled.toarray() if isinstance(scaled, csr_array) else scaled
        return {"features": rows.astype(np.float32)}

    def sizes(self, samples: Samples) -> np.ndarray:
        if isinstance(samples, csr_array):
            return np.diff(samples.indptr)
        return np.full(len(samples), samples.shape[1])

    def numpy_scores(self, samples: Samples) -> np.ndarray:
        scores = []
        for start in range(0, samples.shape[0], _BLOCK):
            features = samples[start : start + _BLOCK] * self.network.scale
            scores.append(self._numpy_network.outputs(Inputs(features=features)))
        return np.concatenate(scores)


class TextScorer(Scorer[TextNetwork]):
    """A fitted convolutional network, over lists of tokens."""

    def __init__(self, network: TextNetwork, weights: Weights) -> None:
        super().__init__(network, weights)
        self.encoder = network.encoder
        self._numpy_network = NumpyTokenNetwork(network, weights)

    def keras_inputs(self, samples: Samples) -> Arrays:
        return padded(self.encoder.encode(self._tokens(samples)))

    def sizes(self, samples: Samples) -> np.ndarray:
        return np.fromiter(map(len, samples), int)

    def numpy_scores(self, samples: Samples) -> np.ndarray:
        scores = []
        for start in range(0, max(len(samples), 1), _CHUNK):
            tokens = self._tokens(samples[start : start + _CHUNK], start)
            scores.append(self._numpy_network(tokens, np.array(tokens.offsets)))
        return np.concatenate(scores)

    def contributions(self, text: Sentence, direction: np.ndarray) -> np.ndarray:
        """Give (n_tokens, n_window_sizes): what each window adds to ``scores @ direction``."""
        network, tokens = self.network, self._tokens([text])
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

    def _tokens(self, samples: Iterable[Sentence], first: int = 0) -> Tokens:
        """Give some texts' tokens. Messages count the texts from ``first``."""
        texts = list(samples)
        return Tokens(texts, self.encoder.word_column, range(first, first + len(texts)))
