"""Models for serving with TensorFlow alone. Importing this module loads TensorFlow."""

from .. import layers  # noqa: F401  (first, as it prepares TensorFlow's import)
from ._saved_model import export_saved_model

__all__ = ["export_saved_model"]
