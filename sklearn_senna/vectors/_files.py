"""Word vector files: word2vec text and binary, GloVe and fastText ``.vec``."""

import codecs
import io
import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, takewhile
from typing import NamedTuple

import numpy as np

from .._utils.messages import brief, line_error, warn
from .._utils.text_files import Bytes, open_bytes, replace_file, stream_lines
from .._utils.types import FilePath
from ..exceptions import InputWarning, Place

MAX_WORDS = 1_000_000_000
MAX_DIMENSIONS = 65_536
_MAX_WORD_BYTES = 65_536
_CUT_WORD_BYTES = 49  # the shortest length at which word2vec cuts a word
_MAX_LINE_LENGTH = 64 * MAX_DIMENSIONS

# Rows are converted about this many numbers at a time, which bounds the memory beside the result.
_BLOCK_NUMBERS = 2**17
_PROBE_BYTES = 4096
_PROBE_ROWS = 25

_HEADER = re.compile(r"[ \t]*(-?[0-9]{1,99})[ \t]+(-?[0-9]{1,99})\s*")
_NUMBER = re.compile(r"[-+]?(?:(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:e[-+]?[0-9]+)?|nan|inf)", re.I)
# Not str.split: no-break spaces and U+0085 are words in published files.
_FIELD = re.compile(r"[^ \t\r\n]+")
_NOT_TEXT = re.compile("[\0-\x08\x0e-\x1f\ufffd]")
_BINARY_WORD = re.compile("[^ \n\0\ud800-\udfff]+")
_TEXT_WORD = re.compile("(?![ \t])[^\r\n\ud800-\udfff]+(?<![ \t])")

_OTHER_FORMATS = {
    b"\xba\x16\x4f\x2f": "a fastText model. Load the .vec file that comes with it",
    b"\x1f\x8b": "gzipped. End its name in '.gz'",
    b"PK\x03\x04": "a zip archive. Unpack it first",
    b"PAR1\x15": "a Parquet file. Read it, and pass its columns to WordVectors(words, vectors)",
    b"\x93NUMPY": "a NumPy array. Pass it with its words to WordVectors(words, vectors)",
    b"version https://git-lfs": "a Git LFS pointer. Fetch the file with 'git lfs pull'",
    **dict.fromkeys(
        (b"\x80\x02", b"\x80\x03", b"\x80\x04", b"\x80\x05"),
        "a pickle. If gensim wrote it, save it again with save_word2vec_format",
    ),
}


class _Header(NamedTuple):
    n_words: int
    n_dimensions: int


class _Block(NamedTuple):
    """Neighbouring rows of a file."""

    numbers: Sequence[int]  # of lines, or of words in a binary file
    words: Sequence[str]
    vectors: np.ndarray


def read_vectors(
    path: FilePath, max_words: int | None, encoding: str
) -> tuple[list[str], np.ndarray]:
    """Give a file's distinct words and their finite float32 vectors."""
    with open_bytes(path) as stream:
        if header := _binary_header(path, stream):
            return _collect(path, _binary_blocks(path, stream, header, max_words, encoding))
    lines = _numbered_lines(path, stream_lines(path, encoding, _MAX_LINE_LENGTH + 1))
    return _collect(path, _text_blocks(path, lines, max_words), "line")


