"""Handle Ctrl-C in a fit. The weights so far are saved, but never over a finished model."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .._utils.text_files import unpacked_name
from ..exceptions import InterruptedWarning


@dataclass
class Outcome:
    output: str  # where to write
    was_interrupted: bool = False


def _beside(output: str) -> str:
    """Give the name for an unfinished model: model.skops becomes model.partial.skops."""
    path = Path(output)
    cut = len(unpacked_name(path).stem)
    return str(path.with_name(f"{path.name[:cut]}.partial{path.name[cut:]}"))


@contextmanager
def interruptible(output: str) -> Iterator[Outcome]:
    """Give the place to write a model to. After Ctrl-C, end the command once it is written."""
    outcome, show = Outcome(output), warnings.showwarning

    def notice(message: Warning | str, *arguments: Any, **options: Any) -> None:
        if isinstance(message, InterruptedWarning):
            outcome.was_interrupted = True
            if Path(output).exists():
                outcome.output = _beside(output)
                message = f"{message} They go to {outcome.output}, and {output} stays as it is."
        show(message, *arguments, **options)

    with warnings.catch_warnings(action="always", category=InterruptedWarning):
        warnings.showwarning = notice
        yield outcome
    if outcome.was_interrupted:
        raise KeyboardInterrupt


@contextmanager
def unfinished_is_fatal() -> Iterator[None]:
    """Make Ctrl-C end the command, in a fit that is not saved, such as a fold's."""
    try:
        with warnings.catch_warnings(action="error", category=InterruptedWarning):
            yield
    except InterruptedWarning:
        raise KeyboardInterrupt from None
