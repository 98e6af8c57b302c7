"""Call a Keras model on arrays of any shape, tracing it once."""

from collections.abc import Callable, Mapping

import keras
import numpy as np
import tensorflow as tf


def traced(model: keras.Model) -> Callable[[Mapping[str, np.ndarray]], np.ndarray]:
    shapes = {name: tf.TensorSpec(t.shape, t.dtype) for name, t in model.input.items()}
    call = tf.function(lambda inputs: model(inputs), autograph=False).get_concrete_function(shapes)
    return lambda inputs: call({name: tf.constant(a) for name, a in inputs.items()}).numpy()
