"""Import Keras quietly, on TensorFlow."""

import os
import sys
from typing import Any

if "tensorflow" not in sys.modules:
    # TensorFlow prints start-up notices unless both are set. The user's own settings stand.
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
    os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "0")
    # Or the first process takes a GPU's whole memory, and parallel folds find none.
    os.environ.setdefault("TF_FORCE_GPU_ALLOW_GROWTH", "true")

try:
    import tensorflow  # noqa: F401  (first: without it, Keras's own error misleads)

    import keras  # isort: skip
except ModuleNotFoundError as error:
    raise ImportError(
        f"this needs {error.name}, which an install for serving lacks: "
        "pip install tensorflow tensorflow-text keras."
    ) from error

if keras.backend.backend() != "tensorflow":
    raise ImportError(
        f"sklearn_senna's layers need Keras's tensorflow backend, not {keras.backend.backend()!r}. "
        "Set KERAS_BACKEND=tensorflow before Keras is imported."
    )

register = keras.saving.register_keras_serializable(package="sklearn_senna")

# A tensor's shape, of whole numbers, and None for a size that varies.
Shape = tuple[Any, ...]
