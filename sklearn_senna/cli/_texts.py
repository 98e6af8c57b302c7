"""Read raw texts from a file or a pipe, giving each as soon as it has come."""

import codecs
import io
import json
import sys
from collections.abc import Iterator
from contextlib import nullcontext
from itertools import chain
from typing import Any, NamedTuple

from .._messages import line_error
from .._progress import Advance
from .._types import Json
from ..exceptions import Argument, InputError
from ..io._bad_records import BadRecords
from ..io._text import (
    BYTE_ORDER_MARK,
    NAME_ENCODING,
    UNDECODED,
    decoding_error,
    open_bytes,
    unpacked_name,
)

_READ_BYTES = 2**15
LONGEST_TEXT = 10_000_000


class Text(NamedTuple):
    source: str
    line: int
    text: str
    fields: Json | None = None  # of a JSON record

    def error(self, problem: str, *advice: str | Argument) -> InputError:
        return line_error(self.source, self.line, problem, *advice)


def _lines(path: str, encoding: str, advance: Advance) -> Iterator[Text | None]:
    """Give None wherever the next line may be long in coming.

    Bad bytes are let through as lone surrogates, and an overlong line is cut just past the limit,
    so that each is refused in its turn.
    """
    source = "standard input" if path == "-" else path
    to_text = codecs.getincrementaldecoder(encoding)("surrogateescape")
    decoder = io.IncrementalNewlineDecoder(to_text, translate=True)
    rest, number, data = "", 1, b"?"
    with nullcontext[Any](sys.stdin.buffer) if path == "-" else open_bytes(path) as stream:
        while data:
            advance(len(data := stream.read1(_READ_BYTES)))
            try:
                text = decoder.decode(data) if data else decoder.decode(b"", final=True) + "\n"
            except UnicodeError as error:
                raise decoding_error(source, encoding, number - 1, error) from None
            *lines, last = text.split("\n")
            for line in lines:
                whole = (rest + line).removeprefix(BYTE_ORDER_MARK if number == 1 else "")
                if len(rest) <= LONGEST_TEXT:  # or it has been given already
                    yield Text(source, number, whole)
                rest, number = "", number + 1
            if len(rest) <= LONGEST_TEXT and len(rest := rest + last) > LONGEST_TEXT:
                yield Text(source, number, rest)
            yield None


def _check(line: Text, encoding: str) -> None:
    if len(line.text) > LONGEST_TEXT:
        raise line.error(f"a text has over {LONGEST_TEXT:,} characters, the limit. Break it up.")
    if not line.text.isascii() and (undecoded := UNDECODED.search(line.text)):
        problem = f"byte {ord(undecoded[0]) & 0xFF:#04x} is not valid {encoding}."
        number = line.line + line.text.count("\n", 0, undecoded.start())
        raise line_error(line.source, number, problem, *NAME_ENCODING)


def _joined(lines: list[Text]) -> Text:
    return lines[0]._replace(text="\n".join(line.text for line in lines))


def _paragraphs(lines: Iterator[Text | None]) -> Iterator[Text | None]:
    waiting: list[Text] = []
    n_characters = 0
    for line in chain(lines, [Text("", 0, ""), None]):
        if line is None:
            yield None
        elif line.text.strip():
            if n_characters <= LONGEST_TEXT:
                waiting.append(line)
                n_characters += len(line.text)
                if n_characters > LONGEST_TEXT:  # to be refused at once
                    yield _joined(waiting)
        elif waiting:
            if n_characters <= LONGEST_TEXT:
                yield _joined(waiting)
            waiting, n_characters = [], 0


def _as_object(line: str) -> Json | None:
    try:
        fields = json.loads(line)
    except (ValueError, RecursionError):
        return None
    return fields if isinstance(fields, dict) else None


def _record(line: Text, text_key: str) -> Text:
    if (fields := _as_object(line.text)) is None:
        raise line.error(
            "it is no JSON object, and JSON Lines has a whole one on each line.",
            *("Mend it, or for plain text give ", Argument("text_format", "lines"), "."),
        )
    if not isinstance(fields.get(text_key), str):
        raise line.error(
            f"its field {text_key!r} is missing or no text; it has {list(fields)[:20]}.",
            *("Name the text's field with ", Argument("text_field"), "."),
        )
    return line._replace(text=fields[text_key], fields=fields)


def read_batches(
    path: str, kind: str | None, encoding: str, text_key: str, advance: Advance, bad: BadRecords
) -> Iterator[list[Text]]:
    """Blank lines are no texts. Those before a bad record come out before its error."""
    lines = _lines(path, encoding, advance)
    batch: list[Text] = []
    if unpacked_name(path).suffix in (".jsonl", ".ndjson", ".json"):
        kind = kind or "jsonl"
    for line in _paragraphs(lines) if kind == "paragraphs" else lines:
        if line is None and batch:
            yield batch
            batch = []
        elif line is not None and line.text.strip():
            kind = kind or ("lines" if _as_object(line.text) is None else "jsonl")
            try:
                _check(line, encoding)
                batch.append(_record(line, text_key) if kind == "jsonl" else line)
            except InputError as error:
                yield batch
                batch = []
                bad.add(error)
