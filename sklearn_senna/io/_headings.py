"""Find a table's columns by their headings."""

import re
from collections.abc import Sequence

from .._utils.messages import brief, file_error
from ..exceptions import Argument
from ._rows import checked_position

_ID = "(id|idx|index|no|nr|num|number)"
_TEXT_NAMES = """text sentence content body message review document question tweet comment utterance
    description title data"""
_LABEL_NAMES = """label labels class category categories target cats accept tags tag intent
    sentiment topic topics y"""
# Usual headings by what a column holds. A later pattern counts only if the earlier find none.
_USUAL: dict[str, Sequence[str]] = {
    "word": ("words?|tokens?|form", "text", "sentence|utterance"),
    "tag": (
        "(ner?|bio|iob2?|entity)?(tag|label)s?|ner?|bio|iob2?|entity",
        "(ner|bio|iob2?|entity|slot|word|token).*(tag|label)s?|slots?|entities",
        "chunk(tags?)?",
        "u?pos(tags?)?",
    ),
    "sentence": (f"sent(ence)?{_ID}", "sent(ence)?"),
    "document": (f"doc(ument)?{_ID}", "doc(ument)?"),
    # Those of texts with classes.
    "text": _TEXT_NAMES.split(),
    "label": _LABEL_NAMES.split(),
}
_PUNCTUATION = re.compile(r"[\W_]+")


def _plain(heading: str) -> str:
    return _PUNCTUATION.sub("", heading.replace("#", "no")).casefold()


def matching_columns(header: Sequence[str], role: str, name: str) -> list[int]:
    """Give the columns called ``name``, or for ``"auto"`` those with a usual heading."""
    plain = list(enumerate(map(_plain, header)))
    if name != "auto" or role not in _USUAL:
        exact = [index for index, heading in enumerate(header) if heading == name]
        return exact or [index for index, heading in plain if heading == _plain(name) != ""]
    for pattern in _USUAL[role]:
        if found := [index for index, heading in plain if re.fullmatch(pattern, heading)]:
            return found
    return []


def find_column(source: str, header: Sequence[str], role: str, column: str | int) -> int | None:
    """Give the position that an argument asks for; None if ``"auto"`` finds nothing."""
    if not isinstance(column, str):
        return checked_position(source, len(header), role, column)
    found = matching_columns(header, role, column)
    if len(found) > 1:
        raise file_error(
            source,
            f"{role} could be any of the columns {brief([header[index] for index in found])}.",
            *("Choose one by its heading or position, as in ", Argument(role, found[0]), "."),
        )
    if not found and (column != "auto" or role not in _USUAL):
        raise ValueError(f"{source}: {role} is {column!r}, but the columns are {brief(header)}.")
    return found[0] if found else None
