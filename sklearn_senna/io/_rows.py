"""What every file of one token a row shares: cells, sentences, documents and tokens."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._messages import line_error
from .._types import FilePath

WORD_COLUMN = "word"
DOCUMENT_MARK = "-DOCSTART-"

_DOCUMENT_LINE = re.compile(rf"[ \t]*{DOCUMENT_MARK}([ \t]|$)")


class Row(NamedTuple):
    line: int
    cells: list[str]


class Sentence(NamedTuple):
    rows: list[Row]
    opens_document: bool


def is_blank(line: str) -> bool:
    return not line.strip(" \t")


def is_document_mark(line: str) -> bool:
    return _DOCUMENT_LINE.match(line) is not None


def split_on_tabs(line: str) -> list[str]:
    # Spaces around a cell are padding, unless the cell is nothing else: then it is the token.
    return [cell.strip(" ") or cell for cell in line.rstrip(" \t").split("\t")]


def _split_on_spaces(line: str) -> list[str]:
    return [cell for cell in line.rstrip(" \t").split(" ") if cell]


def split_sentences(lines: Sequence[str]) -> Iterator[Sentence]:
    """Cut lines into sentences at blank lines and document marks, and each line into cells."""
    has_tabs = any("\t" in line.rstrip(" \t") and not is_document_mark(line) for line in lines)
    split = split_on_tabs if has_tabs else _split_on_spaces
    rows: list[Row] = []
    opens_document = False
    for number, line in enumerate([*lines, ""], start=1):
        is_mark = is_document_mark(line)
        if not is_mark and not is_blank(line):
            rows.append(Row(number, split(line)))
            continue
        if rows:
            yield Sentence(rows, opens_document)
            rows, opens_document = [], False
        opens_document |= is_mark


def check_width(path: FilePath, rows: Iterable[Row], first: Row) -> None:
    """Refuse a row that has not as many cells as ``first``."""
    for row in rows:
        if len(row.cells) == len(first.cells):
            continue
        if first.cells[0].startswith("#") or row.cells[0].startswith("#"):
            advice = "A line that starts with '#' is a token here; read_conllu reads comments."
        else:
            advice = (
                "Every row needs every column, and the same separator. "
                "If tokens hold spaces, separate columns with tabs."
            )
        count = len(row.cells)
        raise line_error(
            path,
            row.line,
            f"{count} column{'s' * (count != 1)} where line {first.line} has "
            f"{len(first.cells)}. {advice}",
        )


def checked_position(path: FilePath, name: str, position: Any, width: int) -> int:
    """Give the position from the left of the column that the argument ``name`` asks for."""
    if not isinstance(position, Integral) or isinstance(position, bool):
        raise ValueError(f"{name} must be a column's position, counted from 0; got {position!r}.")
    if not -width <= int(position) < width:
        raise ValueError(
            f"{path}: {name} is {position}, but there are only columns 0 to {width - 1}."
        )
    return int(position) % width


def checked_columns(columns: Any, reserved: Sequence[str] = (WORD_COLUMN,)) -> Mapping[str, Any]:
    if not isinstance(columns, Mapping):
        raise ValueError(
            f"columns must map a name to a column, as in columns={{'pos': 1}}; got {columns!r}."
        )
    for name in reserved:
        if name in columns:
            raise ValueError(f"the reader fills the column {name!r} itself; drop it from columns.")
    return columns


def cells_at(path: FilePath, rows: Sequence[Row], position: int, name: str) -> list[str]:
    """Give one column of a sentence, which may have no gap."""
    cells = [row.cells[position] for row in rows]
    if "" in cells:
        raise line_error(
            path,
            rows[cells.index("")].line,
            f"the {name} (column {position}) is empty. Fill it in, or remove the stray tab.",
        )
    return cells


def make_tokens(
    path: FilePath, rows: Sequence[Row], word: int, positions: Mapping[str, int] | None
) -> list[Any]:
    """Give a sentence's words or, with ``positions``, one dict of columns a token."""
    words = cells_at(path, rows, word, "word")
    if positions is None:
        return words
    return [
        {WORD_COLUMN: text, **{name: row.cells[at] or None for name, at in positions.items()}}
        for text, row in zip(words, rows, strict=True)
    ]


def document_groups(opens_document: Sequence[bool]) -> NDArray[np.intp]:
    """Number each sentence's document from 0."""
    if not any(opens_document):
        # One group for the whole file would make every grouped split fail.
        return np.arange(len(opens_document))
    return np.cumsum([False, *opens_document[1:]], dtype=np.intp)


def joined(corpora: Iterable[tuple[Any, ...]]) -> tuple[list[Any], Any, NDArray[np.intp]]:
    """Put several files' ``(X, y, groups)`` end to end, with no group in two of them."""
    X, y, groups = zip(*corpora, strict=True)
    firsts = np.cumsum([0, *(own.max(initial=-1) + 1 for own in groups)])
    tags = None if y[0] is None else list(chain.from_iterable(y))
    return list(chain.from_iterable(X)), tags, np.concatenate(list(map(np.add, groups, firsts)))
