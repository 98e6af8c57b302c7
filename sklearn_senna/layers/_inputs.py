"""Layers that turn a token's inputs into its vector."""

from collections.abc import Sequence
from typing import Any

import keras
import tensorflow as tf
from tensorflow import Tensor

from .._utils.types import State
from ._backend import Shape, register
from ._fast import RowEmbedding


def _sum_by_position(rows: Tensor, weights: Tensor, positions: Tensor, mask: Tensor) -> Tensor:
    """Sum weighted (batch, members, width) rows by position, into (batch * time, width).

    A member is one sparse feature of a token. ``weights`` and ``positions`` are (batch, members).
    """
    batch, time = tf.unstack(tf.shape(mask))
    slots = tf.cast(positions, tf.int32) + time * tf.range(batch)[:, None]
    weighted = rows * tf.cast(weights, rows.dtype)[..., None]
    return tf.math.unsorted_segment_sum(weighted, slots, batch * time)


@register
class BagEmbedding(RowEmbedding):
    """Give each position the weighted sum of its members' rows.

    It is called on ``[ids, weights, positions, mask]``. The first three list the members of each
    row of the batch, and ``mask``, of shape (batch, time), gives the output's shape.

    Parameters
    ----------
    input_dim, output_dim : int
        The table's rows and columns.
    **kwargs
        Passed to ``keras.layers.Embedding``.

    Examples
    --------
    >>> import numpy as np
    >>> bag = BagEmbedding(5, 1, embeddings_initializer="ones")
    >>> inputs = [[[3, 4]], [[0.5, 2.0]], [[1, 1]], [[True, True]]]
    >>> bag([np.array(part) for part in inputs]).numpy().tolist()
    [[[0.0], [2.5]]]
    """

    def call(self, inputs: list[Tensor]) -> Tensor:
        summed = _sum_by_position(super().call(inputs[0]), *inputs[1:])
        return tf.reshape(summed, (*tf.unstack(tf.shape(inputs[-1])), self.output_dim))

    def compute_output_spec(self, inputs: list[Tensor]) -> keras.KerasTensor:
        return keras.KerasTensor((*inputs[-1].shape, self.output_dim), self.compute_dtype)


@register
class LearnedPadding(keras.layers.Layer):
    """Put one learned vector at padded positions, and beyond both ends of each row.

    It is called on ``[vectors, mask]``. A ``Conv1D`` with ``padding="valid"`` then gives one
    output for each position.

    Parameters
    ----------
    margin : int
        The number of positions added at each end: half the window, rounded down.
    **kwargs
        Passed to ``keras.layers.Layer``.

    Examples
    --------
    >>> import numpy as np
    >>> padded = LearnedPadding(1)([np.ones((1, 2, 1)), np.array([[True, False]])])
    >>> padded.numpy().ravel().tolist()
    [0.0, 1.0, 0.0, 0.0]
    """

    def __init__(self, margin: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.margin = margin

    def build(self, input_shape: Sequence[Shape]) -> None:
        self.vector = self.add_weight((input_shape[0][-1],), initializer="zeros", name="vector")

    def call(self, inputs: list[Tensor]) -> Tensor:
        vectors, mask = inputs
        widths = [[0, 0], [self.margin, self.margin], [0, 0]]
        padding = 1 - tf.pad(tf.cast(mask, vectors.dtype)[..., None], widths)
        return tf.pad(vectors, widths) * (1 - padding) + self.vector * padding

    def compute_output_shape(self, input_shape: Sequence[Shape]) -> Shape:
        batch, time, width = input_shape[0]
        return batch, time and time + 2 * self.margin, width

    def get_config(self) -> State:
        return {**super().get_config(), "margin": self.margin}


@register
class SparseDense(keras.layers.Layer):
    """A dense layer over sparse rows, which reads only the kernel's rows for their features.

    It is called as :class:`BagEmbedding` is, and gives one row for each position of the mask.

    Parameters
    ----------
    input_dim, units : int
        The kernel's rows and columns.
    **kwargs
        Passed to ``keras.layers.Layer``.

    Examples
    --------
    >>> import numpy as np
    >>> inputs = [[[3, 4]], [[0.5, 2.0]], [[0, 0]], [[True]]]
    >>> SparseDense(5, 2)([np.array(part) for part in inputs]).shape
    TensorShape([1, 2])
    """

    def __init__(self, input_dim: int, units: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.input_dim = input_dim
        self.units = units

    def build(self, input_shape: Sequence[Shape]) -> None:
        shape = self.input_dim, self.units
        self.kernel = self.add_weight(shape, initializer="zeros", name="kernel")
        self.bias = self.add_weight(shape[1:], initializer="zeros", name="bias")

    def call(self, inputs: list[Tensor]) -> Tensor:
        rows = tf.gather(self.kernel.value, tf.cast(inputs[0], tf.int32))
        return _sum_by_position(rows, *inputs[1:]) + self.bias

    def compute_output_spec(self, inputs: list[Tensor]) -> keras.KerasTensor:
        return keras.KerasTensor((None, self.units), self.compute_dtype)

    def get_config(self) -> State:
        return {**super().get_config(), "input_dim": self.input_dim, "units": self.units}
