"""The ``senna`` command. Each subcommand is the ``run`` of the module that has its name."""

import io
import os
import re
import sys
import warnings
from argparse import Namespace
from collections.abc import Sequence
from importlib import import_module
from typing import Any

from ._arguments import build_parser
from ._terminal import printable

_KEYWORD = re.compile(r"""\b([a-z_]+)=(?:'([^']*)'|"([^"]*)"|(\w+)|\[([^]]*)\])?""")
_READER_KEYWORD = re.compile(
    r"\b(label_names|text_key|label_key|offsets|unmarked|sentence|document|separator|header|lemma)="
)


def _say(kind: str, message: Any, arguments: Namespace) -> None:
    """Write one line, in which the library's keyword arguments are this command's options."""

    def as_option(found: re.Match[str]) -> str:
        if found[1] not in vars(arguments):
            return found[0]
        values = re.findall("'([^']*)'", found[5]) if found[5] else [found[found.lastindex or 0]]
        flag = "--" + found[1].replace("_", "-")
        return flag if found.lastindex == 1 else " ".join(f"{flag} {value}" for value in values)

    line = _KEYWORD.sub(as_option, " ".join(str(message).split()))
    if "read" in arguments and (other := _READER_KEYWORD.search(line)):
        line += f" Here that is --read {other[1]}=VALUE."
    print(f"senna {arguments.command}: {kind}: {printable(line)}", file=sys.stderr)


def main(argv: Sequence[str] | None = None) -> int:
    arguments = build_parser().parse_args(argv)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: _say("warning", message, arguments)
            import_module(f"._{arguments.command}", __name__).run(arguments)
        sys.stdout.flush()
    except BrokenPipeError:  # the reader has all it wants; Python must not flush again at exit
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except KeyboardInterrupt:
        return 130
    except (ValueError, OSError, ImportError, MemoryError) as error:
        filename = getattr(error, "filename", None)
        message = f"{filename}: {getattr(error, 'strerror', '')}" if filename else str(error)
        _say("error", message or "there is not enough memory", arguments)
        return 1
    return 0
