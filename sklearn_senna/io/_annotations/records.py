"""From a file, a zip archive or a collection to its records, each with its place."""

import ast
import json
import os
import re
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import Any

from ..._utils.messages import brief, file_error, line_error
from ..._utils.text_files import BYTE_ORDER_MARK, check_expansion, decode, read_lines, unpacked_name
from ..._utils.types import FilePath, Json
from ...exceptions import Reader
from .._headings import matching_columns
from .._report import Report, read_blocks
from .._sentence_rows import parsed_cell
from .._tables import file_table, frame_table, is_frame
from .documents import Record, is_list
from .pubtator import is_pubtator, pubtator_records
from .shapes import SpanSearch, is_container, named_offsets, rows_of_columns

# The keys under which a record usually has its text or its tokens.
TEXT_KEY = re.compile(r"(?i).*(text|content)|sentence|utterance|document|body|tokens|words|sents")
_ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, UnicodeError)
_DEEPEST_WRAPPING = 4


def numbered_records(prefix: str, values: Iterable[Any]) -> Iterator[Record]:
    """Give each value as a record, or else the records that it wraps."""
    for index, value in enumerate(values):
        yield from _unwrapped(f"{prefix}record {index}", value)


def values_in_memory(source: Any) -> Iterable[Any]:
    """Give the members of a collection, or the rows of a DataFrame as dicts."""
    if is_frame(source):
        table = frame_table(source, is_trimmed=False)  # since offsets count a text's spaces
        return (dict(zip(table.header, cells, strict=True)) for _, cells in table.rows)
    is_whole = isinstance(source, Mapping | bytes) or hasattr(source, "read")
    if is_whole or not isinstance(source, Iterable):
        raise ValueError(
            f"source must be a path or a list of records, not {type(source).__name__}. For one "
            "record, pass [record]; for a dataset with splits, pass one, such as dataset['train']."
        )
    return source


def records_in_file(path: FilePath, encoding: str, report: Report) -> Iterator[Record]:
    """Read JSON, a Python literal, a table, PubTator's format, or a zip archive of JSON."""
    suffix = unpacked_name(path).suffix
    if suffix == ".zip":
        for member, data in _unzip(path):
            name = f"{os.fspath(path)}, {brief(member)}"
            for record in _records_in_text(name, decode(name, data, encoding), report):
                yield record._replace(annotator=Path(member).stem)
        return
    if suffix in (".jsonl", ".ndjson"):
        text = "\n".join(read_blocks(path, encoding, report, by_line=True))
    else:
        text = "\n".join(read_lines(path, encoding))
    if is_pubtator(text):
        yield from pubtator_records(os.fspath(path), text, report)
    elif suffix in (".csv", ".tsv") and text.lstrip()[:1] not in "[{":
        table = file_table(path, encoding, None, True, _is_header, is_trimmed=False)
        for number, cells in report.good(table.fitted, table.filled_rows()):
            fields = dict(zip(table.header, map(parsed_cell, cells), strict=True))
            yield Record(str(table.place(number)), fields)
    else:
        yield from _records_in_text(os.fspath(path), text, report)


def _is_header(cells: list[str]) -> bool:
    return len(cells) > 1 and bool(matching_columns(cells, "word", "auto"))


def _unzip(path: FilePath) -> list[tuple[str, bytes]]:
    """Give the name and content of each JSON file in an archive."""
    with open(path, "rb") as stream:
        try:
            archive = zipfile.ZipFile(stream)
            members = sorted(filter(_is_export, archive.infolist()), key=lambda m: m.filename)
            check_expansion(path, os.stat(path).st_size, sum(m.file_size for m in members))
            files = [(member.filename, _unpack(archive, member)) for member in members]
        except _ZIP_ERRORS as error:
            problem = f"this cannot be read as a zip archive ({str(error)[:80]})."
            raise file_error(path, problem, "Copy it again, or unpack it first.") from None
    if not files:
        raise file_error(path, "it holds no .jsonl or .json file.", "Unpack it first.")
    return files


def _is_export(member: zipfile.ZipInfo) -> bool:
    name = PurePosixPath(member.filename.lower())
    return name.suffix in (".json", ".jsonl") and not name.name.startswith(".")


