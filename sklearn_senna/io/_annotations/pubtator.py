"""PubTator's format: a title, an abstract, and a line for each span."""

import re
from collections.abc import Iterator

from ..._utils.messages import brief, line_error
from ..._utils.types import State
from .._bad_records import BadRecords

_TEXT_LINE = re.compile(r"(?P<id>\w+)\|[ta]\|(?P<text>.*)")
_START = re.compile(r"\s*\w+\|t\|")


def is_pubtator(text: str) -> bool:
    return _START.match(text) is not None


def pubtator_records(name: str, text: str, bad: BadRecords) -> Iterator[tuple[str, State]]:
    """Offsets count through the title, one character, and the abstract."""
    records: dict[str, tuple[str, State]] = {}
    for number, line in enumerate(re.split("\r?\n", text), 1):
        cells = line.split("\t")
        if match := _TEXT_LINE.fullmatch(line):
            if match["id"] in records and "|a|" in line[: match.start("text")]:
                records[match["id"]][1]["text"] += "\n" + match["text"]
            else:  # a repeated title opens its text anew
                yield from records.values()
                records = {
                    match["id"]: (f"{name}, line {number}", {"text": match["text"], "spans": []})
                }
        elif cells[0] in records and len(cells) >= 5 and cells[1].isdecimal():
            span = dict(zip(("start", "end", "text", "label"), cells[1:], strict=False))
            records[cells[0]][1]["spans"].append(span)
        elif line.strip() and not (cells[0] in records and len(cells) >= 4):  # those are relations
            bad.add(
                line_error(name, number, f"{brief(line)} is no title, abstract, span or relation.")
            )
            records = {}
    yield from records.values()
