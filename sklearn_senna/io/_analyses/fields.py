"""Write an Analyzer's answers as JSON fields. A "layer" is one of its models or tasks."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from json.encoder import encode_basestring as quoted
from typing import Any

import numpy as np

from ..._encoding.text_words import code_points
from ..._utils.types import State
from ...tags import Entity
from .._records.json_lines import to_json
from .analysis import Analyses, Analysis

# For fewer tokens than this, it is not worth compiling the Numba kernel that writes their JSON.
_LEAST_IN_BULK = 1000


def example_fields(layers: Sequence[Any], has_tokens: bool) -> State:
    """Give the fields that an analyzer's layers add, with values that show their types."""
    labels = {layer.name: (layer.labels or [""])[0] for layer in layers if layer.kind != "roles"}
    if layers[0].kind == "classes":
        label = [labels["label"]] if layers[0].is_multilabel else labels["label"]
        return {"label": label, "probability": 0.0}
    token = {"text": "", "start": 0, "end": 0, "sentence": 0, **labels}
    span = {"start": 0, "end": 0, "label": "", "text": "", "probability": 0.0}
    by_kind = {"spans": [span], "roles": [[span]]}
    fields: State = {"tokens": [token]} if has_tokens else {}
    return fields | {layer.name: by_kind[layer.kind] for layer in layers if layer.kind in by_kind}


def json_fields(analyses: Analyses, name: str) -> list[str]:
    """Give each text's value of one added field, written as JSON."""
    if analyses.classes is not None:
        if name == "label":
            return [to_json(label) for label, _ in analyses.classes]
        return [str(round(probability, 4)) for _, probability in analyses.classes]
    if name == "tokens":
        return _tokens_of_all(analyses)
    if name == "roles":
        by_text = analyses.roles_by_text or ()
        return [f"[{', '.join(map(_entities, by_predicate))}]" for by_predicate in by_text]
    return list(map(_entities, analyses.entities[name]))


def _tokens_of_text(analysis: Analysis) -> str:
    tokens = [
        {"text": analysis.text[start:end], "start": start, "end": end, "sentence": number}
        | {name: tags[index] for name, tags in sentence.tags.items()}
        for number, sentence in enumerate(analysis.sentences)
        for index, (start, end) in enumerate(sentence.offsets)
    ]
    return to_json(tokens)


def _tokens_of_all(analyses: Analyses) -> list[str]:
    """Give each text's tokens as a JSON array. Large batches use a compiled kernel, for speed."""
    from ..._runtime import token_json  # here, since to import Numba takes a while

    splits = analyses.splits
    if splits is None or len(splits.words) < _LEAST_IN_BULK:
        return list(map(_tokens_of_text, analyses))
    firsts = splits.sentence_offsets[splits.text_offsets]  # each text's first token, then the total
    sizes, joined = np.diff(firsts), "".join(splits.texts)
    sentences = np.arange(splits.text_offsets[-1]).repeat(np.diff(splits.sentence_offsets))
    sentences -= splits.text_offsets[:-1].repeat(sizes)
    numbers = np.column_stack([splits.starts, splits.ends, sentences])
    shifts = np.cumsum([0, *map(len, splits.texts)])[:-1].repeat(sizes)
    extents = numbers[:, :2] + shifts[:, None]  # (n_tokens, 2): start and end in ``joined``
    if not joined.isascii():  # the kernel counts bytes of UTF-8
        codes = code_points(joined)
        wide = np.flatnonzero(codes > 0x7F)
        n_more = 1 + (codes[wide] > 0x7FF).astype(int) + (codes[wide] > 0xFFFF)  # bytes
        extents += np.cumulative_sum(n_more, include_initial=True)[np.searchsorted(wide, extents)]
    # Strings that the kernel copies by index: escapes, the fixed JSON around a token, then tags.
    pieces = [*token_json.ESCAPES, *token_json.FRAME]
    tags = np.empty((len(numbers), len(analyses.columns)), np.int64)
    for layer, (name, (different, places)) in enumerate(analyses.columns.items()):
        tags[:, layer] = places + len(pieces)
        pieces += (f", {quoted(name)}: {to_json(tag)}" for tag in different)
    encoded = [piece.encode(errors="surrogatepass") for piece in pieces]
    bounds, utf8 = np.cumsum([0, *map(len, encoded)]), _utf8(joined)
    # Room for the frame with its numbers, the tags, and an escape for every byte.
    room = 80 * len(numbers) + np.diff(bounds)[tags].sum() + 6 * np.diff(extents).sum()
    out = np.empty(room, np.uint8)
    offsets = token_json.write_tokens(
        utf8, extents, numbers, tags, _utf8("".join(pieces)), bounds, out
    )
    view = out.data  # each token ends in ", ", which is cut from a text's last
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
