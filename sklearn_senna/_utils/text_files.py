"""Read and write text files, compressed or not."""

import bz2
import gzip
import io
import lzma
import os
import re
import shutil
import uuid
import zlib
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from types import ModuleType
from typing import IO, Any

from ..exceptions import Argument, Reader
from .messages import file_error, line_error
from .processes import cleaning_up_if_killed
from .types import FilePath

BYTE_ORDER_MARK = "\ufeff"
# Real text shrinks about 3 to 30 times. A small file may be as repetitive as it likes.
MAX_EXPANSION = 200
ALWAYS_UNPACKED_BYTES = 32 * 2**20

NAME_ENCODING = (
    *("Name the file's encoding, such as ", Argument("encoding", "latin-1")),
    *(" or ", Argument("encoding", "utf-16"), "."),
)

# An open file.
Bytes = io.BufferedReader

# What errors="surrogateescape" makes of a bad byte.
UNDECODED = re.compile("[\udc80-\udcff]")

# The look behind keeps a long run of carriage returns linear.
_WINDOWS_LINE_END = re.compile(r"\r(?<!\r\r)\r*+\n")
_PACKERS: dict[str, ModuleType] = {".gz": gzip, ".bz2": bz2, ".xz": lzma}


def _packer(path: FilePath) -> ModuleType | None:
    return _PACKERS.get(Path(path).suffix.lower())


def is_compressed(path: FilePath) -> bool:
    return _packer(path) is not None


def unpacked_name(path: FilePath) -> Path:
    """Give a file's name in lower case, without a compressor's suffix."""
    name = Path(Path(path).name.lower())
    return Path(name.stem) if _packer(path) else name


def check_expansion(path: FilePath, packed_bytes: int, unpacked_bytes: int) -> None:
    """Refuse a small archive that would fill the memory."""
    if unpacked_bytes > max(ALWAYS_UNPACKED_BYTES, MAX_EXPANSION * packed_bytes):
        raise ValueError(
            f"{os.fspath(path)} unpacks to over {MAX_EXPANSION} times its size, which is the "
            "limit. If you trust it, unpack it first."
        )


class _Unpacked(io.RawIOBase):
    """A compressed file's content, refused once it has grown too far."""

    def __init__(self, path: FilePath, packer: ModuleType) -> None:
        self._path = path
        self._packer = packer
        self._packed_bytes = os.stat(path).st_size
        self._stream = packer.open(path)

    def readinto(self, buffer: Any) -> int:
        try:
            count = self._stream.readinto1(buffer)
        except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
            raise ValueError(
                f"{os.fspath(self._path)} is no complete {self._packer.__name__} file ({error}). "
                f"Copy it again, or drop {Path(self._path).suffix!r} from its name if it is not "
                "compressed."
            ) from None
        if self._packed_bytes:  # a pipe has no size
            check_expansion(self._path, self._packed_bytes, self._stream.tell())
        return count

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        return self._stream.seek(offset, whence)

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return os.path.isfile(self._path)

    def close(self) -> None:
        if hasattr(self, "_stream"):
            self._stream.close()
        super().close()


def open_bytes(path: FilePath) -> Bytes:
    """Open a file to read, through gzip, bzip2 or xz if its name says so."""
    if packer := _packer(path):
        return io.BufferedReader(_Unpacked(path, packer), 2**16)
    return open(path, "rb")


def decoding_error(
    path: FilePath, encoding: str, n_lines_read: int, error: UnicodeError
) -> ValueError:
    """Describe a failure to decode, which came after ``n_lines_read`` whole lines."""
    problem = f"the text is not valid {encoding} ({error})"
    if isinstance(error, UnicodeDecodeError):
        if error.object.startswith(b"PAR1"):
            advice = "Use ", Reader("annotations"), ", or for a token a row ", Reader("csv"), "."
            return file_error(path, "this is no text, but Parquet.", *advice)
        n_lines_read += error.object.count(b"\n", 0, error.start)
        problem = f"byte {error.object[error.start]:#04x} is not valid {encoding}"
    return line_error(path, n_lines_read + 1, f"{problem}.", *NAME_ENCODING)


def decode(path: FilePath, data: bytes, encoding: str, errors: str = "strict") -> str:
    try:
        return data.decode(encoding, errors)
    except UnicodeError as error:
        raise decoding_error(path, encoding, 0, error) from None


def read_text(path: FilePath, encoding: str, errors: str = "strict") -> str:
    """Give a file's text as it stands, with its line ends and any byte-order mark."""
    with open_bytes(path) as stream:
        return decode(path, stream.read(), encoding, errors)


def read_lines(path: FilePath, encoding: str, errors: str = "strict") -> list[str]:
    """Give a file's lines without their line ends."""
    text = read_text(path, encoding, errors).removeprefix(BYTE_ORDER_MARK)
    # str.splitlines would also break at U+0085 and U+2028, which occur inside tokens.
    return _WINDOWS_LINE_END.sub("\n", text).replace("\r", "\n").split("\n")


def stream_lines(path: FilePath, encoding: str, longest: int = -1) -> Iterator[str]:
    """Give lines one at a time, with their line ends; one over ``longest`` comes in pieces."""
    number = 0
    try:
        with open_bytes(path) as stream, io.TextIOWrapper(stream, encoding) as file:
            for index, line in enumerate(iter(lambda: file.readline(longest), "")):
                number += line.endswith("\n")
                yield line if index else line.removeprefix(BYTE_ORDER_MARK)
    except UnicodeError as error:
        raise decoding_error(path, encoding, number, error) from None


def check_writable(path: FilePath) -> None:
    """Refuse now a path that could not be written later."""
    target = Path(path).resolve()
    if target.exists() and not target.is_file():
        raise ValueError(f"{os.fspath(path)} is a folder or a device; give the path of a file.")
    if not target.parent.is_dir():
        raise FileNotFoundError(f"cannot write {os.fspath(path)}: create its folder first.")
    if not os.access(target.parent, os.W_OK):
        raise PermissionError(f"cannot write {os.fspath(path)}: choose a folder that is writable.")


def _packing(path: FilePath, file: IO[bytes]) -> AbstractContextManager[Any]:
    """Wrap an open file in the compressor that its name asks for."""
    if (packer := _packer(path)) is gzip:
        # With no name and no time, the same corpus gives the same bytes.
        return gzip.GzipFile("", "wb", fileobj=file, mtime=0)
    return nullcontext(file) if packer is None else packer.open(file, "wb")


def replace_file(
    path: FilePath, data: bytes | Iterable[bytes], *, may_compress: bool = True
) -> None:
    """Write a file so that it holds either what it held before or all of ``data``."""
    check_writable(path)
    target = Path(path).resolve()
    draft = target.with_name(f".{uuid.uuid4().hex}.tmp")
    with cleaning_up_if_killed():
        try:
            with draft.open("wb") as file:
                with _packing(path, file) if may_compress else nullcontext(file) as packed:
                    packed.writelines([data] if isinstance(data, bytes) else data)
                file.flush()
                os.fsync(file.fileno())
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
        except OSError as error:
            if error.errno and error.filename in (None, str(draft)):  # as when the disk is full
                error.filename = os.fspath(path)
            raise
        finally:
            draft.unlink(missing_ok=True)
