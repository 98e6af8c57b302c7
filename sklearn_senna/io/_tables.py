"""From a CSV file or a DataFrame to a header and rows."""

import os
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple

from .._utils.messages import brief, counted, line_error
from .._utils.text_files import read_lines
from .._utils.types import FilePath
from ..exceptions import Argument, InputError, Place
from ..tags._spelling import split_tag
from ._columns import Kind, columns_of
from ._csv_parser import MOST_TITLE_LINES, SEPARATORS, CsvParser, header_separator
from ._frames import frame_cells

NumberedRow = tuple[int, list[Any]]


class Table(NamedTuple):
    """Empty cells hold None. A row may be too narrow or too wide, until ``fitted`` has seen it."""

    name: str
    unit: str  # what the rows' numbers count
    header: list[str]
    rows: list[NumberedRow]

    def place(self, number: int) -> Place:
        if self.unit == "line":
            return Place(self.name, number)
        return Place(self.name, item=f"{self.unit} {number}")


def frame_table(frame: Any) -> Table:
    if any(name is not None and name not in frame.columns for name in frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    header, rows = frame_cells(frame)
    return Table("the DataFrame", "row", header, list(enumerate(map(_trimmed, rows))))


def file_table(
    path: FilePath,
    encoding: str,
    separator: str | None,
    header: bool | str,
    is_header: Callable[[list[str]], bool],
) -> Table:
    lines = read_lines(path, encoding)
    filled = list(
        islice((at for at, line in enumerate(lines) if line.strip(' \t,;"')), MOST_TITLE_LINES)
    )
    if not filled:
        return Table(os.fspath(path), "line", [], [])
    separators = SEPARATORS if separator is None else (separator,)
    found = _find_header(lines, filled, separators, is_header) if header else None
    start, separator = found or (filled[0], _commonest([lines[at] for at in filled], separators))
    if found is None and header == "auto" and not _opens_with_headings(lines, filled, separator):
        raise line_error(
            path,
            filled[0] + 1,
            f"{brief(lines[filled[0]])} is no header that names the words and the tags, and none "
            "follows.",
            *("Name their columns with ", Argument("word"), " and ", Argument("tag"), ", or pass "),
            *(Argument("tag", None), " if there are no tags. With positions, say "),
            *(Argument("header", True), " or ", Argument("header", False), "."),
        )
    rows = list(_parse(path, lines, start, separator))
    first = rows[0][1]
    width = max((at + 1 for at, cell in enumerate(first) if cell is not None), default=0)
    if not header:
        width = len(first)
    names = [cell or "" for cell in first[:width]] if header else [""] * width
    # Files that were joined end to end repeat their header.
    body = [row for row in rows if not header or row[1] != first]
    body = [row for row in body if width < 2 or not _is_comment(row[1])]
    return Table(os.fspath(path), "line", names, body)


def _is_comment(cells: list[Any]) -> bool:
    return len(cells) == 1 and (cells[0] or "").startswith("# ")


def _opens_with_headings(lines: Sequence[str], filled: Sequence[int], separator: str) -> bool:
    """Tell a header of unusual names by a cell that is no tag, above a column of span tags."""
    first, *rows = (lines[at].replace('"', "").split(separator) for at in filled)
    columns = columns_of([[row for row in rows if len(row) == len(first)]], len(first))
    return any(c.kind is Kind.SPAN_TAGS and not split_tag(first[c.position]) for c in columns)


def _find_header(
    lines: Sequence[str],
    candidates: Sequence[int],
    separators: Sequence[str],
    is_header: Callable[[list[str]], bool],
) -> tuple[int, str] | None:
    for index in candidates:
        if separator := header_separator(lines[index], is_header, separators):
            return index, separator
    return None


def _commonest(lines: Sequence[str], separators: Sequence[str]) -> str:
    return max(separators, key=lambda separator: sum(separator in line for line in lines))


def _parse(path: FilePath, lines: list[str], start: int, separator: str) -> Iterator[NumberedRow]:
    parser = CsvParser(os.fspath(path), separator, start + 1)
    rows = [(row.line, row.cells) for row in parser.rows(f"{line}\n" for line in lines[start:])]
    if parser.has_bare_quotes:  # then no quote in the file is more than text
        rows = list(enumerate((line.split(separator) for line in lines[start:]), start + 1))
    return ((number, _trimmed(cells)) for number, cells in rows)


def _trimmed(cells: list[Any]) -> list[Any]:
    # As in column files, spaces are padding unless the cell is nothing else.
    cells = [(cell.strip(" ") or cell or None) if isinstance(cell, str) else cell for cell in cells]
    return [None] * len(cells) if all(map(is_empty, cells)) else cells


def is_empty(cell: Any) -> bool:
    return cell is None or (isinstance(cell, str) and not cell.strip(" \t"))


def fitted(table: Table, row: NumberedRow) -> NumberedRow:
    """Give a row as wide as the header."""
    (number, cells), width = row, len(table.header)
    if len(cells) < width or not all(map(is_empty, cells[width:])):
        raise InputError(
            f"{counted(len(cells), 'column')} where the first row has {width}.",
            "Give every row every column, and put a token that holds the separator in double "
            "quotes.",
            where=table.place(number),
        )
    return number, cells[:width]
