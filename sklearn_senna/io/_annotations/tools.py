"""Handle the conventions of labelling tools: Label Studio, Prodigy, doccano and others."""

import re
from collections.abc import Hashable, Mapping
from typing import Any

from ..._utils.messages import brief
from ..._utils.types import Json
from .._report import Report
from .._sentence_rows import parsed_cell
from .documents import Document, Record, is_list
from .shapes import is_rejected, named_offsets

_WORD_KEYS = ("text", "word", "token", "orth", "form", "surface")
# Label Studio exports the address of an uploaded file in place of its text.
_ADDRESS = re.compile(r"/data/\S+|(?:https?|s3|gs|azure-blob)://\S+")


def versions_in(record: Record, report: Report) -> list[Record]:
    """Give a record for each person's annotation: none, one, or in Label Studio several."""
    fields = _as_fields(record.fields)
    if all(value is None for value in fields.values()):  # a table's empty row
        return []
    is_task = isinstance(fields.get("data"), Mapping) and "text" not in fields
    if is_task and not fields.keys() & {"entities", "spans", "label", "labels"}:
        versions = _task_versions(record, fields)
    elif is_rejected(fields) or str(fields.get("annotation_id", 0)) in ("None", ""):
        versions = []
    else:
        versions = [record._replace(fields=_with_token_columns(_with_joined_pieces(fields)))]
    if not versions:
        what = "left out as rejected, ignored, cancelled or not annotated"
        report.note(record.where, "record", what)
    return versions


def _as_fields(value: Any) -> Json:
    """Give a record as a dict, with the lists that a table holds as text parsed."""
    if isinstance(value, Mapping):
        return {key: cell if key == "text" else parsed_cell(cell) for key, cell in value.items()}
    if is_list(value) and len(value) == 2 and isinstance(value[0], str):
        text, spans = value
        return {**(spans if isinstance(spans, Mapping) else {"entities": spans}), "text": text}
    if is_list(value) and all(isinstance(token, Mapping | list | tuple) for token in value):
        return {"tokens": value}
    raise ValueError(
        f"{brief(value)} is no record. A record is a dict with a text and its spans, or a pair "
        "such as ('Orla left', {'entities': [(0, 4, 'PER')]})."
    )


def _dicts(value: Any, name: str) -> list[Json]:
    if value is None:
        return []
    if not is_list(value) or not all(isinstance(item, Mapping) for item in value):
        raise ValueError(f"{name} must be a list of dicts, not {brief(value)}. Export it again.")
    return list(value)


def _task_versions(record: Record, task: Json) -> list[Record]:
    """Give the annotations of a Label Studio task. Predictions and drafts are left out."""
    key = "annotations" if task.get("annotations") is not None else "completions"
    fields = {"id": task["id"], **task["data"]} if "id" in task else task["data"]
    return [
        record._replace(fields=fields, regions=_regions(_dicts(annotation.get("result"), "result")))
        for annotation in _dicts(task.get(key), key)
        if not is_rejected(annotation)
    ]


def _regions(results: list[Json]) -> Json:
    """Give the spans among an annotation's results, by their control (labelling widget)."""
    regions: dict[str, list[Json]] = {}
    labelled = set()
    for result in sorted(results, key=lambda result: result.get("type") != "labels"):
        kind = result.get("type")
        value: Any = result.get("value")
        if kind in ("hypertextlabels", "paragraphlabels"):
            raise ValueError("its spans are in HTML or a dialogue; only plain text is read.")
        offsets = named_offsets(value) if isinstance(value, Mapping) else None
        # On a labelled span, a taxonomy only describes it further.
        if kind == "labels" or (kind == "taxonomy" and offsets and offsets not in labelled):
            regions.setdefault(str(result.get("from_name")), []).append(value)
        if kind == "labels" and offsets and value.get("labels"):
            labelled.add(offsets)
    return regions


def _with_joined_pieces(fields: Json) -> Json:
    """Join a text that comes in pieces, of which some are entities, as in Snips and Dialogflow."""
    if "text" in fields or not is_list(fields.get("data")):
        return fields
    text, spans = "", []
    for piece in _dicts(fields["data"], "data"):
        start, text = len(text), text + str(piece.get("text", ""))
        if label := piece.get("slot_name") or piece.get("alias") or piece.get("entity"):
            spans.append((start, len(text), label))
    return {**fields, "data": None, "text": text, "entities": spans}


def _with_token_columns(fields: Json) -> Json:
    """Turn tokens that are dicts, or rows such as ``["Orla", "B-PER"]``, into a list a column."""
    tokens: Any = fields.get("tokens")
    if not is_list(tokens) or not len(tokens):
        return fields
    if all(isinstance(token, Mapping) for token in tokens) and not named_offsets(tokens[0]):
        columns = {key: [token.get(key) for token in tokens] for key in tokens[0]}
        if word_key := next((key for key in _WORD_KEYS if key in columns), None):
            return {**fields, "tokens": columns.pop(word_key), **columns}
    if len(fields) == 1 and all(is_list(token) and len(token) > 1 for token in tokens):
        return {"tokens": [row[0] for row in tokens], "tags": [row[-1] for row in tokens]}
    return fields


def doccano_key(fields: Json) -> str | None:
    """Give the key of doccano's spans. It also exports all the columns that were imported."""
    key = "entities" if "relations" in fields else "label"
    return key if "Comments" in fields and is_list(fields.get(key)) else None


def could_be_doccano(fields: Json) -> bool:
    """Tell whether a record's spans are written as doccano writes them."""
    for key in ("label", "labels", "entities", "annotations"):
        if is_list(spans := fields.get(key, ())) and len(spans):
            if isinstance(spans[0], Mapping):
                return "start_offset" in spans[0]
            # A tuple never comes from an export, and a bare "entities" is spaCy's habit.
            return not isinstance(spans[0], tuple) and ("id" in fields or key != "entities")
    return False


def with_provenance(document: Document, version: Record) -> Document:
    """Add whose version of which text a document is, and how fully it was labelled."""
    fields, text = version.fields, document.text
    identity: Hashable = None if version.regions is None else version.where
    author = None
    if isinstance(fields.get("_input_hash"), int):  # by which Prodigy knows a text
        identity = fields["_input_hash"], text
        author = str(fields.get("_annotator_id") or fields.get("_session_id"))
    elif identity is None and isinstance(fields.get("id"), int | str):
        identity = fields["id"], text
    if version.is_label_studio:
        _refuse_address(document)
    return document._replace(
        # In Prodigy's "ner" view a person accepts one span, and says nothing of the rest.
        is_partial=fields.get("_is_binary") is True or fields.get("_view_id") == "ner",
        is_reviewed=version.is_reviewed,
        identity=identity,
        author=author,
        annotator=version.annotator,
    )


def _refuse_address(document: Document) -> None:
    text, marks = document.text, document.marks
    is_quoted = any(mark.quote and mark.quote == text[mark.start : mark.end] for mark in marks)
    could_be_a_link = text.startswith("http") and not marks and ".txt" not in text
    if _ADDRESS.fullmatch(text) and not is_quoted and not could_be_a_link:
        raise ValueError(
            f"its text is the address of a file, {brief(text)}, and the spans are in that file. "
            "Put the file's content in its place."
        )
