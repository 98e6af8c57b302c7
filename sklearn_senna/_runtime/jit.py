"""How kernels are compiled."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numba


def kernel(function: Callable[..., Any] | None = None, **options: Any) -> Callable[..., Any]:
    """Compile on first use, keeping the result on disk where some folder is writable.

    Kernels do not check bounds, and assume that no value is NaN or infinite.
    """
    if function is None:
        return partial(kernel, **options)
    options |= {"nogil": True, "fastmath": True, "error_model": "numpy"}
    try:
        return numba.njit(cache=True, **options)(function)
    except RuntimeError:
        return numba.njit(**options)(function)
