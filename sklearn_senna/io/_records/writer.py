"""Write records, keeping whatever was not changed."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import chain
from typing import Any

from ..._utils.output import check_not_input, write_output
from ..._utils.parameters import check_argument, one_of
from ..._utils.types import FilePath, Json
from .json_lines import to_json
from .lines import LineLayout
from .parquet import parquet_bytes
from .reader import RecordReader, format_by_name
from .record import Layout, Record


def write_records(
    path: FilePath,
    records: Iterable[Json | list[Any]],
    *,
    like: RecordReader | None = None,
    heading: Callable[[str], str] = str,
    on_misfit: str = "raise",
) -> None:
    r"""Write records, and keep all that was not changed as it stood in their file.

    Text formats keep every other byte: quotes, escapes, numbers, the order of keys, the separator,
    line ends and blank lines. Only a JSON record that has lost a value is written anew. Parquet
    keeps its types. Memory stays flat, and a file is written whole or not at all. An output
    that is an input is refused.

    Parameters
    ----------
    path : path
        The file, which is compressed if its name says so. ``"-"`` is standard output. The suffixes
        ``.jsonl`` and ``.parquet`` convert the records; otherwise they keep their own format, and
        plain dicts are JSON Lines.
    records : iterable of mappings, or of lists of them
        A list reaches standard output at once. In a table, the first record's fields are the
        columns, and a new cell that a spreadsheet would run as a formula gets a ``'`` before it.
    like : RecordReader, optional
        Where the records come from. With it, the output has that encoding, and a file of no
        records keeps its header or its columns.
    heading : callable, default=str
        Rewrites each of a table's headings, and each line of a title above them.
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
    check_argument("on_misfit", on_misfit, one_of("raise", "null"))
    like = like or (records if isinstance(records, RecordReader) else None)
    batches: Iterator[list[Record]] = filter(None, map(_as_batch, records))
    first = next(batches, [])
    layout = like.layout if like else None
    if first and first[0].origin:
        layout = first[0].origin.layout
    check_not_input(path, like.paths if like else [layout.source] if layout else [])
    batches = chain([first], batches)
    source, target = layout.format if layout else "jsonl", format_by_name(path)
    if target in ("csv", "tsv") and source in ("jsonl", "parquet"):
        raise ValueError(
            f"{path} names a table, which only records that were read from one can fill. Change "
            "such a record with record | changes, which keeps its place; or write NAME.jsonl."
        )
    if (
        layout
        and target in ("csv", "tsv")
        and target not in (source, format_by_name(layout.source))
    ):
        suffix = source if source in ("csv", "tsv") else "txt"
        raise ValueError(
            f"{path} would hold no {target.upper()}, as records keep the format of "
            f"{layout.source}. Write NAME.{suffix}, or NAME.jsonl or NAME.parquet to convert them."
        )
    if (target or source) == "parquet":
        write_output(path, parquet_bytes(batches, layout, {}, on_misfit == "null"), encoding=None)
        return
    parts: Iterator[str]
    if layout is None or (target == "jsonl" and source != "jsonl"):
        parts = ("".join(to_json(record) + "\n" for record in batch) for batch in batches)
    else:
        parts = _as_they_stood(batches, layout, heading)
    write_output(path, parts, like.encoding if like else "utf-8")


def _as_batch(item: Json | list[Any]) -> list[Record]:
    batch = item if isinstance(item, list) else [item]
    if not all(isinstance(fields, Mapping) for fields in batch):
        raise ValueError("write_records takes a path, and then an iterable of dicts.")
    return [fields if isinstance(fields, Record) else Record(fields) for fields in batch]


def _as_they_stood(
    batches: Iterable[list[Record]], like: Layout, heading: Callable[[str], str]
) -> Iterator[str]:
    """Give each batch's text, with each file's header before it and its blank lines after it."""
    layout, last = None, ""
    header: str | None = None
    for batch in batches:
        parts = []
        for record in batch:
            origin = record.origin
            if origin is None or not isinstance(origin.layout, LineLayout):
                raise ValueError(f"a record is not from a file like {like.source}; write a .jsonl.")
            if origin.layout is not layout:
                if last[-1:] not in "\r\n":  # or two files' lines would run together
                    parts.append("\n")
                parts += layout.blank_lines if layout else like.byte_order_mark
                layout, previous = origin.layout, header
                if (header := layout.opening(record, heading)) != previous:
                    parts.append(header)
            last = layout.rewritten(record, origin) + origin.ending
            parts += origin.blank_lines, last
        yield "".join(parts)
    if layout is None and isinstance(like, LineLayout):
        yield like.byte_order_mark + like.opening(like.headings, heading)
    yield "".join((layout or like).blank_lines)
