"""A tagger's two likelihoods, and scoring through its Keras model."""

import keras
import numpy as np
import tensorflow as tf

from .._encoding.grid import PADDING, grid_inputs, one_sentence_a_row
from .._encoding.tagset import PREVIOUS_TAGS
from .._encoding.tokens import EncodedTokens
from ..layers._chain import FORBIDDEN
from .device import gpus
from .inference import similar_lengths, traced
from .likelihood import lattice_loss
from .stepper import Loss


def tagging_loss(model: keras.Model, likelihood: str, choices: np.ndarray | None = None) -> Loss:
    """With ``choices``, a token's tag is the row of them that says which tags it may have."""

    def loss(arrays: dict[str, tf.Tensor]) -> tf.Tensor:
        scores = model({name: arrays[name] for name in model.input}, training=True)
        tags = arrays["tags"] if choices is None else tf.gather(choices, arrays["tags"])
        if likelihood == "sentence" and not gpus():
            crf = model.get_layer("crf")
            return lattice_loss(crf, scores, tags, arrays["mask"], arrays["token_weights"])
        if likelihood == "sentence":
            terms = model.get_layer("crf").packed_log_likelihood(scores, tags, arrays["mask"])
        elif choices is not None:
            terms = tf.reduce_logsumexp(tf.where(tags, tf.nn.log_softmax(scores), FORBIDDEN), -1)
        else:
            chosen = tf.one_hot(tags, scores.shape[-1])
            terms = tf.reduce_sum(chosen * tf.nn.log_softmax(scores), axis=-1)
        return -tf.reduce_sum(terms * arrays["token_weights"])

    return loss


class KerasScorer:
    """Gives a row for each token: its scores, or the greedy network's sum over its words."""

    def __init__(self, model: keras.Model) -> None:
        if PREVIOUS_TAGS in model.input:
            inputs = {name: tensor for name, tensor in model.input.items() if name != PREVIOUS_TAGS}
            model = keras.Model(inputs, model.get_layer("words_so_far").output)
        self._model = model
        self._call = traced(model)

    def __call__(self, tokens: EncodedTokens) -> np.ndarray:
        scores = np.empty((len(tokens.type_ids), self._model.output.shape[-1]), np.float32)
        for batch in similar_lengths(np.diff(tokens.offsets)):
            grid = one_sentence_a_row(tokens.offsets, batch)
            mask = grid != PADDING
            inputs = grid_inputs(tokens.take(grid[mask]), mask)
            scores[grid[mask]] = self._call(inputs)[mask]
        return scores
