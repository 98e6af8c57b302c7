"""Parquet, written again by row group with each column's type."""

import io
from collections.abc import Iterable, Iterator, Mapping
from itertools import accumulate, chain, groupby
from typing import Any

from ..._utils.extras import import_extra
from ..._utils.messages import file_error, warn
from ..._utils.progress import Advance
from ...exceptions import Argument, InputError, InputWarning
from .._headings import matching_columns
from .._parquet import open_parquet, parquet_batches
from .record import Layout, Record

# A row group is held until it is written, so a larger one is written as several.
_MOST_GROUP_BYTES = 2**25
_MOST_ROWS_CONVERTED = 10_000


class ParquetLayout(Layout):
    """Typed columns, stored in groups of rows."""

    format = "parquet"

    def __init__(self, path: str, text_key: str | None) -> None:
        super().__init__(path, text_key)
        with open_parquet(path) as file:
            self.schema = file.schema_arrow
            groups = list(map(file.metadata.row_group, range(file.num_row_groups)))
        self._group_ends = set(accumulate(group.num_rows for group in groups))
        names = self.schema.names
        if len(set(names)) < len(names):
            raise file_error(path, "two columns have the same name.", "Rename one.")
        if text_key is not None:
            found = [self.schema.field(at) for at in matching_columns(names, "text", text_key)]
            if len(found) != 1 or not _holds_text(found[0].type):
                raise file_error(
                    path,
                    f"its column {text_key!r} is missing or no text; it has {names[:20]}.",
                    *("Name the text's column with ", Argument("text_key"), "."),
                )
            self.text_key = found[0].name

    def batches(self, n_bytes: int, advance: Advance) -> Iterator[list[Record]]:
        """Give the records, and move a bar on by their share of the file's bytes."""
        n_rows = 0
        for batch in parquet_batches(self.source):
            rows = enumerate(batch.to_pylist())
            yield [self.record(row, n_rows + index + 1, (batch, index)) for index, row in rows]
            n_rows += len(batch)
            advance(n_bytes * len(batch) / max(self._group_ends))

    def ends_group(self, row: int) -> bool:
        return row in self._group_ends


def _holds_text(type: Any) -> bool:
    arrow = import_extra("pyarrow", "parquet")
    type = type.value_type if arrow.types.is_dictionary(type) else type
    return type in (arrow.string(), arrow.large_string(), arrow.string_view(), arrow.null())


def _source_batch(record: Record) -> int | None:
    """Identify the batch of Parquet rows that a record came from."""
    written = record.origin.written if record.origin and record.format == "parquet" else None
    return written and id(written[0])


class ParquetEncoder:
    """Turns records into a file's bytes. The first records settle its columns and their types."""

    def __init__(self, types: Mapping[str, Any], nulls_misfits: bool) -> None:
        self._arrow = import_extra("pyarrow", "parquet")
        self._types = dict(types)
        self._nulls_misfits = nulls_misfits
        self._misfit_columns: set[str] = set()

    def encode(self, records: Iterable[Record], like: Layout | None) -> Iterator[bytes]:
        """Give the bytes, a row group at a time. ``like`` is the layout of the first input."""
        source = like.schema if isinstance(like, ParquetLayout) else self._arrow.schema([])
        runs = _runs(records)
        first = next(runs, [])
        schema, sink = self._schema(first, source), io.BytesIO()
        with import_extra("pyarrow.parquet", "parquet").ParquetWriter(sink, schema) as writer:
            group = []
            for run in chain([first] if first else [], runs):
                group.append(self._batch(run, schema))
                if _ends_group(run[-1]) or sum(part.nbytes for part in group) > _MOST_GROUP_BYTES:
                    writer.write_table(self._arrow.Table.from_batches(group))
                    group = []
                    yield sink.getvalue()
                    sink.truncate(sink.seek(0))
            if group:
                writer.write_table(self._arrow.Table.from_batches(group))
        yield sink.getvalue()
        if self._misfit_columns:
            names = sorted(self._misfit_columns)
            warn(InputWarning(f"new values that do not fit the types of {names} became null."))

    def _schema(self, records: list[Record], source: Any) -> Any:
        fields = []
        for name in dict.fromkeys(chain(*records) if records else [*source.names, *self._types]):
            if name in self._types:
                fields.append(self._arrow.field(name, self._types[name]))
            elif name in source.names:
                field = source.field(name)
                fields.append(field.with_nullable(field.nullable or self._nulls_misfits))
            else:
                column = self._column(records, name, None)
                is_untyped = self._arrow.types.is_null(column.type)
                fields.append(self._arrow.field(name, "string" if is_untyped else column.type))
        return self._arrow.schema(fields, source.metadata)

    def _batch(self, records: list[Record], schema: Any) -> Any:
        if others := set(chain(*records)) - set(schema.names):
            record = next(record for record in records if min(others) in record)
            problem = f"it has the field {min(others)!r}, which the first records lack."
            raise InputError(problem, "Write JSON Lines.", where=record.place)
        columns = [self._column(records, field.name, field.type) for field in schema]
        return self._arrow.RecordBatch.from_arrays(columns, schema=schema)

    def _column(self, records: list[Record], name: str, type: Any) -> Any:
        values = [record.get(name) for record in records]
        origins = [record.origin for record in records if record.origin]
        if type is not None and _source_batch(records[0]) is not None:
            batch = origins[0].written[0]
            if name in batch.schema.names and batch[name].type == type:
                column = batch[name].take([origin.written[1] for origin in origins])
                if column.to_pylist() == values:  # Python's values may be less exact
                    return column
        try:
            return self._arrow.array(values, type)
        except (self._arrow.ArrowException, OverflowError, UnicodeError, TypeError) as error:
            if type is None or not self._nulls_misfits:
                raise InputError(
                    f"the values of {name!r} fit no one Parquet column ({str(error)[:80]}).",
                    "Write JSON Lines.",
                ) from None
        self._misfit_columns.add(name)
        return self._arrow.array([self._fitted(value, type) for value in values], type)

    def _fitted(self, value: Any, type: Any) -> Any:
        """Give a value with None for each part of it that the type cannot hold."""
        if isinstance(value, Mapping) and self._arrow.types.is_struct(type):
            return {field.name: self._fitted(value.get(field.name), field.type) for field in type}
        if isinstance(value, list) and hasattr(type, "value_field"):
            return [self._fitted(item, type.value_type) for item in value]
        try:
            self._arrow.array([value], type)
        except (self._arrow.ArrowException, OverflowError, UnicodeError, TypeError):
            return None
        return value


def _runs(records: Iterable[Record]) -> Iterator[list[Record]]:
    """Group the records that came from one batch of Parquet rows, or else some thousands."""
    numbered = enumerate(records)
    for _, run in groupby(numbered, lambda p: _source_batch(p[1]) or p[0] // _MOST_ROWS_CONVERTED):
        yield [record for _, record in run]


def _ends_group(record: Record) -> bool:
    origin = record.origin
    if origin is None or not isinstance(origin.layout, ParquetLayout):
        return True
    return origin.layout.ends_group(origin.line)
