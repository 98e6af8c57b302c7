"""What doccano, Label Studio, Prodigy and spaCy mean by a record, told apart by its keys."""

import json
from collections.abc import Iterator, Mapping
from typing import Any, cast

from ..._messages import brief
from ...tags import Entity
from .documents import (
    CODE_POINTS,
    UTF16,
    Document,
    Mark,
    as_whole_number,
    is_list,
    named_label,
)
from .notes import Note, Notes
from .offsets import unit_of_quotes

_TEXT_KEYS = ("text", "data")
_SPAN_KEYS = ("label", "labels", "entities", "spans", "annotations")
_NEVER_GOLD_KEYS = ("tokens", "relations", "prediction", "predictions", "drafts")
_BOOKKEEPING_KEYS = ("id", "annotator", "annotation_id", "created_at", "updated_at", "answer")
_LABEL_FIELDS = ("labels", "label", "type", "entity_group")
_SPAN_FORMS = "A span is [start, end, label], or a dict with those keys."


def _first(record: Mapping[Any, Any], *keys: str) -> Any:
    return next((record[key] for key in keys if record.get(key) is not None), None)


def _dicts(value: Any, name: str) -> list[Mapping[Any, Any]]:
    if value is None:
        return []
    if not is_list(value) or not all(isinstance(item, Mapping) for item in value):
        raise ValueError(f"{name} must be a list of dicts, not {brief(value)}. Export it again.")
    return list(value)


def _opens_with_span(value: Any) -> bool:
    if not is_list(value) or not len(value):
        return False
    if isinstance(span := value[0], Mapping):
        has_start = "start" in span or "start_offset" in span
        return has_start and any(field in span for field in _LABEL_FIELDS)
    return is_list(span) and len(span) >= 3 and as_whole_number(span[0]) is not None


def _unwrapped(value: Any) -> Any:
    """Give the spans in a table's cell: spaCy's dict, or the JSON of Label Studio's CSV export."""
    if isinstance(value, Mapping):
        return value.get("entities", value)
    if isinstance(value, str) and value.startswith(("[{", "[[", "[]")):
        try:
            return json.loads(value)
        except ValueError:
            pass
    return value


class LayoutReader:
    """Turns the records of one source into documents."""

    def __init__(
        self,
        text_key: str | None,
        label_key: str | None,
        label_names: Mapping[int, str] | None,
        notes: Notes,
    ) -> None:
        self._text_key = text_key
        self._label_key = label_key
        self._label_names = label_names
        self._notes = notes
        self._last_text_key: Any = None

    def documents(self, where: str, record: Any) -> Iterator[Document]:
        if is_list(record) and len(record) == 2 and isinstance(record[0], str):
            text, spans = record
            spans = self._flat_spans(spans) if isinstance(spans, Mapping) else spans
            yield Document(where, text, self._marks(where, spans))
        elif not isinstance(record, Mapping):
            raise ValueError(
                f"{brief(record)} is no record. A record is a dict with a text and its spans, or "
                "a pair such as ('Orla left', {'entities': [(0, 4, 'PER')]})."
            )
        elif isinstance(record.get("data"), Mapping) and "text" not in record:
            yield from self._label_studio_task(where, record)
        elif _is_refused(record) or _is_cancelled(record):
            self._notes.add(Note.NOT_GOLD, where)
        else:
            yield self._flat_record(where, record)

    def _label_studio_task(self, where: str, task: Mapping[Any, Any]) -> Iterator[Document]:
        versions = _dicts(_first(task, "annotations", "completions"), "annotations")
        versions = [version for version in versions if not _is_cancelled(version)]
        if not versions:
            self._notes.add(Note.NOT_GOLD, where)
        identity = object()
        for version in versions:
            results = [
                result
                for result in _dicts(version.get("result"), "result")
                if self._label_key in (None, result.get("from_name"))
            ]
            if any(
                result.get("type") in ("hypertextlabels", "paragraphlabels") for result in results
            ):
                raise ValueError("its spans are in HTML or a dialogue; only plain text is read.")
            spans = [result.get("value") for result in results if result.get("type") == "labels"]
            marks = self._marks(where, spans)
            text = self._text(task["data"], marks)
            yield Document(where, text, marks, is_unit_known=False, identity=identity)

    def _flat_record(self, where: str, record: Mapping[Any, Any]) -> Document:
        spans = self._flat_spans(record)
        marks = self._marks(where, spans)
        text = self._text(record, marks)
        has_id = isinstance(record.get("id"), int | str)
        unit = unit_of_quotes(text, _token_marks(record.get("tokens")))
        is_doccano = _could_be_doccano(record, spans)
        return Document(
            where,
            text,
            marks,
            unit=unit or (UTF16 if is_doccano else CODE_POINTS),
            is_unit_known=unit is not None or (is_doccano and has_id),
            is_partial=record.get("_is_binary") is True,
            identity=(record["id"], text) if has_id else None,
        )

    def _flat_spans(self, record: Mapping[Any, Any]) -> Any:
        # These two tools leave the key out where a text has no span.
        may_lack_spans = "annotation_id" in record or "answer" in record
        if self._label_key is not None:
            if self._label_key not in record and not may_lack_spans:
                raise ValueError(
                    f"label_key is {self._label_key!r}, but the keys are {brief(list(record))}."
                )
            return _unwrapped(record.get(self._label_key))
        values = {k: _unwrapped(v) for k, v in record.items() if k not in _NEVER_GOLD_KEYS}
        usual = [key for key in _SPAN_KEYS if values.get(key) is not None]
        has_usual_list = any(is_list(values[key]) for key in usual)
        # Label Studio names a key after each of the project's controls.
        keys = usual if has_usual_list and "annotation_id" not in record else list(values)
        spans = [span for key in keys if _opens_with_span(values[key]) for span in values[key]]
        has_span_list = bool(spans) or any(is_list(values[k]) and not len(values[k]) for k in usual)
        for key in usual:
            if _is_misshapen(values[key], may_be_class=has_span_list or may_lack_spans):
                raise ValueError(
                    f"{key!r} holds {brief(values[key])}, not spans. {_SPAN_FORMS} Is this the "
                    "export of a classification project? If spans are elsewhere, pass label_key."
                )
        return spans

    def _text(self, fields: Mapping[Any, Any], marks: list[Mark]) -> str:
        texts = {key: value for key, value in fields.items() if isinstance(value, str)}
        if self._text_key is not None:
            keys = [key for key in texts if key == self._text_key]
        else:
            keys = [key for key in texts if key not in _BOOKKEEPING_KEYS + _SPAN_KEYS]
            keys = [key for key in keys if not _opens_with_span(_unwrapped(texts[key]))]
            if len(keys) > 1 and marks and (quote := marks[0].quote):
                keys = [key for key in keys if quote in texts[key]] or keys
            for likely in (self._last_text_key, *_TEXT_KEYS):
                keys = [likely] if likely in keys else keys
            # A text that is missing must not be replaced by some other field.
            usual = next((key for key in _TEXT_KEYS if key in fields), None)
            if usual is not None and usual not in texts:
                keys = []
        if len(keys) != 1:
            raise ValueError(
                f"{'several' if keys else 'none'} of the keys {brief(keys or list(fields))} could "
                "hold the text, which is a str. Fill it in, or name its key with text_key."
            )
        if marks and marks[0].quote:
            self._last_text_key = keys[0]
        return texts[keys[0]]

    def _marks(self, where: str, spans: Any) -> list[Mark]:
        if spans is not None and not is_list(spans):
            raise ValueError(f"{brief(spans)} is no list of spans. {_SPAN_FORMS}")
        marks = []
        for span in () if spans is None else spans:
            if isinstance(span, Mapping) and _is_refused(span):
                self._notes.add(Note.REJECTED_SPAN, where)
                continue
            start, end, labels, quote = _span_fields(span)
            marks += [Mark(start, end, self._label(where, label), quote) for label in labels]
        return marks

    def _label(self, where: str, label: Any) -> str:
        if isinstance(label, str) and label.strip():
            return label
        if (number := as_whole_number(label)) is None:
            raise ValueError(f"a span's label is {brief(label)}. Give it a name, such as 'PER'.")
        if self._label_names is not None:
            return named_label(number, self._label_names)
        self._notes.add(Note.NUMBERED, where)
        return str(number)


