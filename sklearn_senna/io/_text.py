"""Between a text file, gzipped or not, and its lines."""

import gzip
import os
import re
import shutil
import uuid
import zlib
from collections.abc import Iterator
from pathlib import Path

FilePath = str | os.PathLike[str]

BYTE_ORDER_MARK = "\ufeff"
# str.splitlines would also break at U+0085 and U+2028, which occur inside tokens.
_LINE_END = re.compile(r"\r*\n|\r")
_GZIP_ERRORS = (gzip.BadGzipFile, EOFError, zlib.error)


def _is_gzipped(path: FilePath) -> bool:
    return Path(path).suffix.lower() == ".gz"


def line_error(path: FilePath, number: int, problem: str) -> ValueError:
    return ValueError(f"{os.fspath(path)}, line {number}: {problem}")


def _gzip_error(path: FilePath, error: Exception) -> ValueError:
    return ValueError(
        f"{os.fspath(path)} is no complete gzip file ({error}). "
        "Copy it again, or drop '.gz' from its name if it is plain text."
    )


def _decoding_error(
    path: FilePath, encoding: str, n_lines_read: int, error: UnicodeDecodeError
) -> ValueError:
    return line_error(
        path,
        n_lines_read + error.object.count(b"\n", 0, error.start) + 1,
        f"byte {error.object[error.start]:#04x} is not valid {encoding}. Name the file's "
        "encoding, such as encoding='latin-1' or encoding='utf-16'.",
    )


def read_lines(path: FilePath, encoding: str) -> list[str]:
    """Give a file's lines without their line ends."""
    data = Path(path).read_bytes()
    try:
        text = (gzip.decompress(data) if _is_gzipped(path) else data).decode(encoding)
    except _GZIP_ERRORS as error:
        raise _gzip_error(path, error) from None
    except UnicodeDecodeError as error:
        raise _decoding_error(path, encoding, 0, error) from None
    return _LINE_END.split(text.removeprefix(BYTE_ORDER_MARK))


def stream_lines(path: FilePath, encoding: str, longest: int = -1) -> Iterator[str]:
    """Give lines one at a time, with their line ends; one over ``longest`` comes in pieces."""
    number = 0
    try:
        with (gzip.open if _is_gzipped(path) else open)(path, "rt", encoding=encoding) as file:
            for index, line in enumerate(iter(lambda: file.readline(longest), "")):
                number += line.endswith("\n")
                yield line if index else line.removeprefix(BYTE_ORDER_MARK)
    except _GZIP_ERRORS as error:
        raise _gzip_error(path, error) from None
    except UnicodeDecodeError as error:
        raise _decoding_error(path, encoding, number, error) from None


def replace_file(path: FilePath, data: bytes) -> None:
    """Write a file so that it holds either what it held before or all of ``data``."""
    target = Path(path).resolve()
    if target.exists() and not target.is_file():
        raise ValueError(f"{os.fspath(path)} is a folder or a device; give the path of a file.")
    if not target.parent.is_dir():
        raise FileNotFoundError(f"cannot write {os.fspath(path)}: create its folder first.")
    draft = target.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        # mtime=0: the same corpus gives the same bytes.
        draft.write_bytes(gzip.compress(data, mtime=0) if _is_gzipped(path) else data)
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
