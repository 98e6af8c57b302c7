"""What each labelling tool means by a record, told apart by its keys."""

import re
from collections.abc import Hashable, Iterator, Mapping
from typing import Any

import numpy as np

from ..._utils.messages import brief
from ..._utils.types import Json
from ...exceptions import Argument, InputError, ParameterError, Reader
from ...tags import Entity
from ...text._tokenizer import Split
from .documents import (
    CODE_POINTS,
    TOKENS,
    UTF16,
    Document,
    Mark,
    as_whole_number,
    is_list,
    named_label,
)
from .keys import LABEL_FIELDS, doccano_key, holds_offsets, opens_with_span, unwrapped
from .notes import Note, Notes
from .offsets import fit_words, unit_of_quotes

_TEXT_KEYS = ("text", "data")
_SPAN_KEYS = ("label", "labels", "entities", "spans", "annotations", "ents")
_NEVER_GOLD_KEYS = ("tokens", "relations", "prediction", "predictions", "drafts", "sents")
_BOOKKEEPING_KEYS = ("id", "annotator", "annotation_id", "created_at", "updated_at", "answer")
_TOOLS_KEYS = (*_NEVER_GOLD_KEYS, *_BOOKKEEPING_KEYS[1:], "Comments", "lead_time")
_SPAN_FORMS = "A span is [start, end, label], or a dict with those keys."
# Label Studio exports the address of an uploaded file in place of its text.
_ADDRESS = re.compile(r"/data/\S+|(?:https?|s3|gs|azure-blob)://\S+")


def _first(record: Json, *keys: str) -> Any:
    return next((record[key] for key in keys if record.get(key) is not None), None)


def _dicts(value: Any, name: str) -> list[Json]:
    if value is None:
        return []
    if not is_list(value) or not all(isinstance(item, Mapping) for item in value):
        raise ValueError(f"{name} must be a list of dicts, not {brief(value)}. Export it again.")
    return list(value)


