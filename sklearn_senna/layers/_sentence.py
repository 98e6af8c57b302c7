"""Layers that look beyond a window: pooling over the sentence, and reading the predicate."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

import keras
import numpy as np
import tensorflow as tf
from tensorflow import Tensor

from .._utils.types import State
from ._backend import Shape, register
from ._control import compiled, scan, shift

_NEVER = -1e30  # a score that never wins a maximum


def _sentence_numbers(mask: Tensor) -> Tensor:
    """Number the runs of true values from 1, through all rows; padding is 0."""
    starts = tf.reshape(tf.cast(mask & ~shift(mask, 1), tf.int32), [-1])
    return tf.where(mask, tf.reshape(tf.cumsum(starts), tf.shape(mask)), 0)


def _over_sentences(reduce: Callable[..., Tensor], values: Tensor, numbers: Tensor) -> Tensor:
    """Reduce each sentence's values, and give the result to each of its positions."""
    return tf.gather(reduce(values, numbers, tf.size(numbers) + 1), numbers)


def _running_best(values: Tensor, positions: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
    """Give the maximum of each sentence so far, and where it stood."""

    def step(best: Tensor, current: Tensor, follows: Tensor) -> Tensor:
        return tf.where(follows[:, None, None] & (best[:, :1] >= current[:, :1]), best, current)

    pairs = tf.stack([values, tf.broadcast_to(positions, tf.shape(values))], axis=2)
    best = scan(step, pairs[:, 0], pairs, mask & shift(mask, 1))
    return best[:, :, 0], best[:, :, 1]


def _winning_steps(values: Tensor, mask: Tensor, by_distance: Tensor) -> Tensor:
    """For each position and unit, give the offset to the word that wins the max pooling.

    ``values`` and the result are (batch, time, units). A word scores its value plus the row of
    ``by_distance``, (2 * reach + 1, units), for its offset clipped to ``-reach`` to ``reach``.
    """
    reach = by_distance.shape[0] // 2
    numbers = _sentence_numbers(mask)
    positions = tf.cast(tf.range(tf.shape(mask)[1]), tf.float32)[None, :, None]
    # Words at the reach or beyond share one distance, so only the best of them can win.
    behind = _running_best(values, positions, mask)
    ahead = [t[:, ::-1] for t in _running_best(values[:, ::-1], positions[:, ::-1], mask[:, ::-1])]
    best, steps = values + by_distance[reach], tf.zeros_like(values)
    for distance in (d for d in range(-reach, reach + 1) if d):
        source, origin = {-reach: behind, reach: ahead}.get(distance, (values, None))
        inside = mask & (shift(numbers, -distance) == numbers)
        bonus = tf.where(inside[..., None], by_distance[reach + distance], _NEVER)
        candidate = shift(source, -distance) + bonus
        step = float(distance) if origin is None else shift(origin, -distance) - positions
        steps = tf.where(candidate > best, step, steps)
        best = tf.maximum(best, candidate)
    return tf.cast(steps, tf.int32)


@lru_cache(maxsize=8)
def _compiled_winning_steps(n_distances: int, n_units: int) -> Callable[..., Tensor]:
    values, mask = ((None, None, n_units), "float32"), ((None, None), "bool")
    return compiled(_winning_steps, [values, mask, ((n_distances, n_units), "float32")])


def _pick(matrix: Tensor, rows: Tensor) -> Tensor:
    """Give ``matrix[rows[..., unit], unit]``."""
    n_units = matrix.shape[-1]
    return tf.gather(tf.reshape(matrix, [-1]), rows * n_units + tf.range(n_units))


@register
class SentencePooling(keras.layers.Layer):
    """Pool a convolution over the whole sentence, once for each word to be tagged.

    In the sentence network the convolution at word ``i`` also sees a lookup table of the clipped
    distances from its window to the tagged word ``w``. The convolution is linear, so this layer
    takes the words' part, computed once, adds the part that depends on ``i - w`` alone, and pools
    over ``i``, in time linear in the sentence's length. It is called on ``[words' part, mask]``;
    each run of true values in the mask is a sentence, and padding takes no part.

    Parameters
    ----------
    window_size : int
        The convolution's window.
    max_distance : int
        Where distances are clipped.
    distance_size : int
        The width of the table of distances.
    pooling : {"max", "mean"}
        How positions are pooled.
    **kwargs
        Passed to ``keras.layers.Layer``.

    Examples
    --------
    >>> values, mask = np.array([[[1.0], [3.0], [9.0]]]), np.array([[True, True, False]])
    >>> SentencePooling(3, 4, 5, "max")([values, mask]).numpy()[mask].tolist()
    [[3.0], [3.0]]
    """

    def __init__(
        self, window_size: int, max_distance: int, distance_size: int, pooling: str, **kwargs: Any
    ) -> None:
        super().__init__(**kwargs)
        if pooling not in ("max", "mean"):
            raise ValueError(f"pooling must be 'max' or 'mean', not {pooling!r}.")
        self.window_size = window_size
        self.max_distance = max_distance
        self.distance_size = distance_size
        self.pooling = pooling
        # From this far on, every word of a window is at the clipped distance.
        self._reach = max_distance + window_size // 2

    def build(self, input_shape: Sequence[Shape]) -> None:
        table = (2 * self.max_distance + 1, self.distance_size)
        kernel = (self.window_size, self.distance_size, input_shape[0][-1])
        self.embeddings = self.add_weight(table, initializer="zeros", name="embeddings")
        self.kernel = self.add_weight(kernel, initializer="zeros", name="kernel")

    def call(self, inputs: list[Tensor], training: bool = False) -> Tensor:
        values, mask = tf.cast(inputs[0], tf.float32), inputs[1]
        distances = np.arange(-self._reach, self._reach + 1)
        windows = distances[:, None] + np.arange(self.window_size) - self.window_size // 2
        rows = windows.clip(-self.max_distance, self.max_distance) + self.max_distance
        table, kernel = (tf.cast(w, tf.float32) for w in (self.embeddings, self.kernel))
        by_distance = tf.tensordot(tf.gather(table, rows), kernel, 2)  # (distances, n_units)
        if self.pooling == "max":
            pooled = self._max(values, mask, by_distance, training)
        else:
            pooled = self._mean(values, mask, by_distance)
        return tf.cast(pooled, self.compute_dtype)

    def _max(self, values: Tensor, mask: Tensor, by_distance: Tensor, training: bool) -> Tensor:
        # Training batches have few shapes, so there compiling the search pays.
        search = _compiled_winning_steps(*by_distance.shape) if training else _winning_steps
        steps = search(tf.stop_gradient(values), mask, tf.stop_gradient(by_distance))
        positions = tf.reshape(tf.range(tf.size(mask)), tf.shape(mask))[..., None]
        distances = tf.clip_by_value(steps, -self._reach, self._reach) + self._reach
        return _pick(values, positions + steps) + _pick(by_distance, distances)

    def _mean(self, values: Tensor, mask: Tensor, by_distance: Tensor) -> Tensor:
        """Give each token the mean over its sentence of ``values`` plus their distances' rows."""
        numbers = _sentence_numbers(mask)
        positions = tf.broadcast_to(tf.range(tf.shape(mask)[1]), tf.shape(mask))
        first = _over_sentences(tf.math.unsorted_segment_min, positions, numbers)
        last = _over_sentences(tf.math.unsorted_segment_max, positions, numbers)
        # How many of the sentence's words stand at each distance or before it, then at each.
        up_to = positions[..., None] + tf.range(-self._reach, self._reach) - first[..., None] + 1
        length = (last - first + 1)[..., None]
        up_to = tf.concat([0 * length, tf.minimum(tf.maximum(up_to, 0), length), length], -1)
        shares = tf.cast(up_to[..., 1:] - up_to[..., :-1], tf.float32) / tf.cast(length, tf.float32)
        words = _over_sentences(tf.math.unsorted_segment_sum, values, numbers)
        return words / tf.cast(length, tf.float32) + tf.tensordot(shares, by_distance, 1)

    def compute_output_shape(self, input_shape: Sequence[Shape]) -> Shape:
        return input_shape[0]

    def get_config(self) -> State:
        names = ("window_size", "max_distance", "distance_size", "pooling")
        return {**super().get_config(), **{name: getattr(self, name) for name in names}}


@register
class SentenceMean(keras.layers.Layer):
    """Give each position the mean of its sentence's vectors.

    It is called on ``[vectors, mask]``; each run of true values in the mask is a sentence.

    Parameters
    ----------
    **kwargs
        Passed to ``keras.layers.Layer``.

    Examples
    --------
    >>> vectors, mask = np.array([[[1.0], [3.0], [9.0]]]), np.array([[True, True, False]])
    >>> SentenceMean()([vectors, mask]).numpy()[mask].tolist()
    [[2.0], [2.0]]
    """

    def call(self, inputs: list[Tensor]) -> Tensor:
        vectors, numbers = inputs[0], _sentence_numbers(inputs[1])
        return _over_sentences(tf.math.unsorted_segment_mean, vectors, numbers)

    def compute_output_shape(self, input_shape: Sequence[Shape]) -> Shape:
        return input_shape[0]


@register
class PredicateContext(keras.layers.Layer):
    """Give each position its predicate's vector, and the mean of the vectors on the way to it.

    It is called on ``[vectors, steps]``, where ``steps`` leads from each position to the predicate,
    and concatenates the two. The way includes both its ends.

    Parameters
    ----------
    **kwargs
        Passed to ``keras.layers.Layer``.

    Examples
    --------
    >>> vectors, steps = np.array([[[1.0], [3.0], [8.0]]]), np.array([[1, 0, -1]])
    >>> PredicateContext()([vectors, steps]).numpy().tolist()
    [[[3.0, 2.0], [3.0, 3.0], [3.0, 5.5]]]
    """

    def call(self, inputs: list[Tensor]) -> Tensor:
        vectors, steps = inputs[0], tf.cast(inputs[1], tf.int32)
        here = tf.reshape(tf.range(tf.size(steps)), tf.shape(steps))

        def rows(values: Tensor, positions: Tensor) -> Tensor:
            return tf.gather(tf.reshape(values, (-1, vectors.shape[-1])), positions)

        totals = tf.cumsum(vectors, axis=1)
        first, last = here + tf.minimum(steps, 0), here + tf.maximum(steps, 0)
        way = rows(totals, last) - rows(totals - vectors, first)
        n_words = tf.cast(tf.abs(steps) + 1, vectors.dtype)[..., None]
        return tf.concat([rows(vectors, here + steps), way / n_words], axis=-1)

    def compute_output_shape(self, input_shape: Sequence[Shape]) -> Shape:
        return (*input_shape[0][:2], 2 * input_shape[0][2])
