"""JSON Lines, written again with only the changed values replaced."""

import json
import math
import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from ..._utils.messages import line_error
from ...exceptions import Argument, InputError
from .lines import Line, LineLayout
from .record import Origin, Record, unique_names

_BETWEEN_VALUES = re.compile(r"[ \t\r\n:,]*")


class _NonFinite(float):
    """A number that no float holds, such as 1e400, with its spelling."""

    written: str


def _number(written: str) -> float:
    if math.isfinite(number := float(written)):
        return number
    number = _NonFinite(number)
    number.written = written
    return number


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(fields := dict(pairs)) == len(pairs):
        return fields
    keys, values = zip(*pairs, strict=True)
    return dict(zip(unique_names(keys), values, strict=True))


def _plain(value: Any) -> object:
    """Convert what NumPy, pandas and Parquet give and JSON lacks."""
    return value.tolist() if hasattr(value, "tolist") else str(value)


_DECODER = json.JSONDecoder(object_pairs_hook=_object, parse_float=_number, parse_constant=_number)
_ENCODERS = [
    json.JSONEncoder(ensure_ascii=is_ascii, allow_nan=False, default=_plain)
    for is_ascii in (False, True)
]


def as_object(line: str) -> dict[str, Any] | None:
    """Parse a line that is one JSON object. Give None for any other."""
    try:
        fields = _DECODER.decode(line)
    except (ValueError, RecursionError):
        return None
    return fields if isinstance(fields, dict) else None


def to_json(value: Any, is_ascii: bool = False) -> str:
    """Write any value as JSON. A NaN or an infinity is null, unless it was read from JSON."""
    try:
        return _ENCODERS[is_ascii].encode(value)
    except ValueError:
        if isinstance(value, Mapping):
            members = (_member(key, item, is_ascii) for key, item in value.items())
            return "{" + ", ".join(members) + "}"
        if hasattr(value, "__len__"):
            return "[" + ", ".join(to_json(item, is_ascii) for item in value) + "]"
        return getattr(value, "written", "null")


def _member(key: object, value: object, is_ascii: bool) -> str:
    return f"{to_json(str(key), is_ascii)}: {to_json(value, is_ascii)}"


class _Piece(NamedTuple):
    """A key or a value as it is written, and the punctuation and spaces before it."""

    gap: str
    written: str


def _pieces(container: str) -> Iterator[_Piece]:
    """Give the items of a valid JSON array, or the keys and values of an object in turn."""
    end = 1
    while (gap := _BETWEEN_VALUES.match(container, end)) and gap.end() < len(container) - 1:
        end = _DECODER.raw_decode(container, gap.end())[1]
        yield _Piece(gap[0], container[gap.end() : end])


def _patched(written: str, old: Any, new: Any) -> str:
    """Write ``new`` in the place of ``old``, keeping the spelling of all that they share."""
    if isinstance(new, type(old)) and new == old:
        return written
    is_ascii = written.isascii() and "\\u" in written
    if isinstance(old, dict) and isinstance(new, Mapping):
        pieces = list(_pieces(written))
        keys, values = (dict(zip(old, pieces[first::2], strict=True)) for first in (0, 1))
        parts: list[str] = []
        for name, value in new.items():
            gap = ", " if parts else ""
            if name not in old:
                parts.append(gap + _member(name, value, is_ascii))
                continue
            if ("," in keys[name].gap) == bool(parts):
                gap = keys[name].gap
            patched = _patched(values[name].written, old[name], value)
            parts.append(gap + keys[name].written + values[name].gap + patched)
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        items = zip(_pieces(written), old, new, strict=True)
        parts = [piece.gap + _patched(piece.written, *values) for piece, *values in items]
    else:
        return to_json(new, is_ascii)
    return written[0] + "".join(parts) + written[len(written[:-1].rstrip()) :]


class JsonLayout(LineLayout):
    """A JSON object on each line."""

    format = "jsonl"

    def read(self, line: Line) -> Record | None:
        record, key = super().read(line), self.text_key
        if record is not None and key is not None and not isinstance(record.get(key), str):
            raise InputError(
                f"its field {key!r} is missing or no text; it has {list(record)[:20]}.",
                *("Name the text's field with ", Argument("text_key"), "."),
                where=record.place,
            )
        return record

    def rewritten(self, record: Record, origin: Origin) -> str:
        before, written, after = origin.written.partition(origin.written.strip())
        try:
            return before + _patched(written, _DECODER.decode(written), record) + after
        except RecursionError:
            raise InputError("it is nested too deeply to write.", where=record.place) from None

    def _fields(self, line: Line) -> dict[str, Any]:
        if (fields := as_object(line.text)) is None:
            raise line_error(
                self.source,
                line.number,
                "it is no JSON object, and JSON Lines has a whole one on each line.",
                *("Mend it, or for plain text give ", Argument("format", "lines"), "."),
            )
        return fields
