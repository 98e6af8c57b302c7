"""Redact records a batch at a time, remembering what must hold from one batch to the next."""

import hashlib
import pickle
import tempfile
import threading
import weakref
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator
from functools import lru_cache
from typing import IO, Any, NamedTuple

from .._finding.batch import BATCH_CHARACTERS
from .._utils.messages import placed
from .._utils.streams import in_threads
from ..exceptions import InputError, Place
from ..tags import Entity
from ._clues import words_of
from ._names import Names
from ._pseudonyms import Original, Pseudonyms
from ._records import Path, text_of, visited
from ._search import Field, Search

# Keys that say only that free text follows.
_PLAIN_KEYS = ("text", "body", "message", "content")


class Finding(NamedTuple):
    """A record with one field for each of its values, or None for a value that is left alone."""

    record: Any
    fields: list[Field | None]
    document: Hashable


@lru_cache(maxsize=4096)
def _key_of(path: Path) -> str:
    """Give the last two keys of a path in plain words, as the tagger is shown them."""
    if not path or path[-1] is None or path[-1].lower() in _PLAIN_KEYS:
        return ""
    return " ".join(word for key in path[-2:] for word in words_of(str(key)[-60:]))


@lru_cache(maxsize=4096)
def _names_along(path: Path) -> frozenset[str]:
    """Give the names that choose a value: each key above it, alone or as a dotted path."""
    keys = [key for key in path if key is not None]
    dotted = (".".join(keys[:depth]) for depth in range(2, len(keys) + 1))
    return frozenset(name.strip().casefold() for name in (*keys, *dotted))


def _fields_of(findings: Iterable[Finding]) -> list[Field]:
    return [field for finding in findings for field in finding.fields if field]


def _digest(fields: list[Field]) -> bytes:
    return hashlib.sha256(ascii([field.text for field in fields]).encode()).digest()


class RedactionStream:
    """Redacts batch after batch, in flat memory but for names. :meth:`Redactor.stream` gives one.

    Each batch goes through :meth:`search`, which is the slow part and may run in several threads,
    and then in order through :meth:`hide` or :meth:`review`.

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
        chosen: Collection[str] | None,
        writer: Callable[[Entity], str] | Pseudonyms,
    ) -> None:
        self.counts = Counter[str]()
        self.n_records = 0
        self._search = search
        self._chosen = None if chosen is None else {name.strip().casefold() for name in chosen}
        self._writer = writer
        self._names: defaultdict[Hashable, Names] = defaultdict(Names)  # by document
        # What read_ahead found, as offsets and labels only, and each batch's place among that.
        self._spool: IO[bytes] | None = None
        self._spooled: dict[bytes, int] = {}
        self._spool_lock = threading.Lock()

    @property
    def mapping(self) -> dict[str, Original] | None:
        """From each placeholder so far to its original, if it pseudonymises."""
        return self._writer.mapping if isinstance(self._writer, Pseudonyms) else None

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
            self._search.remember(fields, self._names[document])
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

    def review(self, findings: list[Finding]) -> list[tuple[str, str, list[Entity]]]:
        """Give the key, the text and the entities of each value that :meth:`search` searched."""
        self._finish(findings)
        return [(field.key, field.text, field.entities) for field in _fields_of(findings)]

    def heading(self, text: str) -> str:
        """Redact a table's heading, which is seldom data, and so only where it surely is."""
        self.n_records -= 1  # it is none
        return self.hide(self._searched([Finding(text, [Field(text, is_key=True)], None)]))[0]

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
                size += 1 + sum(len(field.text) + 1 for field in finding.fields if field)
                if size >= BATCH_CHARACTERS:
                    yield batch, first
                    batch, first, size = [], number + 1, 0
            yield batch, first

        n_jobs = self._search.n_jobs if n_jobs is None else n_jobs
        return in_threads(lambda job: self._searched(*job), batches(), n_jobs)

    def _unsearched(self, record: Any, document: Hashable) -> Finding:
        if isinstance(record, str):
            return Finding(record, [Field(record)], document)
        fields: list[Field | None] = []
        missing = set(self._chosen or ())

        def collect(value: Any, path: Path) -> Any:
            names = self._chosen and self._chosen & _names_along(path)
            missing.difference_update(names or ())
            text = text_of(value, path) if self._chosen is None or names else ""
            fields.append(Field(text, _key_of(path), None in path, value) if text else None)
            return value

        visited(record, collect)
        if missing:  # a slip of the pen would leave the field as it is
            raise InputError(
                f"it has no field {min(missing)!r}.",
                "Name only fields that every record has, or name none and all are redacted.",
            )
        return Finding(record, fields, document)

    def _searched(self, findings: list[Finding], first: int = 0) -> list[Finding]:
        fields = _fields_of(findings)
        if self._spool and (place := self._spooled.get(_digest(fields))) is not None:
            with self._spool_lock:
                self._spool.seek(place)
                for field, found in zip(fields, pickle.load(self._spool), strict=True):
                    field.matches, field.guesses = found
        elif fields:
            self._search.search(fields, first, are_lines=findings[0].document is not None)
        return findings

    def _finish(self, findings: list[Finding]) -> None:
        """Seek each name again in its record or document, and settle the entities."""
        for finding in findings:
            if finding.document is not None:
                self._search.remember(finding.fields, self._names[finding.document])
        for finding in findings:
            if finding.document is None:
                self._search.remember(finding.fields, names := Names())
            else:
                names = self._names[finding.document]
            self._search.finish(finding.fields, names)
        fields = _fields_of(findings)
        self.n_records += len(findings)
        self.counts.update([entity.label for field in fields for entity in field.entities])

    def _hidden(self, finding: Finding) -> Any:
        if isinstance(self._writer, Pseudonyms):
            fields = _fields_of([finding])
            self._writer.add([(f.original(e), e.label) for f in fields for e in f.entities])
        remaining = iter(finding.fields)

        def rewritten(value: Any, path: Path) -> Any:
            field = next(remaining)
            text = self._rewritten(field) if field else None
            return value if field is None or text == field.text else text

        return visited(finding.record, rewritten)

    def _rewritten(self, field: Field) -> str:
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
