"""The lines of a file or a pipe, given as soon as they have come, and plain text as records."""

import codecs
import io
import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from ..._utils.messages import line_error
from ..._utils.progress import Advance
from ..._utils.text_files import BYTE_ORDER_MARK, NAME_ENCODING, UNDECODED, Bytes, decoding_error
from ...exceptions import InputError
from .record import Layout, Origin, Record

LONGEST_TEXT = 10_000_000
_READ_BYTES = 2**17
_MOST_HELD = 20  # lines
_LINE_END = re.compile(r"(\r\n?|\n)")
_LIKE_UTF16 = re.compile("\0.\0")


class Line(NamedTuple):
    number: int
    text: str
    ending: str


def _cut_outside_numbers(lines: list[Line]) -> tuple[list[Line], list[Line]]:
    """Part the last few lines that end in a digit from those before them."""
    cut = len(lines)
    while cut > max(len(lines) - _MOST_HELD, 0) and lines[cut - 1].text.rstrip()[-1:].isdigit():
        cut -= 1
    return lines[:cut], lines[cut:]


class Lines:
    """A stream's lines, in one batch for each read, so that none waits for a slow pipe.

    Bad bytes are let through as lone surrogates, and an overlong line is cut just past the limit,
    so that ``check`` can refuse each in its turn.
    """

    def __init__(self, stream: Bytes, source: str, encoding: str, advance: Advance) -> None:
        self.source = source
        self.byte_order_mark = ""
        self._encoding = encoding
        self._unread = self._read(stream, advance)
        self._seen: list[Line] = []

    def ahead(self) -> Iterator[Line]:
        """Give the lines that are not blank, without using them up."""
        index = 0
        while True:
            while index == len(self._seen):
                if (batch := next(self._unread, None)) is None:
                    return
                self._seen += batch
            line, index = self._seen[index], index + 1
            if line.text.strip() or len(line.text) > LONGEST_TEXT:
                yield line

    def batches(self) -> Iterator[list[Line]]:
        """Give all the lines, from the first."""
        yield self._seen
        yield from self._unread

    def check(self, text: str, number: int) -> None:
        """Refuse a text that is too long or wrongly decoded. It starts on line ``number``."""
        if len(text) > LONGEST_TEXT:
            problem = f"a text has over {LONGEST_TEXT:,} characters, the limit. Break it up."
            raise line_error(self.source, number, problem)
        if not text.isascii() and (undecoded := UNDECODED.search(text)):
            problem = f"byte {ord(undecoded[0]) & 0xFF:#04x} is not valid {self._encoding}."
            number += text.count("\n", 0, undecoded.start())
            raise line_error(self.source, number, problem, *NAME_ENCODING)
        if "\0" in text and _LIKE_UTF16.search(text):
            problem = "it holds NUL characters, as UTF-16 does."
            raise line_error(self.source, number, problem, *NAME_ENCODING)

    def _read(self, stream: Bytes, advance: Advance) -> Iterator[list[Line]]:
        to_text = codecs.getincrementaldecoder(self._encoding)("surrogateescape")
        decoder = io.IncrementalNewlineDecoder(to_text, translate=False)  # which keeps CRLF whole
        unfinished, number, data = "", 1, b"?"
        held: list[Line] = []
        while data:
            data = stream.read1(_READ_BYTES)
            advance(len(data))
            try:
                text = decoder.decode(data, final=not data)
            except UnicodeError as error:
                raise decoding_error(self.source, self._encoding, number - 1, error) from None
            if number == 1 and not unfinished and text.startswith(BYTE_ORDER_MARK):
                self.byte_order_mark, text = BYTE_ORDER_MARK, text[1:]
            parts = _LINE_END.split(text)
            texts, endings = parts[::2], parts[1::2]
            last = texts.pop() if data else ""
            batch, held = held, []
            for text, ending in zip(texts, [*endings, ""], strict=False):
                if len(unfinished) <= LONGEST_TEXT:  # or it has been given already
                    batch.append(Line(number, unfinished + text, ending))
                unfinished, number = "", number + 1
            if len(unfinished) <= LONGEST_TEXT:
                unfinished += last
                if len(unfinished) > LONGEST_TEXT:
                    batch.append(Line(number, unfinished, ""))
            # After a full read more is coming, so a wrapped number can stay in one batch.
            if len(data) == _READ_BYTES:
                batch, held = _cut_outside_numbers(batch)
            yield batch


class LineLayout(Layout):
    """Plain text with a record on each line, and the base of the other formats made of lines.

    ``units`` groups lines into units, each one record's source, and ``read`` parses a unit.
    """

    format = "lines"

    def __init__(self, lines: Lines, text_key: str | None) -> None:
        super().__init__(lines.source, text_key)
        self.byte_order_mark = lines.byte_order_mark
        self._check = lines.check

    def units(self, batches: Iterable[list[Line]]) -> Iterable[list[Line]]:
        """Join the lines that belong to one record."""
        return batches

    def read(self, line: Line) -> Record | None:
        """Give a unit's record, or None if it is blank."""
        self._check(line.text, line.number)
        if not line.text or line.text.isspace():
            self.blank_lines.append(line.text + line.ending)
            return None
        return self.record(self._fields(line), line.number, line.text, line.ending)

    def opening(self, names: Iterable[str], edit: Callable[[str], str]) -> str:
        """Give any title and header, rewritten by ``edit``, for records with these fields."""
        return ""

    def rewritten(self, record: Record, origin: Origin) -> str:
        """Give a record as this file would have it, without its line end."""
        if list(record) != ["text"]:
            problem = f"plain text holds only the field 'text', and this has {list(record)}."
            raise InputError(problem, "Write JSON Lines.", where=record.place)
        return record["text"]

    def _fields(self, line: Line) -> dict[str, str]:
        return {"text": line.text}


class ParagraphLayout(LineLayout):
    """Plain text with blank lines between its records."""

    format = "paragraphs"

    def units(self, batches: Iterable[list[Line]]) -> Iterator[list[Line]]:
        waiting: list[Line] = []
        n_characters = 0  # past the limit, the paragraph has been given already, to be refused
        for batch in batches:
            units = []
            for line in batch:
                if not line.text.strip():  # if overlong, it is refused as a unit of its own
                    units += [_joined(waiting), line] if waiting else [line]
                    waiting, n_characters = [], 0
                elif n_characters <= LONGEST_TEXT:
                    waiting.append(line)
                    n_characters += len(line.text)
                    if n_characters > LONGEST_TEXT:
                        units.append(_joined(waiting))
                        waiting = []
            yield units
        if waiting:
            yield [_joined(waiting)]

    def rewritten(self, record: Record, origin: Origin) -> str:
        endings = iter(_LINE_END.findall(origin.written))
        return re.sub("\n", lambda _: next(endings, "\n"), super().rewritten(record, origin))

    def _fields(self, line: Line) -> dict[str, str]:
        return {"text": _LINE_END.sub("\n", line.text)}


def _joined(lines: list[Line]) -> Line:
    text = "".join(line.text + line.ending for line in lines[:-1]) + lines[-1].text
    return Line(lines[0].number, text, lines[-1].ending)