class LayoutReader:
    """Turns the records of one source into documents."""

    def __init__(
        self,
        text_key: str | None,
        label_key: str | None,
        label_names: Mapping[int, str] | None,
        offsets: str,
        notes: Notes,
    ) -> None:
        self._offsets = offsets
        self._text_key = text_key
        self._label_key = label_key
        self._label_names = label_names
        self._notes = notes
        self._last_text_key: Any = None
        self.own_key: str | None = None  # of doccano's spans, where the records are its

    def documents(self, where: str, record: Any) -> Iterator[Document]:
        if is_list(record) and len(record) == 2 and isinstance(record[0], str):
            text, spans = record
            spans = self._flat_spans(where, spans) if isinstance(spans, Mapping) else spans
            yield Document(where, text, self._marks(where, spans))
        elif not isinstance(record, Mapping):
            raise ValueError(
                f"{brief(record)} is no record. A record is a dict with a text and its spans, or "
                "a pair such as ('Orla left', {'entities': [(0, 4, 'PER')]})."
            )
        elif isinstance(record.get("data"), Mapping) and "text" not in record:
            yield from self._label_studio_task(where, record)
        elif is_list(record.get("sentences")) and "text" not in record:
            raise ValueError(
                "it holds several sentences. Give each a record of its own, "
                "with 'tokens' and 'tags'."
            )
        elif _is_refused(record) or _is_cancelled(record) or _is_unopened(record):
            self._notes.add(Note.NOT_GOLD, where)
        elif isinstance(record.get("content"), str) and _is_dataturks(record.get("annotation", 0)):
            spans = list(_dataturks_spans(record["annotation"]))
            yield Document(where, record["content"], self._marks(where, spans))
        else:
            document = self._flat_record(where, record)
            yield document._replace(fields=self._own_fields(record))

    def _own_fields(self, record: Json) -> Json:
        """Give what is neither the record's labels nor the tool's bookkeeping."""
        return {
            key: value
            for key, value in record.items()
            if not (key in _TOOLS_KEYS or key == self._label_key or str(key).startswith("_"))
            and not (key in _SPAN_KEYS and not isinstance(value, str))
            and not opens_with_span(unwrapped(value))
        }

    def _label_studio_task(self, where: str, task: Json) -> Iterator[Document]:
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
            marks = self._marks(where, _regions(results))
            text = self._text(task["data"], marks)
            _refuse_address(text, marks)
            fields = {"id": task["id"], **task["data"]} if "id" in task else task["data"]
            yield Document(
                where, text, marks, is_unit_known=False, identity=identity, fields=fields
            )

    def _flat_record(self, where: str, record: Json) -> Document:
        spans = self._flat_spans(where, record)
        marks = self._marks(where, spans)
        if (in_tokens := self._with_token_offsets(where, record, marks)) is not None:
            return in_tokens
        text = self._text(record, marks)
        if "annotation_id" in record:
            _refuse_address(text, marks)
        has_id = isinstance(record.get("id"), int | str)
        unit = unit_of_quotes(text, _token_marks(record.get("tokens")))
        is_doccano = _could_be_doccano(record, spans)
        identity: Hashable = (record["id"], text) if has_id else None
        author = None
        if isinstance(record.get("_input_hash"), int):  # by which Prodigy knows a text
            identity = record["_input_hash"], text
            author = "prodigy", str(_first(record, "_annotator_id", "_session_id"))
        return Document(
            where,
            text,
            marks,
            unit=unit or (UTF16 if is_doccano else CODE_POINTS),
            is_unit_known=unit is not None or (is_doccano and has_id),
            # In Prodigy's "ner" view a person accepts one span, and says nothing of the rest.
            is_partial=record.get("_is_binary") is True or record.get("_view_id") == "ner",
            identity=identity,
            author=author,
            may_be_idle=has_id and author is None and "annotation_id" not in record,
        )

    def _with_token_offsets(self, where: str, record: Json, marks: list[Mark]) -> Document | None:
        """Read spans that count tokens, if the caller says so. Else refuse any that seem to."""
        tokens: Any = _first(record, self._text_key or "tokens", "words")
        has_tokens = is_list(tokens) and all(isinstance(token, str) for token in tokens)
        fit_tokens = has_tokens and all(0 <= m.start < m.end <= len(tokens) for m in marks)
        if self._offsets == TOKENS:
            if not fit_tokens:
                raise ValueError(
                    "offsets that count tokens need a list of them, and 0 <= start < end <= their "
                    "number: the end is excluded."
                )
            text, split = Split.joined(list(tokens))
            edges = split.extents
            marks = [Mark(edges[m.start][0], edges[m.end - 1][1], m.label) for m in marks]
            return Document(where, text, marks, split=split)
        text = _first(record, *_TEXT_KEYS)
        is_doubtful = self._offsets == "auto" and fit_tokens and marks
        if is_doubtful and not (isinstance(text, str) and fit_words(text, marks)):
            raise ParameterError(
                "the offsets of its spans seem to count tokens, and not characters.",
                "offsets",
            ).advising(
                *("Pass ", Argument("offsets", TOKENS), " if their ends are excluded, or else "),
                *(Argument("offsets", CODE_POINTS), "."),
            )
        return None

    def _flat_spans(self, where: str, record: Json) -> Any:
        # These two tools leave the key out where a text has no span.
        may_lack_spans = "annotation_id" in record or "answer" in record
        if self._label_key is not None:
            if self._label_key not in record and not may_lack_spans:
                raise ValueError(
                    f"label_key is {self._label_key!r}, but the keys are {brief(list(record))}."
                )
            return unwrapped(record.get(self._label_key))
        values = {k: unwrapped(v) for k, v in record.items() if k not in _NEVER_GOLD_KEYS}
        usual = [key for key in _SPAN_KEYS if values.get(key) is not None]
        has_usual_list = any(is_list(values[key]) for key in usual)
        # Label Studio names a key after each of the project's controls.
        keys = usual if has_usual_list and "annotation_id" not in record else list(values)
        if own := doccano_key(record):
            keys = usual = [own]
        elif self.own_key is not None and self.own_key in record:
            # A text with no span shows nothing of the tool, so the others in its file speak for it.
            keys = [self.own_key]
        keys = [key for key in keys if opens_with_span(values[key])]
        spans = [span for key in keys for span in values[key]]
        for key, value in values.items():
            if key not in keys and not isinstance(value, str | int) and holds_offsets(value):
                self._notes.add(Note.UNREAD_KEY, where, f"key {brief(key)}")
                break
        has_span_list = bool(spans) or any(is_list(values[k]) and not len(values[k]) for k in usual)
        for key in usual:
            if _is_misshapen(values[key], may_be_class=has_span_list or may_lack_spans):
                raise InputError(
                    f"{key!r} holds {brief(values[key])}, not spans.",
                    f"{_SPAN_FORMS} Is this the export of a classification project? ",
                    *("Then use ", Reader("labelled_texts"), ". "),
                    *("If spans are elsewhere, pass ", Argument("label_key"), "."),
                )
        return spans

    def _text(self, fields: Json, marks: list[Mark]) -> str:
        texts = {key: value for key, value in fields.items() if isinstance(value, str)}
        if self._text_key is not None:
            keys = [key for key in texts if key == self._text_key]
        else:
            keys = [key for key in texts if key not in _BOOKKEEPING_KEYS + _SPAN_KEYS]
            keys = [key for key in keys if not opens_with_span(unwrapped(texts[key]))]
            if len(keys) > 1 and marks and (quote := marks[0].quote):
                keys = [key for key in keys if quote in texts[key]] or keys
            for likely in (self._last_text_key, *_TEXT_KEYS):
                keys = [likely] if likely in keys else keys
            # A text that is missing must not be replaced by some other field.
            usual = next((key for key in _TEXT_KEYS if key in fields), None)
            if usual is not None and usual not in texts:
                keys = []
        if len(keys) != 1:
            raise InputError(
                f"{'several' if keys else 'none'} of the keys {brief(keys or list(fields))} could "
                "hold the text, which is a str.",
                *("Fill it in, or name its key with ", Argument("text_key"), "."),
            )
        if marks and marks[0].quote:
            self._last_text_key = keys[0]
        return texts[keys[0]]

    def _marks(self, where: str, spans: Any) -> list[Mark]:
        if spans is not None and not is_list(spans):
            raise ValueError(f"{brief(spans)} is no list of spans. {_SPAN_FORMS}")
        if spans is None:
            return []
        marks = []
        for span in spans:
            if isinstance(span, Mapping) and _is_refused(span):
                self._notes.add(Note.REJECTED_SPAN, where)
                continue
            start, end, labels, quote = _span_fields(span)
            if not labels:
                self._notes.add(Note.NO_LABEL, where, f"from {start} to {end}")
            marks += [Mark(start, end, self._label(where, label), quote) for label in labels]
        return marks

    def _label(self, where: str, label: Any) -> str:
        if isinstance(label, str) and label.strip():
            return label.strip()
        if (number := as_whole_number(label)) is None:
            raise ValueError(f"a span's label is {brief(label)}. Give it a name, such as 'PER'.")
        if self._label_names is not None:
            return named_label(number, self._label_names)
        self._notes.add(Note.NUMBERED, where)
        return str(number)


