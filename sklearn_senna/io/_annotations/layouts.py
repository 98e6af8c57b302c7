"""Decide, once for a whole source, which keys hold the text and the spans, and read them.

Each record is searched into ``Findings``. A ``Layout`` chooses among them and makes documents.
A version is one person's annotation of a record. Only Label Studio's tasks have ``regions``.
"""

import re
from collections.abc import Mapping, Sequence
from itertools import accumulate, chain
from typing import Any

from ..._utils.messages import brief, located
from ..._utils.types import Json
from ...exceptions import Argument, InputError, Place, Reader
from .._report import Report
from .alignment import document_of_tokens
from .counting import NAME_ENDS, choose_counting
from .documents import CODE_POINTS, UTF16, Asked, Document, Mark, Record, is_list, label_name
from .offsets import unit_of_tokens
from .shapes import GivenSpan, SpanSearch, is_container, is_vacant, key_words, named_offsets
from .token_rows import choose_or_join, sentences_in
from .tools import could_be_doccano, doccano_key, with_provenance

# Where several keys hold spans, these are read.
_USUAL_KEY = re.compile(r"(?i)labels?|entities|ents|spans|annotations?|ner")
# Keys that may hold offsets, but no hand-labelled entities. Read only if label_key names them.
_NEVER_GOLD = re.compile(
    r"\b(pred\w*|suggest\w*|drafts?|incorrect|rejected|relations?|coref\w*|clusters?)\b"
    r"|^(tokens|words|sents|sentences)$"
)
_BOOKKEEPING = re.compile(
    r"_.*|annotator|annotation_id|created_at|updated_at|lead_time|answer|Comments"
)
# The key under which a record that is itself a span is filed, as in a table of one span a row.
_WHOLE_RECORD = "(the record)"


class Findings:
    """All that could be the text and the spans of one record, found by a search under each key."""

    def __init__(self, version: Record, asked: Asked) -> None:
        self.version, self.where = version, version.where
        self.fields = fields = version.fields
        self.sentences = sentences_in(fields, asked.text_key)
        self.search = SpanSearch(_texts_in(fields), list(chain.from_iterable(self.sentences)))
        self.spans: dict[Any, list[GivenSpan]] = {}  # by key
        self.complaints: dict[Any, str] = {}  # by key: why its value is not read as spans
        candidates = fields if version.regions is None else version.regions
        if named_offsets(fields) and not any(map(is_container, fields.values())):
            candidates = {_WHOLE_RECORD: [{k: v for k, v in fields.items() if k != "text"}]}
        for key, value in candidates.items():
            complaint = None
            if asked.label_keys and key not in asked.label_keys:
                continue
            if not asked.label_keys and _NEVER_GOLD.search(key_words(key)):
                if _is_nested(value) and not is_vacant(value):
                    complaint = f"what {brief(key)} holds is not taken for true spans."
            elif _is_nested(value):
                self.spans[key], complaint = self.search.spans_under(key, value)
            elif not is_vacant(value):
                complaint = f"{brief(key)} holds {brief(value)}, not spans."
            if complaint:
                self.complaints[key] = complaint


def note_unread_key(report: Report, where: str, key: Any) -> None:
    advice = "To read them, name one key or several with ", Argument("label_key"), "."
    report.note(f"{where}, key {brief(key)}", "key", "with spans that were not read", *advice)


def _is_nested(value: Any) -> bool:
    return isinstance(value, Mapping) or (is_list(value) and any(map(is_container, value[:3])))


def _texts_in(fields: Json) -> dict[str, str]:
    """Give the strings that could be a record's text. One in a dict is under ``outer.inner``."""
    texts: dict[str, str] = {}
    for key, value in fields.items():
        if isinstance(value, Mapping) and "text" not in fields:
            texts |= {f"{key}.{k}": inner for k, inner in value.items() if isinstance(inner, str)}
        elif isinstance(value, str):
            texts[str(key)] = value
    return texts


