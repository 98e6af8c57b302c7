"""How kernels are compiled."""

import os
import platform
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numba
from numba.core.caching import FunctionCache

Kernel = Callable[..., Any]  # Numba's own types pass in and out, which have no annotations

# The processors on which the vector lanes have been tested.
_VECTOR_MACHINES = ("x86_64", "amd64")


def _uses_vectors() -> bool:
    chosen = os.environ.get("SENNA_KERNELS")
    if not chosen:
        return platform.machine().lower() in _VECTOR_MACHINES
    if chosen not in ("plain", "vector"):
        raise ValueError(f"SENNA_KERNELS must be 'plain' or 'vector', not {chosen!r}.")
    return chosen == "vector"


def _checksum_of_sources() -> int:
    """Cover all that a kernel can compile in: other kernels, and the encoding's constants."""
    package = Path(__file__).parents[1]
    checksum = 0
    for folder in ("_runtime", "_encoding", "vectors"):
        for path in sorted((package / folder).rglob("*.py")):
            checksum = zlib.crc32(path.read_bytes(), checksum)
    return checksum


USES_VECTORS = _uses_vectors()
_BUILD = f"{'vector' if USES_VECTORS else 'plain'}_{_checksum_of_sources():08x}"


class _OptionalCache(FunctionCache):
    """A damaged file or a full disk costs a compilation, and not the answer."""

    def load_overload(self, *arguments: Any) -> Any:
        try:
            return super().load_overload(*arguments)
        except Exception:  # unpickling a cut file can raise anything
            with suppress(OSError):
                self.flush()  # a new index, so that the next process finds a whole one
            return None

    def save_overload(self, *arguments: Any) -> None:
        with suppress(Exception):
            super().save_overload(*arguments)


def kernel(function: Kernel, inline: str = "never") -> Kernel:
    """Compile on first use, keeping the result on disk where some folder is writable.

    Kernels do not check bounds, and assume that no value is NaN or infinite.
    """
    # Numba notices a change only in a kernel's own file, but it names its cache by this.
    function.__qualname__ += f"_{_BUILD}"
    options = {"nogil": True, "fastmath": True, "error_model": "numpy", "inline": inline}
    options["no_cfunc_wrapper"] = True  # none is called from C, and wrappers are slow to compile
    try:
        compiled = numba.njit(cache=True, **options)(function)
    except RuntimeError:
        return numba.njit(**options)(function)
    compiled._cache = _OptionalCache(function)
    return compiled


def inlined_kernel(function: Kernel) -> Kernel:
    """A part of other kernels, which is copied into them."""
    return kernel(function, inline="always")
