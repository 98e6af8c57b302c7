"""Write records, keeping whatever was not changed."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import chain
from typing import Any

from ..._utils.messages import brief
from ..._utils.output import check_not_input, write_output
from ..._utils.parameters import check_argument, one_of
from ..._utils.text_files import unpacked_name
from ..._utils.types import FilePath, Json
from ...exceptions import InputError
from .json_lines import to_json
from .lines import LineLayout
from .parquet import ParquetEncoder
from .reader import FORMAT, RecordReader, format_by_name
from .record import Layout, Record
from .tables import TableLayout, csv_lines


def write_records(
    path: FilePath,
    records: Iterable[Json | list[Any]],
    *,
    format: str | None = None,
    like: RecordReader | None = None,
    encoding: str | None = None,
    heading: Callable[[str], str] = str,
    types: Mapping[str, Any] | None = None,
    on_misfit: str = "raise",
) -> None:
    r"""Write records, and keep all that was not changed as :func:`read_records` found it.

    In their own format, text records keep every other byte: quotes, escapes, numbers, the order of
    keys, the separator, line ends and blank lines. Parquet keeps its types and row groups. Memory
    stays flat, and a file is written whole or not at all. An output that is an input is refused.

    Parameters
    ----------
    path : path
        The file, which is compressed if its name says so. ``"-"`` is standard output.
    records : iterable of mappings, or of lists of them
        A list reaches standard output at once. In a table, the first record's fields are the
        columns, and a new cell that a spreadsheet would run as a formula gets a ``'`` before it.
    format : {"jsonl", "csv", "tsv", "parquet", "lines", "paragraphs"}, optional
        By default what the file's suffix names; else the records' own; else ``"jsonl"``.
    like : RecordReader, optional
        Where the records come from. With it, a file of no records keeps its header or its columns.
    encoding : str, optional
        By default that of ``like``, or else UTF-8.
    heading : callable, default=str
        Rewrites each of a table's headings, and each line of a title above them.
    types : dict, optional
        The ``pyarrow`` type of some Parquet columns. A new column's is told from its first values.
    on_misfit : {"raise", "null"}, default="raise"
        What becomes of a value that its Parquet column cannot hold, such as text among numbers.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> from sklearn_senna.io import read_records
    >>> folder = tempfile.TemporaryDirectory()
    >>> source, target = (pathlib.Path(folder.name, name) for name in ("in.jsonl", "out.jsonl"))
    >>> _ = source.write_text('{"price":1.50,"text":"orla"}\n')
    >>> write_records(target, (r | {"text": r["text"].title()} for r in read_records(source)))
    >>> print(target.read_text())
    {"price":1.50,"text":"Orla"}
    >>> folder.cleanup()
    """
    check_argument("format", format, FORMAT)
    check_argument("on_misfit", on_misfit, one_of("raise", "null"))
    like = like or (records if isinstance(records, RecordReader) else None)
    check_not_input(path, like.paths if like else ())
    batches: Iterator[list[Record]] = filter(None, _checked_batches(records, path))
    first = next(batches, [])
    origin = first[0].origin if first else None
    layout = origin.layout if origin else next(iter(like.layouts), None) if like else None
    format = format or _format(path, layout)
    batches = chain([first], batches)
    if format == "parquet":
        encoder = ParquetEncoder(types or {}, on_misfit == "null")
        write_output(path, encoder.encode(chain.from_iterable(batches), layout), encoding=None)
    else:
        parts = _TextEncoder(format, heading).encode(batches, layout)
        write_output(path, parts, encoding or (like.encoding if like else "utf-8"))


def _checked_batches(items: Iterable[Any], path: FilePath) -> Iterator[list[Record]]:
    layout = None
    for item in items:
        batch = []
        for fields in item if isinstance(item, list) else [item]:
            if not isinstance(fields, Mapping):
                raise ValueError(f"records must be mappings, such as dicts; got {brief(fields)}.")
            record = fields if isinstance(fields, Record) else Record(fields)
            if record.origin and record.origin.layout is not layout:
                layout = record.origin.layout
                check_not_input(path, [layout.source])
            batch.append(record)
        yield batch


def _format(path: FilePath, layout: Layout | None) -> str | None:
    """Give the output's format. None stands for each record's own."""
    if layout is None:
        return format_by_name(path) or "jsonl"
    if unpacked_name(os.fspath(path)).suffix == unpacked_name(layout.source).suffix != "":
        return layout.format
    return format_by_name(path) or ("parquet" if layout.format == "parquet" else None)


class NewTable:
    """The rows of a table that is written anew. Its first record's fields are the columns."""

    def __init__(self, first: Record, separator: str = ",") -> None:
        layout = first.origin and first.origin.layout
        headings = layout.headings if isinstance(layout, TableLayout) else {}
        self.names = dict.fromkeys(first)
        self.headings = [headings.get(name, name) for name in first]
        self.separator = separator

    def cells(self, record: Json) -> list[object]:
        """Give a record's values in the order of the columns."""
        if others := record.keys() - self.names:
            problem = f"it has the field {min(others)!r}, which the first record and so the header"
            raise InputError(f"{problem} lack.", "Write JSON Lines.")
        return [record.get(name) for name in self.names]


