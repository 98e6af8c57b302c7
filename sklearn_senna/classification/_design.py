"""What a classifier's estimator needs of its network, whatever the samples are."""

from abc import ABC, abstractmethod
from dataclasses import replace
from typing import Generic, NamedTuple, TypeAlias, TypeVar

import numpy as np
from scipy.sparse import csr_array

from .._networks.backbones import FilterBackbone
from .._networks.heads import ClassesHead
from .._networks.matrix import MatrixNetwork
from .._networks.network import Network, TokenNetwork
from .._training.batches import BatchSource
from .._training.batches.samples import BatchSize, SampleTargets
from .._training.engine import KerasEngine, similar_lengths, uses_keras
from .._utils.types import Arrays, State, Weights

# A matrix, or an object array of token lists. Either takes a mask or an array of rows as an index.
Samples: TypeAlias = np.ndarray | csr_array


class Defaults(NamedTuple):
    """What "auto" means for each setting of the training."""

    batch_size: int
    max_iter: int
    learning_rate: float
    dropout: float
    label_smoothing: float


class Design(ABC):
    """A network (``base``) that has no weights yet, and how it reads samples."""

    base: MatrixNetwork | TokenNetwork[FilterBackbone, ClassesHead]

    @property
    def head(self) -> ClassesHead:
        return self.base.head

    def network(self, label_smoothing: float = 0.0) -> Network:
        """Give the network with this much smoothing in its loss."""
        return replace(self.base, head=replace(self.head, label_smoothing=label_smoothing))

    @abstractmethod
    def state(self) -> State:
        """Give the fitted attributes that describe it."""

    @abstractmethod
    def defaults(self, samples: Samples) -> Defaults: ...

    @abstractmethod
    def batches(
        self,
        samples: Samples,
        labels: SampleTargets,
        size: BatchSize,
        dropout: float,
        rng: np.random.Generator,
    ) -> BatchSource: ...

    @abstractmethod
    def keras_inputs(self, samples: Samples) -> Arrays: ...

    @abstractmethod
    def sizes(self, samples: Samples) -> np.ndarray:
        """Give each sample's number of tokens or of features."""

    @abstractmethod
    def with_weights(self, weights: Weights) -> "Scorer[Design]": ...


SomeDesign = TypeVar("SomeDesign", bound=Design, covariant=True)


class Scorer(ABC, Generic[SomeDesign]):
    """A design with its weights."""

    def __init__(self, design: SomeDesign, weights: Weights) -> None:
        self.design = design
        self.weights = weights
        self.keras_engine = KerasEngine(design.network(), weights)

    @abstractmethod
    def numpy_scores(self, samples: Samples) -> np.ndarray: ...

    def scores(self, samples: Samples, engine: str) -> np.ndarray:
        """Give (n_samples, n_outputs) scores, from NumPy or from Keras as ``engine`` says."""
        design = self.design
        if not (samples.shape[0] and uses_keras(engine, lambda: design.sizes(samples).sum())):
            return self.numpy_scores(samples)
        groups = list(similar_lengths(np.maximum(design.sizes(samples), 1)))
        scores = [self.keras_engine.outputs(design.keras_inputs(samples[rows])) for rows in groups]
        return np.vstack(scores)[np.concatenate(groups).argsort()]
