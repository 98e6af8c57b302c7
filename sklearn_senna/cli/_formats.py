"""The ways to write a text's analysis."""

import csv
import io
import json
import re
from bisect import bisect_left
from collections.abc import Iterable, Sequence

from rich.cells import cell_len

from .._finding.spans import ScoredSpans
from .._utils.types import Tag
from ..inspection._html import Marked, paragraph
from ..tags import Entity, Span, spans_to_tags
from ._analysis import Analysis, Sentence
from ._json import own_fields
from ._records import Text
from ._terminal import printable

_FORMULA = re.compile(r"[\t\r]|\s*[=+@-]")
_NUMBER = re.compile(r"-\d+(?:\.\d+)?")


def _bare(frames: Iterable[ScoredSpans]) -> list[list[Span]]:
    return [[span for span, _ in frame] for frame in frames]


def _predicate(frame: Sequence[Span]) -> Span:
    return next(span for span in frame if span.label == "V")


def tab_separated(columns: Sequence[Sequence[Tag]]) -> str:
    return "".join("\t".join(map(str, row)) + "\n" for row in zip(*columns, strict=True)) + "\n"


def props_columns(words: Sequence[str], frames: Sequence[Sequence[Span]]) -> list[list[str]]:
    """Give CoNLL-2005's column of predicates, then a column of brackets for each."""
    columns = [["-"] * len(words)]
    for frame in frames:
        first = _predicate(frame).start
        columns[0][first] = words[first] if words[first][0].isalnum() else "_"
        columns.append(cells := ["*"] * len(words))
        for start, end, label in frame:
            cells[start] = f"({label}*"
            cells[end - 1] += ")"
    return columns


def as_conll(sentences: Iterable[Sentence]) -> str:
    blocks = []
    for sentence in sentences:
        roles = (
            [] if sentence.frames is None else props_columns(sentence.words, _bare(sentence.frames))
        )
        blocks.append(tab_separated([sentence.words, *sentence.tags.values(), *roles]))
    return "".join(blocks)


def as_table(sentences: Iterable[Sentence]) -> str:
    lines = []
    for sentence in sentences:
        words = sentence.words
        columns: list[list[Tag]] = [["word", *words]]
        columns += ([name, *tags] for name, tags in sentence.tags.items())
        for frame in _bare(sentence.frames or ()):
            heading = " ".join(words[slice(*_predicate(frame)[:2])])
            columns.append([f"roles:{heading}", *spans_to_tags(frame, len(words))])
        cells = [[printable(str(cell)) for cell in column] for column in columns]
        # One long address should not push every row aside.
        widths = [min(max(map(cell_len, column)), 40) for column in cells]
        for row in zip(*cells, strict=True):
            padded = (c + " " * (width - cell_len(c)) for c, width in zip(row, widths, strict=True))
            lines.append("  ".join(padded).rstrip(" "))
        lines.append("")
    return "".join(f"{line}\n" for line in lines)


def as_html(analysis: Analysis, number: int, hues: dict[str, int]) -> str:
    """Give each of a text's sentences once for each layer, and once for each predicate."""
    text, parts = analysis.splits.texts[number], []
    for sentence in analysis.sentences(number):
        start, end = sentence.split.extents[0][0], sentence.split.extents[-1][1]
        layers = []
        for name, column in analysis.columns.items():
            if column.entities is None:
                tags = enumerate(sentence.tags[name])
                spans = [(Span(at, at + 1, str(tag)), 1.0) for at, tag in tags]
                layers.append(sentence.split.entities(text, spans))
            else:
                layers.append(_within(column.entities[number], start, end))
        frames = [sentence.split.entities(text, frame) for frame in sentence.frames or ()]
        for found in [*layers, *frames] or [[]]:
            marks: list[Marked] = [
                (e.start - start, min(e.end, end) - start, e.label, None) for e in found
            ]
            parts.append(paragraph(text[start:end], marks, hues) + "\n")
        if len(layers) > 1 or (layers and sentence.frames is not None):
            parts.append("<hr>\n")
    return "".join(parts)


def _within(entities: list[Entity], start: int, end: int) -> list[Entity]:
    first, stop = (bisect_left(entities, edge, key=lambda e: e.start) for edge in (start, end))
    return entities[first:stop]


def _cell(value: object) -> str:
    """A spreadsheet would take some texts for formulas, but not after an apostrophe."""
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


class CsvWriter:
    """The first record's fields are the columns, and the added ones follow."""

    def __init__(self, first: Text, added: Sequence[str]) -> None:
        self._names = list(own_fields(first, added))
        self._n_added = len(added)
        self.header = self._lines([[*self._names, *added]])

    def rows(self, text: Text, answers: Sequence[Sequence[object]]) -> str:
        """Give a row for each answer. A record with none keeps a row."""
        fields = own_fields(text, ())
        if others := fields.keys() - self._names:
            raise ValueError(
                f"it has the field {min(others)!r}, which the first record and so the header lack. "
                "Use --format jsonl."
            )
        own = [fields.get(name, "") for name in self._names]
        return self._lines([*own, *answer] for answer in answers or [[""] * self._n_added])

    @staticmethod
    def _lines(rows: Iterable[Sequence[object]]) -> str:
        csv.writer(buffer := io.StringIO()).writerows(map(_cell, row) for row in rows)
        return buffer.getvalue()
