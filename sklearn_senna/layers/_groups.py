"""Layers that read chosen positions, and not a token's neighbours."""

from collections.abc import Sequence

import keras
import tensorflow as tf
from tensorflow import Tensor

from ._backend import Shape, register


@register
class MeanOfOthers(keras.layers.Layer):
    """Give each position the mean over the other positions of its group, in any row, or zeros.

    It is called on ``[vectors, groups]``. Groups are numbered from 1, and padding is 0.
    """

    def call(self, inputs: list[Tensor]) -> Tensor:
        vectors, groups = inputs

        def totals(values: Tensor) -> Tensor:
            return tf.gather(
                tf.math.unsorted_segment_sum(values, groups, tf.size(groups) + 1), groups
            )

        n_others = totals(tf.ones_like(vectors[..., :1])) - 1
        return (totals(vectors) - vectors) / tf.maximum(n_others, 1)

    def compute_output_shape(self, input_shape: Sequence[Shape]) -> Shape:
        return input_shape[0]


@register
class OverSpans(keras.layers.Layer):
    """Give each span the sum of its vectors' thirds: at its first token, its last, and on average.

    It is called on ``[vectors, firsts, lasts]``. Positions count through all rows.
    """

    def call(self, inputs: list[Tensor]) -> Tensor:
        vectors, firsts, lasts = inputs
        as_first, as_last, inner = tf.split(tf.reshape(vectors, (-1, vectors.shape[-1])), 3, 1)
        through = tf.cumsum(inner)
        total = tf.gather(through, lasts) - tf.gather(through - inner, firsts)
        mean = total / tf.cast(lasts - firsts + 1, total.dtype)[:, None]
        return tf.gather(as_first, firsts) + tf.gather(as_last, lasts) + mean

    def compute_output_shape(self, input_shape: Sequence[Shape]) -> Shape:
        return input_shape[1][0], input_shape[0][-1] // 3
