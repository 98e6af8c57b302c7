"""The choice between NumPy and Keras at prediction."""

import sys
from collections.abc import Callable

# With fewer tokens than this, moving them to a GPU costs more than it saves.
GPU_TOKENS = 100_000
NUMPY_ENGINES = ("auto", "numpy")  # for fewer tokens than that


def uses_keras(engine: str, count_tokens: Callable[[], int]) -> bool:
    if engine == "auto":
        return (
            "tensorflow" in sys.modules
            and count_tokens() >= GPU_TOKENS
            and bool(sys.modules["tensorflow"].config.get_visible_devices("GPU"))
        )
    if engine not in ("numpy", "keras"):
        raise ValueError(f"engine must be 'auto', 'numpy' or 'keras', not {engine!r}.")
    return engine == "keras"
