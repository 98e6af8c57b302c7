"""What one core could do for a window tagger, were bytes and multiply-adds its only costs."""

from itertools import chain
from pathlib import Path

import joblib
import numpy as np
from threadpoolctl import threadpool_limits as threads

from .measure import print_row, seconds


def _multiply_adds_a_second() -> float:
    matrix = np.ones((1024, 1024), np.float32)
    return len(matrix) ** 3 / min(seconds(np.matmul, matrix, matrix) for _ in range(10))


def _bytes_a_second(n_bytes: int) -> float:
    """Read an array of that size from end to end."""
    values = np.ones(n_bytes // 4, np.float32)
    return n_bytes / min(seconds(np.dot, values, values) for _ in range(20))


def report(path: Path, X: list, reached: dict[str, float]) -> None:
    weights, words = joblib.load(path).weights_, list(chain.from_iterable(X))
    window_size, n_inputs, n_units = weights["window/kernel"].shape
    n_tags, n_types, row = len(weights["scores/bias"]), len(set(words)), window_size * n_units
    new = n_types / len(words)
    # The window's sum, the sentence's mean, the tags' scores and Viterbi's moves.
    work = row + n_units + n_units * n_tags + n_tags**2
    costs = {
        "first pass": (work + new * n_inputs * row, 4 * row * (1 + new)),
        "repeated": (work, 4 * row),
    }
    with threads(1):
        arithmetic, bandwidth = _multiply_adds_a_second(), _bytes_a_second(4 * row * n_types)
    print(
        f"  one core: {arithmetic / 1e9:.0f} G multiply-adds and {bandwidth / 1e9:.1f} GB a second"
    )
    print_row("  a token", "multiply-adds", "bytes", "limit", "reached")
    for name, (n_operations, n_bytes) in costs.items():
        limit = min(arithmetic / n_operations, bandwidth / n_bytes)
        cells = f"{n_operations:,.0f}", f"{n_bytes:,.0f}", f"{limit:,.0f}"
        print_row(f"    {name}", *cells, f"{reached[name] / limit:.0%}")
