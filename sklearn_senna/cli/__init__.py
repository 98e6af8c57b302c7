"""The ``senna`` command. Each subcommand is the ``run`` of the module that has its name."""

import atexit
import gc
import io
import os
import sys
import warnings
from collections.abc import Sequence
from importlib import import_module
from types import ModuleType

from ._arguments import build_parser
from ._reports import report

# Python's default of 700 has it search each batch's records for cycles, again and again.
_OBJECTS_BETWEEN_COLLECTIONS = 100_000


def _drop_output() -> None:
    """Keep Python from trying again at exit to write what could not be written."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _imported(command: str, is_whole_process: bool) -> ModuleType:
    """Import a command's module. In a process of its own, spare it the search for cycles."""
    if not is_whole_process:
        return import_module(f"._{command}", __name__)
    gc.disable()
    try:
        return import_module(f"._{command}", __name__)
    finally:
        gc.freeze()  # modules live to the end, so their objects need never be searched
        gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
        gc.enable()
        atexit.register(gc.freeze)


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command, and give its status."""
    arguments = build_parser().parse_args(argv)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: report("warning", message, arguments)
            _imported(arguments.command, argv is None).run(arguments)
        sys.stdout.flush()
    except BrokenPipeError:  # the reader has all it wants
        _drop_output()
    except KeyboardInterrupt:
        return 130
    except (ValueError, OSError, ImportError, MemoryError) as error:
        report("error", error, arguments)
        if getattr(error, "filename", None) == "standard output":
            _drop_output()
        return 1
    return 0
