"""Count what a reader could not read, or changed, and warn once for each kind."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import groupby
from typing import Any, TypeVar

from .._utils.messages import counted, line_error, located, warn
from .._utils.parameters import check_argument, one_of
from .._utils.text_files import UNDECODED, read_lines
from .._utils.types import FilePath
from ..exceptions import Argument, InputError, InputWarning, ParameterError, Place

Record = TypeVar("Record")
Result = TypeVar("Result")

_MOST_LISTED = 10


class Report:
    """A tally of the records that cannot be read, and of what was changed in the others.

    ``on_error`` is "raise", to stop at the first bad record, or "skip", to count it and go on.
    ``noun`` is what messages call a record, such as "text". A reader calls ``warn`` at the end.
    """

    def __init__(self, on_error: str, noun: str) -> None:
        check_argument("on_error", on_error, one_of("raise", "skip"))
        self.skips = on_error == "skip"
        self._noun = noun
        self._count = 0
        self._first: list[InputError] = []
        self._notes: Counter[tuple[str, str, tuple[str | Argument, ...]]] = Counter()
        self._first_places: dict[str, str] = {}

    def add(self, error: InputError) -> None:
        """Raise a bad record's error, or count it."""
        if isinstance(error, ParameterError):
            raise error
        if not self.skips:
            skip = Argument("on_error", "skip")
            raise error.advising(f"To leave out each such {self._noun}, pass ", skip, ".") from None
        self._count += 1
        if len(self._first) < _MOST_LISTED:
            self._first.append(error)

    def good(self, read: Callable[[Record], Result], records: Iterable[Record]) -> list[Result]:
        """Give what ``read`` makes of each record that it does not refuse."""
        results = []
        for record in records:
            try:
                results.append(read(record))
            except InputError as error:
                self.add(error)
        return results

    def each(self, read: Callable[[Any], Result], records: Iterable[Any]) -> list[Result]:
        """Do as ``good`` does, and start each error's message with its record's ``where``."""

        def read_in_place(record: Any) -> Result:
            with about_record(record.where):
                return read(record)

        return self.good(read_in_place, records)

    def note(self, where: str, noun: str, what: str, *advice: str | Argument) -> None:
        """Count one more case of a change, such as a "span" that was "trimmed of white space"."""
        self._notes[noun, what, advice] += 1
        self._first_places.setdefault(what, where)

    def warn(self) -> None:
        """Issue one warning for each kind of change, and one for all the skipped records."""
        for (noun, what, advice), count in self._notes.items():
            problem = f"{counted(count, noun)} {what}. The first: {self._first_places[what]}."
            warn(InputWarning(problem, *advice))
        if not self._count:
            return
        first, *others = self._first
        problem = f"{counted(self._count, self._noun)} left out. {first.where}: {first.problem}"
        if others:
            places = [
                f"line {e.where.line}" if e.where and e.where.line else e.where for e in others
            ]
            more = "; ..." if self._count > len(self._first) else "."
            problem += f" Also {'; '.join(map(str, places))}{more}"
        warn(InputWarning(problem))


@contextmanager
def about_record(where: str) -> Iterator[None]:
    """Put a record's place before any complaint about it."""
    try:
        with located(where):
            yield
    except RecursionError:
        problem = "it is nested too deeply to be an export's record."
        raise InputError(problem, where=Place(item=where)) from None


def read_blocks(path: FilePath, encoding: str, report: Report, by_line: bool = False) -> list[str]:
    """Give a file's lines. Where bad records are skipped, those with a bad byte are made blank.

    A record is a line, or else the lines between two blank ones.
    """
    try:
        return read_lines(path, encoding)
    except InputError:
        if not report.skips:
            raise
    lines = read_lines(path, encoding, "surrogateescape")
    blocks = groupby(range(len(lines)), None if by_line else lambda n: bool(lines[n].strip()))
    for block in [list(indices) for _, indices in blocks]:
        if spoiled := [index for index in block if UNDECODED.search(lines[index])]:
            report.add(line_error(path, spoiled[0] + 1, f"a byte is not valid {encoding}."))
            lines[block[0] : block[-1] + 1] = [""] * len(block)
    return lines
