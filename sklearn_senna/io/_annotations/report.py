"""Count what a reader of annotations changed or left out, and warn once for each kind."""

from collections import Counter
from collections.abc import Callable, Iterable
from typing import Any

from ..._utils.messages import counted, warn
from ...exceptions import Argument, InputWarning
from .._bad_records import BadRecords, Result
from .documents import about_record


class Report(BadRecords):
    """A tally of the records that cannot be read, and of what was changed in the others.

    A reader calls ``each`` and ``note`` as it goes, and ``warn`` at the end. ``on_error`` is
    "raise", to stop at the first bad record, or "skip", to count it and go on. ``noun`` is what
    messages call a record, such as "text".
    """

    def __init__(self, on_error: str, noun: str) -> None:
        super().__init__(on_error, noun)
        self._notes: Counter[tuple[str, str, tuple[str | Argument, ...]]] = Counter()
        self._first_places: dict[str, str] = {}

    def each(self, read: Callable[[Any], Result], records: Iterable[Any]) -> list[Result]:
        """Give ``read(record)`` for each record, raising or skipping bad ones by ``on_error``.

        Each record has a ``where``, its place in the input, which starts any error's message.
        """
        results = []
        for record in records:
            with self.guard(), about_record(record.where):
                results.append(read(record))
        return results

    def note(self, where: str, noun: str, what: str, *advice: str | Argument) -> None:
        """Count one more case of a change, such as a "span" that was "trimmed of white space"."""
        self._notes[noun, what, advice] += 1
        self._first_places.setdefault(what, where)

    def warn(self) -> None:
        """Issue one warning for each kind of change, and one for all the skipped records."""
        for (noun, what, advice), count in self._notes.items():
            problem = f"{counted(count, noun)} {what}. The first: {self._first_places[what]}."
            warn(InputWarning(problem, *advice))
        super().warn()
