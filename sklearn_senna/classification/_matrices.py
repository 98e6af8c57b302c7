"""The feed-forward classifier's training defaults, batches and scoring, for rows of a matrix."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple, Self

import numpy as np
from scipy.sparse import csr_array, issparse

from .._encoding.grid import grid_inputs
from .._networks.heads import ClassesHead
from .._networks.matrix import MatrixNetwork
from .._runtime.networks import NumpyNetwork
from .._runtime.operations import Inputs
from .._training.batches import BatchSource
from .._training.batches.samples import BatchSize, RowBatches, SampleTargets
from .._utils.bags import Bags
from .._utils.types import Arrays, State, Weights
from ._design import Defaults, Design, Samples, Scorer

if TYPE_CHECKING:
    from .._training.in_keras.trainer import Trainer

# With a smaller share of nonzero values than this, features are taken to be words or indicators.
_WORD_LIKE = 0.2
_BLOCK = 4096  # rows that are scored at once


def _bags(samples: Samples) -> Bags:
    """Give each row as the ids and values of its nonzero features."""
    rows = csr_array(samples)
    return Bags(rows.indptr, rows.indices.astype(np.int32), rows.data.astype(np.float32))


@dataclass(frozen=True)
class MatrixDesign(Design):
    """The feed-forward network, and how it reads a sparse or dense matrix."""

    base: MatrixNetwork

    @classmethod
    def learn(
        cls, samples: Samples, sizes: Sequence[int] | int, activation: str, head: ClassesHead
    ) -> Self:
        """Size the network for a training matrix, and choose whether to treat it as sparse."""
        values = samples.data if isinstance(samples, csr_array) else samples
        is_word_like = np.count_nonzero(values) < _WORD_LIKE * np.prod(samples.shape, dtype=float)
        # So that one learning rate suits counts and TF-IDF alike, a typical row has length 1.
        length = np.linalg.norm(values.ravel().astype(float)) / samples.shape[0] ** 0.5
        network = MatrixNetwork(
            n_features=samples.shape[1],
            hidden_layer_sizes=np.atleast_1d(sizes).tolist(),
            activation=str(activation),
            is_word_like=bool(is_word_like),
            is_sparse=bool(is_word_like or issparse(samples)),
            scale=float(1 / length) if is_word_like and length else 1.0,
            head=head,
        )
        return cls(network)

    def state(self) -> State:
        return {"network_": self.base.description()}

    def defaults(self, samples: Samples) -> Defaults:
        n_samples = samples.shape[0]
        batch_size = int(np.clip(n_samples**0.5, 16, 512))
        least_epochs = round(300 / max(1, n_samples / batch_size))
        n_epochs, rate, smoothing = (8, 1e-2, 0.1) if self.base.is_word_like else (20, 5e-3, 0.0)
        max_iter = max(n_epochs, least_epochs)
        return Defaults(batch_size, max_iter, rate, dropout=0.1, label_smoothing=smoothing)

    def batches(
        self,
        samples: Samples,
        labels: SampleTargets,
        size: BatchSize,
        dropout: float,
        rng: np.random.Generator,
    ) -> BatchSource:
        rows = _bags(samples) if self.base.is_sparse else samples
        feature_dropout = dropout if self.base.is_word_like else 0.0
        return RowBatches(rows, self.base.scale, feature_dropout, labels, size, rng)

    def keras_inputs(self, samples: Samples) -> Arrays:
        scaled = samples * self.base.scale
        if self.base.is_sparse:
            return grid_inputs({"features": _bags(scaled)}, np.ones((samples.shape[0], 1), bool))
        rows = scaled.toarray() if isinstance(scaled, csr_array) else scaled
        return {"features": rows.astype(np.float32)}

    def sizes(self, samples: Samples) -> np.ndarray:
        if isinstance(samples, csr_array):
            return np.diff(samples.indptr)
        return np.full(len(samples), samples.shape[1])

    def with_weights(self, weights: Weights) -> "MatrixScorer":
        return MatrixScorer(self, weights)


class OngoingTraining(NamedTuple):
    """What one call of ``partial_fit`` leaves for the next, if the parameters stay the same."""

    params: str
    trainer: "Trainer"
    rng: np.random.Generator


class MatrixScorer(Scorer[MatrixDesign]):
    """A fitted feed-forward network."""

    def __init__(self, design: MatrixDesign, weights: Weights) -> None:
        super().__init__(design, weights)
        self.ongoing: OngoingTraining | None = None
        self._numpy_network = NumpyNetwork(design.base, weights)

    def numpy_scores(self, samples: Samples) -> np.ndarray:
        scores = []
        for start in range(0, samples.shape[0], _BLOCK):
            features = samples[start : start + _BLOCK] * self.design.base.scale
            scores.append(self._numpy_network.outputs(Inputs(features=features)))
        return np.concatenate(scores)
