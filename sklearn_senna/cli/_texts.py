"""Read raw texts from a file or a pipe, giving each as soon as it has come."""

import codecs
import io
import json
import sys
from collections.abc import Callable, Iterator
from contextlib import nullcontext
from itertools import chain
from typing import Any, NamedTuple

from .._messages import line_error
from .._types import Json
from ..io._text import BYTE_ORDER_MARK, decoding_error, open_bytes

_READ_BYTES = 2**15
LONGEST_TEXT = 10_000_000


class Text(NamedTuple):
    source: str
    line: int
    text: str
    fields: Json | None = None  # of a JSON record

    def error(self, problem: str) -> ValueError:
        return line_error(self.source, self.line, problem)


def _lines(path: str, encoding: str, advance: Callable[[int], None]) -> Iterator[Text | None]:
    """Give None wherever the next line may be long in coming."""
    source = "standard input" if path == "-" else path
    decoder = io.IncrementalNewlineDecoder(codecs.getincrementaldecoder(encoding)(), True)
    rest, number, data = "", 1, b"?"
    with nullcontext[Any](sys.stdin.buffer) if path == "-" else open_bytes(path) as stream:
        while data:
            advance(len(data := stream.read1(_READ_BYTES)))
            try:
                text = decoder.decode(data) if data else decoder.decode(b"", final=True) + "\n"
            except UnicodeError as error:
                raise decoding_error(source, encoding, number - 1, error) from None
            *lines, rest = (rest + text).split("\n")
            for line in lines:
                yield Text(
                    source, number, line if number > 1 else line.removeprefix(BYTE_ORDER_MARK)
                )
                number += 1
            _refuse_long(Text(source, number, rest), len(rest))
            yield None


def _refuse_long(text: Text, n_characters: int) -> None:
    if n_characters > LONGEST_TEXT:
        raise text.error(f"a text has over {LONGEST_TEXT:,} characters, the limit. Break it up.")


def _paragraphs(lines: Iterator[Text | None]) -> Iterator[Text | None]:
    waiting: list[Text] = []
    n_characters = 0
    for line in chain(lines, [Text("", 0, ""), None]):
        if line is None:
            yield None
        elif line.text.strip():
            waiting.append(line)
            _refuse_long(waiting[0], n_characters := n_characters + len(line.text))
        elif waiting:
            yield waiting[0]._replace(text="\n".join(part.text for part in waiting))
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
            "it is no JSON object, and JSON Lines has a whole one on each line. Mend it, or for "
            "plain text give --input-format lines."
        )
    if not isinstance(fields.get(text_key), str):
        raise line.error(
            f"its field {text_key!r} is missing or no text; it has {list(fields)[:20]}. Name the "
            "text's field with --text-key."
        )
    return line._replace(text=fields[text_key], fields=fields)


def read_batches(
    path: str, kind: str | None, encoding: str, text_key: str, advance: Callable[[int], None]
) -> Iterator[list[Text]]:
    """Blank lines are no texts. Those before a bad JSON record come out before its error."""
    lines = _lines(path, encoding, advance)
    batch: list[Text] = []
    if path.lower().removesuffix(".gz").endswith((".jsonl", ".ndjson", ".json")):
        kind = kind or "jsonl"
    for line in _paragraphs(lines) if kind == "paragraphs" else lines:
        if line is None and batch:
            yield batch
            batch = []
        elif line is not None and line.text.strip():
            kind = kind or ("lines" if _as_object(line.text) is None else "jsonl")
            try:
                batch.append(_record(line, text_key) if kind == "jsonl" else line)
            except ValueError:
                yield batch
                raise