def _is_misshapen(value: Any, may_be_class: bool) -> bool:
    """Tell whether a key that is meant for spans holds something else, which would be lost."""
    if _opens_with_span(value) or ((isinstance(value, str) or is_list(value)) and not len(value)):
        return False
    is_nested = is_list(value) and (is_list(value[0]) or isinstance(value[0], Mapping))
    return is_nested or not may_be_class


def _is_refused(record: Mapping[Any, Any]) -> bool:
    answer = record.get("answer")
    return isinstance(answer, str) and answer.lower() in ("reject", "ignore")


def _is_cancelled(annotation: Mapping[Any, Any]) -> bool:
    return any(annotation.get(key) is True for key in ("was_cancelled", "skipped"))


def _could_be_doccano(record: Mapping[Any, Any], spans: Any) -> bool:
    if not is_list(spans) or not len(spans):
        return False
    if isinstance(spans[0], Mapping):
        return "start_offset" in spans[0]
    # A tuple never comes from an export, and a bare "entities" is spaCy's habit.
    return not isinstance(spans[0], tuple) and ("id" in record or "entities" not in record)


def _span_fields(span: Any) -> tuple[int, int, list[Any], str | None]:
    start = end = label = quote = None
    if isinstance(span, Mapping):
        start, end = _first(span, "start", "start_offset"), _first(span, "end", "end_offset")
        label, quote = _first(span, *_LABEL_FIELDS), span.get("text")
    elif is_list(span) and len(span) >= 3:
        start, end, label = span[:3]
        quote = span.text if isinstance(span, Entity) else None
    start, end = as_whole_number(start), as_whole_number(end)
    labels = list(cast(Any, label)) if is_list(label) else [label]
    if start is None or end is None or not labels:
        raise ValueError(f"{brief(span)} is no span. {_SPAN_FORMS} Offsets are whole numbers.")
    return start, end, labels, quote if isinstance(quote, str) and quote else None


def _token_marks(tokens: Any) -> list[Mark]:
    """Prodigy's tokens repeat their text, and so show what the offsets count."""
    return [
        Mark(token["start"], token["end"], "", token["text"])
        for token in (tokens if is_list(tokens) else ())
        if isinstance(token, Mapping)
        and isinstance(token.get("text"), str)
        and all(isinstance(token.get(key), int) for key in ("start", "end"))
    ]
