"""Import Keras quietly."""

import os
import sys
from typing import Any, TypeAlias

if "tensorflow" not in sys.modules:
    # TensorFlow prints start-up notices unless both are set. The user's own settings stand.
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
    os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "0")
    # Without this, the first process takes a GPU's whole memory, and parallel folds find none.
    os.environ.setdefault("TF_FORCE_GPU_ALLOW_GROWTH", "true")

try:
    import keras
except ModuleNotFoundError as error:
    raise ImportError(
        f"this needs {str(error.name).partition('.')[0]}, which an install for serving lacks: "
        "pip install tensorflow tensorflow-text keras. The CRF layer also runs with "
        "KERAS_BACKEND=jax or torch."
    ) from error

BACKEND: str = keras.backend.backend()

register = keras.saving.register_keras_serializable(package="sklearn_senna")

Tensor: TypeAlias = Any  # the backend's own, or a symbolic one
# A tensor's shape, of whole numbers, and None for a size that varies.
Shape = tuple[Any, ...]


def require_tensorflow(what: str) -> None:
    if BACKEND != "tensorflow":
        raise ImportError(
            f"{what} needs Keras's tensorflow backend, not {BACKEND!r}. "
            "Set KERAS_BACKEND=tensorflow before Keras is imported."
        )
