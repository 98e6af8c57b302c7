"""Analyse a stream of records, and write them with the answers."""

import json
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from json.encoder import encode_basestring as quoted
from typing import TYPE_CHECKING, Any, NamedTuple

from ..._utils.extras import import_extra
from ..._utils.messages import located
from ..._utils.output import check_not_input, write_output
from ..._utils.parameters import check_argument, one_of
from ..._utils.text_files import unpacked_name
from ..._utils.types import FilePath, Json
from ...exceptions import Argument, InputError
from .._annotations.tasks import UNITS, TaskWriter, file_parts
from .._html import PAGE_END, PAGE_START
from .._records.json_lines import JsonLayout, to_json
from .._records.reader import RecordReader
from .._records.record import Record
from .._records.tables import csv_lines
from .._records.writer import NewTable, write_records
from .analysis import Analyses
from .columns import as_conll, as_html, as_table, label_text
from .fields import json_fields

if TYPE_CHECKING:
    from ...extraction import Analyzer

_FORMAT = one_of(None, "table", "conll", "jsonl", "csv", "parquet", "html", *UNITS)
_BY_SUFFIX = {".ndjson": "jsonl", ".pq": "parquet"} | {
    f".{name}": name for name in ("conll", "jsonl", "csv", "parquet", "html")
}
_SPAN_COLUMNS = ("start", "end", "label", "span", "probability")


def write_analyses(
    path: FilePath,
    analyzer: "Analyzer",
    records: Iterable[str | Json],
    *,
    format: str | None = None,
    tokens: bool = True,
    prefix: str = "",
    label_key: str = "label",
    n_jobs: int | None = None,
) -> None:
    """Analyse texts as they come, and write each with its answers, as ``senna tag`` does.

    Memory stays flat, and a file is written whole or not at all.

    Parameters
    ----------
    path : path
        The file. ``"-"`` is standard output.
    analyzer : Analyzer
        The models.
    records : RecordReader, or iterable of str or of mappings with a ``"text"``
        A record's other fields come out as they went in, where the format has room for them.
    format : str, optional
        ``"table"``, ``"conll"``, ``"jsonl"``, ``"csv"``, ``"parquet"`` or ``"html"``, which
        :doc:`/guide/command` describes; or tasks for ``"doccano"``, ``"label_studio"`` or
        ``"prodigy"``. By default what the suffix names; else a table for plain text, and JSON
        Lines for records.
    tokens : bool, default=True
        Whether JSON Lines and Parquet have the tokens and their tags, beside the spans.
    prefix : str, default=""
        Goes before the names of the added fields. A record that has such a field is refused.
    label_key : str, default="label"
        doccano's key, or Label Studio's control, for the labels.
    n_jobs : int, optional
        How many threads work; by default the first model's ``n_jobs``.

    Examples
    --------
    >>> from sklearn_senna import Analyzer, RuleTagger
    >>> write_analyses("-", Analyzer(RuleTagger(terms={"LOC": ["Tarn"]})), ["To Tarn"])
    word  entities
    To    O
    Tarn  B-LOC
    """
    check_argument("format", format, _FORMAT)
    reader = records if isinstance(records, RecordReader) else RecordReader.of(records)
    check_not_input(path, reader.paths)
    format = format or _BY_SUFFIX.get(unpacked_name(path).suffix)
    _check_format(format, analyzer, tokens)
    first = reader.peek() or Record(text="")
    if format is None:
        is_plain = first.format in (None, "lines", "paragraphs") and len(first) == 1
        format = "table" if is_plain and tokens else "jsonl"
    answers = _Answers(analyzer, tokens and format not in ("csv", *UNITS), prefix)
    n_jobs = n_jobs or analyzer.n_jobs
    if format == "parquet":
        batches = reader.map(answers.records, n_jobs)
        write_records(path, batches, format=format, like=reader, types=answers.parquet_types())
    else:
        form = _text_form(format, answers, first, label_key)
        write_output(path, _parts(form, reader.map(form.write, n_jobs)))


def _check_format(format: str | None, analyzer: "Analyzer", has_tokens: bool) -> None:
    kinds = [layer.kind for layer in analyzer.layers]
    if kinds == ["classes"]:
        if format in ("conll", "html"):
            raise ValueError(f"the format {format} is for tags, and this is a classifier.")
    elif not has_tokens and format in ("table", "conll", "html"):
        raise ValueError(f"the format {format} needs the tokens; keep them, or choose jsonl.")
    elif not has_tokens and set(kinds) == {"tags"}:
        raise ValueError("the model's tags mark no spans, so keep the tokens.")
    elif format in ("csv", *UNITS) and kinds != ["spans"]:
        raise ValueError(
            f"the format {format} holds the spans of one model. Give one model that finds some, "
            "such as en_entities."
        )


