"""A fitted network as a Keras model, and the choice between that and NumPy at prediction."""

import sys
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from .._encoding.context import SAME_DOCUMENT
from .._encoding.grid import PADDING, grid_inputs, one_sentence_a_row
from .._encoding.tokens import EncodedTokens
from .._networks.network import Network
from .._utils.types import Arrays, Weights
from . import device
from .batches.sentences import one_grid

if TYPE_CHECKING:
    from .in_keras.models import Model

# With fewer tokens than this, moving them to a GPU costs more than it saves.
GPU_TOKENS = 100_000
NUMPY_ENGINES = ("auto", "numpy")  # the engines that give a call of fewer tokens to NumPy
_BATCH_POSITIONS = 16_384


def uses_keras(engine: str, count_tokens: Callable[[], int]) -> bool:
    """Tell whether to predict in Keras, which ``"auto"`` does only for much text on a GPU."""
    if engine == "auto":
        return "tensorflow" in sys.modules and count_tokens() >= GPU_TOKENS and device.has_gpu()
    if engine not in ("numpy", "keras"):
        raise ValueError(f"engine must be 'auto', 'numpy' or 'keras', not {engine!r}.")
    return engine == "keras"


def similar_lengths(lengths: np.ndarray) -> Iterator[np.ndarray]:
    """Give batches of the samples that are not empty, longest first, so that little is padding."""
    waiting = np.argsort(-lengths, kind="stable")[: np.count_nonzero(lengths)]
    while len(waiting):
        batch, waiting = np.split(waiting, [max(1, _BATCH_POSITIONS // lengths[waiting[0]])])
        yield batch


class KerasEngine:
    """Runs a fitted network in Keras. TensorFlow is loaded on first use."""

    def __init__(self, network: Network, weights: Weights) -> None:
        self._network = network
        self._weights = weights

    def model(self) -> "Model":
        """Build a model with its own copy of the weights."""
        from .in_keras.models import fitted_model

        return fitted_model(self._network, self._network.forward, self._weights)

    @cached_property
    def _predicting_model(self) -> "Model":
        """The model up to what decoding starts from, usually the scores."""
        from .in_keras.models import fitted_model

        return fitted_model(self._network, self._network.before_decoding, self._weights)

    @cached_property
    def outputs(self) -> Callable[[Arrays], np.ndarray]:
        """A function from a batch's inputs to what decoding starts from."""
        from .in_keras.models import traced

        return traced(self._predicting_model, self._predicting_model.input)

    @cached_property
    def _viterbi(self) -> Callable[[Arrays], np.ndarray]:
        """A function from padded ``"scores"`` and their ``"mask"`` to the best paths."""
        from .in_keras.models import traced

        model = self._predicting_model
        inputs = {"scores": model.output, "mask": model.input["mask"]}
        return traced(lambda batch: model.get_layer("crf").decode(**batch), inputs)

    def token_outputs(self, tokens: EncodedTokens) -> np.ndarray:
        """Give ``outputs`` with a row for each token, in order. There must be at least one."""
        rows, indices = [], []
        for grid in self._grids(tokens):
            mask = grid != PADDING
            rows.append(self.outputs(grid_inputs(tokens.take(grid[mask]), mask))[mask])
            indices.append(grid[mask])
        return np.concatenate(rows)[np.concatenate(indices).argsort()]

    def _grids(self, tokens: EncodedTokens) -> Iterator[np.ndarray]:
        """Give each batch as a (rows, width) array of token indices and ``PADDING``."""
        offsets = tokens.offsets
        if SAME_DOCUMENT in tokens.by_token:  # a document's sentences must be in one batch
            yield one_grid(offsets, np.arange(len(offsets) - 1), self._network.reach)
            return
        for batch in similar_lengths(np.diff(offsets)):
            yield one_sentence_a_row(offsets, batch)

    def best_path(self, scores: np.ndarray, offsets: np.ndarray) -> np.ndarray:
        """Give each token's tag on the CRF layer's best path, from (n_tokens, n_tags) scores."""
        path = np.empty(len(scores), np.intp)
        for batch in similar_lengths(np.diff(offsets)):
            grid = one_sentence_a_row(offsets, batch)
            mask = grid != PADDING
            path[grid[mask]] = self._viterbi({"scores": scores[grid], "mask": mask})[mask]
        return path