def _collect(
    path: FilePath, blocks: Iterable[_Block], unit: str = "word"
) -> tuple[list[str], np.ndarray]:
    """Join blocks into words and a matrix. A repeated word keeps its first vector."""
    # A bytearray grows in place, so neither a header's claim nor a final copy costs memory.
    data = bytearray()
    words: dict[str, None] = {}
    repeats: list[tuple[int, str]] = []
    for block in blocks:
        is_finite = np.isfinite(block.vectors).all(axis=1)
        if not is_finite.all():
            row = int(is_finite.argmin())
            raise ValueError(
                f"{os.fspath(path)}, {unit} {block.numbers[row]}: the vector of "
                f"{brief(block.words[row])} holds NaN or a number too large for float32. "
                "Remove the word, or train the vectors again."
            )
        kept = []
        for row, word in enumerate(block.words):
            if word in words:
                repeats.append((block.numbers[row], word))
            else:
                words[word] = None
                kept.append(row)
        data += block.vectors[kept].astype(np.float32, copy=False).tobytes()
    if not words:
        raise ValueError(f"{os.fspath(path)} holds no word vectors. Copy it again.")
    if repeats:
        number, word = repeats[0]
        problem = f"{brief(word)} is repeated. Each word keeps its first vector; rows left out:"
        where = Place(os.fspath(path), item=f"{unit} {number}")
        warn(InputWarning(f"{problem} {len(repeats)}.", where=where))
    return list(words), np.frombuffer(data, np.float32).reshape(len(words), -1)


def _parse_header(path: FilePath, number: int, line: str) -> _Header | None:
    """Read a line of two numbers as a header; give None for any other line."""
    match = _HEADER.fullmatch(line)
    if match is None:
        return None
    header = _Header(*map(int, match.groups()))
    if not (1 <= header.n_words <= MAX_WORDS and 1 <= header.n_dimensions <= MAX_DIMENSIONS):
        raise line_error(
            path,
            number,
            f"the header claims {header.n_words} words of {header.n_dimensions} dimensions; the "
            f"limits are 1 to {MAX_WORDS:,} words and 1 to {MAX_DIMENSIONS:,} dimensions. "
            "Correct the header.",
        )
    return header


def _binary_header(path: FilePath, stream: Bytes) -> _Header | None:
    """Give a binary file's header and leave the stream after it; give None for a text file."""
    start = stream.read(_PROBE_BYTES)
    for signature, problem in _OTHER_FORMATS.items():
        if start.startswith(signature):
            raise ValueError(f"{os.fspath(path)} is no word vector file: it is {problem}.")
    first_line, _, rest = start.partition(b"\n")
    header = _parse_header(path, 1, first_line.decode("latin-1"))
    if header is None:
        return None
    text = rest.decode("utf-8", "replace")
    # A text file may hold odd bytes in its words, and a broken first row, but hardly both.
    first_row = _FIELD.findall(text.lstrip("\r\n").partition("\n")[0])
    n_numbers = sum(bool(_NUMBER.fullmatch(field)) for field in first_row[1:])
    is_cut = len(start) == _PROBE_BYTES  # perhaps inside a character
    if n_numbers >= min(header.n_dimensions, 8) or not _NOT_TEXT.search(text[: len(text) - is_cut]):
        return None
    stream.seek(len(first_line) + 1)
    return header


