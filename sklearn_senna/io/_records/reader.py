"""Read records of raw text from files or a pipe."""

import heapq
import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import nullcontext
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any, Self, TypeVar

from ..._utils.messages import line_error, placed
from ..._utils.parameters import STRING, check_argument, one_of, whole
from ..._utils.progress import Advance, progress_of
from ..._utils.streams import in_threads
from ..._utils.text_files import is_compressed, open_bytes, unpacked_name
from ..._utils.types import FilePath
from ...exceptions import Argument, InputError
from .._corpus import text_files
from .._parquet import is_parquet
from .._report import Report
from .json_lines import JsonLayout, as_object
from .lines import LineLayout, Lines, ParagraphLayout
from .parquet import ParquetLayout
from .record import Layout, Record
from .tables import TableLayout, opens_table

Answer = TypeVar("Answer")

_FORMAT = one_of(None, "lines", "paragraphs", "jsonl", "csv", "tsv", "parquet")
_BY_SUFFIX = {
    **dict.fromkeys((".jsonl", ".ndjson", ".json"), "jsonl"),
    **{".csv": "csv", ".tsv": "tsv", ".parquet": "parquet", ".pq": "parquet"},
}
_RECORDS_A_BATCH = 100
_OPENS_OBJECT = re.compile(r'\s*\{\s*("|$)')
_OPENS_ARRAY = re.compile(r'\s*\[\s*(\{\s*("|$)|$)')


def format_by_name(path: FilePath) -> str | None:
    """Give the format that a file's suffix names."""
    return _BY_SUFFIX.get(unpacked_name(path).suffix)


def read_records(
    path: FilePath | Iterable[FilePath],
    *,
    format: str | None = None,
    text_key: str | None = None,
    encoding: str = "utf-8",
    on_error: str = "raise",
    verbose: bool = False,
) -> "RecordReader":
    r"""Read the records of JSON Lines, CSV, TSV, Parquet or plain text, each as it comes.

    Memory stays flat however long the file is. Repeated headings and keys are numbered, as ``a``
    and ``a.1``, so that none hides another. A record may have 10 million characters.

    Parameters
    ----------
    path : path, or iterable of paths
        Files, which but for Parquet may be compressed. ``"-"`` is standard input, and a folder
        stands for the files directly in it that are not hidden.
    format : {"jsonl", "csv", "tsv", "parquet", "lines", "paragraphs"}, optional
        By default told from each file's name, or else from its first lines. A table's separator is
        told from its header, and a title above that is passed over. Plain text gives
        ``{"text": ...}`` for each line, or for what stands between blank lines. Parquet needs the
        extra ``parquet``.
    text_key : str, optional
        A field of text that every record must have, and gives as ``record.text``.
    encoding : str, default="utf-8"
        Of the files.
    on_error : {"raise", "skip"}, default="raise"
        Stop at a bad record, once those before it have been given; or leave out all such records,
        and warn at the end.
    verbose : bool, default=False
        Show a progress bar on a terminal.

    Returns
    -------
    RecordReader
        An iterator of :class:`Record`, which is a dict.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> folder = tempfile.TemporaryDirectory()
    >>> path = pathlib.Path(folder.name, "tickets.csv")
    >>> _ = path.write_text('Open tickets\nid;text\n007;"Orla left; sorry"\n')
    >>> list(read_records(path))
    [{'id': '007', 'text': 'Orla left; sorry'}]
    >>> folder.cleanup()
    """
    check_argument("format", format, _FORMAT)
    check_argument("text_key", text_key, STRING | one_of(None))
    paths = [os.fspath(p) for p in ([path] if isinstance(path, str | os.PathLike) else path)]
    paths = [str(file) for p in paths for file in (text_files(p) if os.path.isdir(p) else [p])]
    return RecordReader(paths, format, text_key, encoding, on_error, verbose)