class Layout:
    """Where one source's records have their texts and spans, and what the offsets count."""

    def __init__(self, records: Sequence[Findings], asked: Asked, report: Report) -> None:
        self._asked = asked
        self._report = report
        self._span_keys = list(asked.label_keys) or self._choose_span_keys(records)
        self._has_usual_keys = all(_USUAL_KEY.fullmatch(str(key)) for key in self._span_keys)
        spans = [(record.search, span) for record in records for span in self._spans_of(record)]
        with located(records[0].where):
            self._counting = choose_counting(spans, self._text_keys(records), asked)
        if self._counting.is_doubtful:
            what = "with few spans to show what the offsets count"
            report.note(f"{records[0].where}, {self._counting}", "file", what, *NAME_ENDS)

    def _choose_span_keys(self, records: Sequence[Findings]) -> list[Any]:
        """Choose the tool's key of spans, or the usual ones, or the only one that has any."""
        firsts: dict[Any, Record] = {}  # the first record with a labelled span under each key
        for record in records:
            for key, spans in record.spans.items():
                if key not in firsts and any(span.labels for span in spans):
                    firsts[key] = record.version
        keys = [key for key in firsts if _USUAL_KEY.fullmatch(str(key))]
        if key := next(filter(None, (doccano_key(r.fields) for r in records)), None):
            keys = [key]
        elif any(record.version.is_label_studio for record in records):
            keys = list(firsts)  # all of them: each project names its own
        elif not keys and len(firsts) > 1:
            raise InputError(
                f"the spans could be under any of the keys {brief(list(firsts))}.",
                *choose_or_join(list(firsts), next(iter(firsts))),
                where=Place(item=records[0].where),
            )
        for key in [key for key in firsts if keys and key not in keys][:1]:
            note_unread_key(self._report, firsts[key].where, key)
        return keys or list(firsts)

    def _text_keys(self, records: Sequence[Findings]) -> list[str]:
        """Give the keys that could hold the text."""
        keys = list(dict.fromkeys(key for record in records for key in record.search.texts))
        if (asked := self._asked.text_key) is not None:
            return [next((key for key in keys if asked in (key, key.partition(".")[2])), asked)]
        # A text that is missing must not be replaced by some other field.
        if "text" not in keys and any(r.fields.get("text", "") is None for r in records):
            return ["text"]
        keys = [key for key in keys if not (_BOOKKEEPING.fullmatch(key) or key in ("id", "label"))]
        return keys if keys or any(record.sentences for record in records) else ["text"]

    def _spans_of(self, record: Findings) -> list[GivenSpan]:
        """Give a record's spans. Offsets within a sentence become offsets within the record."""
        starts = dict(enumerate(accumulate(map(len, record.sentences), initial=0)))
        spans = []
        for span in chain.from_iterable(record.spans.get(key, ()) for key in self._span_keys):
            shift = starts.get(span.sentence or 0, 0) if len(record.sentences) > 1 else 0
            spans.append(span._replace(start=span.start + shift, end=span.end + shift))
        return spans

    def document(self, record: Findings) -> Document:
        """Read a record. Offsets in characters stay in the tool's unit."""
        version, fields = record.version, record.fields
        self._refuse_other_labels(record)
        marks = self._marks(version.where, self._spans_of(record))
        if self._counting.text_key is None:
            document = document_of_tokens(version.where, record.sentences, marks)
        else:
            text = self._text(record)
            unit = unit_of_tokens(text, fields.get("tokens"))
            is_doccano = not version.is_label_studio and could_be_doccano(fields)
            is_unit_known = unit is not None or (is_doccano and "id" in fields)
            unit = unit or (UTF16 if is_doccano else CODE_POINTS)
            document = Document(version.where, text, marks, unit, is_unit_known)
        document = with_provenance(document._replace(fields=self._other_fields(record)), version)
        if _WHOLE_RECORD in record.spans:
            return document._replace(identity=document.text, author=_WHOLE_RECORD)
        return document

    def _refuse_other_labels(self, record: Findings) -> None:
        """Refuse what is meant as labels but is no span, since it would be lost in silence."""
        fields, is_reviewed = record.fields, record.version.is_reviewed
        if self._asked.label_keys and not (fields.keys() & set(self._span_keys) or is_reviewed):
            keys = " and ".join(map(repr, self._span_keys))
            raise ValueError(f"label_key is {keys}, but the keys are {brief(list(fields))}.")
        has_place = any(_USUAL_KEY.fullmatch(str(k)) and is_vacant(v) for k, v in fields.items())
        lacks_spans = not (self._span_keys or has_place or is_reviewed)
        for key, complaint in record.complaints.items():
            is_usual = _USUAL_KEY.fullmatch(str(key)) and not doccano_key(fields)
            # A text's class may stand beside its spans, but nothing that is nested as they are.
            is_misshapen = is_usual and key in record.spans and self._has_usual_keys
            is_instead = lacks_spans and (is_usual or is_container(fields.get(key)))
            if key in self._span_keys or is_misshapen or is_instead:
                raise InputError(
                    complaint,
                    "A span is two whole offsets and a label, in a list or a dict. ",
                    *(
                        "For a classification project's export, use ",
                        Reader("labelled_texts"),
                        ". ",
                    ),
                    *("If spans are elsewhere, pass ", Argument("label_key"), "."),
                )

    def _text(self, record: Findings) -> str:
        if (key := str(self._counting.text_key)) not in record.search.texts:
            raise InputError(
                f"none of the keys {brief(list(record.fields))} could hold the text, "
                "which is a str.",
                *("Fill it in, or name its key with ", Argument("text_key"), "."),
            )
        return record.search.texts[key]

    def _other_fields(self, record: Findings) -> Json:
        """Give what is neither a record's labels nor a tool's bookkeeping."""
        if record.version.regions is not None:
            return record.fields
        return {
            key: value
            for key, value in record.fields.items()
            if not (_BOOKKEEPING.fullmatch(str(key)) or record.spans.get(key))
            and not (is_container(value) and _NEVER_GOLD.search(key_words(key)))
            and not (_USUAL_KEY.fullmatch(str(key)) and not isinstance(value, str))
            and key not in self._span_keys
        }

    def _marks(self, where: str, spans: Sequence[GivenSpan]) -> list[Mark]:
        marks = []
        for span in spans:
            end = span.end + self._counting.includes_end
            if span.is_rejected:
                self._report.note(where, "span", "left out as rejected")
            elif not span.labels:
                place = f"{where}, from {span.start} to {span.end}"
                self._report.note(place, "region", "left out for having no label")
            else:
                labels = [label_name(label, self._asked.label_names) for label in span.labels]
                if self._asked.label_names is None and not isinstance(span.labels[0], str):
                    advice = "To name the labels, pass ", Argument("label_names"), "."
                    self._report.note(where, "span", "labelled with a number", *advice)
                marks += [Mark(span.start, end, label, span.quote) for label in labels]
        return marks
