"""Call a Keras model on arrays of any shape, tracing it once."""

from collections.abc import Callable, Iterator, Mapping

import keras
import numpy as np
import tensorflow as tf

_POSITIONS = 16_384


def similar_lengths(lengths: np.ndarray) -> Iterator[np.ndarray]:
    """Give batches of the samples that are not empty, longest first, so that little is padding."""
    waiting = np.argsort(-lengths, kind="stable")[: np.count_nonzero(lengths)]
    while len(waiting):
        batch, waiting = np.split(waiting, [max(1, _POSITIONS // lengths[waiting[0]])])
        yield batch


def traced(model: keras.Model) -> Callable[[Mapping[str, np.ndarray]], np.ndarray]:
    shapes = {name: tf.TensorSpec(t.shape, t.dtype) for name, t in model.input.items()}
    call = tf.function(lambda inputs: model(inputs), autograph=False).get_concrete_function(shapes)
    return lambda inputs: call({name: tf.constant(a) for name, a in inputs.items()}).numpy()
