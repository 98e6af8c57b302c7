"""Parquet, read by row group, and written again with each column's type."""

import io
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, groupby
from typing import Any

from ..._utils.extras import import_extra
from ..._utils.messages import file_error, warn
from ..._utils.progress import Advance
from ..._utils.types import Json
from ...exceptions import Argument, InputError, InputWarning
from .._headings import matching_columns
from .._parquet import open_parquet, parquet_batches
from .record import Layout, Record

# A row group is held until it is written.
_MOST_GROUP_BYTES = 2**25
_MOST_ROWS_CONVERTED = 10_000


class ParquetLayout(Layout):
    """Typed columns, stored in groups of rows."""

    format = "parquet"

    def __init__(self, path: str, text_key: str | None) -> None:
        super().__init__(path, text_key)
        with open_parquet(path) as file:
            self.schema, self._n_rows = file.schema_arrow, file.metadata.num_rows
        names = self.schema.names
        if len(set(names)) < len(names):
            raise file_error(path, "two columns have the same name.", "Rename one.")
        if text_key is not None:
            found = list(map(self.schema.field, matching_columns(names, "text", text_key)))
            if len(found) != 1 or not _holds_text(found[0].type):
                raise file_error(
                    path,
                    f"its column {text_key!r} is missing or no text; it has {names[:20]}.",
                    *("Name the text's column with ", Argument("text_key"), "."),
                )
            self.text_key = found[0].name

    def batches(self, n_bytes: int, advance: Advance) -> Iterator[list[Record]]:
        """Give the records, and report their share of the file's ``n_bytes`` as progress."""
        n_rows = 0
        for batch in parquet_batches(self.source):
            rows = enumerate(batch.to_pylist())
            yield [self.record(row, n_rows + index + 1, (batch, index)) for index, row in rows]
            n_rows += len(batch)
            advance(n_bytes * len(batch) / self._n_rows)


def _holds_text(type: Any) -> bool:
    arrow = import_extra("pyarrow", "parquet")
    type = type.value_type if arrow.types.is_dictionary(type) else type
    return type in (arrow.string(), arrow.large_string(), arrow.string_view(), arrow.null())


def parquet_bytes(
    batches: Iterable[list[Record]],
    like: Layout | None,
    examples: Json,
    nulls_misfits: bool = False,
) -> Iterator[bytes]:
    """Give a file's bytes, a row group at a time.

    A column's type is told from its value in ``examples``; or else it is that in the layout
    ``like``; or else it is told from the first records. A value that does not fit its
    column's type is an error, or with ``nulls_misfits`` becomes null.
    """
    arrow, runs = import_extra("pyarrow", "parquet"), _runs(chain.from_iterable(batches))
    first = next(runs, [])
    source = like.schema if isinstance(like, ParquetLayout) else arrow.schema([])
    fields = []
    for name in dict.fromkeys(chain(*first) if first else [*source.names, *examples]):
        if name in source.names and name not in examples:
            field = source.field(name)
            fields.append(field.with_nullable(field.nullable or nulls_misfits))
        else:
            values = [examples[name]] if name in examples else [row.get(name) for row in first]
            type = _array(values, name, None).type
            fields.append(arrow.field(name, "string" if type == arrow.null() else type))
    schema, sink = arrow.schema(fields, source.metadata), io.BytesIO()
    with import_extra("pyarrow.parquet", "parquet").ParquetWriter(sink, schema) as writer:
        group = []
        for run in chain([first] if first else [], runs):
            if others := set(chain(*run)) - set(schema.names):
                problem = f"a record has the field {min(others)!r}, which the first ones lack."
                raise InputError(problem, "Write JSON Lines.")
            columns = [_column(run, field, nulls_misfits) for field in schema]
            group.append(arrow.RecordBatch.from_arrays(columns, schema=schema))
            if sum(part.nbytes for part in group) > _MOST_GROUP_BYTES:
                writer.write_table(arrow.Table.from_batches(group))
                group = []
                yield sink.getvalue()
                sink.truncate(sink.seek(0))
        if group:
            writer.write_table(arrow.Table.from_batches(group))
    yield sink.getvalue()


def _source_batch(record: Record) -> int | None:
    """Identify the batch of Parquet rows that a record came from."""
    written = record.origin.written if record.origin and record.format == "parquet" else None
    return written and id(written[0])


def _runs(records: Iterable[Record]) -> Iterator[list[Record]]:
    """Group the records that came from one batch of Parquet rows, or else some thousands."""
    numbered = enumerate(records)
    for _, run in groupby(numbered, lambda p: _source_batch(p[1]) or p[0] // _MOST_ROWS_CONVERTED):
        yield [record for _, record in run]


def _column(records: list[Record], field: Any, nulls_misfits: bool) -> Any:
    """Give one field of the records as an Arrow array: the source file's, if it is unchanged."""
    name, values = field.name, [record.get(field.name) for record in records]
    if _source_batch(records[0]):
        batches, rows = zip(*(r.origin.written for r in records if r.origin), strict=True)
        if name in batches[0].schema.names and batches[0][name].type == field.type:
            column = batches[0][name].take(list(rows))
            if column.to_pylist() == values:  # Python's values may be less exact
                return column
    try:
        return _array(values, name, field.type)
    except InputError:
        if not nulls_misfits:
            raise
    warn(InputWarning(f"new values that do not fit the type of {name!r} became null."))
    return _array([_fitted(value, field.type) for value in values], name, field.type)


def _array(values: list[Any], name: str, type: Any) -> Any:
    arrow = import_extra("pyarrow", "parquet")
    try:
        return arrow.array(values, type)
    except (arrow.ArrowException, OverflowError, UnicodeError, TypeError) as error:
        problem = f"the values of {name!r} fit no one Parquet column ({str(error)[:80]})."
        raise InputError(problem, "Write JSON Lines.") from None


def _fitted(value: Any, type: Any) -> Any:
    """Give a value with None for each part of it that the type cannot hold."""
    if isinstance(value, Mapping) and hasattr(type, "fields"):
        return {field.name: _fitted(value.get(field.name), field.type) for field in type}
    if isinstance(value, list) and hasattr(type, "value_field"):
        return [_fitted(item, type.value_type) for item in value]
    try:
        _array([value], "", type)
    except InputError:
        return None
    return value