def _block_rows(n_dimensions: int) -> int:
    return min(_BLOCK_NUMBERS // n_dimensions, 4096)


def _ends_early(path: FilePath, header: _Header, n_found: int) -> ValueError:
    return ValueError(
        f"{os.fspath(path)} ends after {n_found} words, but its header claims {header.n_words} of "
        f"{header.n_dimensions} dimensions. Copy it again if it was cut, or correct the header."
    )


def _binary_blocks(
    path: FilePath, stream: Bytes, header: _Header, max_words: int | None, encoding: str
) -> Iterator[_Block]:
    """Parse the records of a binary file of vectors, a block of rows at a time."""
    records = islice(_binary_records(path, stream, header, encoding), max_words)
    while block := list(islice(records, _block_rows(header.n_dimensions))):
        numbers, words, vectors = zip(*block, strict=True)
        matrix = np.frombuffer(b"".join(vectors), "<f4").reshape(len(words), -1)
        yield _Block(numbers, words, matrix)


def _decoded(word: bytes, encoding: str) -> str:
    """Decode a word, which word2vec may have cut inside a character if it is long."""
    if len(word) < _CUT_WORD_BYTES:
        return word.decode(encoding)
    return codecs.getincrementaldecoder(encoding)().decode(word, final=False)


def _binary_records(
    path: FilePath, stream: Bytes, header: _Header, encoding: str
) -> Iterator[tuple[int, str, bytes]]:
    """Give each word's number, text and vector. A line feed after a vector is optional."""
    vector_bytes = 4 * header.n_dimensions
    longest_record = _MAX_WORD_BYTES + 1 + vector_bytes
    buffer, start = b"", 0
    for number in range(1, header.n_words + 1):
        if len(buffer) - start < longest_record:
            buffer, start = buffer[start:] + stream.read(4 * longest_record), 0
        space = buffer.find(b" ", start, start + _MAX_WORD_BYTES)
        end = space + 1 + vector_bytes
        if end > len(buffer) or (space < 0 and len(buffer) - start < _MAX_WORD_BYTES):
            raise _ends_early(path, header, number - 1)
        word = buffer[start : space if space >= 0 else start + _MAX_WORD_BYTES].removeprefix(b"\n")
        if space < 0 or b"\n" in word or b"\0" in word:
            raise ValueError(
                f"{os.fspath(path)}, word {number}: {brief(word)} is no word. The file is damaged, "
                f"or its vectors are not the {header.n_dimensions} float32 numbers that its header "
                "claims. Copy it again, or correct the header."
            )
        try:
            text = _decoded(word, encoding)
        except UnicodeError:
            raise ValueError(
                f"{os.fspath(path)}, word {number}: {brief(word)} is not valid {encoding}. Name "
                "the file's encoding, such as encoding='latin-1', and check the header's "
                f"{header.n_dimensions} dimensions."
            ) from None
        yield number, text, buffer[space + 1 : end]
        start = end
    if (buffer[start:] + stream.read(_PROBE_BYTES)).strip(b"\r\n"):
        raise ValueError(
            f"{os.fspath(path)} goes on after the {header.n_words} words of {header.n_dimensions} "
            "dimensions that its header claims. Correct the header."
        )


def _numbered_lines(path: FilePath, lines: Iterable[str]) -> Iterator[tuple[int, str]]:
    """Give the lines that are not blank, without white space at their ends."""
    for number, line in enumerate(lines, 1):
        if len(line) > _MAX_LINE_LENGTH:
            problem = f"the line has over {_MAX_LINE_LENGTH:,} characters."
            raise line_error(path, number, problem, "Give each word its own line.")
        if line := line.rstrip(" \t\n"):
            yield number, line


def _count_numbers(line: str) -> int:
    """Count the numbers that end a row, leaving at least one field for the word."""
    fields = _FIELD.findall(line)[1:]
    return sum(1 for _ in takewhile(_NUMBER.fullmatch, reversed(fields)))


def _text_width(path: FilePath, rows: Sequence[tuple[int, str]], header: _Header | None) -> int:
    """Give the vectors' width, by majority so that one odd row cannot move it."""
    widths = Counter(_count_numbers(line) for _, line in rows)
    width = widths.most_common(1)[0][0]
    number, line = rows[0]
    if not 1 <= width <= MAX_DIMENSIONS:
        raise line_error(
            path,
            number,
            f"{brief(line)} is no word followed by 1 to {MAX_DIMENSIONS:,} numbers. Separate them "
            "with spaces, and write a decimal point as '.'.",
        )
    if header and len(widths) == 1 and width > header.n_dimensions:
        raise line_error(
            path,
            number,
            f"rows have {width} numbers, but the header claims {header.n_dimensions} dimensions. "
            "Correct the header.",
        )
    return header.n_dimensions if header else width


def _text_blocks(
    path: FilePath, lines: Iterator[tuple[int, str]], max_words: int | None
) -> Iterator[_Block]:
    """Parse the numbered lines of a text file of vectors, a block of rows at a time."""
    first_rows = list(islice(lines, _PROBE_ROWS))
    header = _parse_header(path, *first_rows[0]) if first_rows else None
    if header:
        del first_rows[0]
    if not first_rows:
        return
    width = _text_width(path, first_rows, header)
    rows: Iterator[tuple[int, str]] = chain(first_rows, lines)
    if header:
        rows = _counted_rows(path, rows, header)
    rows = islice(rows, max_words)
    doubtful: list[tuple[int, str]] = []
    while block := list(islice(rows, _block_rows(width))):
        numbers = [number for number, _ in block]
        words, vectors = zip(*(_split_row(path, *row, width) for row in block), strict=True)
        doubtful += (row for row in zip(numbers, words, strict=True) if _count_numbers(row[1]))
        yield _Block(numbers, words, _parse_vectors(path, numbers, vectors))
    if doubtful:
        number, word = doubtful[0]
        problem = f"the row has more than {width} numbers, so its word is read as {brief(word)}."
        advice = f"Mend the row if that is wrong; such rows: {len(doubtful)}."
        warn(InputWarning(problem, advice, where=Place(os.fspath(path), number)))


def _counted_rows(
    path: FilePath, rows: Iterable[tuple[int, str]], header: _Header
) -> Iterator[tuple[int, str]]:
    """Pass the rows on, refusing more or fewer than the header claims."""
    n_found = 0
    for n_found, (number, line) in enumerate(rows, 1):
        # GloVe adds this row, and leaves it out of its header's count.
        is_extra = n_found == header.n_words + 1 and line.startswith("<unk> ")
        if n_found > header.n_words and not is_extra:
            raise line_error(
                path,
                number,
                f"the file goes on after the {header.n_words} words that its header claims. "
                "Correct the header, or remove it.",
            )
        yield number, line
    if n_found < header.n_words:
        raise _ends_early(path, header, n_found)


def _split_row(path: FilePath, number: int, line: str, width: int) -> tuple[str, str]:
    """Give a row's word, and its last ``width`` fields with single spaces between them."""
    if line.count(" ") == width and "\t" not in line and "  " not in line:
        word, _, vector = line.partition(" ")
        return word, vector
    fields = list(_FIELD.finditer(line))
    if len(fields) <= width:
        raise line_error(
            path,
            number,
            f"{brief(line)} has {len(fields) - 1} numbers after its word, where the file's vectors "
            f"have {width}. Mend or remove the row, or copy the file again if it was cut.",
        )
    word = line[fields[0].start() : fields[-width - 1].end()]
    return word, " ".join(field[0] for field in fields[-width:])


def _parse_vectors(path: FilePath, numbers: Sequence[int], vectors: Sequence[str]) -> np.ndarray:
    """Parse rows of numbers, or name the line of the first field that is no number."""
    try:
        return np.loadtxt(vectors, np.float32, comments=None, delimiter=" ", ndmin=2)
    except ValueError:
        number, fields, field = next(
            (number, fields, field)
            for number, fields in zip(numbers, (row.split(" ") for row in vectors), strict=True)
            for field in fields
            if not (field.isascii() and _NUMBER.fullmatch(field))
        )
        raise line_error(
            path,
            number,
            f"{brief(field)} is not a number, and a row must end in {len(fields)} numbers. "
            "Mend or remove the row.",
        ) from None


def write_vectors(path: FilePath, words: Sequence[str], vectors: np.ndarray, binary: bool) -> None:
    """Write a word2vec file in UTF-8."""
    pattern, limits = (
        (_BINARY_WORD, "space, line feed or NUL. Rename it, or pass binary=False")
        if binary
        else (_TEXT_WORD, "line end, or white space at either end. Rename it")
    )
    # Nine digits give back every float32 exactly.
    row_format = " ".join(["%.9g"] * vectors.shape[1]).encode()
    data = io.BytesIO()
    data.write(b"%d %d\n" % vectors.shape)
    for index, (word, vector) in enumerate(zip(words, vectors, strict=True)):
        if not pattern.fullmatch(word):
            raise ValueError(
                f"word {index}, {brief(word)}, cannot be written to {os.fspath(path)}: a word "
                f"there is never empty and has no lone surrogate, {limits}."
            )
        numbers = vector.astype("<f4").tobytes() if binary else row_format % tuple(vector.tolist())
        data.write(b"%s %s\n" % (word.encode(), numbers))
    replace_file(path, data.getvalue())
