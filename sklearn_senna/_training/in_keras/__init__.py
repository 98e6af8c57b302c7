"""The operations, losses and optimisers in Keras, and the loop. Importing it loads TensorFlow."""

from ..._utils.types import State
from ...layers._backend import require_tensorflow

require_tensorflow("training, and engine='keras',")  # first, as it prepares TensorFlow's import

import tensorflow as tf  # noqa: E402


def first_gpu_details() -> State | None:
    gpus = tf.config.get_visible_devices("GPU")
    return tf.config.experimental.get_device_details(gpus[0]) if gpus else None
