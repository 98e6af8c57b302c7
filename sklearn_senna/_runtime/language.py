"""The neural language models in NumPy: from their Keras models' inputs to the same scores."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from .dense import activate, dense

Arrays = Mapping[str, np.ndarray]


def feed_forward_scores(network: Mapping[str, Any], weights: Arrays, inputs: Arrays) -> np.ndarray:
    table = weights["word_table/embeddings"]
    hidden = table[inputs["context"]].reshape(len(inputs["context"]), -1)
    for depth in range(len(network["hidden_layer_sizes"])):
        hidden = activate(network["activation"], dense(weights, f"hidden{depth}", hidden))
    scores = dense(weights, "expected", hidden) @ table.T
    scores += weights["word_table/biases"]
    return scores


def ranking_scores(network: Mapping[str, Any], weights: Arrays, inputs: Arrays) -> np.ndarray:
    table, windows = weights["word_table/embeddings"], inputs["windows"]
    contexts = dense(weights, "context", table[windows[..., :-1]].reshape(*windows.shape[:2], -1))
    middles = table[windows[..., -1]] @ weights["middle/kernel"]
    corrupt = table[inputs["corrupt"]] @ weights["middle/kernel"]
    scores = [
        activate(network["activation"], contexts + part) @ weights["scores/kernel"]
        for part in [middles, *corrupt.swapaxes(0, 1)[:, :, None]]
    ]
    return np.concatenate(scores, axis=-1)


SCORERS = {"feed_forward": feed_forward_scores, "ranking": ranking_scores}
