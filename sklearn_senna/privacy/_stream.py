"""Redact records a batch at a time, remembering what must hold from one batch to the next."""

import hashlib
import pickle
import re
import tempfile
import threading
import weakref
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import lru_cache
from itertools import chain, islice
from typing import IO, Any, NamedTuple

from joblib import effective_n_jobs

from .._finding.batch import BATCH_CHARACTERS
from .._utils.messages import brief, placed
from .._utils.streams import in_threads
from ..exceptions import InputError, Place
from ..io._html import PAGE_END, PAGE_START, Marked, paragraph
from ..tags import Entity
from ._clues import words_of
from ._fields import Field
from ._names import Names
from ._pseudonyms import Original, Pseudonyms
from ._records import Path, text_of, visited
from ._search import Search
from ._workers import can_fork, forked

_WARNING = "<h1>What would be hidden</h1><p>This page is as private as its text.</p><hr>\n"
_FEWEST_BATCHES = 3  # a shorter job does not pay for forking
_WARM_UP = "Orla left at nine. " * 200
# A full date, or a number that is neither a year nor a column's.
_NO_HEADING = re.compile(r"\d+[./-]\d+[./-]\d+|(?!(?:19|20)\d\d$)\d{3,}")
# Keys that say only that free text follows.
_PLAIN_KEYS = ("text", "body", "message", "content")


class Finding(NamedTuple):
    """A record, with a field for each of its values that is searched."""

    record: Any
    fields: list[Field]
    is_searched: list[bool]  # for each value, in the order of ``visited``: whether it has a field
    document: Hashable  # the key of the document that the record is a line of, or None


@lru_cache(maxsize=4096)
def _key_of(path: Path) -> str:
    """Give the last two keys of a path in plain words, as the tagger is shown them."""
    if not path or path[-1] is None or path[-1].lower() in _PLAIN_KEYS:
        return ""
    return " ".join(word for key in path[-2:] for word in words_of(str(key)[-60:]))


@lru_cache(maxsize=4096)
def _names_along(path: Path) -> frozenset[str]:
    """Give the names by which ``fields`` can select a value: each key above it, alone or dotted."""
    keys = [key for key in path if key is not None]
    dotted = (".".join(keys[:depth]) for depth in range(2, len(keys) + 1))
    return frozenset(name.strip().casefold() for name in (*keys, *dotted))


def _fields_of(findings: Iterable[Finding]) -> list[Field]:
    return [field for finding in findings for field in finding.fields]


def _digest(fields: list[Field]) -> bytes:
    return hashlib.sha256(ascii([field.text for field in fields]).encode()).digest()


