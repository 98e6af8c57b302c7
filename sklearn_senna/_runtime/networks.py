"""A network with its weights, ready to score."""

from itertools import pairwise
from typing import Generic, TypeVar

import numpy as np

from .._encoding.context import LONGEST_READ
from .._encoding.predicates import STEPS
from .._encoding.sentences import Tokens
from .._networks.backbones import TaggerBackbone
from .._networks.network import AnyTokenNetwork, Network
from .._utils.processes import no_fork
from .._utils.types import Weights
from .blocks import whole
from .first_layer import FirstLayer
from .fused import MOST_FUSED, FusedWindow, can_be_fused
from .fused_documents import FusedDocuments
from .operations import Inputs, NumpyOperations, Prepared

SomeNetwork = TypeVar("SomeNetwork", bound=Network, covariant=True)
SomeTokenNetwork = TypeVar("SomeTokenNetwork", bound=AnyTokenNetwork, covariant=True)


class NumpyNetwork(Generic[SomeNetwork]):
    """Runs a fitted network with ``NumpyOperations``."""

    def __init__(self, network: SomeNetwork, weights: Weights) -> None:
        network.check(weights)
        self.network = network
        self.weights = weights
        self._prepared = Prepared(weights)

    def operations(self, inputs: Inputs) -> NumpyOperations:
        return NumpyOperations(self._prepared, inputs)

    def outputs(self, inputs: Inputs) -> np.ndarray:
        """Give what decoding starts from, which is usually the scores."""
        with no_fork():
            return whole(self.network.before_decoding(self.operations(inputs)))


class NumpyTokenNetwork(NumpyNetwork[SomeTokenNetwork]):
    """Runs a network over tokens, by a fused kernel where there is one for it."""

    def __init__(self, network: SomeTokenNetwork, weights: Weights) -> None:
        super().__init__(network, weights)
        self.first_layer = FirstLayer(network.encoder, network.backbone.windows, weights)
        self.fused: FusedWindow | None = None
        self.fused_documents: FusedDocuments | None = None
        if can_be_fused(network):
            parts = self.first_layer, network.description()["activation"], weights
            if network.encoder.reads_documents:
                self.fused_documents = FusedDocuments(*parts)
            else:
                self.fused = FusedWindow(*parts)
        self._prepared.first_layer = self.first_layer

    def inputs(self, tokens: Tokens, offsets: np.ndarray) -> Inputs:
        return Inputs(self.network.encoder.encode_columns(tokens), tokens.words, offsets)

    def __call__(self, tokens: Tokens, offsets: np.ndarray) -> np.ndarray:
        """Give the outputs for some sentences, of which the ``i``-th starts at ``offsets[i]``."""
        if self.fused is not None and len(tokens.words) <= MOST_FUSED:
            return self.fused(tokens.words, offsets)
        inputs = self.inputs(tokens, offsets)
        if self.fused_documents is not None and len(tokens.words) <= MOST_FUSED:
            return self.fused_documents(tokens.words, inputs.arrays, offsets)
        # Any tagger but the plain window network holds whole layers, of kilobytes a token.
        holds_layers = self.fused is None and isinstance(self.network.backbone, TaggerBackbone)
        if holds_layers and np.diff(offsets).max(initial=0) > LONGEST_READ:
            return self._outputs_in_sections(inputs)
        return self.outputs(inputs)

    def _outputs_in_sections(self, inputs: Inputs) -> np.ndarray:
        """Give the outputs, with each sentence over ``LONGEST_READ`` tokens read as several."""
        offsets, n_tokens = inputs.offsets, len(inputs.words)
        cuts = {0, n_tokens}
        for start, end in pairwise(offsets.tolist()):
            if end - start > LONGEST_READ:
                cuts.update(range(start, end, LONGEST_READ), [end])
        for start, end in pairwise(sorted(cuts)):
            arrays = {name: values[start:end] for name, values in inputs.arrays.items()}
            if STEPS in arrays:  # a predicate outside the section counts as at its nearer end
                before = np.arange(end - start, dtype=np.int32)
                arrays[STEPS] = np.clip(np.asarray(arrays[STEPS]), -before, before[::-1])
            bounds = np.unique(offsets.clip(start, end)) - start
            rows = self.outputs(Inputs(arrays, inputs.words[start:end], bounds))
            if start == 0:
                outputs = np.empty((n_tokens, rows.shape[1]), rows.dtype)
            outputs[start:end] = rows
        return outputs
