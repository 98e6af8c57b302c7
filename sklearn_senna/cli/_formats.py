"""The ways to write a text's analysis."""

import json
from collections.abc import Iterable, Sequence

from rich.cells import cell_len

from .._types import Json, State, Tag
from ..inspection._html import Marked, paragraph
from ..tags import Span, spans_to_tags
from ._analysis import Sentence, Spans
from ._models import Layer
from ._terminal import printable
from ._texts import Text


def _bare(frames: Iterable[Spans]) -> list[list[Span]]:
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


def as_conll(sentences: list[Sentence]) -> str:
    blocks = []
    for sentence in sentences:
        roles = (
            [] if sentence.frames is None else props_columns(sentence.words, _bare(sentence.frames))
        )
        blocks.append(tab_separated([sentence.words, *sentence.tags.values(), *roles]))
    return "".join(blocks)


def as_table(sentences: list[Sentence]) -> str:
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


def as_html(text: Text, sentences: list[Sentence], hues: dict[str, int]) -> str:
    """Give each sentence once for each layer, and once for each predicate."""
    parts = []
    for sentence in sentences:
        start, end = sentence.split.extents[0][0], sentence.split.extents[-1][1]
        layers = [
            sentence.spans.get(
                name, [(Span(at, at + 1, str(tag)), 1) for at, tag in enumerate(tags)]
            )
            for name, tags in sentence.tags.items()
        ]
        for spans in [*layers, *(sentence.frames or ())] or [[]]:
            found = sentence.split.entities(text.text, spans)
            marks: list[Marked] = [(e.start - start, e.end - start, e.label, None) for e in found]
            parts.append(paragraph(text.text[start:end], marks, hues) + "\n")
        if len(layers) > 1 or (layers and sentence.frames is not None):
            parts.append("<hr>\n")
    return "".join(parts)


def as_json(text: Text, sentences: list[Sentence], layers: Sequence[Layer], prefix: str) -> str:
    def entities(sentence: Sentence, spans: Spans) -> list[Json]:
        rounded = [(span, round(probability, 4)) for span, probability in spans]
        return [entity._asdict() for entity in sentence.split.entities(text.text, rounded)]

    tokens = [
        {"text": text.text[start:end], "start": start, "end": end, "sentence": number}
        | {name: tags[at] for name, tags in sentence.tags.items()}
        for number, sentence in enumerate(sentences)
        for at, (start, end) in enumerate(sentence.split.extents)
    ]
    added: State = {"tokens": tokens}
    for layer in layers:
        if layer.finds_roles:
            added["roles"] = [entities(s, frame) for s in sentences for frame in s.frames or ()]
        elif layer.tagger.tag_scheme_:
            added[layer.name] = [e for s in sentences for e in entities(s, s.spans[layer.name])]
    record = dict(text.fields or {"text": text.text})
    for name, value in added.items():
        if prefix + name in record:
            raise text.error(
                f"it has a field {prefix + name!r} already. Keep both with a --prefix, such as "
                "--prefix senna_."
            )
        record[prefix + name] = value
    return json.dumps(record, ensure_ascii=False) + "\n"
