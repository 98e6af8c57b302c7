"""Optional dependencies."""

import importlib
from types import ModuleType


def import_extra(module: str, extra: str) -> ModuleType:
    """Import an optional module, or raise an error that names the extra to install."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise ImportError(
            f"this needs the package {error.name}. Install it with the extra: "
            f"pip install 'sklearn-senna[{extra}]'. To stay without TensorFlow, install that "
            "package by itself."
        ) from error
