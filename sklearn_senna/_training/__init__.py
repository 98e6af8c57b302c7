"""Keras networks, batches, optimisers and the training loop. Importing it loads TensorFlow."""

from .. import layers  # noqa: F401  (first, as it prepares TensorFlow's import)
