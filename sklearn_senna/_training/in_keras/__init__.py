"""The operations, losses and optimisers in Keras, and the loop. Importing it loads TensorFlow."""

from ... import layers  # noqa: F401  (first, as it prepares TensorFlow's import)
from ..._types import State

import tensorflow as tf  # isort: skip


def first_gpu_details() -> State | None:
    gpus = tf.config.get_visible_devices("GPU")
    return tf.config.experimental.get_device_details(gpus[0]) if gpus else None
