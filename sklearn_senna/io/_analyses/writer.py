"""Analyse a stream of records, and write them with the answers."""

import json
from collections.abc import Iterable, Iterator, Sequence
from json.encoder import encode_basestring as quoted
from typing import TYPE_CHECKING

import numpy as np

from ..._utils.messages import located
from ..._utils.output import check_not_input, write_output
from ..._utils.parameters import check_argument, one_of
from ..._utils.text_files import unpacked_name
from ..._utils.types import FilePath
from ...exceptions import Argument, InputError
from .._annotations.tasks import UNITS, TaskWriter, file_parts
from .._html import PAGE_END, PAGE_START
from .._records.json_lines import JsonLayout, to_json
from .._records.parquet import parquet_bytes
from .._records.reader import RecordReader, format_by_name
from .._records.record import Record
from .._records.tables import csv_lines
from .analysis import Analyses, Analysis
from .columns import as_conll, as_html, as_table, label_text
from .fields import example_fields, json_fields

if TYPE_CHECKING:
    from ...extraction import Analyzer

_FORMAT = one_of(None, "table", "conll", "jsonl", "csv", "parquet", "html", *UNITS)
_SPAN_COLUMNS = ("start", "end", "label", "span", "probability")


def write_analyses(
    path: FilePath,
    analyzer: "Analyzer",
    records: RecordReader,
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
    records : RecordReader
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
    >>> write_analyses("b.csv", Analyzer(tagger), read_records("a.txt"))  # doctest: +SKIP
    """
    check_argument("format", format, _FORMAT)
    if not isinstance(records, RecordReader):
        raise ValueError("records must be what read_records gives; for a list, use analyze.")
    check_not_input(path, records.paths)
    suffix = format_by_name(path) or unpacked_name(path).suffix[1:]
    format = format or (suffix if suffix in ("conll", "jsonl", "csv", "parquet", "html") else None)
    _check_format(format, analyzer, tokens)
    first = records.peek() or Record(text="")
    is_plain = first.format in (None, "lines", "paragraphs")
    format = format or ("table" if is_plain and tokens else "jsonl")
    writer = _Writer(analyzer, format, tokens, prefix, label_key, first)
    n_jobs = n_jobs or analyzer.n_jobs
    if format == "parquet":
        batches = records.map(writer.with_answers, n_jobs)
        write_output(path, parquet_bytes(batches, records.layout, writer.added), encoding=None)
    else:
        write_output(path, _framed(records.map(writer.written, n_jobs), *writer.frame()))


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


def _framed(batches: Iterable[list[str]], opening: str, between: str, end: str) -> Iterator[str]:
    yield opening
    for number, texts in enumerate(batches):
        yield (between if number else "") + between.join(texts)
    yield end


class _Writer:
    """Writes batches of records with their answers, in one format."""

    def __init__(
        self,
        analyzer: "Analyzer",
        format: str,
        has_tokens: bool,
        prefix: str,
        label_key: str,
        first: Record,
    ) -> None:
        self._analyzer = analyzer
        self._format = format
        self._has_tokens = has_tokens and format not in ("csv", *UNITS)
        self._first = first
        self._hues: dict[str, int] = {}
        self._tasks = TaskWriter(format, label_key=label_key, score_key=f"{prefix}score")
        self._fields = fields = example_fields(analyzer.layers, has_tokens)
        if format == "csv" and analyzer.layers[0].kind == "spans":
            fields = dict.fromkeys(_SPAN_COLUMNS)
        # The fields that each record gains, with an example of each.
        self.added = {prefix + name: example for name, example in fields.items()}

    def frame(self) -> tuple[str, str, str]:
        """Give what stands before the records, between two, and after them."""
        if self._format == "csv":
            with located(self._first.place):
                self._check_free([self._first])
            headings = self._first.origin.layout.headings if self._first.origin else {}
            names = (headings.get(name, name) for name in self._first)
            return csv_lines([[*names, *self.added]]), "", ""
        if self._format == "label_studio":
            return file_parts(self._format)
        return (PAGE_START, "", PAGE_END) if self._format == "html" else ("", "", "")

    def written(self, records: list[Record]) -> list[str]:
        """Analyse the records, and give each as a string in the output format."""
        analyses = self._analyze(records)
        if self._format == "jsonl":
            keys = [f", {quoted(name)}: " for name in self.added]
            return [
                "".join([_unclosed(record), *map(str.__add__, keys, values), "}\n"])
                for record, values in self._with_json(records, analyses)
            ]
        if self._format == "csv":
            return list(map(self._rows, records, analyses))
        if self._format == "html":
            return [as_html(analysis, self._hues) for analysis in analyses]
        if self._format in UNITS:
            scores = np.exp(self._analyzer.confidence(analyses.texts)).tolist()
            return list(map(self._task, records, analyses, scores))
        return list(map(as_table if self._format == "table" else as_conll, analyses))

    def with_answers(self, records: list[Record]) -> list[Record]:
        """Give the records with their added fields."""
        return [
            record | dict(zip(self.added, map(json.loads, values), strict=True))
            for record, values in self._with_json(records, self._analyze(records))
        ]

    def _analyze(self, records: list[Record]) -> Analyses:
        return self._analyzer.analyze([record.text for record in records], tokens=self._has_tokens)

    def _with_json(
        self, records: list[Record], analyses: Analyses
    ) -> Iterator[tuple[Record, Sequence[str]]]:
        """Pair each record with the values of its added fields, written as JSON."""
        self._check_free(records)
        columns = [json_fields(analyses, name) for name in self._fields]
        return zip(records, zip(*columns, strict=True), strict=True)

    def _check_free(self, records: list[Record]) -> None:
        """Refuse to overwrite a record's field."""
        if taken := [name for record in records for name in self.added if name in record]:
            raise InputError(
                f"it has a field {taken[0]!r} already.",
                *("Keep both with a prefix, such as ", Argument("prefix", "senna_"), "."),
            )

    def _rows(self, record: Record, analysis: Analysis) -> str:
        """Write a row for each span, or for a class. A record with no span keeps a row."""
        if others := record.keys() - self._first.keys():
            problem = f"it has the field {min(others)!r}, which the first record and so the header"
            raise InputError(f"{problem} lack.", "Write JSON Lines.")
        answers: list[Sequence[object]]
        if analysis.probability is not None:
            answers = [(label_text(analysis.label), round(analysis.probability, 4))]
        else:
            (entities,) = analysis.entities.values()
            answers = [(*entity[:4], round(entity.probability, 4)) for entity in entities]
        cells = list(map(record.get, self._first))
        return csv_lines([*cells, *row] for row in answers or [[""] * len(self.added)])

    def _task(self, record: Record, analysis: Analysis, score: float) -> str:
        """Write a record as a labelling tool's task: its text, with the answers as pre-labels."""
        if analysis.probability is not None:
            labels = analysis.label if isinstance(analysis.label, list) else [analysis.label]
            task = self._tasks.task_of_classes(record.text, record, list(map(str, labels)), score)
        else:
            (entities,) = analysis.entities.values()
            task = self._tasks.task(record.text, entities, record, score)
        return to_json(task, is_ascii=True) + ("" if self._format == "label_studio" else "\n")


def _unclosed(record: Record) -> str:
    """Write a record as JSON, without its closing brace."""
    if record.origin and isinstance(record.origin.layout, JsonLayout):
        return record.origin.written.strip()[:-1].rstrip()
    return to_json(record)[:-1]
