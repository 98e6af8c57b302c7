"""What one core could do for a window tagger, were bytes and multiply-adds its only costs."""

from itertools import chain
from pathlib import Path

import joblib
import numpy as np
from threadpoolctl import threadpool_limits as threads

from sklearn_senna._runtime.cache import CACHE_BYTES

from .measure import print_row, seconds


def _multiply_adds_a_second() -> float:
    matrix = np.ones((1024, 1024), np.float32)
    return len(matrix) ** 3 / min(seconds(np.matmul, matrix, matrix) for _ in range(10))


def _bytes_a_second(n_bytes: int) -> float:
    """Read an array of that size from end to end."""
    values = np.ones(n_bytes // 4, np.float32)
    return n_bytes / min(seconds(np.dot, values, values) for _ in range(20))


def report(model: Path, sentences: list, reached: float) -> None:
    weights = joblib.load(model).weights_
    words = list(chain.from_iterable(sentences))
    window_size, n_inputs, n_units = weights["window/kernel"].shape
    n_tags, n_types, row = len(weights["scores/bias"]), len(set(words)), window_size * n_units
    new = n_types / len(words)
    # The window's sum, the sentence's mean, the tags' scores, Viterbi's moves and new words.
    n_operations = row + n_units + n_units * n_tags + n_tags**2 + new * n_inputs * row
    n_bytes = 4 * row * (1 + new)
    with threads(1):
        arithmetic, bandwidth = _multiply_adds_a_second(), _bytes_a_second(CACHE_BYTES)
    limit = min(arithmetic / n_operations, bandwidth / n_bytes)
    print_row("", "multiply-adds", "bytes", "limit", "reached")
    print_row("one core, G a second", f"{arithmetic / 1e9:.0f}", f"{bandwidth / 1e9:.1f}")
    cells = f"{n_operations:,.0f}", f"{n_bytes:,.0f}", f"{limit:,.0f}", f"{reached / limit:.0%}"
    print_row("a token", *cells)
