"""A bar on standard error, which is drawn only on a terminal or in a notebook."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.progress import Progress

# Moves a bar on by some amount.
Advance = Callable[[float], None]

_are_hidden = ContextVar("are_hidden", default=False)


@contextmanager
def no_bars() -> Iterator[None]:
    """Hide the bars of the steps of a job that has its own."""
    before = _are_hidden.set(True)
    try:
        yield
    finally:
        _are_hidden.reset(before)


def progress_bar() -> "Progress":
    from rich import console, progress

    screen = console.Console(stderr=True, highlight=False, markup=False)
    return progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TimeElapsedColumn(),
        progress.TimeRemainingColumn(),
        console=screen,
        transient=True,
        redirect_stdout=False,
        disable=not (screen.is_terminal or screen.is_jupyter),
    )


@contextmanager
def progress_of(description: str, total: float | None, is_wanted: bool) -> Iterator[Advance]:
    """Draw a bar while the block runs, and give a function that moves it on."""
    if not is_wanted or _are_hidden.get() or (bar := progress_bar()).disable:
        yield lambda amount: None
        return
    with bar:
        yield partial(bar.advance, bar.add_task(description, total=total))
