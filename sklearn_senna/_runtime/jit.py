"""Decorators that compile numeric functions ("kernels") with Numba, and cache them on disk.

Three of Numba's internals make that quicker or safer. Where one is missing, kernels do without it.
"""

import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numba

from .lanes import USES_VECTORS

Kernel = Callable[..., Any]  # Numba's own types pass in and out, which have no annotations


def _checksum_of_sources() -> int:
    """Give a checksum of the source files that a compiled kernel can depend on.

    They hold other kernels and the encoding's constants.
    """
    package = Path(__file__).parents[1]
    checksum = 0
    for folder in ("_runtime", "_encoding"):
        for path in sorted((package / folder).rglob("*.py")):
            checksum = zlib.crc32(path.read_bytes(), checksum)
    return checksum


def _options() -> dict[str, bool | str]:
    options: dict[str, bool | str] = {"nogil": True, "fastmath": True, "error_model": "numpy"}
    with suppress(ImportError):
        from numba.core.options import DefaultOptions

        if hasattr(DefaultOptions, "no_cfunc_wrapper"):
            options["no_cfunc_wrapper"] = True  # C calls no kernel, and wrappers compile slowly
    return options


_BUILD = f"{'vector' if USES_VECTORS else 'plain'}_{_checksum_of_sources():08x}"


def _load_without_compiler(compiled: Any) -> None:
    """Load cached code with only Numba's allocator set up.

    Numba would first import and register all that it can compile, which costs a process half a
    second and 50 MB. It still does so when it has to compile.
    """
    from numba.core.runtime import rtsys

    load, set_up_allocator = compiled._cache._load_overload, rtsys.initialize

    def load_overload(signature: Any, context: Any) -> Any:
        set_up_allocator(context)
        return load(signature, context)

    compiled._cache.load_overload = load_overload


def _forgive_cache_errors(compiled: Any) -> None:
    """Let a damaged cache file or a full disk cost a compilation, and not the answer."""
    cache = compiled._cache
    load, save, flush = cache.load_overload, cache.save_overload, cache.flush

    def load_or_miss(*arguments: Any, **options: Any) -> Any:
        try:
            return load(*arguments, **options)
        except Exception:  # unpickling a cut file can raise anything
            with suppress(OSError):
                flush()  # a new index, so that the next process finds a whole one
            return None

    def save_if_possible(*arguments: Any, **options: Any) -> None:
        with suppress(Exception):
            save(*arguments, **options)

    cache.load_overload, cache.save_overload = load_or_miss, save_if_possible


def kernel(function: Kernel, inline: str = "never") -> Kernel:
    """Compile on first use, keeping the result on disk where some folder is writable.

    Kernels do not check bounds, and assume that no value is NaN or infinite.
    """
    # Numba notices a change only in a kernel's own file. It names cache files by __qualname__, so
    # the checksum in that name makes a change in the other files force a new compilation too.
    function.__qualname__ += f"_{_BUILD}"
    try:
        compiled = numba.njit(cache=True, inline=inline, **_options())(function)
    except RuntimeError:  # no folder is writable
        return numba.njit(inline=inline, **_options())(function)
    with suppress(AttributeError, ImportError):  # Numba's cache then works as it comes
        _load_without_compiler(compiled)
    with suppress(AttributeError):
        _forgive_cache_errors(compiled)
    return compiled


def inlined_kernel(function: Kernel) -> Kernel:
    """Compile a part of other kernels, which is copied into them."""
    return kernel(function, inline="always")
