"""A text, and how it is taken from a line of JSON or a row of a table."""

import json
import re
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from .._utils.messages import brief, counted
from .._utils.types import Json
from ..exceptions import Argument, InputError, Place
from ..io._headings import matching_columns

LONGEST_TEXT = 10_000_000
_MOST_TITLE_LINES = 50
_BETWEEN_VALUES = re.compile(r"[\s:,]*")
_QUOTED = r' *"(?:[^"]|"")*+'


class Text(NamedTuple):
    source: str
    line: int
    text: str
    fields: Json | None = None  # of a record
    # The file has before + quote(text) + after here.
    before: str = ""
    after: str = ""
    quote: Callable[[str], str] = str

    @property
    def name(self) -> str | None:
        """The record's id, for messages."""
        return f"id {brief(self.fields['id'])}" if self.fields and "id" in self.fields else None

    def error(self, problem: str, *advice: str | Argument) -> InputError:
        return InputError(problem, *advice, where=Place(self.source, self.line, self.name))

    def around(self, start: int, end: int, text: str, quote: Callable[[str], str]) -> "Text":
        """Give the text that is written between two offsets of this line."""
        written = self.text[start:end]
        return self._replace(
            text=text,
            before=self.before + self.text[:start],
            after=self.text[end:] + self.after,
            quote=lambda new: written if new == text else quote(new),
        )


def as_object(line: str) -> Json | None:
    try:
        fields = json.loads(line)
    except (ValueError, RecursionError):
        return None
    return fields if isinstance(fields, dict) else None


def _value_extents(line: str, wanted: str) -> Iterator[tuple[int, int]]:
    """Give where the values of a key stand in a valid JSON object."""
    decode, end = json.JSONDecoder().raw_decode, line.index("{") + 1
    while line[start := _skip(line, end)] != "}":
        key, end = decode(line, start)
        start = _skip(line, end)
        end = decode(line, start)[1]
        if key == wanted:
            yield start, end


def _skip(line: str, at: int) -> int:
    match = _BETWEEN_VALUES.match(line, at)
    return match.end() if match else at


def json_record(line: Text, text_key: str, is_verbatim: bool) -> Text:
    if (fields := as_object(line.text)) is None:
        raise line.error(
            "it is no JSON object, and JSON Lines has a whole one on each line.",
            *("Mend it, or for plain text give ", Argument("text_format", "lines"), "."),
        )
    record = line._replace(fields=fields)
    if not isinstance(text := fields.get(text_key), str):
        raise record.error(
            f"its field {text_key!r} is missing or no text; it has {list(fields)[:20]}.",
            *("Name the text's field with ", Argument("text_field"), "."),
        )
    if not is_verbatim:
        return record._replace(text=text)
    (start, end), *others = _value_extents(line.text, text_key)
    if others:
        raise record.error(f"it has the field {text_key!r} twice.", "Remove one.")
    is_ascii = line.text[start:end].isascii()
    return record.around(start, end, text, partial(_json_string, is_ascii=is_ascii))


def _json_string(text: str, is_ascii: bool) -> str:
    written = json.dumps(text, ensure_ascii=is_ascii)
    return written.encode(errors="backslashreplace").decode()  # a lone surrogate stays escaped


def _unquoted(cell: str) -> str:
    inner = cell.strip(" ")
    return inner[1:-1].replace('""', '"') if re.fullmatch(f'{_QUOTED}"', inner) else cell


