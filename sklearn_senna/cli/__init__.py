"""The ``senna`` command. Each subcommand is the ``run`` of the module that has its name."""

import io
import os
import sys
import warnings
from collections.abc import Sequence
from importlib import import_module

from ._arguments import build_parser
from ._reports import report


def main(argv: Sequence[str] | None = None) -> int:
    arguments = build_parser().parse_args(argv)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: report("warning", message, arguments)
            import_module(f"._{arguments.command}", __name__).run(arguments)
        sys.stdout.flush()
    except BrokenPipeError:  # the reader has all it wants; Python must not flush again at exit
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except KeyboardInterrupt:
        return 130
    except (ValueError, OSError, ImportError, MemoryError) as error:
        report("error", error, arguments)
        return 1
    return 0
