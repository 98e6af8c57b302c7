"""Between a text file, gzipped or not, and its lines."""

import gzip
import os
import re
import shutil
import uuid
import zlib
from pathlib import Path

FilePath = str | os.PathLike[str]

BYTE_ORDER_MARK = "\ufeff"
# str.splitlines would also break at U+0085 and U+2028, which occur inside tokens.
_LINE_END = re.compile(r"\r*\n|\r")


def _is_gzipped(path: FilePath) -> bool:
    return Path(path).suffix.lower() == ".gz"


def line_error(path: FilePath, number: int, problem: str) -> ValueError:
    return ValueError(f"{os.fspath(path)}, line {number}: {problem}")


def read_lines(path: FilePath, encoding: str) -> list[str]:
    """Give a file's lines without their line ends."""
    data = Path(path).read_bytes()
    if _is_gzipped(path):
        try:
            data = gzip.decompress(data)
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise ValueError(
                f"{os.fspath(path)} is no complete gzip file ({error}). "
                "Copy it again, or drop '.gz' from its name if it is plain text."
            ) from None
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        raise line_error(
            path,
            data.count(b"\n", 0, error.start) + 1,
            f"byte {data[error.start]:#04x} is not valid {encoding}. Name the file's encoding, "
            "such as encoding='latin-1' or encoding='utf-16'.",
        ) from None
    return _LINE_END.split(text.removeprefix(BYTE_ORDER_MARK))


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
