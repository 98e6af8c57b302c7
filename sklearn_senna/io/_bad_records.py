"""What a reader does about a record that it cannot read."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import groupby
from typing import TypeVar

from .._utils.messages import counted, line_error, warn
from .._utils.parameters import check_argument, one_of
from .._utils.text_files import UNDECODED, read_lines
from .._utils.types import FilePath
from ..exceptions import Argument, InputError, InputWarning, ParameterError

Record = TypeVar("Record")
Result = TypeVar("Result")

_MOST_LISTED = 10


class BadRecords:
    """The records that cannot be read. It raises at the first, or with ``"skip"`` counts them."""

    def __init__(self, on_error: str, noun: str) -> None:
        check_argument("on_error", on_error, one_of("raise", "skip"))
        self.skips = on_error == "skip"
        self._noun = noun
        self._count = 0
        self._first: list[InputError] = []

    def add(self, error: InputError) -> None:
        if isinstance(error, ParameterError):
            raise error
        if not self.skips:
            skip = Argument("on_error", "skip")
            raise error.advising(f"To leave out each such {self._noun}, pass ", skip, ".") from None
        self._count += 1
        if len(self._first) < _MOST_LISTED:
            self._first.append(error)

    @contextmanager
    def guard(self) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            self.add(error)

    def good(self, read: Callable[[Record], Result], records: Iterable[Record]) -> list[Result]:
        """Give what ``read`` makes of each record that it does not refuse."""
        results = []
        for record in records:
            try:
                results.append(read(record))
            except InputError as error:
                self.add(error)
        return results

    def warn(self) -> None:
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


def read_blocks(path: FilePath, encoding: str, bad: BadRecords, by_line: bool = False) -> list[str]:
    """Give a file's lines. Where bad records are skipped, those with a bad byte are made blank.

    A record is a line, or else the lines between two blank ones.
    """
    try:
        return read_lines(path, encoding)
    except InputError:
        if not bad.skips:
            raise
    lines = read_lines(path, encoding, "surrogateescape")
    blocks = groupby(range(len(lines)), None if by_line else lambda n: bool(lines[n].strip()))
    for block in [list(indices) for _, indices in blocks]:
        if spoiled := [index for index in block if UNDECODED.search(lines[index])]:
            bad.add(line_error(path, spoiled[0] + 1, f"a byte is not valid {encoding}."))
            lines[block[0] : block[-1] + 1] = [""] * len(block)
    return lines