class _Answers:
    """Gives a batch of records their answers, in each form that has fields."""

    def __init__(self, analyzer: "Analyzer", has_tokens: bool, prefix: str) -> None:
        self.prefix = prefix
        self.classifies = analyzer.layers[0].kind == "classes"
        self._analyzer = analyzer
        self._has_tokens = has_tokens
        names = ["tokens"] if has_tokens else []
        names += (layer.name for layer in analyzer.layers if layer.kind != "tags")
        self._names = ["label", "probability"] if self.classifies else names
        self._prefixed_names = [prefix + name for name in self._names]

    def analyze(self, records: list[Record]) -> Analyses:
        return self._analyzer.analyze([record.text for record in records], tokens=self._has_tokens)

    def _added(self, records: list[Record]) -> dict[str, list[str]]:
        """Give each added field's values, written as JSON."""
        for record in records:
            _check_free(record, self._prefixed_names)
        analyses = self.analyze(records)
        return {self.prefix + name: json_fields(analyses, name) for name in self._names}

    def json_lines(self, records: list[Record]) -> list[str]:
        added = [(f", {quoted(name)}: ", values) for name, values in self._added(records).items()]
        lines = []
        for index, record in enumerate(records):
            parts = [_as_json(record)[:-1].rstrip()]
            for opening, values in added:
                parts += opening, values[index]
            lines.append("".join([*parts, "}\n"]))
        return lines

    def records(self, records: list[Record]) -> list[Record]:
        added = self._added(records)
        return [
            record | {name: json.loads(values[index]) for name, values in added.items()}
            for index, record in enumerate(records)
        ]

    def parquet_types(self) -> dict[str, Any]:
        """Give the added columns' types, which the first rows may be too empty to show."""
        arrow, layers = import_extra("pyarrow", "parquet"), self._analyzer.layers
        label_types = {
            layer.name: arrow.array(layer.labels or [""]).type
            for layer in layers
            if layer.kind != "roles"
        }
        text, offsets = ("text", "string"), [("start", "int64"), ("end", "int64")]
        token = arrow.struct([text, *offsets, ("sentence", "int64"), *label_types.items()])
        span = arrow.struct([*offsets, ("label", "string"), text, ("probability", "float64")])
        types = dict.fromkeys(self._names, arrow.list_(span))
        types |= {"tokens": arrow.list_(token), "roles": arrow.list_(arrow.list_(span))}
        if self.classifies:
            (label,) = label_types.values()
            types["label"] = arrow.list_(label) if layers[0].is_multilabel else label
            types["probability"] = arrow.float64()
        return {self.prefix + name: types[name] for name in self._names}

    def rows(self, records: list[Record], table: NewTable) -> list[str]:
        """Give a row for each span, or for a class. A record with no span keeps a row."""
        lines = []
        for record, analysis in zip(records, self.analyze(records), strict=True):
            answers: list[Sequence[object]]
            if analysis.probability is not None:
                answers = [(label_text(analysis.label), round(analysis.probability, 4))]
            else:
                (entities,) = analysis.entities.values()
                answers = [(*entity[:4], round(entity.probability, 4)) for entity in entities]
            cells = table.cells(record)
            lines.append(
                csv_lines([*cells, *row] for row in answers or [[""] * len(_SPAN_COLUMNS)])
            )
        return lines

    def tasks(self, records: list[Record], writer: TaskWriter) -> list[Json]:
        tasks, analyses = [], self.analyze(records)
        confidence = self._analyzer.confidence(analyses.texts)
        for record, analysis, log in zip(records, analyses, confidence.tolist(), strict=True):
            if self.classifies:
                labels = analysis.label if isinstance(analysis.label, list) else [analysis.label]
                classes = list(map(str, labels))
                tasks.append(writer.task_of_classes(record.text, record, classes, math.exp(log)))
            else:
                (entities,) = analysis.entities.values()
                tasks.append(writer.task(record.text, entities, record, math.exp(log)))
        return tasks


def _check_free(record: Record, names: list[str]) -> None:
    """Refuse to overwrite a record's field."""
    if taken := record.keys() & names:
        raise InputError(
            f"it has a field {min(taken)!r} already.",
            *("Keep both with a prefix, such as ", Argument("prefix", "senna_"), "."),
        )


def _as_json(record: Record) -> str:
    if record.origin and isinstance(record.origin.layout, JsonLayout):
        return record.origin.layout.rewritten(record, record.origin).strip()
    return to_json(record)


class _TextForm(NamedTuple):
    """How a format writes a batch of records, and what stands around them."""

    write: Callable[[list[Record]], list[str]]
    opening: str = ""
    between: str = ""
    closing: str = ""


def _text_form(format: str, answers: _Answers, first: Record, label_key: str) -> _TextForm:
    if format == "jsonl":
        return _TextForm(answers.json_lines)
    if format == "csv":
        table = NewTable(first)
        names = ("label", "probability") if answers.classifies else _SPAN_COLUMNS
        added = [answers.prefix + name for name in names]
        with located(first.place):
            _check_free(first, added)
        header = csv_lines([[*table.headings, *added]])
        return _TextForm(lambda batch: answers.rows(batch, table), header)
    if format in UNITS:
        writer = TaskWriter(format, label_key=label_key, score_key=f"{answers.prefix}score")
        is_array = format == "label_studio"
        ending = "" if is_array else "\n"
        return _TextForm(
            lambda batch: [to_json(task, True) + ending for task in answers.tasks(batch, writer)],
            *(file_parts(format) if is_array else ()),
        )
    if format == "html":
        hues: dict[str, int] = {}
        return _TextForm(
            lambda batch: [as_html(analysis, hues) for analysis in answers.analyze(batch)],
            PAGE_START,
            closing=PAGE_END,
        )
    write = as_table if format == "table" else as_conll
    return _TextForm(lambda batch: list(map(write, answers.analyze(batch))))


def _parts(form: _TextForm, batches: Iterable[list[str]]) -> Iterator[str]:
    yield form.opening
    before = ""
    for texts in batches:
        yield before + form.between.join(texts)
        before = form.between
    yield form.closing
