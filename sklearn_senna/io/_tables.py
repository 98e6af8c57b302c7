"""From a CSV file, a Parquet file or a DataFrame to a header and rows."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from .._utils.messages import brief, counted, line_error
from .._utils.text_files import read_lines
from .._utils.types import FilePath
from ..exceptions import Argument, InputError, Place
from ..tags._spelling import split_tag
from ._columns import Kind, columns_of
from ._csv_parser import MOST_TITLE_LINES, SEPARATORS, CsvParser, header_separator
from ._label_names import features_of, with_label_names
from ._parquet import open_parquet, parquet_rows
from ._rows import Row


class Table(NamedTuple):
    """A header, and rows in which empty cells hold None. A row may be too narrow or too wide."""

    name: str
    header: list[str]
    rows: list[Row]
    separator: str | None = None  # of a CSV file, whose rows are numbered by their lines

    def place(self, number: int) -> Place:
        return (
            Place(self.name, number) if self.separator else Place(self.name, item=f"row {number}")
        )

    def filled_rows(self) -> list[Row]:
        return [row for row in self.rows if any(cell is not None for cell in row.cells)]

    def fitted(self, row: Row) -> Row:
        """Give a row as wide as the header, or refuse it."""
        (number, cells), width = row, len(self.header)
        if len(cells) < width or not all(map(is_empty, cells[width:])):
            raise InputError(
                f"{counted(len(cells), 'column')} where the first row has {width}.",
                "Give every row every column, and put a cell that holds the separator in double "
                "quotes.",
                where=self.place(number),
            )
        return Row(number, cells[:width])


def is_frame(source: Any) -> bool:
    """Tell a pandas DataFrame, without importing pandas."""
    return hasattr(source, "columns") and hasattr(source, "iloc")


def frame_table(frame: Any, is_trimmed: bool = True) -> Table:
    """Take a DataFrame's cells, and those of a named index."""
    if any(name is not None and name not in frame.columns for name in frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    cells = frame.to_numpy(dtype=object, copy=True)
    cells[frame.isna().to_numpy(dtype=bool)] = None
    rows = _trimmed(enumerate(cells.tolist()), is_trimmed)
    return Table("the DataFrame", list(map(str, frame.columns)), rows)


def parquet_table(path: FilePath) -> Table:
    """Read a Parquet file, with the names that it keeps for numbered labels."""
    with open_parquet(path) as file:
        header = file.schema_arrow.names
    features = features_of(Path(path))
    rows = (list(with_label_names(row, features).values()) for row in parquet_rows(path))
    return Table(os.fspath(path), header, _trimmed(enumerate(rows)))


def file_table(
    path: FilePath,
    encoding: str,
    separator: str | None,
    header: bool | str,
    is_header: Callable[[list[str]], bool],
    is_trimmed: bool = True,
) -> Table:
    """Read a CSV file. With ``header``, skip any title above the row that passes ``is_header``."""
    lines = read_lines(path, encoding)
    filled = (index for index, line in enumerate(lines) if line.strip(' \t,;"'))
    if not (firsts := list(islice(filled, MOST_TITLE_LINES))):
        return Table(os.fspath(path), [], [])
    separators = SEPARATORS if separator is None else (separator,)
    for start in firsts if header else ():
        if separator := header_separator(lines[start], is_header, separators):
            break
    else:
        start, opening = firsts[0], [lines[index] for index in firsts]
        separator = max(separators, key=lambda mark: sum(mark in line for line in opening))
        if header == "auto" and not _opens_with_headings(opening, separator):
            raise line_error(
                path,
                start + 1,
                f"{brief(opening[0])} is no header that names the words and the tags.",
                *("Name their columns with ", Argument("word"), " and ", Argument("tag")),
                *(", or pass ", Argument("tag", None), " if there are no tags. With positions, "),
                *("say ", Argument("header", True), " or ", Argument("header", False), "."),
            )
    rows = _trimmed(_parse(os.fspath(path), lines[start:], start + 1, separator), is_trimmed)
    first = rows[0].cells
    if header:
        names = [(cell or "").strip() for cell in first[: _filled_width(first)]]
        rows = [row for row in rows if row.cells != first]  # files that were joined repeat it
    else:
        widths = Counter(filter(None, (_filled_width(cells) for _, cells in rows)))
        names = [""] * max(widths, key=widths.__getitem__, default=1)
    rows = [row for row in rows if len(names) < 2 or not _is_comment(row.cells)]
    return Table(os.fspath(path), names, rows, separator)


def _filled_width(cells: list[Any]) -> int:
    return max((index + 1 for index, cell in enumerate(cells) if cell is not None), default=0)


def _is_comment(cells: list[Any]) -> bool:
    return len(cells) == 1 and (cells[0] or "").startswith("# ")


def _opens_with_headings(lines: Sequence[str], separator: str) -> bool:
    """Tell a header of unusual names by a cell that is no tag, above a column of span tags."""
    first, *rows = (line.replace('"', "").split(separator) for line in lines)
    columns = columns_of([[row for row in rows if len(row) == len(first)]], len(first))
    return any(c.kind is Kind.SPAN_TAGS and not split_tag(first[c.position]) for c in columns)


def _parse(name: str, lines: list[str], first_line: int, separator: str) -> list[Any]:
    """Parse lines as CSV. Single quotes count where they alone give rows of one width."""

    def parsed(quote: str) -> list[tuple[int, list[str]]]:
        parser = CsvParser(name, separator, first_line, quote)
        rows = [(row.line, row.cells) for row in parser.rows(f"{line}\n" for line in lines)]
        if parser.has_bare_quotes:  # then no quote in the file is more than text
            rows = list(enumerate((line.split(separator) for line in lines), first_line))
        return rows

    if any(line.startswith("'") or f"{separator}'" in line for line in lines):
        for quote in "\"'":
            with suppress(InputError):
                rows = parsed(quote)
                is_even = len({len(cells) for _, cells in rows if any(cells)}) == 1
                # Two apostrophes that are tokens must not join the lines between them.
                if is_even and (quote == '"' or len(rows) == len(lines)):
                    return rows
    return parsed('"')


def _trimmed(numbered: Iterable[tuple[int, list[Any]]], strips: bool = True) -> list[Row]:
    """Strip padding, and make empty cells None. A space that is alone in a cell is a token."""
    padding, rows = " " if strips else "", []
    for number, cells in numbered:
        cells = [(c.strip(padding) or c or None) if isinstance(c, str) else c for c in cells]
        rows.append(Row(number, [None] * len(cells) if all(map(is_empty, cells)) else cells))
    return rows


def is_empty(cell: Any) -> bool:
    return cell is None or (isinstance(cell, str) and not cell.strip(" \t"))
