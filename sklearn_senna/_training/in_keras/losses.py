"""The losses in TensorFlow. Each is a function of a batch's arrays, summed over the batch.

A batch holds the model's inputs, ``"targets"`` and their ``"weights"``. For a CRF or a softmax,
targets are ids, booleans that allow several classes, or a teacher's probabilities.
"""

from collections.abc import Callable

import keras
import tensorflow as tf
from tensorflow import Tensor

from ..._networks.operations import SPAN_FIRSTS, Losses, Table
from ...layers._chain import FORBIDDEN
from .. import device
from .likelihood import lattice_loss
from .pairs import corrupt_scorer

Tensors = dict[str, Tensor]
BatchLoss = Callable[[Tensors], Tensor]

_TOKEN_SHARE = 1.5  # the weight of the tokens' loss beside that of the spans


def _in_training(model: keras.Model, batch: Tensors) -> Tensor:
    return model({name: batch[name] for name in model.input}, training=True)


def _smoothed(indicators: Tensor, share: float, n_choices: int) -> Tensor:
    return indicators * (1 - share) + share / n_choices if share else indicators


def _sigmoid_loss(scores: Tensor, targets: Tensor, weights: Tensor) -> Tensor:
    """Sum the cross-entropy of each output, with one of the ``weights`` for each row of them."""
    return tf.reduce_sum((tf.nn.softplus(scores) - targets * scores) * weights[..., None])


class KerasLosses(Losses[BatchLoss]):
    """Makes the loss that a network's head asks for, over its Keras model."""

    def __init__(self, model: keras.Model, all_in_keras: bool = False) -> None:
        self._model = model
        self._all_in_keras = all_in_keras

    def paths(self, crf: str) -> BatchLoss:
        """The negative log-likelihood of each sentence's tags under the CRF layer of that name."""
        model, layer = self._model, self._model.get_layer(crf)

        def loss(batch: Tensors) -> Tensor:
            scores, tags, mask = _in_training(model, batch), batch["targets"], batch["mask"]
            if not (self._all_in_keras or device.has_gpu()):
                return lattice_loss(layer, scores, tags, mask, batch["weights"])
            return -tf.reduce_sum(
                layer.packed_log_likelihood(scores, tags, mask) * batch["weights"]
            )

        return loss

    def softmax(self, smoothing: float = 0.0) -> BatchLoss:
        def loss(batch: Tensors) -> Tensor:
            logs, targets = tf.nn.log_softmax(_in_training(self._model, batch)), batch["targets"]
            if targets.dtype == tf.bool:
                terms = tf.reduce_logsumexp(tf.where(targets, logs, FORBIDDEN), axis=-1)
            elif targets.dtype.is_floating:
                terms = tf.reduce_sum(targets * logs, axis=-1)
            else:
                n_classes = logs.shape[-1]
                wanted = _smoothed(tf.one_hot(targets, n_classes), smoothing, n_classes)
                terms = tf.reduce_sum(wanted * logs, axis=-1)
            return -tf.reduce_sum(terms * batch["weights"])

        return loss

    def sigmoid(self, smoothing: float = 0.0) -> BatchLoss:
        def loss(batch: Tensors) -> Tensor:
            targets = _smoothed(batch["targets"], smoothing, 2)
            return _sigmoid_loss(_in_training(self._model, batch), targets, batch["weights"])

        return loss

    def spans(self, token_layer: str) -> BatchLoss:
        """The sigmoid loss of each candidate span, plus that of ``token_layer`` at each token."""
        outputs = [self._model.output, self._model.get_layer(token_layer).output]
        both = keras.Model(self._model.input, outputs)

        def loss(batch: Tensors) -> Tensor:
            by_span, by_token = _in_training(both, batch)
            weights = tf.gather(tf.reshape(batch["weights"], [-1]), batch[SPAN_FIRSTS])
            of_spans = _sigmoid_loss(by_span, batch["targets"], weights * batch["span_weights"])
            of_tokens = _sigmoid_loss(by_token, batch["token_targets"], batch["weights"])
            return of_spans + _TOKEN_SHARE * of_tokens

        return loss

    def sampled_softmax(self, table: Table, layer: str) -> BatchLoss:
        """The next word's softmax loss, over only the true word and some sampled candidates."""
        rows = self._model.get_layer(table.name)
        body = keras.Model(self._model.input, self._model.get_layer(layer).output)

        def loss(batch: Tensors) -> Tensor:
            expected = _in_training(body, batch)
            words, candidates, biases = batch["targets"], batch["candidates"], rows.biases.value
            true = tf.reduce_sum(expected * rows(words), axis=-1) + tf.gather(biases, words)
            others = tf.matmul(expected, rows(candidates), transpose_b=True)
            # A candidate's rate is its probability of being drawn; dividing by it undoes the bias.
            others += tf.gather(biases, candidates) - batch["log_rates"]
            others += tf.cast(words[:, None] == candidates, others.dtype) * FORBIDDEN
            scores = tf.concat([true[:, None], others], axis=1)
            losses = tf.nn.sparse_softmax_cross_entropy_with_logits(tf.zeros_like(words), scores)
            return tf.reduce_sum(losses * batch["weights"])

        return loss

    def ranking(self, layer: str, criterion: str, n_corrupt: int) -> BatchLoss:
        """A hinge or softmax loss: a window must outscore those with a random middle word."""
        top = self._model.get_layer(layer)
        body = keras.Model(self._model.input, top.input)
        activate = keras.activations.get(top.activation)
        score_corrupt = corrupt_scorer(top.activation, n_corrupt, top.kernel.shape[0])

        def loss(batch: Tensors) -> Tensor:
            contexts, middles, corrupt = _in_training(body, batch)
            kernel = tf.convert_to_tensor(top.kernel)
            true = tf.tensordot(activate(contexts + middles), kernel, 1)
            is_corrupt = batch["windows"][:, :, -1:] != batch["corrupt"][:, None]
            leads = tf.where(is_corrupt, score_corrupt(contexts, corrupt, kernel) - true, FORBIDDEN)
            if criterion == "ranking":
                losses = tf.reduce_mean(tf.nn.relu(1 + leads), axis=-1)
            else:
                losses = tf.reduce_logsumexp(tf.pad(leads, [[0, 0], [0, 0], [1, 0]]), axis=-1)
            return tf.reduce_sum(losses * batch["weights"])

        return loss
