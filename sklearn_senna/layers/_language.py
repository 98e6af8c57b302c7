"""The layers of the language models."""

from collections.abc import Sequence
from typing import Any

import keras
import tensorflow as tf
from tensorflow import Tensor

from .._utils.types import State
from ._backend import Shape, register
from ._fast import RowEmbedding


@register
class TiedEmbedding(RowEmbedding):
    """A word table that also scores words: a vector's product with each row, plus a bias.

    Parameters
    ----------
    input_dim, output_dim : int
        The table's rows and columns.
    **kwargs
        Passed to ``keras.layers.Embedding``.

    Examples
    --------
    >>> table = TiedEmbedding(3, 2, embeddings_initializer="ones")
    >>> table(table(tf.constant([1])), reverse=True).numpy().tolist()
    [[2.0, 2.0, 2.0]]
    """

    def build(self, input_shape: Shape | None = None) -> None:
        super().build(input_shape)
        self.biases = self.add_weight((self.input_dim,), initializer="zeros", name="biases")

    # Keras's Embedding would keep only the table.
    save_own_variables = keras.layers.Layer.save_own_variables
    load_own_variables = keras.layers.Layer.load_own_variables

    def call(self, inputs: Tensor, reverse: bool = False) -> Tensor:
        """Look up ids, or with ``reverse`` give every word's score for each vector."""
        if not reverse:
            return super().call(inputs)
        table = tf.cast(self.embeddings, inputs.dtype)
        return tf.matmul(inputs, table, transpose_b=True) + tf.cast(self.biases, inputs.dtype)

    def compute_output_spec(self, inputs: Tensor, reverse: bool = False) -> keras.KerasTensor:
        shape = (
            (*inputs.shape[:-1], self.input_dim) if reverse else (*inputs.shape, self.output_dim)
        )
        return keras.KerasTensor(shape, self.compute_dtype)


@register
class PairScores(keras.layers.Layer):
    """Score each context with its own middle word, and with each corrupt word of its group.

    The first layer of a window network is a sum of a context's part and a middle word's part. This
    layer takes the parts as ``[contexts, middles, corrupt]``, of shapes (groups, m, units) twice
    and (groups, k, units). It applies the activation and a dense layer with one output to each
    sum, and gives (groups, m, 1 + k) scores, the true word's first.

    Parameters
    ----------
    activation : str
        The name of a Keras activation.
    **kwargs
        Passed to ``keras.layers.Layer``.

    Examples
    --------
    >>> PairScores("relu")([tf.ones((1, 4, 8)), tf.ones((1, 4, 8)), tf.ones((1, 2, 8))]).shape
    TensorShape([1, 4, 3])
    """

    def __init__(self, activation: str, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.activation = activation

    def build(self, input_shape: Sequence[Shape]) -> None:
        self.kernel = self.add_weight((input_shape[0][-1], 1), initializer="zeros", name="kernel")

    def call(self, inputs: list[Tensor]) -> Tensor:
        contexts, middles, corrupt = inputs
        activate, kernel = keras.activations.get(self.activation), tf.convert_to_tensor(self.kernel)
        true = tf.tensordot(activate(contexts + middles), kernel, 1)
        false = tf.tensordot(activate(contexts[:, :, None] + corrupt[:, None]), kernel, 1)
        return tf.concat([true, false[..., 0]], axis=-1)

    def compute_output_shape(self, input_shape: Sequence[Shape]) -> Shape:
        n_corrupt = input_shape[2][1]
        return (*input_shape[0][:2], n_corrupt and 1 + n_corrupt)

    def get_config(self) -> State:
        return {**super().get_config(), "activation": self.activation}
