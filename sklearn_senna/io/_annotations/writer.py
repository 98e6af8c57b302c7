"""Write predictions in the form that a labelling tool imports."""

from collections.abc import Iterable, Mapping
from numbers import Real
from typing import Any

from ..._encoding.documents import check_texts
from ..._utils.messages import brief
from ..._utils.output import write_output
from ..._utils.parameters import STRING, check_argument, one_of
from ..._utils.types import FilePath, Json
from ...tags import Entity
from .._records.json_lines import to_json
from .._report import about_record
from .documents import CODE_POINTS, UTF16, as_whole_number, is_list
from .tasks import UNITS, TaskWriter, file_parts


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
    fields: Iterable[Json] | None = None,
    scores: Iterable[float] | None = None,
) -> None:
    """Write texts and their predicted entities as pre-annotations for people to correct.

    The file is replaced in one step, so an error leaves it as it was.

    Parameters
    ----------
    path : str or path-like
        The file. doccano expects the name to end in ``.jsonl``, and Label Studio in ``.json``.
        ``"-"`` is standard output.
    texts : iterable of str
        The texts.
    entities : iterable of lists of Entity
        Each text's entities, as :func:`~sklearn_senna.extract` gives them.
    format : {"doccano", "label_studio", "prodigy"}, default="doccano"
        doccano's or Prodigy's JSON lines, or Label Studio's tasks with ``predictions``, in which
        each span's score is its probability.
    offsets : {"auto", "code_points", "utf-16"}, default="auto"
        What the written offsets count: by default UTF-16 units for doccano, and code points for
        Label Studio. Prodigy's are always code points.
    text_key : str, default="text"
        The key of the text. For Label Studio, the ``value`` of the ``Text`` tag without its ``$``.
    label_key : str, default="label"
        The key of the spans. For Label Studio, the ``name`` of the ``Labels`` tag.
    to_name : str, default="text"
        For Label Studio, the ``name`` of the ``Text`` tag.
    model_version : str, default="sklearn_senna"
        For Label Studio, the name under which it shows the predictions.
    fields : iterable of dict, optional
        Each text's other fields, such as its ``"id"``, which come back with the corrections.
    scores : iterable of float, optional
        Each task's score, to sort by. By default Label Studio gets its least likely span's.

    Examples
    --------
    >>> write_annotations("-", ["Orla left"], [[Entity(0, 4, "PER", "Orla", 0.98)]])
    {"text": "Orla left", "label": [[0, 4, "PER"]]}
    """
    check_argument("format", format, one_of(*UNITS))
    check_argument("offsets", offsets, one_of("auto", CODE_POINTS, UTF16))
    check_argument("text_key", text_key, STRING)
    check_argument("label_key", label_key, STRING)
    check_argument("to_name", to_name, STRING)
    check_argument("model_version", model_version, STRING)
    if format == "doccano" and text_key == label_key:
        raise ValueError(f"text_key and label_key are both {text_key!r}; give each its own.")
    writer = TaskWriter(format, offsets, text_key, label_key, to_name, model_version)
    texts = check_texts(texts, "texts")
    entities = _for_each_text("lists of entities", entities, texts)
    fields = [{}] * len(texts) if fields is None else _for_each_text("fields", fields, texts)
    all_scores = [None] * len(texts) if scores is None else _for_each_text("scores", scores, texts)
    tasks = []
    rows = zip(texts, entities, fields, all_scores, strict=True)
    for index, (text, found, text_fields, score) in enumerate(rows):
        with about_record(f"text {index}"):
            if isinstance(found, Entity | str) or not isinstance(found, Iterable):
                raise ValueError(f"expected a list of Entity, got {brief(found)}.")
            if not (isinstance(text_fields, Mapping) and isinstance(score, Real | None)):
                raise ValueError("its fields must be a dict, and its score a number.")
            checked = [_checked_entity(text, entity) for entity in found]
            number = None if score is None else float(score)
            tasks.append(writer.task(text, checked, text_fields, number))
    write_tasks(path, format, tasks)


def write_tasks(path: FilePath, format: str, tasks: Iterable[Json]) -> None:
    """Write a tool's file in ASCII, so that a wrong guess at its encoding shifts no offset."""
    opening, between, closing = file_parts(format)
    body = between.join(to_json(task, is_ascii=True) for task in tasks)
    write_output(path, [opening + body + closing if body or opening else ""])


def _for_each_text(name: str, given: Any, texts: list[str]) -> list[Any]:
    listed = list(given) if isinstance(given, Iterable) else []
    if len(listed) != len(texts):
        raise ValueError(f"there are {len(texts)} texts but {len(listed)} {name}; give one a text.")
    return listed


def _checked_entity(text: str, entity: Any) -> Entity:
    """Refuse an entity that does not stand in its text as it says."""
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
