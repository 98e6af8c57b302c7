"""Read raw texts from a file or a pipe, giving each as soon as it has come."""

import codecs
import io
import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import nullcontext
from functools import partial
from itertools import chain
from typing import Any

from .._utils.messages import line_error, placed
from .._utils.progress import Advance
from .._utils.streams import Answer, in_threads
from .._utils.text_files import (
    BYTE_ORDER_MARK,
    NAME_ENCODING,
    UNDECODED,
    decoding_error,
    is_compressed,
    open_bytes,
    unpacked_name,
)
from ..exceptions import Argument, InputError, Place
from ..io._bad_records import BadRecords
from ._records import LONGEST_TEXT, Table, Text, as_object, json_record

_READ_BYTES = 2**17
_LINE_END = re.compile(r"(\r\n?|\n)")
_OPENS_JSON = re.compile(r'\s*(\[\s*)?(\{\s*("|$)|$)')
_OPENS_ARRAY = re.compile(r"\s*\[\s*(\{|$)")
_BY_SUFFIX = {".jsonl": "jsonl", ".ndjson": "jsonl", ".json": "jsonl", ".csv": "csv", ".tsv": "csv"}


def _lines(path: str, encoding: str, advance: Advance) -> Iterator[Text | None]:
    """Give None wherever the next line may be long in coming.

    Bad bytes are let through as lone surrogates, and an overlong line is cut just past the limit,
    so that each is refused in its turn.
    """
    source = "standard input" if path == "-" else path
    to_text = codecs.getincrementaldecoder(encoding)("surrogateescape")
    decoder = io.IncrementalNewlineDecoder(to_text, translate=False)  # which keeps CRLF whole
    rest, number, data = "", 1, b"?"
    with nullcontext[Any](sys.stdin.buffer) if path == "-" else open_bytes(path) as stream:
        while data:
            advance(len(data := stream.read1(_READ_BYTES)))
            try:
                text = decoder.decode(data, final=not data)
            except UnicodeError as error:
                raise decoding_error(source, encoding, number - 1, error) from None
            if "\r" in text:
                parts = _LINE_END.split(text)
                lines, endings = parts[::2], parts[1::2]
            else:
                lines = text.split("\n")
                endings = ["\n"] * (len(lines) - 1)
            last = lines.pop() if data else ""
            for line, ending in zip(lines, [*endings, ""], strict=False):
                whole = rest + line
                mark = BYTE_ORDER_MARK if number == 1 and whole[:1] == BYTE_ORDER_MARK else ""
                if len(rest) <= LONGEST_TEXT:  # or it has been given already
                    yield Text(source, number, whole[len(mark) :], None, mark, ending)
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


def _kind_of(first: Text, text_key: str, is_verbatim: bool) -> str:
    """What is written again must not be taken for plain text, in which escapes hide names."""
    if as_object(first.text) is not None or (is_verbatim and _OPENS_JSON.match(first.text)):
        return "jsonl"
    if is_verbatim and text_key != "text":
        raise first.error(
            f"this is no JSON, so it has no field {text_key!r}.",
            *("For a table, give ", Argument("text_format", "csv"), "."),
        )
    return "lines"


def _joined(lines: list[Text], is_verbatim: bool) -> Text:
    inner = (line.text + (line.after if is_verbatim else "\n") for line in lines[:-1])
    return lines[0]._replace(text="".join(inner) + lines[-1].text, after=lines[-1].after)


def _paragraphs(lines: Iterator[Text | None], is_verbatim: bool) -> Iterator[Text | None]:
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
                    yield _joined(waiting, is_verbatim)
        else:
            if waiting and n_characters <= LONGEST_TEXT:
                yield _joined(waiting, is_verbatim)
            waiting, n_characters = [], 0
            yield line


def read_batches(
    path: str,
    kind: str | None,
    encoding: str,
    text_key: str,
    advance: Advance,
    bad: BadRecords,
    is_verbatim: bool = False,
) -> Iterator[list[Text]]:
    """The texts before a bad record come out before its error.

    Blank lines and a table's header are no texts. With ``is_verbatim`` they are given too, and each
    text knows what stands around it, so that the file can be written again.
    """
    lines = _lines(path, encoding, advance)
    kind = kind or _BY_SUFFIX.get(unpacked_name(path).suffix)
    read: Callable[[Text], Text] | None = None
    if kind == "paragraphs":
        lines = _paragraphs(lines, is_verbatim)
    elif kind == "csv":
        table = Table(text_key, is_verbatim)
        lines, read = table.rows(lines), table.record
    batch: list[Text] = []
    for line in lines:
        if line is None:
            if batch:
                yield batch
            batch = []
        elif line.text.strip():
            if is_verbatim and "\0" in line.text:  # no name would be found, and all be written
                raise line.error("it holds NUL characters, as UTF-16 does.", *NAME_ENCODING)
            kind = kind or _kind_of(line, text_key, is_verbatim)
            if kind == "jsonl" and read is None:
                if _OPENS_ARRAY.match(line.text):
                    raise line.error(
                        "this is a JSON array, and JSON Lines has an object on each line.",
                        "Convert it first, as jq -c '.[]' does.",
                    )
                read = partial(json_record, text_key=text_key, is_verbatim=is_verbatim)
            try:
                _check(line, encoding)
                batch.append(line if read is None else read(line))
            except InputError as error:
                yield batch
                batch = []
                bad.add(error)
        elif is_verbatim:
            batch.append(line)


def total_bytes(paths: list[str]) -> int | None:
    """Give the size of the input, if it can be known. A missing file is refused at once."""
    sizes = [0 if path == "-" else os.path.getsize(path) for path in paths]
    return sum(sizes) if all(sizes) and not any(is_compressed(path) for path in paths) else None


def answers_in_order(
    batches: Iterable[list[Text]],
    answer: Callable[[list[Text]], list[Answer]],
    bad: BadRecords,
    n_jobs: int | None,
) -> Iterator[list[Answer]]:
    """Answer each batch. Where that fails, go one text at a time, and report the bad ones."""

    def work(batch: list[Text]) -> list[list[Answer] | InputError]:
        try:
            return [answer(batch)] if batch else []
        except ValueError as error:
            if len(batch) == 1:
                return [placed(error, Place(batch[0].source, batch[0].line, batch[0].name))]
        return [result for text in batch for result in work([text])]

    for result in chain.from_iterable(in_threads(work, batches, n_jobs)):
        if isinstance(result, InputError):
            bad.add(result)
        else:
            yield result
