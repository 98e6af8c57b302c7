"""Write predictions in the form that a labelling tool imports."""

import json
from collections.abc import Iterable, Iterator
from numbers import Real
from typing import Any

from ..._encoding.documents import check_texts
from ..._messages import brief
from ..._params import STRING, check_argument, one_of
from ..._types import FilePath
from ...tags import Entity
from .._text import replace_file
from .documents import (
    CODE_POINTS,
    UTF16,
    about_record,
    as_whole_number,
    is_list,
)
from .offsets import utf16_counter

_UNITS = {"doccano": UTF16, "label_studio": CODE_POINTS}


def write_annotations(
    path: FilePath,
    texts: Iterable[str],
    entities: Iterable[Iterable[Entity]],
    *,
    format: str = "doccano",
    offsets: str = "auto",
    text_key: str = "text",
    label_key: str = "label",
    to_name: str = "text",
    model_version: str = "sklearn_senna",
) -> None:
    """Write texts and their predicted entities as pre-annotations for people to correct.

    The file is replaced in one step, so an error leaves it as it was.

    Parameters
    ----------
    path : str or path-like
        The file. doccano expects the name to end in ``.jsonl``, and Label Studio in ``.json``.
    texts : iterable of str
        The texts.
    entities : iterable of lists of Entity
        Each text's entities, as :func:`~sklearn_senna.extract` gives them.
    format : {"doccano", "label_studio"}, default="doccano"
        doccano's JSON lines, or Label Studio's tasks with ``predictions``. There each span's
        score is its probability, and a task's score is the lowest of them.
    offsets : {"auto", "code_points", "utf-16"}, default="auto"
        What the written offsets count: by default UTF-16 units for doccano, and code points for
        Label Studio.
    text_key : str, default="text"
        The key of the text. For Label Studio, the ``value`` of the ``Text`` tag without its ``$``.
    label_key : str, default="label"
        The key of the spans. For Label Studio, the ``name`` of the ``Labels`` tag.
    to_name : str, default="text"
        For Label Studio, the ``name`` of the ``Text`` tag.
    model_version : str, default="sklearn_senna"
        For Label Studio, the name under which it shows the predictions.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> folder = tempfile.TemporaryDirectory()
    >>> path = pathlib.Path(folder.name, "to_check.jsonl")
    >>> write_annotations(path, ["Orla left"], [[Entity(0, 4, "PER", "Orla", 0.98)]])
    >>> print(path.read_text())
    {"text": "Orla left", "label": [[0, 4, "PER"]]}
    >>> folder.cleanup()
    """
    check_argument("format", format, one_of(*_UNITS))
    check_argument("offsets", offsets, one_of("auto", CODE_POINTS, UTF16))
    check_argument("text_key", text_key, STRING)
    check_argument("label_key", label_key, STRING)
    check_argument("to_name", to_name, STRING)
    check_argument("model_version", model_version, STRING)
    if format == "doccano" and text_key == label_key:
        raise ValueError(f"text_key and label_key are both {text_key!r}; give each its own.")
    unit = _UNITS[format] if offsets == "auto" else offsets
    # json.dumps writes ASCII, so a tool cannot shift the offsets by guessing the encoding wrong.
    lines = []
    for text, found in _in_unit(check_texts(texts, "texts"), entities, unit):
        record: dict[str, Any]
        if format == "doccano":
            record = {text_key: text, label_key: [entity[:3] for entity in found]}
        else:
            prediction = _prediction(found, label_key, to_name, model_version)
            record = {"data": {text_key: text}, "predictions": [prediction]}
        lines.append(json.dumps(record))
    if format == "doccano":
        content = "".join(f"{line}\n" for line in lines)
    else:
        content = "[\n" + ",\n".join(lines) + "\n]\n"
    replace_file(path, content.encode())


def _in_unit(texts: list[str], entities: Any, unit: str) -> Iterator[tuple[str, list[Entity]]]:
    if not isinstance(entities, Iterable):
        raise ValueError(f"entities needs one list of Entity a text, not {brief(entities)}.")
    entities = list(entities)
    if len(texts) != len(entities):
        raise ValueError(
            f"there are {len(texts)} texts but {len(entities)} lists of entities; "
            "give one list a text, empty where it has no entity."
        )
    for index, (text, found) in enumerate(zip(texts, entities, strict=True)):
        with about_record(f"text {index}"):
            if isinstance(found, Entity | str) or not isinstance(found, Iterable):
                raise ValueError(f"expected a list of Entity, got {brief(found)}.")
            checked = [_checked_entity(text, entity) for entity in found]
        count = utf16_counter(text) if unit == UTF16 else int
        yield text, [e._replace(start=count(e.start), end=count(e.end)) for e in checked]


def _checked_entity(text: str, entity: Any) -> Entity:
    if not is_list(entity) or len(entity) != len(Entity._fields):
        raise ValueError(f"{brief(entity)} is no Entity(start, end, label, text, probability).")
    start, end = map(as_whole_number, entity[:2])
    label, quote, probability = entity[2:]
    fits = start is not None and end is not None and 0 <= start < end <= len(text)
    if start is None or end is None or not fits or text[start:end] != quote:
        raise ValueError(
            f"{brief(quote)} does not stand from {brief(entity[0])} to {brief(entity[1])}. Pass "
            "the texts that the entities were found in, in the same order."
        )
    if not isinstance(label, str) or not label:
        raise ValueError(f"the label of {brief(quote)} is {brief(label)}; give it a name.")
    if not isinstance(probability, Real) or not 0 <= float(probability) <= 1 + 1e-6:
        raise ValueError(
            f"the probability of {brief(quote)} is {brief(probability)}; give one from 0 to 1."
        )
    return Entity(start, end, label, quote, float(probability))


def _prediction(
    entities: list[Entity], from_name: str, to_name: str, model_version: str
) -> dict[str, Any]:
    results = [
        {
            "id": f"span{index}",
            "from_name": from_name,
            "to_name": to_name,
            "type": "labels",
            "value": {"start": start, "end": end, "text": text, "labels": [label]},
            "score": probability,
        }
        for index, (start, end, label, text, probability) in enumerate(entities)
    ]
    score = {"score": min(entity.probability for entity in entities)} if entities else {}
    return {"model_version": model_version, **score, "result": results}
