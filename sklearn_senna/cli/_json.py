"""A batch's analysis as JSON Lines."""

import json
from collections.abc import Iterable, Sequence
from itertools import pairwise
from json.encoder import encode_basestring as quoted

import numpy as np

from .._encoding.text_words import code_points
from .._runtime import token_json
from .._utils.types import Json
from ..tags import Entity
from ._analysis import Analysis
from ._models import Layer
from ._records import Text

# For fewer tokens than this, it is not worth compiling a kernel.
_LEAST_IN_BULK = 1000
_dumps = json.JSONEncoder(ensure_ascii=False).encode


def _tokens_of_one(analysis: Analysis, number: int) -> str:
    text = analysis.splits.texts[number]
    tokens = [
        {"text": text[start:end], "start": start, "end": end, "sentence": place}
        | {name: tags[at] for name, tags in sentence.tags.items()}
        for place, sentence in enumerate(analysis.sentences(number))
        for at, (start, end) in enumerate(sentence.split.extents)
    ]
    return _dumps(tokens)


def _tokens_of_all(analysis: Analysis) -> list[str]:
    """Give each text's tokens. Made one by one, they would take longer than the tagging."""
    splits = analysis.splits
    if len(splits.words) < _LEAST_IN_BULK:
        return [_tokens_of_one(analysis, number) for number in range(len(splits.texts))]
    firsts = splits.sentence_offsets[splits.text_offsets]
    sizes, joined = np.diff(firsts), "".join(splits.texts)
    sentences = np.arange(splits.text_offsets[-1]).repeat(np.diff(splits.sentence_offsets))
    sentences -= splits.text_offsets[:-1].repeat(sizes)
    numbers = np.column_stack([splits.starts, splits.ends, sentences])
    shifts = np.cumsum([0, *map(len, splits.texts)])[:-1].repeat(sizes)
    extents = numbers[:, :2] + shifts[:, None]
    if not joined.isascii():
        codes = code_points(joined)
        wide = np.flatnonzero(codes > 0x7F)
        n_more = 1 + (codes[wide] > 0x7FF).astype(int) + (codes[wide] > 0xFFFF)  # bytes
        extents += np.cumulative_sum(n_more, include_initial=True)[np.searchsorted(wide, extents)]
    pieces = [*token_json.ESCAPES, *token_json.FRAME]
    tags = np.empty((len(numbers), len(analysis.columns)), np.int64)
    for layer, (name, column) in enumerate(analysis.columns.items()):
        tags[:, layer] = column.places + len(pieces)
        pieces += (f", {quoted(name)}: {_dumps(tag)}" for tag in column.tags)
    encoded = [piece.encode(errors="surrogatepass") for piece in pieces]
    bounds, utf8 = np.cumsum([0, *map(len, encoded)]), _utf8(joined)
    # Room for the frame with its numbers, the tags, and an escape for every byte.
    room = 80 * len(numbers) + np.diff(bounds)[tags].sum() + 6 * np.diff(extents).sum()
    out = np.empty(room, np.uint8)
    offsets = token_json.write_tokens(
        utf8, extents, numbers, tags, _utf8("".join(pieces)), bounds, out
    )
    view = out.data
    return [
        f"[{str(view[start : max(start, end - 2)], 'utf-8', 'surrogatepass')}]"
        for start, end in pairwise(offsets[firsts].tolist())
    ]


def _utf8(text: str) -> np.ndarray:
    return np.frombuffer(text.encode(errors="surrogatepass"), np.uint8)


def _entities(entities: Iterable[Entity]) -> str:
    objects = [
        f'{{"start": {start}, "end": {end}, "label": {quoted(label)}, "text": {quoted(text)}, '
        f'"probability": {round(float(probability), 4)}}}'
        for start, end, label, text, probability in entities
    ]
    return f"[{', '.join(objects)}]"


def _roles(analysis: Analysis, number: int) -> str:
    frames = (
        _entities(sentence.split.entities(analysis.splits.texts[number], frame))
        for sentence in analysis.sentences(number)
        for frame in sentence.frames or ()
    )
    return f"[{', '.join(frames)}]"


def own_fields(text: Text, added: Iterable[str]) -> Json:
    """Give the record's fields, none of which an added one may overwrite."""
    fields = text.fields or {"text": text.text}
    for name in added:
        if name in fields:
            raise ValueError(
                f"it has a field {name!r} already. Keep both with a --prefix, such as "
                "--prefix senna_."
            )
    return fields


def as_json(
    texts: list[Text], analysis: Analysis, layers: Sequence[Layer], prefix: str, has_tokens: bool
) -> list[str]:
    added = {f"{prefix}tokens": _tokens_of_all(analysis)} if has_tokens else {}
    for layer in layers:
        if layer.finds_roles:
            added[f"{prefix}roles"] = [_roles(analysis, number) for number in range(len(texts))]
        elif (entities := analysis.columns[layer.name].entities) is not None:
            added[prefix + layer.name] = list(map(_entities, entities))
    lines = []
    for number, text in enumerate(texts):
        parts = [_dumps(own_fields(text, added))[:-1]]
        for name, values in added.items():
            parts += ", ", quoted(name), ": ", values[number]
        lines.append("".join([*parts, "}\n"]))
    return lines