@dataclass(eq=False)
class RecordReader(Iterator[Record]):
    """The iterator that :func:`~sklearn_senna.io.read_records` gives.

    It can also answer its records in batches.

    Attributes
    ----------
    paths : list of str
        The files.

    Examples
    --------
    >>> reader = read_records("tickets.jsonl", text_key="body")  # doctest: +SKIP
    >>> lengths = reader.map(lambda batch: [len(r.text) for r in batch])  # doctest: +SKIP
    """

    paths: list[str]
    format: str | None
    text_key: str | None
    encoding: str
    on_error: str
    verbose: bool

    def __post_init__(self) -> None:
        self.layout: Layout | None = None  # of the file that is being read
        self._report = Report(self.on_error, "text")
        # This also refuses a missing file at once.
        sizes = [0 if path == "-" else os.path.getsize(path) for path in self.paths]
        self._batches = self._read(sizes)
        self._records: Iterator[Record] | None = None

    def __next__(self) -> Record:
        self._records = self._records or chain.from_iterable(self.batches())
        return next(self._records)

    def batches(self) -> Iterator[list[Record]]:
        """Give lists of the records that have come so far, each from one file."""
        return self.map(list)

    def map(
        self,
        function: Callable[[list[Record]], list[Answer]],
        n_jobs: int | None = None,
    ) -> Iterator[list[Answer]]:
        """Give ``function(batch)`` for each batch, in order.

        Where it raises a ``ValueError``, it is given that batch's records one at a time. The error
        then names the bad record, and ``on_error`` applies to it.

        Parameters
        ----------
        function : callable
            Takes a list of records, and gives a list.
        n_jobs : int, optional
            How many threads call it; -1 is one a core.
        """

        def answers(batch: list[Record]) -> list[list[Answer] | InputError]:
            try:
                return [function(batch)] if batch else []
            except ValueError as error:
                if len(batch) == 1:
                    return [placed(error, batch[0].place)]
            return [result for record in batch for result in answers([record])]

        for result in chain.from_iterable(in_threads(answers, self._batches, n_jobs)):
            if isinstance(result, InputError):
                self._report.add(result)
            else:
                yield result
        self._report.warn()
        self._report = Report(self.on_error, "text")

    def peek(self) -> Record | None:
        """Give the next batch's first record without using it up, or None at the end."""
        batch = next(filter(None, self._batches), [])
        self._batches = chain([batch], self._batches)
        return batch[0] if batch else None

    def lowest(
        self, n: int, score: Callable[[list[str]], Iterable[float]], n_jobs: int | None = None
    ) -> Self:
        """Read all the records, and keep the ``n`` whose texts score lowest, in that order.

        No text is kept twice, and of equals the earlier is. Only so many are held in memory.

        Parameters
        ----------
        n : int
            How many to keep.
        score : callable
            Gives a number for each of a list of texts, as
            :meth:`sklearn_senna.Analyzer.confidence` does. Random numbers draw a sample.
        n_jobs : int, optional
            How many threads call it.
        """
        check_argument("n", n, whole(1))

        def scored(batch: list[Record]) -> list[tuple[float, Record]]:
            return list(zip(score([record.text for record in batch]), batch, strict=True))

        kept: dict[str, tuple[float, Record]] = {}
        for pairs in self.map(scored, n_jobs):
            for value, record in pairs:
                if record.origin and record.format == "parquet":  # or its batch would be held too
                    record.origin = record.origin._replace(written=None)
                kept.setdefault(record.text, (value, record))
            kept = dict(heapq.nsmallest(n, kept.items(), key=lambda item: item[1][0]))
        records = (record for _, record in kept.values())
        self._batches = iter(lambda: list(islice(records, _RECORDS_A_BATCH)), [])
        return self

    def _read(self, sizes: list[int]) -> Iterator[list[Record]]:
        has_total = all(sizes) and not any(map(is_compressed, self.paths))
        with progress_of("reading", sum(sizes) if has_total else None, self.verbose) as advance:
            for path, size in zip(self.paths, sizes, strict=True):
                if path != "-" and self.format in (None, "parquet") and is_parquet(path):
                    self.layout = layout = ParquetLayout(path, self.text_key)
                    yield from layout.batches(size, advance)
                else:
                    yield from self._read_lines(path, advance)

    def _read_lines(self, path: str, advance: Advance) -> Iterator[list[Record]]:
        with nullcontext[Any](sys.stdin.buffer) if path == "-" else open_bytes(path) as stream:
            lines = Lines(stream, "standard input" if path == "-" else path, self.encoding, advance)
            self.layout = layout = self._layout(lines, self.format or format_by_name(path))
            for units in layout.units(lines.batches()):
                batch: list[Record] = []
                for unit in units:
                    try:
                        if (record := layout.read(unit)) is not None:
                            batch.append(record)
                    except InputError as error:
                        yield batch
                        batch = []
                        self._report.add(error)
                yield batch

    def _layout(self, lines: Lines, format: str | None) -> LineLayout:
        """Choose how to read a file: by ``format``, or else by its first lines."""
        key, first = self.text_key, next(lines.ahead(), None)
        if first and first.text.startswith("PK\x03\x04"):
            problem = "this is no text, but a zip, such as a file of Excel or Word."
            raise line_error(lines.source, first.number, problem, "Save it as CSV or as text.")
        if first is None or format in ("lines", "paragraphs"):
            return (ParagraphLayout if format == "paragraphs" else LineLayout)(lines, None)
        if format == "parquet" or first.text.startswith("PAR1\x15"):
            problem = "Parquet is read from a whole file, neither compressed nor in a pipe."
            raise line_error(lines.source, first.number, problem, "Save it as NAME.parquet.")
        if format in ("csv", "tsv"):
            return TableLayout(lines, key, format)
        # JSON is not taken for plain text, where its escapes would hide names from a tagger.
        if _OPENS_ARRAY.match(first.text):
            raise line_error(
                lines.source,
                first.number,
                "this is a JSON array, and JSON Lines has an object on each line.",
                "Convert it first, as jq -c '.[]' does.",
            )
        if first.text.strip() == "{":
            problem = "this is indented JSON, and JSON Lines has a whole object on each line."
            raise line_error(lines.source, first.number, problem, "Convert it, as jq -c does.")
        if format == "jsonl" or _OPENS_OBJECT.match(first.text) or as_object(first.text) == {}:
            return JsonLayout(lines, key)
        if opens_table(lines, key):
            return TableLayout(lines, key, "csv")
        if key not in (None, "text"):
            raise line_error(
                lines.source,
                first.number,
                f"this is no JSON, so it has no field {key!r}.",
                *("For a table, give ", Argument("format", "csv"), "."),
            )
        return LineLayout(lines, None)