def _is_misshapen(value: Any, may_be_class: bool) -> bool:
    """Tell whether a key that is meant for spans holds something else, which would be lost."""
    if opens_with_span(value) or ((isinstance(value, str) or is_list(value)) and not len(value)):
        return False
    is_nested = is_list(value) and (is_list(value[0]) or isinstance(value[0], Mapping))
    return is_nested or not may_be_class


def _is_refused(record: Json) -> bool:
    answer = record.get("answer")
    return isinstance(answer, str) and answer.lower() in ("reject", "ignore")


def _is_unopened(record: Json) -> bool:
    """Label Studio's JSON-MIN and CSV list the tasks that have no annotation too."""
    return "annotation_id" in record and record["annotation_id"] in (None, "")


def _regions(results: list[Json]) -> list[Any]:
    """Give the spans among Label Studio's results. A taxonomy's label is the last of its path."""
    regions = [result.get("value") for result in results if result.get("type") == "labels"]
    labelled = {
        str((r.get("start"), r.get("end"))) for r in _dicts(regions, "values") if r.get("labels")
    }
    for result in results:
        value = result.get("value")
        if (
            result.get("type") != "taxonomy"
            or not isinstance(value, Mapping)
            or "start" not in value
        ):
            continue
        if (
            str((value["start"], value.get("end"))) not in labelled
        ):  # or it only describes that span
            regions.append(value)
    return regions


def _refuse_address(text: str, marks: list[Mark]) -> None:
    is_quoted = any(mark.quote and mark.quote == text[mark.start : mark.end] for mark in marks)
    could_be_a_link = text.startswith("http") and not marks and ".txt" not in text
    if _ADDRESS.fullmatch(text) and not is_quoted and not could_be_a_link:
        raise ValueError(
            f"its text is the address of a file, {brief(text)}, and the spans are in that file. "
            "Put the file's content in its place."
        )


def _is_dataturks(annotation: Any) -> bool:
    if annotation is None:
        return True
    return is_list(annotation) and all(isinstance(a, Mapping) and "points" in a for a in annotation)


def _dataturks_spans(annotation: Any) -> Iterator[Json]:
    for entry in _dicts(annotation, "annotation"):
        for point in _dicts(entry["points"], "points"):
            last = as_whole_number(point.get("end"))  # which is included
            yield {**point, "end": None if last is None else last + 1, "label": entry.get("label")}


def _is_cancelled(annotation: Json) -> bool:
    return any(annotation.get(key) is True for key in ("was_cancelled", "skipped"))


def _could_be_doccano(record: Json, spans: Any) -> bool:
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
        label, quote = _first(span, *LABEL_FIELDS), span.get("text")
        if label is None and is_list(paths := span.get("taxonomy")):
            label = [path[-1] for path in paths or () if is_list(path) and path]
        elif label is None and quote is not None and not span.keys() & set(LABEL_FIELDS):
            label = []  # a region that was drawn and never named
    elif is_list(span) and len(span) >= 3:
        start, end, label = span[:3]
        quote = span.text if isinstance(span, Entity) else None
    start, end = as_whole_number(start), as_whole_number(end)
    labels = list(label) if isinstance(label, list | tuple | np.ndarray) else [label]
    if start is None or end is None:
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
