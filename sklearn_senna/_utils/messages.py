"""Helpers for errors and warnings."""

import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from inspect import currentframe

from ..exceptions import Argument, InputError, Place
from .types import FilePath


def brief(value: object) -> str:
    """Quote a caller's value in a message, cut to a readable length."""
    text = repr(value)
    return text if len(text) <= 60 else f"{text[:57]}..."


def counted(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"


def file_error(path: FilePath, problem: str, *advice: str | Argument) -> InputError:
    return InputError(problem, *advice, where=Place(os.fspath(path)))


def line_error(path: FilePath, line: int, problem: str, *advice: str | Argument) -> InputError:
    return InputError(problem, *advice, where=Place(os.fspath(path), line))


def placed(error: ValueError, where: Place) -> InputError:
    """Give the same error with ``where`` before it."""
    if isinstance(error, InputError):
        return error.within(where)
    return InputError(str(error), where=where)


@contextmanager
def located(where: Place | str) -> Iterator[None]:
    """Put a place, or an item such as "sentence 3", before any error from within."""
    try:
        yield
    except ValueError as error:
        raise placed(error, Place(item=where) if isinstance(where, str) else where) from None


def warn(warning: Warning) -> None:
    """Point a warning at the nearest line outside this package, however deep it arises."""
    frame, level = currentframe(), 1
    while frame and frame.f_globals.get("__name__", "").startswith("sklearn_senna."):
        frame, level = frame.f_back, level + 1
    warnings.warn(warning, stacklevel=level)
