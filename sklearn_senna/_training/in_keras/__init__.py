"""The operations, losses and optimisers in Keras, and the loop. Importing it loads TensorFlow."""

from ...layers._backend import require_tensorflow

require_tensorflow("training, and engine='keras',")  # first, as it prepares TensorFlow's import
