"""JSON Lines, written again with only the changed values replaced."""

import json
import math
import re
from collections.abc import Iterator, Mapping
from itertools import chain
from typing import Any

from ..._utils.messages import line_error
from ...exceptions import Argument, InputError
from .lines import Line, LineLayout
from .record import Origin, Record, unique_names

# In valid JSON: a key, or a value that is no container.
_SCALAR = re.compile(r'"(?:[^"\\]++|\\.)*+"|[^\s"{}\[\]:,]+')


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


def _scalar_pairs(old: Any, new: Any) -> Iterator[tuple[Any, Any]]:
    """Give each key and scalar of ``old``, in order, with what stands in its place in ``new``.

    A ``ValueError`` says that the two differ in shape.
    """
    if isinstance(old, dict) and isinstance(new, Mapping):
        old, new = (list(chain.from_iterable(side.items())) for side in (old, new))
    if not isinstance(old, dict | list):
        yield old, new
    elif isinstance(old, list) and isinstance(new, list):
        for pair in zip(old, new, strict=True):
            yield from _scalar_pairs(*pair)
    else:
        raise ValueError


def _patched(written: str, record: Record) -> str:
    """Write a record over its line, keeping the spelling of all that they share."""
    old, is_ascii = _DECODER.decode(written), written.isascii() and "\\u" in written
    members = list(record.items())
    try:
        pairs = iter(list(_scalar_pairs(old, dict(members[: len(old)]))))
    except ValueError:
        return to_json(record, is_ascii)

    def replacement(match: re.Match[str]) -> str:
        before, after = next(pairs)
        is_same = isinstance(after, type(before)) and after == before
        return match[0] if is_same else to_json(after, is_ascii)

    body, _, padding = _SCALAR.sub(replacement, written).rpartition("}")
    added = [_member(*member, is_ascii) for member in members[len(old) :]]
    return (", ".join([body, *added]) if old else body + ", ".join(added)) + "}" + padding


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
        try:
            return _patched(origin.written, record)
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