class _TextEncoder:
    """Turns records into the text of a file."""

    def __init__(self, format: str | None, heading: Callable[[str], str]) -> None:
        self._format = format
        self._heading = heading
        self._layout: LineLayout | None = None  # which the last record was written in
        self._table: NewTable | None = None
        self._last = ""  # what was written last

    def encode(self, batches: Iterable[list[Record]], like: Layout | None) -> Iterator[str]:
        """Give each batch's text. ``like`` is the layout of the first input."""
        for batch in batches:
            yield "".join(map(self._written, batch))
        if not self._last and isinstance(like, LineLayout) and self._format in (None, like.format):
            yield self._opening(like, Record.fromkeys(getattr(like, "headings", ())))
        yield "".join(self._layout.blank_lines if self._layout else ())

    def _written(self, record: Record) -> str:
        origin, opening = record.origin, ""
        if self._last[-1:] not in "\r\n":  # or two files' lines would run together
            opening = "\n"
        try:
            if origin and isinstance(layout := origin.layout, LineLayout) and self._keeps(layout):
                opening += self._opening(layout, record) + origin.blank_lines
                text = layout.rewritten(self._in_order(record, layout), origin) + origin.ending
            else:
                text = self._anew(record)
        except InputError as error:
            raise error if error.where else error.within(record.place) from None
        self._last = opening + text
        return self._last

    def _keeps(self, layout: LineLayout) -> bool:
        """Tell whether a file's records can be written as it had them."""
        if self._format in ("csv", "tsv") and self._last and layout is not self._layout:
            return False  # they go under the header that stands already
        return self._format in (None, layout.format)

    def _opening(self, layout: LineLayout, first: Json) -> str:
        """Give what closes the last file and opens this one, if the record is its first."""
        if layout is self._layout:
            return ""
        text = "".join(self._layout.blank_lines) if self._layout else layout.byte_order_mark
        self._layout = layout
        if isinstance(layout, TableLayout):
            self._table = NewTable(Record(first), layout.separator)
            text += layout.opening(first, self._heading)
        return text

    def _in_order(self, record: Record, layout: LineLayout) -> Record:
        if self._table is None or not isinstance(layout, TableLayout):
            return record
        return Record(zip(self._table.names, self._table.cells(record), strict=True))

    def _anew(self, record: Record) -> str:
        if self._format in (None, "jsonl"):
            return to_json(record) + "\n"
        if self._format in ("lines", "paragraphs"):
            return record.text + ("\n" if self._format == "lines" else "\n\n")
        rows: list[list[Any]] = []
        if self._table is None:
            self._table = NewTable(record, "\t" if self._format == "tsv" else ",")
            rows.append(list(map(self._heading, self._table.headings)))
        return csv_lines([*rows, self._table.cells(record)], self._table.separator)
