"""From a file, a zip archive or a collection to its records, each with its place."""

import ast
import json
import os
import re
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import partial
from pathlib import PurePosixPath
from typing import Any

from ..._utils.messages import brief, line_error
from ..._utils.text_files import BYTE_ORDER_MARK, check_expansion, decode, read_text, unpacked_name
from ..._utils.types import FilePath
from ...exceptions import InputError
from .._bad_records import BadRecords, read_blocks
from .._frames import frame_cells, is_frame
from .._headings import matching_columns
from .._sentence_rows import listed
from .._tables import Table, file_table, fitted
from .doc_bin import doc_bin_records
from .pubtator import is_pubtator, pubtator_records

Placed = tuple[str, Any]

_SPACE = re.compile(r"\s*")
_ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, UnicodeError)


def records_in_memory(source: Any) -> Iterator[Placed]:
    if is_frame(source):
        names, rows = frame_cells(source)
        source = (dict(zip(names, row, strict=True)) for row in rows)
    elif isinstance(source, Mapping | bytes) or hasattr(source, "read"):
        raise ValueError(
            f"source must be a path or a list of records, not {type(source).__name__}. For one "
            "record, pass [record]; for a dataset with splits, pass one, such as dataset['train']."
        )
    elif not isinstance(source, Iterable):
        raise ValueError(f"source must be a path or a list of records, not {brief(source)}.")
    return _numbered("", source)


def records_in_file(path: FilePath, encoding: str, bad: BadRecords) -> Iterator[Placed]:
    suffix = unpacked_name(path).suffix
    if suffix == ".spacy":
        yield from _numbered(f"{os.fspath(path)}, ", doc_bin_records(path))
        return
    if suffix == ".zip":
        for name, data in _unzip(path):
            yield from _records_in_text(name, decode(name, data, encoding), bad)
        return
    if bad.skips and suffix in (".jsonl", ".ndjson"):
        text = "\n".join(read_blocks(path, encoding, bad, by_line=True))
    else:
        text = read_text(path, encoding).removeprefix(BYTE_ORDER_MARK)
    if is_pubtator(text):
        yield from pubtator_records(os.fspath(path), text, bad)
    elif suffix in (".csv", ".tsv") and text.lstrip()[:1] not in "[{":
        yield from _records_in_table(file_table(path, encoding, None, True, _is_header), bad)
    else:
        yield from _records_in_text(os.fspath(path), text, bad)


def _is_header(cells: list[str]) -> bool:
    return len(cells) > 1 and bool(matching_columns(cells, "word", "auto"))


def _records_in_table(table: Table, bad: BadRecords) -> Iterator[Placed]:
    filled = (row for row in table.rows if any(row[1]))
    for number, cells in bad.good(partial(fitted, table), filled):
        values = map(_parsed_cell, cells)
        yield str(table.place(number)), dict(zip(table.header, values, strict=True))


def _parsed_cell(cell: Any) -> Any:
    """Give the list that a cell spells, as pandas or a labelling tool writes it."""
    if (members := listed(cell)) is not None:
        return members
    if isinstance(cell, str) and re.match(r"\[\s*[\[({]|\{.entities", cell):
        for parse in json.loads, ast.literal_eval:
            with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                return parse(cell)
    return cell


def _numbered(prefix: str, records: Iterable[Any]) -> Iterator[Placed]:
    return ((f"{prefix}record {index}", record) for index, record in enumerate(records))


def _unzip(path: FilePath) -> list[tuple[str, bytes]]:
    with open(path, "rb") as stream:
        try:
            archive = zipfile.ZipFile(stream)
            members = sorted(filter(_is_export, archive.infolist()), key=lambda m: m.filename)
            check_expansion(path, os.stat(path).st_size, sum(m.file_size for m in members))
            files = [
                (f"{os.fspath(path)}, {brief(m.filename)}", _unpack(archive, m)) for m in members
            ]
        except _ZIP_ERRORS as error:
            raise ValueError(
                f"{os.fspath(path)} cannot be read as a zip archive ({str(error)[:80]}). "
                "Copy it again, or unpack it first."
            ) from None
    if not files:
        raise ValueError(f"{os.fspath(path)} holds no .jsonl or .json file. Unpack it first.")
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


