"""brat's standoff format: a text file, and an .ann file of spans beside it."""

import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from ..._utils.messages import brief, line_error
from ..._utils.text_files import read_lines, read_text
from .._report import Report
from .documents import Document, Mark

_PIECE = "[0-9]{1,18} +[0-9]{1,18}"
_SPAN_LINE = re.compile(
    rf"T\S*\s+(?P<label>\S+) +(?P<pieces>{_PIECE}(?:;{_PIECE})*)(?:[\t ](?P<quote>.*))?"
)
# Relations, events, attributes, modifiers, normalisations, equivalences and comments.
_OTHER_LINE = re.compile(r"[REAMN][0-9]|[*#]|$")


def _partner(path: Path, suffix: str) -> Path:
    return path.with_suffix(suffix.upper() if path.suffix.isupper() else suffix)


def is_brat(path: Path) -> bool:
    """Tell a folder, an .ann file, or a .txt file that has one beside it."""
    suffix = path.suffix.lower()
    return (
        path.is_dir() or suffix == ".ann" or (suffix == ".txt" and _partner(path, ".ann").exists())
    )


def brat_documents(path: Path, encoding: str, report: Report) -> Iterator[Document]:
    """Read one pair of files, or all those in a folder and below it."""
    if not path.is_dir():
        yield _read_pair(_partner(path, ".ann"), encoding)
        return
    files = sorted(
        file
        for file in path.rglob("*")
        if file.is_file() and not any(part[0] == "." for part in file.relative_to(path).parts)
    )
    if not any(file.suffix.lower() == ".ann" for file in files):
        raise ValueError(
            f"{path} holds no .ann file. Only brat has folders; for other tools, name the file."
        )
    for file in files:
        if file.suffix.lower() == ".ann":
            yield from report.good(partial(_read_pair, encoding=encoding), [file])
        elif file.suffix.lower() == ".txt" and not is_brat(file):
            report.note(str(file), "text file", "left out for want of an .ann file")


def _read_pair(path: Path, encoding: str) -> Document:
    """Read an .ann file and the text beside it."""
    lines, text_path = read_lines(path, encoding), _partner(path, ".txt")
    if not text_path.is_file():
        raise FileNotFoundError(f"{path} holds only spans; put its text beside it, as {text_path}.")
    text = read_text(text_path, encoding)
    marks: list[Mark] = []
    for number, line in enumerate(map(str.strip, lines), start=1):
        if _OTHER_LINE.match(line):
            continue
        if (match := _SPAN_LINE.fullmatch(line)) is None:
            raise line_error(
                path,
                number,
                f"{brief(line)} is no brat annotation. A span reads 'T1<TAB>PER 0 4<TAB>Orla'.",
            )
        marks += _pieces(match)
    return Document(str(path), text, marks, has_sentence_lines=True)


def _pieces(line: re.Match[str]) -> Iterator[Mark]:
    quote, position = line["quote"] or "", 0
    pieces = line["pieces"].split(";")
    for index, piece in enumerate(pieces):
        start, end = map(int, piece.split())
        # The span's text is its pieces with one space between them.
        covered = quote[position : position + end - start] if len(pieces) > 1 else quote
        position += end - start + 1
        yield Mark(start, end, line["label"], covered or None, is_further_piece=index > 0)
