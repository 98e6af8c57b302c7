"""Keras layers that pool token vectors over a group of tokens, or over a span."""

from collections.abc import Sequence

import keras
import tensorflow as tf
from tensorflow import Tensor

from ._backend import Shape, register


@register
class MeanOfOthers(keras.layers.Layer):
    """Give each token the mean vector of the other tokens in its group.

    A group may reach across the rows of a batch. A token that is alone in its group gets zeros.

    It is called on ``[vectors, groups]``. ``vectors`` is (n_rows, n_positions, n_units), as is the
    result. ``groups`` is (n_rows, n_positions), and gives one number to the tokens that belong
    together, such as those of a document. Groups are numbered from 1, and padding is 0.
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
    """Make one vector for each span from the vectors of its tokens.

    Each token's vector is cut into three equal parts. A span's vector is the sum of part one of
    its first token, part two of its last token, and the mean of part three over all its tokens.

    It is called on ``[vectors, firsts, lasts]``. ``vectors`` is (n_rows, n_positions, 3 * n_units).
    ``firsts`` and ``lasts`` are (n_spans,): the positions of each span's first and last tokens,
    counted as if the rows were laid end to end. The result is (n_spans, n_units).
    """

    def call(self, inputs: list[Tensor]) -> Tensor:
        vectors, firsts, lasts = inputs
        as_first, as_last, inner = tf.split(tf.reshape(vectors, (-1, vectors.shape[-1])), 3, 1)
        # The sum over a span is the difference of two running totals.
        through = tf.cumsum(inner)
        total = tf.gather(through, lasts) - tf.gather(through - inner, firsts)
        mean = total / tf.cast(lasts - firsts + 1, total.dtype)[:, None]
        return tf.gather(as_first, firsts) + tf.gather(as_last, lasts) + mean

    def compute_output_shape(self, input_shape: Sequence[Shape]) -> Shape:
        return input_shape[1][0], input_shape[0][-1] // 3