def _unpack(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    # zipfile keeps to a size only for these methods, and only when it is asked for that size.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise zipfile.BadZipFile("it is not packed with deflate")
    with archive.open(member) as file:
        return file.read(member.file_size + 1)


def _records_in_text(name: str, text: str, report: Report) -> Iterator[Record]:
    """Give the records of a text: one a line, or in one list, or wrapped in a dict."""
    text = text.removeprefix(BYTE_ORDER_MARK)
    lines = [(number, line) for number, line in enumerate(text.split("\n"), 1) if line.strip()]
    is_object = [line[0] == "{" and line.rstrip()[-1] == "}" for _, line in lines]
    if any(is_object[:1]) or 2 * sum(is_object) > len(lines):  # then a bad line can be skipped
        by_line = report.good(lambda numbered: _values(name, *numbered), lines)
        values = [value for line_values in by_line for value in line_values]
    else:
        values = _values(name, 1, text)
    for number, value in values:
        if len(values) == 1 and isinstance(value, dict):
            value = _rows_if_columns(value) or value
        # A list is the records, unless it is one (text, spans) pair.
        if isinstance(value, list | tuple) and not (value and isinstance(value[0], str)):
            place = f"{name}, " if len(values) == 1 else f"{name}, line {number}, "
            yield from numbered_records(place, value)
        else:
            yield from _unwrapped(f"{name}, line {number}", value)


def _rows_if_columns(fields: Json) -> list[Json] | None:
    """Give the rows of a table that is saved a column a key, as pandas does by default."""
    columns = {key: [*v.values()] if isinstance(v, dict) else v for key, v in fields.items()}
    rows = rows_of_columns(columns) or []
    cells = [(row, row[key]) for row in rows for key in row if TEXT_KEY.fullmatch(str(key))]
    # In one record's lists, a member is a token. In columns it is a text, or tokens beside tags.
    n_texts = sum(isinstance(cell, str) and " " in cell for _, cell in cells)
    n_tagged = sum(
        is_list(cell)
        and sum(is_list(other) and len(other) == len(cell) for other in row.values()) > 1
        for row, cell in cells
    )
    return rows if 2 * (n_texts + n_tagged) > len(rows) else None


def _values(name: str, first_line: int, text: str) -> list[tuple[int, Any]]:
    """Give each value of a text with its line: JSON, or literals such as ``DATA = [...]``."""
    try:
        return list(_json_values(first_line, text))
    except json.JSONDecodeError as error:
        line, problem = error.lineno, f"{error.msg}: column {error.colno}"
        may_be_python = text[error.pos : error.pos + 1] in "('#"
    except (ValueError, RecursionError):
        line, problem, may_be_python = 1, "it is nested too deeply, or a number is endless", False
    # Python would read JSON's escaped pair of surrogates as two characters.
    if "\\ud8" not in text.lower():
        try:
            statements: list[Any] = ast.parse(text).body  # which runs nothing
            return [(first_line + s.lineno - 1, ast.literal_eval(s.value)) for s in statements]
        except SyntaxError as error:
            # The parser that came further is the one that the file was meant for.
            if may_be_python and (error.lineno or 0) > line:
                line, problem = error.lineno or 0, f"{error.msg}: column {error.offset}"
        except (AttributeError, ValueError, TypeError, OverflowError, RecursionError, MemoryError):
            pass
    problem = f"this is neither JSON nor a Python literal ({problem[:100]})."
    if text.lstrip()[:1] in "[{(" or ".json" in name.lower():
        raise line_error(name, first_line + line - 1, problem, "Mend it or export it again.")
    advice = "A brat text needs its .ann file beside it. For columns, use ", Reader("conll"), "."
    raise line_error(name, first_line + line - 1, problem, *advice)


def _json_values(line: int, text: str) -> Iterator[tuple[int, Any]]:
    """Give JSON values that follow one another, each with its first line."""
    decoder, find_next = json.JSONDecoder(), re.compile(r"\S").search
    previous = end = 0
    while opening := find_next(text, end):
        line, previous = line + text.count("\n", previous, opening.start()), opening.start()
        value, end = decoder.raw_decode(text, previous)
        yield line, value


def _unwrapped(where: str, value: Any) -> list[Record]:
    """Give the records in a dict that only wraps them, as ``{"examples": [...]}`` does."""
    inner: list[tuple[str, Any]] = []
    if isinstance(value, Mapping) and not _has_text_key(value):
        with suppress(RecursionError):  # which reading the record will report
            inner = list(_inner_records(value, "", _DEEPEST_WRAPPING))
    return [Record(f"{where}, {key}", record) for key, record in inner] or [Record(where, value)]


def _inner_records(holder: Any, path: str, depth: int) -> Iterator[tuple[str, Any]]:
    """Search a value for collections of records, and give each record with its path."""
    if not depth or not isinstance(holder, Mapping | list):
        return
    members = list(holder.items() if isinstance(holder, Mapping) else enumerate(holder))
    has_records = any(_is_record(member) for _, member in members[:100])
    if has_records and isinstance(holder, Mapping):  # it may be one record, its text in a dict
        dicts = (member for _, member in members[:100] if isinstance(member, Mapping))
        has_records = any(is_container(value) for fields in dicts for value in fields.values())
    for key, member in members:
        inner_path = f"{path}[{brief(key)}]"
        if not has_records:
            yield from _inner_records(member, inner_path, depth - 1)
        elif isinstance(member, Mapping) or _is_record(member):
            yield inner_path, member


def _has_text_key(fields: Mapping[Any, Any]) -> bool:
    """Tell whether a dict has a text: under a usual key, or in its "data" or "fields"."""
    if any(TEXT_KEY.fullmatch(str(key)) and isinstance(v, str | list) for key, v in fields.items()):
        return True
    inner = fields.get("data", fields.get("fields"))
    if isinstance(inner, list):
        return any(isinstance(p, Mapping) and p.keys() & {"entity", "alias"} for p in inner[:100])
    return isinstance(inner, str) or (
        isinstance(inner, Mapping) and any(isinstance(value, str) for value in inner.values())
    )


def _is_record(value: Any) -> bool:
    """Tell a text with its labels from a span, a token and whatever else a file may list."""
    if isinstance(value, list):
        return len(value) == 2 and isinstance(value[0], str) and isinstance(value[1], Mapping)
    if not isinstance(value, Mapping) or named_offsets(value):
        return False
    texts = {key: text for key, text in value.items() if isinstance(text, str) and " " in text}
    lists = (inner for inner in value.values() if isinstance(inner, list))
    has_spans = any(SpanSearch(texts, []).spans_under("", inner)[0] for inner in lists)
    is_span = bool(SpanSearch({}, []).spans_under("", [value])[0]) and not has_spans
    return (_has_text_key(value) and not is_span) or bool(texts and has_spans)