class Table:
    """Reads a CSV file's rows, keeping each one as it is written, which ``csv`` does not."""

    def __init__(self, text_key: str, is_verbatim: bool) -> None:
        self._text_key = text_key
        self._is_verbatim = is_verbatim
        self._header: list[str] = []
        self._header_line = self._column = 0
        self._use(",")

    def _use(self, separator: str) -> None:
        self._separator = separator
        # Files with tabs are often written with no quoting, so there a cell may open with a quote.
        unquoted = rf"(?!{_QUOTED}\Z)" if separator == "\t" else '(?! *")'
        cell = rf'(?:{_QUOTED}" *|{unquoted}[^{separator}]*+)(?={separator}|\Z)'
        self._cell = re.compile(cell)

    def _cells(self, row: str) -> tuple[list[re.Match[str]], int | None]:
        """Give the cells, and the offset of a broken or unfinished one."""
        cells: list[re.Match[str]] = []
        at = 0
        while at <= len(row):
            if (cell := self._cell.match(row, at)) is None:
                return cells, at
            cells.append(cell)
            at = cell.end() + 1
        return cells, None

    def _is_header(self, line: Text) -> bool:
        for separator in sorted(",;\t|", key=line.text.count, reverse=True):
            self._use(re.escape(separator) if separator == "|" else separator)
            cells, broken = self._cells(line.text)
            names = [_unquoted(cell[0]).strip() for cell in cells]
            if broken is None and (found := matching_columns(names, "text", self._text_key)):
                if len(found) > 1:
                    raise line.error(f"two columns are called {self._text_key!r}.", "Rename one.")
                self._header_line, self._column = line.line, found[0]
                # Columns with the same heading are told apart by their places.
                numbered = enumerate(names)
                self._header = [n if names.index(n) == at else f"{n}.{at}" for at, n in numbered]
                return True
        return False

    def rows(self, lines: Iterator[Text | None]) -> Iterator[Text | None]:
        """Join the lines of each row. A broken quote ends the reading, as rows are lost in it."""
        yield from self._opening(lines)
        waiting: list[Text] = []
        size = 0
        for line in lines:
            if line is None or not (waiting or '"' in line.text):
                if line is None or self._is_verbatim or line.text.strip(",;\t| "):
                    yield line
                continue
            waiting.append(line)
            size += len(line.text)
            if size > LONGEST_TEXT:
                break
            if len(waiting) > 1 and line.text.count('"') % 2 == 0:
                continue
            row = "".join(one.text + one.after for one in waiting[:-1]) + line.text
            if (broken := self._cells(row)[1]) is None:
                yield waiting[0]._replace(text=row, after=line.after)
                waiting, size = [], 0
            elif not re.fullmatch(_QUOTED, row[broken:]):
                break
        if waiting:
            yield None
            raise waiting[0].error(
                "this is no valid CSV.", 'Is a quote left open? Inside a cell, " is written "".'
            )

    def _opening(self, lines: Iterator[Text | None]) -> Iterator[Text]:
        """Read up to the header. A title above it is a text only for what writes it again."""
        above: list[Text] = []
        for line in filter(None, lines):
            above.append(line)
            if self._is_header(line):
                if self._is_verbatim:
                    yield from above[:-1]
                    yield line._replace(text="", before=line.before + line.text)
                return
            if len(above) > _MOST_TITLE_LINES:
                break
        if first := next((line for line in above if line.text.strip()), None):
            raise first.error(
                f"no header has a column {self._text_key!r}; the file opens with "
                f"{brief(first.text)}.",
                *("Name the text's column with ", Argument("text_field"), ", or for plain text "),
                *("give ", Argument("text_format", "lines"), "."),
            )

    def record(self, row: Text) -> Text:
        if row.line < self._header_line:
            return row
        cells, width = self._cells(row.text)[0], len(self._header)
        values = [_unquoted(cell[0]) for cell in cells]
        if len(cells) < width or any(values[width:]) or (self._is_verbatim and len(cells) > width):
            if any(value.strip() for value in values):
                raise row.error(
                    f"{counted(len(cells), 'column')} where the header has {width}.",
                    "Put a text that holds the separator in double quotes.",
                )
            return row._replace(text="", before=row.text, fields=dict.fromkeys(self._header, ""))
        record = row._replace(fields=dict(zip(self._header, values, strict=False)))
        cell, text = cells[self._column], values[self._column]
        if not self._is_verbatim:
            return record._replace(text=text)
        return record.around(*cell.span(), text, partial(self._written, was_quoted=cell[0] != text))

    def _written(self, text: str, was_quoted: bool) -> str:
        if was_quoted or re.search(f"[{self._separator}\r\n]", text) or text.startswith('"'):
            return '"' + text.replace('"', '""') + '"'
        return text
