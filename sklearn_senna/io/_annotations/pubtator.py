"""PubTator's format: a title, an abstract, and a line for each span."""

import re

from ..._utils.messages import brief, line_error
from .._report import Report
from .documents import Record

_TEXT_LINE = re.compile(r"(?P<id>\w+)\|(?P<part>[ta])\|(?P<text>.*)")


def is_pubtator(text: str) -> bool:
    return re.match(r"\s*\w+\|t\|", text) is not None


def pubtator_records(name: str, text: str, report: Report) -> list[Record]:
    """Give a record for each article. One character parts the title from the abstract."""
    article = None
    records: list[Record] = []
    for number, line in enumerate(text.split("\n"), 1):
        cells, match = line.split("\t"), _TEXT_LINE.fullmatch(line)
        if match and match["id"] == article and match["part"] == "a":
            records[-1].fields["text"] += "\n" + match["text"]
        elif match:
            article = match["id"]
            records.append(Record(f"{name}, line {number}", {"text": match["text"], "spans": []}))
        elif cells[0] == article and len(cells) >= 5 and cells[1].isdecimal():
            span = dict(zip(("start", "end", "text", "label"), cells[1:], strict=False))
            records[-1].fields["spans"].append(span)
        elif line.strip() and not (cells[0] == article and len(cells) >= 4):  # those are relations
            problem = f"{brief(line)} is no title, abstract, span or relation."
            report.add(line_error(name, number, problem))
            if article is not None:
                records.pop()
            article = None
    return records
