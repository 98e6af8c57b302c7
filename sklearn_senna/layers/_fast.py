"""Forms of Keras's own layers that train faster on a CPU."""

from typing import Any

import keras
import tensorflow as tf
from tensorflow import Tensor

from .._utils.types import State
from ._backend import Shape, register


@register
class RowEmbedding(keras.layers.Embedding):
    """An ``Embedding`` that reads only the rows that it is asked for.

    Keras's own reads the whole variable, and TensorFlow copies a variable on such a read once an
    optimiser has updated single rows of it.

    Parameters
    ----------
    input_dim, output_dim : int
        The table's rows and columns.
    **kwargs
        Passed to ``keras.layers.Embedding``.

    Examples
    --------
    >>> RowEmbedding(5, 3)(tf.constant([[0, 4]])).shape
    TensorShape([1, 2, 3])
    """

    def __init__(self, input_dim: int, output_dim: int, **kwargs: Any) -> None:
        super().__init__(input_dim, output_dim, **kwargs)

    def call(self, inputs: Tensor) -> Tensor:
        rows = tf.gather(self.embeddings.value, tf.cast(inputs, tf.int32))
        return tf.cast(rows, self.compute_dtype)


@register
class ProductConv1D(keras.layers.Conv1D):
    """A ``Conv1D`` computed as one matrix product for each position of the window.

    On a CPU its gradient takes half the time of TensorFlow's convolution. It supports a stride of
    1 and ``padding="valid"`` or ``"same"``, with channels last.

    Parameters
    ----------
    filters, kernel_size : int
        The number of units, and the window's size.
    **kwargs
        Passed to ``keras.layers.Conv1D``.

    Examples
    --------
    >>> ProductConv1D(1, 3, kernel_initializer="ones")(tf.ones((1, 4, 2))).numpy().tolist()
    [[[6.0], [6.0]]]
    """

    def __init__(self, filters: int, kernel_size: int, **kwargs: Any) -> None:
        super().__init__(filters, kernel_size, **kwargs)
        plain = (self.strides, self.groups, self.data_format) == ((1,), 1, "channels_last")
        if not plain or self.padding == "causal":
            raise ValueError("for strides, groups, causal padding or channels first, use Conv1D.")

    def call(self, inputs: Tensor) -> Tensor:
        kernel = tf.convert_to_tensor(self.kernel)
        (dilation,), (size,) = self.dilation_rate, self.kernel_size
        reach = dilation * (size - 1)
        if self.padding == "same":
            inputs = tf.pad(inputs, [[0, 0], [reach // 2, reach - reach // 2], [0, 0]])
        batch, time = tf.unstack(tf.shape(inputs)[:2])
        # With rows end to end, each shifted view is a slice; outputs that span two rows are cut.
        flat = tf.pad(tf.reshape(inputs, (-1, kernel.shape[1])), [[0, reach], [0, 0]])
        total = tf.add_n(
            [
                tf.slice(flat, (place * dilation, 0), (batch * time, kernel.shape[1])) @ weights
                for place, weights in enumerate(tf.unstack(kernel))
            ]
        )
        total = self.activation(tf.nn.bias_add(total, self.bias) if self.use_bias else total)
        rows = tf.reshape(total, (batch, time, self.filters))
        return tf.slice(rows, (0, 0, 0), (batch, time - reach, self.filters))


@register
class ByteDropout(keras.layers.Layer):
    """Dropout that draws one random byte a unit, where Keras's draws a float.

    That takes a third of the time on a CPU, and far less under XLA.

    Parameters
    ----------
    rate : float
        The share of units to drop, rounded down to a multiple of 1/256.
    seed : int, optional
        Seeds the layer's own random state.
    **kwargs
        Passed to ``keras.layers.Layer``.

    Examples
    --------
    >>> dropped = ByteDropout(0.5, seed=0)(tf.ones((10, 10)), training=True)
    >>> sorted(set(dropped.numpy().ravel().tolist()))
    [0.0, 2.0]
    """

    def __init__(self, rate: float, seed: int | None = None, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        if not 0 <= rate < 1:
            raise ValueError(f"rate must be at least 0 and below 1, not {rate!r}.")
        self.rate = rate
        self.seed = seed
        self.seed_generator = keras.random.SeedGenerator(seed)

    def call(self, inputs: Tensor, training: bool = False) -> Tensor:
        threshold = int(self.rate * 256)
        if not (training and threshold):
            return inputs
        size = tf.size(inputs)
        seed = tf.cast(self.seed_generator.next(), tf.int32)
        words = tf.random.stateless_uniform([(size + 3) // 4], seed, None, None, tf.int32)
        draws = tf.reshape(tf.reshape(tf.bitcast(words, tf.uint8), [-1])[:size], tf.shape(inputs))
        return inputs * (tf.cast(draws >= threshold, inputs.dtype) * (256 / (256 - threshold)))

    def compute_output_shape(self, input_shape: Shape) -> Shape:
        return input_shape

    def get_config(self) -> State:
        return {**super().get_config(), "rate": self.rate, "seed": self.seed}
