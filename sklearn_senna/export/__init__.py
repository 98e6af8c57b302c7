"""Models for serving with TensorFlow alone. Importing this module loads TensorFlow."""

from ..layers._backend import require_tensorflow as _require_tensorflow

_require_tensorflow("exporting")  # first, as it prepares TensorFlow's import

from ._saved_model import export_saved_model  # noqa: E402

__all__ = ["export_saved_model"]
