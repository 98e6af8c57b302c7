"""Write a job's output, to a file or to standard output."""

import codecs
import os
import stat
import sys
from collections.abc import Iterable
from contextlib import suppress
from typing import IO, Any

from .terminal import naming_standard_output, write
from .text_files import replace_file
from .types import FilePath


def _identity(path: FilePath, stream: IO[str]) -> tuple[int, int] | None:
    """Give a regular file's device and inode, or else None. ``"-"`` stands for the stream."""
    with suppress(OSError):
        status = os.stat(stream.fileno() if path == "-" else path)
        if stat.S_ISREG(status.st_mode):
            return status.st_dev, status.st_ino
    return None


def check_not_input(output: FilePath, inputs: Iterable[FilePath]) -> None:
    """Refuse to write over an input, or onto its end, also through a shell's redirection."""
    if (identity := _identity(output, sys.stdout)) is not None:
        for path in inputs:
            if _identity(path, sys.stdin) == identity:
                name = os.fspath(path if output == "-" else output)
                raise ValueError(f"the output {name} is also an input; choose another.")


def write_output(path: FilePath, parts: Iterable[Any], encoding: str | None = "utf-8") -> None:
    """Write a file whole or not at all; or for ``"-"``, each part to standard output at once.

    The parts are texts, or with no encoding bytes.
    """
    # A lone surrogate, which only JSON can have brought, is written as JSON's escape.
    chunks = codecs.iterencode(parts, encoding, "backslashreplace") if encoding else parts
    if path != "-":
        replace_file(path, chunks)
    elif sys.stdout.isatty() or not hasattr(sys.stdout, "buffer"):
        if encoding is None:
            raise ValueError("this output is no text; write it to a file.")
        for part in parts:
            write(part)
    else:
        sys.stdout.flush()
        for chunk in chunks:
            with naming_standard_output():
                sys.stdout.buffer.write(chunk)
                sys.stdout.buffer.flush()
