"""An analysis for people to read, or as columns: a table, CoNLL's format, and HTML."""

from bisect import bisect_left
from collections.abc import Sequence

from rich.cells import cell_len

from ..._utils.terminal import printable
from ..._utils.types import Tag
from ...tags import Entity, Span, spans_to_tags
from .._html import Marked, paragraph
from .._props import predicate_of
from .analysis import Analysis

# One long address should not push every row aside.
_WIDEST_COLUMN = 40


def tab_separated(columns: Sequence[Sequence[Tag]]) -> str:
    """Write one sentence's columns, and the blank line after it."""
    return "".join("\t".join(map(str, row)) + "\n" for row in zip(*columns, strict=True)) + "\n"


def props_columns(words: Sequence[str], by_predicate: Sequence[Sequence[Span]]) -> list[list[str]]:
    """Give CoNLL-2005's column of predicates, then a column of brackets for each."""
    columns = [["-"] * len(words)]
    for roles in by_predicate:
        first = predicate_of(roles).start
        columns[0][first] = words[first] if words[first][0].isalnum() else "_"
        cells = ["*"] * len(words)
        for start, end, label in roles:
            cells[start] = f"({label}*"
            cells[end - 1] += ")"
        columns.append(cells)
    return columns


def as_conll(analysis: Analysis) -> str:
    """Write the words, the tags and any roles between tabs."""
    blocks = []
    for words, _, tags, roles in analysis.sentences:
        brackets = [] if roles is None else props_columns(words, roles)
        blocks.append(tab_separated([words, *tags.values(), *brackets]))
    return "".join(blocks)


def as_table(analysis: Analysis) -> str:
    """Write aligned columns under a heading; or a classifier's answer on one line."""
    if analysis.probability is not None:
        text = " ".join(analysis.text.split())
        return printable(f"{label_text(analysis.label)}\t{analysis.probability:.4f}\t{text}\n")
    lines = []
    for words, _, tags, by_predicate in analysis.sentences:
        columns: list[list[Tag]] = [["word", *words]]
        columns += ([name, *column] for name, column in tags.items())
        for roles in by_predicate or ():
            start, end, _ = predicate_of(roles)
            heading = f"roles:{' '.join(words[start:end])}"
            columns.append([heading, *spans_to_tags(roles, len(words))])
        cells = [[printable(str(cell)) for cell in column] for column in columns]
        widths = [min(max(map(cell_len, column)), _WIDEST_COLUMN) for column in cells]
        for row in zip(*cells, strict=True):
            lines.append("  ".join(map(_padded, row, widths)).rstrip(" "))
        lines.append("")
    return "".join(f"{line}\n" for line in lines)


def label_text(label: object) -> str:
    """Write a class, or a list of labels."""
    return ", ".join(map(str, label)) if isinstance(label, list) else str(label)


def _padded(cell: str, width: int) -> str:
    return cell + " " * (width - cell_len(cell))


def as_html(analysis: Analysis, hues: dict[str, int]) -> str:
    """Write each sentence once for each model, and once for each predicate."""
    parts, all_roles = [], iter(analysis.roles)
    for _, offsets, tags, by_predicate in analysis.sentences:
        first, last = offsets[0][0], offsets[-1][1]
        layers: list[Sequence[tuple]] = []
        for name, column in tags.items():
            if name in analysis.entities:
                layers.append(_starting_within(analysis.entities[name], first, last))
            else:
                layers.append([(*pair, tag) for pair, tag in zip(offsets, column, strict=True)])
        roles = [next(all_roles) for _ in by_predicate or ()]
        for spans in [*layers, *roles] or [[]]:
            marks: list[Marked] = [
                (start - first, min(end, last) - first, label, None)
                for start, end, label, *_ in spans
            ]
            parts.append(paragraph(analysis.text[first:last], marks, hues) + "\n")
        if len(layers) > 1 or (layers and by_predicate is not None):
            parts.append("<hr>\n")
    return "".join(parts)


def _starting_within(entities: list[Entity], start: int, end: int) -> list[Entity]:
    first, stop = (bisect_left(entities, edge, key=lambda e: e.start) for edge in (start, end))
    return entities[first:stop]
