"""A record: a dict of fields that keeps its source, so that it can be written back as it was."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from ..._utils.messages import brief
from ..._utils.types import Json
from ...exceptions import Place


class Layout:
    """What the records of one file share. Each format has a subclass, which reads and writes it."""

    format = ""

    def __init__(self, source: str, text_key: str | None) -> None:
        self.source = source
        self.text_key = text_key
        self.byte_order_mark = ""
        self.headings: dict[str, str] = {}  # in a table, each field's unique name to its heading
        # Blank lines wait here for the next record. Those that are left close the file.
        self.blank_lines: list[str] = []

    def record(self, fields: Json, line: int, written: Any, ending: str = "") -> "Record":
        """Make the file's next record."""
        record = Record(fields)
        record.origin = Origin(self, line, "".join(self.blank_lines), written, ending)
        self.blank_lines.clear()
        return record


class Origin(NamedTuple):
    """Where a record stood, and how it was written."""

    layout: Layout
    line: int  # or in Parquet, its row
    blank_lines: str  # before it
    written: Any  # a line's text, a CsvRow, or a batch of Parquet rows and an index into it
    ending: str


class Record(dict[str, Any]):
    """A dict of one record's fields, which also knows how its file had them.

    :func:`write_records` writes whatever was not changed as it stood there. Change a record in
    place, with ``record | {...}`` or with :meth:`replaced`; ``dict(record)`` forgets the file.

    Examples
    --------
    >>> Record(text="Orla left") | {"checked": True}
    {'text': 'Orla left', 'checked': True}
    """

    origin: Origin | None = None

    @property
    def format(self) -> str | None:
        """The format of its file."""
        return self.origin and self.origin.layout.format

    @property
    def text_key(self) -> str:
        """The name of the text's field, as the file spells it. By default ``"text"``."""
        return (self.origin and self.origin.layout.text_key) or "text"

    @property
    def text(self) -> str:
        """The text. Parquet's null gives ``""``."""
        return self[self.text_key] or ""

    @property
    def place(self) -> Place:
        """Its file, its line or row, and its id."""
        name = f"id {brief(self['id'])}" if "id" in self else None
        if self.origin is None:
            return Place(item=name)
        if self.format == "parquet":
            return Place(f"{self.origin.layout.source}, row {self.origin.line}", item=name)
        return Place(self.origin.layout.source, self.origin.line, name)

    def replaced(self, fields: Json) -> "Record":
        """Give a record with these fields, to be written in this one's place."""
        record = Record(fields)
        record.origin = self.origin
        return record

    def copy(self) -> "Record":
        """Give a shallow copy."""
        return self.replaced(self)

    def __or__(self, other: Mapping[str, Any]) -> "Record":  # type: ignore[override]
        return self.replaced({**self, **other})

    def __reduce__(self) -> tuple[type, tuple[Json]]:
        return Record, (dict(self),)  # a pickle must not hold the fields as they were


def unique_names(names: Sequence[str]) -> list[str]:
    """Number repeated names, so that no field hides another: ``a``, ``a.1``, ``a.2``."""
    taken, n_uses = set(names), Counter[str]()
    unique = []
    for name in names:
        numbered = name
        while n_uses[name] and (numbered := f"{name}.{n_uses[name]}") in taken:
            n_uses[name] += 1
        n_uses[name] += 1
        taken.add(numbered)
        unique.append(numbered)
    return unique