def _records_in_text(name: str, text: str, bad: BadRecords) -> Iterator[Placed]:
    text = text.removeprefix(BYTE_ORDER_MARK)
    try:
        values = list(_json_values(name, text))
    except json.JSONDecodeError as error:
        try:
            values = _python_values(name, text, error)
        except InputError:
            if not _is_json_lines(text):
                raise
            values = _json_lines(name, text, bad)
    for line, value in values:
        value = _inner_records(value)
        # A list is the records, unless it is one (text, spans) pair.
        if isinstance(value, list | tuple) and not (value and isinstance(value[0], str)):
            place = f"{name}, " if len(values) == 1 else f"{name}, line {line}, "
            yield from _numbered(place, value)
        else:
            yield f"{name}, line {line}", value


def _inner_records(value: Any, depth: int = 2) -> Any:
    """Give the one list of records in a dict that wraps them, and any other value as it is."""
    if not isinstance(value, dict) or value.keys() & {"text", "content", "tokens", "id"}:
        return value
    if isinstance(value.get("data"), str | dict):
        return value
    inner = (_inner_records(one, depth - 1) if depth else one for one in value.values())
    lists = [one for one in inner if isinstance(one, list) and any(map(_is_record, one[:100]))]
    # NER Annotator writes null for a text that was skipped.
    return [record for record in lists[0] if record is not None] if len(lists) == 1 else value


def _is_record(value: Any) -> bool:
    if isinstance(value, list):
        return len(value) == 2 and isinstance(value[0], str) and isinstance(value[1], dict)
    return (
        isinstance(value, dict) and bool(value.keys() & {"text", "tokens"}) and "start" not in value
    )


def _is_json_lines(text: str) -> bool:
    lines = list(filter(None, map(str.strip, text.split("\n", 20)[:20])))
    return len(lines) > 1 and 2 * sum(line[0] == "{" and line[-1] == "}" for line in lines) >= len(
        lines
    )


def _json_lines(name: str, text: str, bad: BadRecords) -> list[tuple[int, Any]]:
    def parsed(numbered: tuple[int, str]) -> tuple[int, Any]:
        number, line = numbered
        try:
            return number, json.loads(line)
        except (ValueError, RecursionError) as error:
            problem = f"this is neither JSON nor a Python literal ({str(error)[:80]})."
            raise line_error(name, number, problem, "Mend it or export it again.") from None

    return bad.good(parsed, (pair for pair in enumerate(text.split("\n"), 1) if pair[1].strip()))


def _json_values(name: str, text: str) -> Iterator[tuple[int, Any]]:
    """Give each JSON value of a text with its first line: one array, or a record a line."""
    decoder = json.JSONDecoder()
    line, previous, start = 1, 0, _skip_space(text, 0)
    while start < len(text):
        line, previous = line + text.count("\n", previous, start), start
        try:
            value, end = decoder.raw_decode(text, start)
        except json.JSONDecodeError:
            raise
        except (ValueError, RecursionError):
            raise line_error(
                name,
                line,
                "the JSON that starts here is nested too deeply, or has a number with thousands "
                "of digits. Export it again.",
            ) from None
        yield line, value
        start = _skip_space(text, end)


def _skip_space(text: str, start: int) -> int:
    match = _SPACE.match(text, start)
    return match.end() if match else start


def _python_values(name: str, text: str, as_json: json.JSONDecodeError) -> list[tuple[int, Any]]:
    """Read literals, bare or as ``TRAIN_DATA = [...]``. Nothing is run."""
    line, column, problem = as_json.lineno, as_json.colno, as_json.msg
    values = []
    # Python would read JSON's escaped pair of surrogates as two characters.
    if "\\ud8" not in text.lower():
        try:
            for statement in ast.parse(text).body:
                if not isinstance(statement, ast.Expr | ast.Assign):
                    raise ValueError
                values.append((statement.lineno, ast.literal_eval(statement.value)))
        except SyntaxError as error:
            # The parser that came further is the one that the file was meant for.
            if (error.lineno or 0) > line and text[as_json.pos : as_json.pos + 1] in "('#":
                line, column, problem = error.lineno or 0, error.offset or 0, error.msg
        except (ValueError, TypeError, OverflowError, RecursionError, MemoryError):
            pass
        else:
            return values
    raise line_error(
        name,
        line,
        f"this is neither JSON nor a Python literal ({problem[:80]}: column {column}). Mend it or "
        "export it again. A brat text needs its .ann file beside it; read_conll and read_csv "
        "read files of one token a row.",
    )