class RedactionStream:
    """Redacts batch after batch, in flat memory but for the names that it carries.

    :meth:`Redactor.stream <sklearn_senna.Redactor.stream>` gives one. Each batch goes through
    :meth:`search`, which is the slow part and may run in several threads, and then in order through
    :meth:`hide` or :meth:`review`.

    Attributes
    ----------
    counts : collections.Counter
        How many entities of each label have been hidden.
    n_records : int
        In how many texts or records.

    Examples
    --------
    >>> from sklearn_senna import Redactor, RuleTagger
    >>> stream = Redactor(RuleTagger(patterns={"PER": "(?<=Dr )[A-Z][a-z]+"})).stream()
    >>> for lines in (["Ask Dr Vennick."], ["Vennick left."]):
    ...     print(stream.hide(stream.search(lines, document="notes")))
    ['Ask Dr [PER].']
    ['[PER] left.']
    >>> stream.counts
    Counter({'PER': 2})
    """

    def __init__(
        self,
        search: Search,
        fields: Collection[str] | None,
        writer: Callable[[Entity], str] | Pseudonyms,
    ) -> None:
        self.counts = Counter[str]()
        self.n_records = 0
        self._search = search
        self._run: Callable[..., list[list[Field]]] = search.search
        self._chosen_fields = {name.strip().casefold() for name in fields or ()}
        self._writer = writer
        self._data_rows: dict[tuple[str, ...], bool] = {}  # whether each first row seen is data
        self._names: defaultdict[Hashable, Names] = defaultdict(Names)  # by document
        # What read_ahead found, as offsets and labels only, and each batch's position in that file.
        self._spool: IO[bytes] | None = None
        self._spooled: dict[bytes, int] = {}
        self._spool_lock = threading.Lock()

    @property
    def mapping(self) -> dict[str, Original] | None:
        """From each placeholder so far to its original, if it pseudonymises."""
        return self._writer.mapping if isinstance(self._writer, Pseudonyms) else None

    @contextmanager
    def workers(self, n_jobs: int | None) -> Iterator[None]:
        """Within this, threads that call :meth:`search` each get a process, where that is safe."""
        if (
            n_jobs is None
            or effective_n_jobs(n_jobs) == 1
            or not (self._search.may_fork and can_fork())
        ):
            yield
            return
        self.search([_WARM_UP])  # so that they inherit the compiled code, and need not each load it
        try:
            with forked(self._search.search, effective_n_jobs(n_jobs)) as self._run:
                yield
        finally:
            self._run = self._search.search

    def read_ahead(
        self, batches: Iterable[list[str]], document: Hashable, n_jobs: int | None = None
    ) -> None:
        """Learn a document's names, so that they are hidden before their first finding too.

        :meth:`search` does not search the same batches again.
        """

        def searched(lines: list[str]) -> list[Field]:
            return _fields_of(self.search(lines, document))

        if (spool := self._spool) is None:
            self._spool = spool = tempfile.SpooledTemporaryFile(2**22)  # noqa: SIM115
            weakref.finalize(self, spool.close)
        for fields in in_threads(searched, batches, n_jobs):
            for field in fields:
                field.add_names_to(self._names[document])
            with self._spool_lock:
                self._spooled[_digest(fields)] = spool.seek(0, 2)
                pickle.dump([(field.matches, field.guesses) for field in fields], spool)

    def search(self, records: Iterable[Any], document: Hashable = None) -> list[Finding]:
        """Search texts or records. With a ``document``, they are its next lines."""
        return self._searched([self._unsearched(record, document) for record in records])

    def hide(self, findings: list[Finding]) -> list[Any]:
        """Give the records of what :meth:`search` gave, redacted."""
        self._finish(findings)
        return list(map(self._hidden, findings))

    def review(self, batches: Iterable[list[Finding]]) -> Iterator[str]:
        """Give the parts of an HTML page that marks what would be hidden, and hides nothing."""
        yield PAGE_START + _WARNING
        hues: dict[str, int] = {}
        for findings in batches:
            self._finish(findings)
            for field in _fields_of(findings):
                shift = len(field.prefix)
                marks: list[Marked] = [
                    (entity.start + shift, entity.end + shift, entity.label, None)
                    for entity in field.entities
                ]
                yield paragraph(field.prefix + field.text, marks, hues) + "\n"
        yield PAGE_END

    def heading(self, text: str, row: Collection[str] = ()) -> str:
        """Redact a table's heading, which is seldom data, and so only where it surely is.

        If some heading of its ``row`` surely is, the table has no header, and all of them are data.
        """
        if (cells := tuple(row)) not in self._data_rows:
            probes = [Finding(cell, [Field(cell, is_key=True)], [True], None) for cell in cells]
            has_detail = any(field.entities for field in _fields_of(self._searched(probes)))
            self._data_rows[cells] = has_detail or any(map(_NO_HEADING.fullmatch, cells))
        field = Field(text, is_key=not self._data_rows[cells])
        self.n_records -= 1  # a heading is no record
        return self.hide(self._searched([Finding(text, [field], [True], None)]))[0]

    def _in_batches(self, records: Iterable[Any], n_jobs: int | None) -> Iterator[list[Finding]]:
        """Search any number of records, a batch at a time."""

        def batches() -> Iterator[tuple[list[Finding], int]]:
            batch: list[Finding] = []
            first = size = 0
            for number, record in enumerate(records):
                try:
                    batch.append(finding := self._unsearched(record, None))
                except ValueError as error:
                    raise placed(error, Place(item=f"record {number} of X")) from None
                size += 1 + sum(len(field.text) + 1 for field in finding.fields)
                if size >= BATCH_CHARACTERS:
                    yield batch, first
                    batch, first, size = [], number + 1, 0
            yield batch, first

        n_jobs = self._search.n_jobs if n_jobs is None else n_jobs
        jobs = batches()
        opening = list(islice(jobs, _FEWEST_BATCHES))
        with self.workers(n_jobs if len(opening) == _FEWEST_BATCHES else None):
            yield from in_threads(lambda job: self._searched(*job), chain(opening, jobs), n_jobs)

    def _unsearched(self, record: Any, document: Hashable) -> Finding:
        """Make a field of each value of a record that is to be searched."""
        if isinstance(record, str):
            return Finding(record, [Field(record)], [True], document)
        finding = Finding(record, [], [], document)
        missing = set(self._chosen_fields)

        def collect(value: Any, path: Path) -> Any:
            names = self._chosen_fields & _names_along(path)
            missing.difference_update(names)
            text = text_of(value, path) if names or not self._chosen_fields else ""
            finding.is_searched.append(bool(text))
            if text:
                finding.fields.append(Field(text, _key_of(path), None in path, value))
            return value

        visited(record, collect)
        if missing:  # a slip of the pen would leave the field as it is
            names = f", only {brief(list(record))}" if isinstance(record, Mapping) else ""
            raise InputError(
                f"it has no field {min(missing)!r}{names}.",
                "Name only fields that every record has, or name none and all are redacted.",
            )
        return finding

    def _searched(self, findings: list[Finding], first: int = 0) -> list[Finding]:
        """Fill the fields with what is found in them, or with what read_ahead found there."""
        fields = _fields_of(findings)
        if self._spool and (place := self._spooled.get(_digest(fields))) is not None:
            with self._spool_lock:
                self._spool.seek(place)
                for field, found in zip(fields, pickle.load(self._spool), strict=True):
                    field.matches, field.guesses = found
        elif fields:
            records = [finding.fields for finding in findings]
            searched = self._run(records, first, findings[0].document is not None)
            for record, found in zip(records, searched, strict=True):
                record[:] = found
        return findings

    def _finish(self, findings: list[Finding]) -> None:
        """Settle the lines of a document, which search left open, and count what is hidden."""
        if findings and (document := findings[0].document) is not None:
            self._search.settle(_fields_of(findings), self._names[document])
        fields = _fields_of(findings)
        self.n_records += len(findings)
        self.counts.update([entity.label for field in fields for entity in field.entities])

    def _hidden(self, finding: Finding) -> Any:
        """Rebuild a record with its entities replaced."""
        if isinstance(self._writer, Pseudonyms):
            self._writer.add([(f.original(e), e.label) for f in finding.fields for e in f.entities])
        fields, is_searched = iter(finding.fields), iter(finding.is_searched)

        def rewritten(value: Any, path: Path) -> Any:
            if not next(is_searched):
                return value
            text = self._rewritten(field := next(fields))
            return value if text == field.text else text

        return visited(finding.record, rewritten)

    def _rewritten(self, field: Field) -> str:
        """Give a field's text with its entities replaced."""
        writer, done = self._writer, 0
        parts: list[str] = []
        between = writer.escaped if isinstance(writer, Pseudonyms) else str
        for entity in field.entities:
            new = (
                writer[field.original(entity)] if isinstance(writer, Pseudonyms) else writer(entity)
            )
            parts += between(field.text[done : entity.start]), new
            done = entity.end
        return "".join([*parts, between(field.text[done:])])
