"""The one CSV parser. It takes a line at a time, and keeps each cell as it was written.

The ``csv`` module does neither, and limits a cell to 131,072 characters.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from .._utils.messages import line_error
from ..exceptions import InputError

SEPARATORS = ("\t", ";", ",", "|")
MOST_TITLE_LINES = 50
# In characters. A quote that is left open must not draw a whole stream into memory.
LONGEST_OPEN_ROW = 10_000_000


class CsvRow(NamedTuple):
    """A row, which the file has as ``separator.join(written) + ending``."""

    line: int  # on which it starts
    cells: list[str]  # without their quotes
    written: list[str]
    ending: str


class CsvParser:
    """Turns lines into rows. A blank line is a row of one empty cell.

    Tab-separated files are often written with no quoting. There a quote is text if it does not
    close properly, or if its line and the next both have as many cells as the first row.
    """

    def __init__(self, source: str, separator: str, first_line: int = 1, quote: str = '"') -> None:
        self.separator = separator
        self.has_bare_quotes = False  # whether a quote that opens a cell turned out to be text
        self._source = source
        self._quote = quote
        self._line = first_line  # on which the next row starts
        self._width = 0
        self._waiting: list[str] = []  # the lines of a row whose quote is still open
        self._n_waiting_characters = 0
        self._may_be_bare = False

        mark, padding = re.escape(separator), "" if separator == " " else " *+"
        opened = f"{padding}{quote}[^{quote}]*+(?:{quote}{quote}[^{quote}]*+)*+"
        cell = f"{opened}{quote}{padding}|(?!{padding}{quote})[^{mark}]*+"
        # These match a row that has a separator after its last cell, or that ends inside quotes.
        self._cell = re.compile(f"({cell}){mark}")
        self._whole_row = re.compile(f"(?:(?:{cell}){mark})*+")
        self._open_row = re.compile(f"(?:(?:{cell}){mark})*+{opened}")

    def rows(self, lines: Iterable[str]) -> Iterator[CsvRow]:
        """Give the rows of a whole file's lines."""
        for line in lines:
            yield from self.feed(line)
        yield from self.finish()

    def feed(self, line: str) -> list[CsvRow]:
        """Take the next line, with its line end, and give the rows that it completes."""
        if not self._waiting and self._quote not in line:
            return [self._unquoted_row(line)]
        if not self._waiting:
            self._may_be_bare = self.separator == "\t"
            self._width = self._width or self._n_cells_if_whole(line)
        if line.strip():
            self._may_be_bare &= line.count("\t") + 1 == self._width
        self._waiting.append(line)
        self._n_waiting_characters += len(line)
        is_continued = len(self._waiting) > 1
        if is_continued and self._may_be_bare and line.strip():
            return self._without_quoting()
        if self._open_row.fullmatch(self._quote + line if is_continued else line):
            is_too_long = self._n_waiting_characters > LONGEST_OPEN_ROW
            return self._without_quoting() if is_too_long else []
        return self._quoted_rows()

    def finish(self) -> list[CsvRow]:
        """Give the rows that were still waiting when the file ended."""
        rows = []
        while self._waiting:
            rows += self._without_quoting()
        return rows

    def write_cell(self, text: str, was_quoted: bool = False) -> str:
        """Give a text as a cell of this file."""
        needs_quotes = any(character in text for character in (self.separator, "\r", "\n"))
        if was_quoted or needs_quotes or text.lstrip(" ").startswith(self._quote):
            return self._quote + text.replace(self._quote, 2 * self._quote) + self._quote
        return text

    def _n_cells_if_whole(self, line: str) -> int:
        """Count a first row's cells, which may hold separators inside quotes."""
        closed = line.rstrip("\r\n") + self.separator
        if self._whole_row.fullmatch(closed):
            return len(self._cell.findall(closed))
        return closed.count(self.separator)

    def _unquoted_row(self, line: str) -> CsvRow:
        text = line.rstrip("\r\n")
        cells = text.split(self.separator)
        if not self._width and text:
            self._width = len(cells)
        self._line += 1
        return CsvRow(self._line - 1, cells, cells, line[len(text) :])

    def _quoted_rows(self) -> list[CsvRow]:
        """Parse the waiting lines, in which no quote is open any more."""
        lines = "".join(self._waiting)
        text = lines.rstrip("\r\n")
        if not self._whole_row.fullmatch(text + self.separator):
            return self._without_quoting()
        written = self._cell.findall(text + self.separator)
        row = CsvRow(self._line, list(map(self._unquote, written)), written, lines[len(text) :])
        self._line += len(self._waiting)
        self._waiting, self._n_waiting_characters = [], 0
        return [row]

    def _unquote(self, cell: str) -> str:
        if not (inner := cell.strip(" ")).startswith(self._quote):
            return cell
        return inner[1:-1].replace(2 * self._quote, self._quote)

    def _without_quoting(self) -> list[CsvRow]:
        """Take the first waiting line's quotes for text, and parse the other lines anew."""
        if self.separator != "\t":
            raise line_error(
                self._source,
                self._line,
                "this is no valid CSV.",
                'Is a quote left open? Inside a quoted cell " is written "", so alone it is """".',
            )
        first, *others = self._waiting
        self._waiting, self._n_waiting_characters = [], 0
        self.has_bare_quotes = True
        return [self._unquoted_row(first), *(row for line in others for row in self.feed(line))]


def header_separator(
    line: str, is_header: Callable[[list[str]], bool], separators: Sequence[str] = SEPARATORS
) -> str | None:
    """Give the separator with which a line is a header, or None if it is none."""
    for separator in sorted(separators, key=line.count, reverse=True):
        with suppress(InputError):
            (row,) = CsvParser("", separator).rows([line])
            if is_header([cell.strip() for cell in row.cells]):
                return separator
    return None
