"""CSV and TSV, written again with only the changed cells replaced."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice, pairwise

from ..._utils.messages import brief, counted, line_error
from ...exceptions import Argument, InputError
from .._csv_parser import MOST_TITLE_LINES, SEPARATORS, CsvParser, CsvRow, header_separator
from .._headings import matching_columns
from .json_lines import to_json
from .lines import Line, LineLayout, Lines
from .record import Origin, Record, unique_names

_FORMULA = re.compile(r"[\t\r]|\s*[=+@-]")
_NEGATIVE_NUMBER = re.compile(r"-\d+(?:\.\d+)?")
_NAME = re.compile(r"[^\W\d][\w.-]*")
_HEADING = re.compile(r'"?[^\W\d][\w .#()/-]{0,40}"?')
FOR_PLAIN_TEXT = ("for plain text give ", Argument("format", "lines"), ".")


def as_cell(value: object) -> str:
    """Give a value as a cell's text, with a ``'`` before what a spreadsheet would run."""
    text = value if isinstance(value, str) else "" if value is None else to_json(value)
    return f"'{text}" if _FORMULA.match(text) and not _NEGATIVE_NUMBER.fullmatch(text) else text


def csv_lines(rows: Iterable[Iterable[object]]) -> str:
    """Write rows for a new file."""
    buffer = io.StringIO()
    csv.writer(buffer).writerows(map(as_cell, row) for row in rows)
    return buffer.getvalue()


def opens_table(lines: Lines, text_key: str | None) -> bool:
    """Tell a table by its first line, of headings, and by a second that is as wide."""
    ahead = lines.ahead()
    first = next(ahead).text
    separator = max(SEPARATORS, key=first.count)
    headings = first.removeprefix(separator).split(separator)  # pandas leaves the first empty
    if separator not in first or not all(map(_HEADING.fullmatch, headings)):
        return False
    if text_key is not None:
        return bool(matching_columns([name.strip('"') for name in headings], "text", text_key))
    second = next(ahead, None)
    return second is not None and second.text.count(separator) >= first.count(separator)


def _header_with(lines: Lines, text_key: str) -> tuple[Line, str]:
    """Find the first line that has a column of this name, and its separator."""
    for line in islice(lines.ahead(), MOST_TITLE_LINES):
        lines.check(line.text, line.number)
        separator = header_separator(
            line.text, lambda cells: bool(matching_columns(cells, "text", text_key))
        )
        if separator:
            return line, separator
    first = next(lines.ahead())
    raise line_error(
        lines.source,
        first.number,
        f"no header has a column {text_key!r}; the file opens with {brief(first.text)}.",
        *("Name the text's column with ", Argument("text_key"), ", or ", *FOR_PLAIN_TEXT),
    )


def _any_header(lines: Lines, separators: Sequence[str]) -> tuple[Line, str]:
    """Find the first line that is several names, or as wide as the next, and its separator."""
    for line, following in pairwise(chain(islice(lines.ahead(), MOST_TITLE_LINES), [None])):
        assert line is not None
        lines.check(line.text, line.number)
        separator = max(separators, key=line.text.count)
        cells = [cell.strip('"') for cell in line.text.split(separator)]
        filled = [cell for cell in cells if cell.strip()]
        if len(cells) < 2 or (len(filled) < 2 and not cells[-1].strip()):
            continue  # a title, which a spreadsheet pads with separators
        if all(map(_NAME.fullmatch, filled)) or following is None:
            return line, separator
        is_continued = following.text.count('"') % 2
        if is_continued or following.text.count(separator) >= len(cells) - 1:
            return line, separator
    return next(lines.ahead()), separators[0]


class TableLayout(LineLayout):
    """Rows under a header, above which a title may stand."""

    def __init__(self, lines: Lines, text_key: str | None, format: str) -> None:
        super().__init__(lines, text_key)
        separators = sorted(SEPARATORS, key=lambda mark: mark != {"csv": ",", "tsv": "\t"}[format])
        header, separator = (
            _any_header(lines, separators) if text_key is None else _header_with(lines, text_key)
        )
        self.format = "tsv" if separator == "\t" else "csv"
        self.separator = separator
        self._parser = CsvParser(self.source, separator, header.number)
        self._header_line = header.number
        self._title: list[Line] = []
        self._header = CsvRow(0, [], [], "")
        self._columns: list[str] = []  # the fields of the records that are being written

    def units(self, batches: Iterable[list[Line]]) -> Iterator[list[CsvRow]]:  # type: ignore[override]
        for batch in batches:
            rows: list[CsvRow] = []
            try:
                for line in batch:
                    if line.number < self._header_line:
                        self._title.append(line)
                    else:
                        rows += self._parser.feed(line.text + line.ending)
            except InputError:  # a broken quote ends the reading, as rows are lost in it
                yield rows
                raise
            yield rows
        yield self._parser.finish()

    def read(self, row: CsvRow) -> Record | None:  # type: ignore[override]
        if row.line == self._header_line:
            self._read_header(row)
            return None
        written = self.separator.join(row.written)
        self._check(written, row.line)
        if not any(map(str.strip, row.cells)):
            self.blank_lines.append(written + row.ending)
            return None
        width = len(self.headings)
        # Empty cells may trail, unless a space shows that a comma in a text has shifted the row.
        is_shifted = len(row.cells) > width and any(cell[:1] == " " for cell in row.written[1:])
        if len(row.cells) < width or any(row.cells[width:]) or is_shifted:
            raise line_error(
                self.source,
                row.line,
                f"{counted(len(row.cells), 'column')} where the header has {width}.",
                *("Put a text that holds the separator in double quotes, or ", *FOR_PLAIN_TEXT),
            )
        fields = dict(zip(self.headings, row.cells, strict=False))
        return self.record(fields, row.line, row, row.ending)

    def _read_header(self, row: CsvRow) -> None:
        headings = [cell.strip() for cell in row.cells]
        self._header = row
        self.headings = dict(zip(unique_names(headings), headings, strict=True))
        if self.text_key is not None:
            first, *others = matching_columns(headings, "text", self.text_key)
            if others:
                problem = f"two columns are called {self.text_key!r}."
                raise line_error(self.source, row.line, problem, "Rename one.")
            self.text_key = headings[first]

    def opening(self, names: Iterable[str], edit: Callable[[str], str]) -> str:
        self._columns = list(names)
        title = "".join(edit(line.text) + line.ending for line in self._title)
        cells = dict(zip(self.headings, self._header.cells, strict=True))
        edited = {name: edit(cells[name]) if name in cells else name for name in self._columns}
        return title + self._row(edited, self._header) + self._header.ending

    def rewritten(self, record: Record, origin: Origin) -> str:
        if list(record) != self._columns:
            problem = f"its fields are not the first record's, {self._columns}."
            raise InputError(problem, "Write JSON Lines.", where=record.place)
        return self._row(record, origin.written)

    def _row(self, fields: Mapping[str, object], row: CsvRow) -> str:
        """Write fields in place of ``row``. Unchanged cells keep their spelling and quotes."""
        pairs = zip(row.cells, row.written, strict=True)
        before = dict(zip(self.headings, pairs, strict=False))
        cells = []
        for name, value in fields.items():
            old, written = before.get(name, ("", ""))
            if value != old:
                was_formula = isinstance(value, str) and _FORMULA.match(old)
                cell = str(value) if was_formula else as_cell(value)
                written = self._parser.write_cell(cell, was_quoted=written != old)
            cells.append(written)
        return self.separator.join([*cells, *row.written[len(self.headings) :]])
