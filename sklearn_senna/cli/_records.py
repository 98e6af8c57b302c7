"""A record's text and fields."""

from typing import NamedTuple

from .._utils.types import Json
from ..io import Record


class Text(NamedTuple):
    text: str
    fields: Json | None = None


def texts_of(records: list[Record]) -> list[Text]:
    return [Text(r.text, None if r.format in ("lines", "paragraphs") else r) for r in records]
