"""Errors and warnings with fields for where a problem is, what it is, and how to mend it.

They are subclasses of ``ValueError`` and ``UserWarning``, so code that catches those still works.
"""

import copy
from collections.abc import Callable, Sequence
from types import EllipsisType
from typing import NamedTuple, Self

__all__ = [
    "Argument",
    "InputError",
    "InputWarning",
    "InterruptedWarning",
    "ParameterError",
    "PickleFileError",
    "Place",
    "UnmarkedTextWarning",
    "UntrustedTypesError",
]


class Place(NamedTuple):
    """Where a problem is: a file, a line of it, and an item such as ``"sentence 3, token 1"``.

    Examples
    --------
    >>> print(Place("train.txt", 907))
    train.txt, line 907
    """

    source: str | None = None
    line: int | None = None
    item: str | None = None

    def __str__(self) -> str:
        line = None if self.line is None else f"line {self.line}"
        return ", ".join(part for part in (self.source, line, self.item) if part)


class Argument(NamedTuple):
    """An argument that a message recommends. Its value is ``...`` where the caller must choose.

    Examples
    --------
    >>> print(Argument("overlap", "longest"), Argument("tag"))
    overlap='longest' tag=
    """

    name: str
    value: str | int | Sequence[str] | Sequence[int] | EllipsisType | None = ...

    def __str__(self) -> str:
        return f"{self.name}=" if self.value is ... else f"{self.name}={self.value!r}"


class Reader(Argument):
    """A ``read_*`` function that a message recommends. The CLI shows it as ``--input-format``."""

    def __new__(cls, name: str, value: str = "") -> Self:
        return super().__new__(cls, "input_format", value or name)

    def __str__(self) -> str:
        return f"read_{self.value}"


class _Report(Exception):
    """A message in three parts: where, the problem, and advice that may name arguments."""

    def __init__(self, problem: str, *advice: str | Argument, where: Place | None = None) -> None:
        self.where = where
        self.problem = problem
        self._advice = advice
        super().__init__(self.message())

    @property
    def advice(self) -> str:
        """How to mend it."""
        return "".join(map(str, self._advice))

    @property
    def arguments(self) -> list[Argument]:
        """The arguments that the advice recommends."""
        return [part for part in self._advice if isinstance(part, Argument)]

    def message(self, spell: Callable[[Argument], str] = str) -> str:
        """Give the whole message, with each argument as ``spell`` writes it."""
        text = self.problem if self.where is None else f"{self.where}: {self.problem}"
        parts = [spell(part) if isinstance(part, Argument) else part for part in self._advice]
        return f"{text} {''.join(parts)}" if parts else text

    def advising(self, *more: str | Argument) -> Self:
        """Give a copy with further advice."""
        longer = copy.copy(self)
        longer._advice = (*self._advice, " ", *more) if self._advice else more
        longer.args = (longer.message(),)
        return longer

    def within(self, outer: Place) -> Self:
        """Give a copy that lies in ``outer``, such as the file that a record came from."""
        moved = copy.copy(self)
        if self.where is not None:
            moved.problem = f"{self.where}: {self.problem}"
        moved.where = outer
        moved.args = (moved.message(),)
        return moved


class InputError(_Report, ValueError):
    """Data or a file that cannot be used as it is.

    Attributes
    ----------
    where : Place or None
        Where the problem is.
    problem : str
        What it is.

    Examples
    --------
    >>> from sklearn_senna.io import read_annotations
    >>> try:
    ...     read_annotations([("Bank of Tarn", [(0, 12, "ORG"), (8, 12, "LOC")])])
    ... except InputError as error:
    ...     print(error.where, error.arguments[0])
    record 0 overlap='longest'
    """


class ParameterError(InputError):
    """A parameter or argument is out of its range.

    Attributes
    ----------
    name : str
        The parameter.

    Examples
    --------
    >>> from sklearn_senna import Tokenizer
    >>> try:
    ...     Tokenizer(lowercase="yes").transform(["Orla"])
    ... except ParameterError as error:
    ...     print(error.name)
    lowercase
    """

    def __init__(self, problem: str, name: str = "") -> None:
        super().__init__(problem)
        self.name = name


class PickleFileError(InputError):
    """:func:`~sklearn_senna.load` was given a pickle, which could run code.

    Examples
    --------
    >>> issubclass(PickleFileError, ValueError)
    True
    """


class UntrustedTypesError(InputError):
    """A model file holds types that were not trusted. The advice's one argument lists them.

    Examples
    --------
    >>> try:  # doctest: +SKIP
    ...     tagger = load("ner.skops")
    ... except UntrustedTypesError as error:
    ...     print(error.arguments[0].value)
    ['features.word_length']
    """


class InputWarning(_Report, UserWarning):
    """Input that was used, though perhaps not as meant. It has the fields of :class:`InputError`.

    Examples
    --------
    >>> import warnings
    >>> with warnings.catch_warnings(action="error", category=InputWarning):
    ...     pass  # reading here stops at anything that it would only have warned of
    """


class UnmarkedTextWarning(InputWarning):
    """Texts with no span were read as all ``O``, though nobody may have labelled them yet.

    Examples
    --------
    >>> import warnings
    >>> from sklearn_senna.io import read_annotations
    >>> with warnings.catch_warnings(action="ignore", category=UnmarkedTextWarning):
    ...     read_annotations([("Rain fell", [])])
    ([['Rain', 'fell']], [['O', 'O']])
    """


class InterruptedWarning(UserWarning):
    """Ctrl-C ended a fit, which kept the weights that it had reached.

    Examples
    --------
    >>> import warnings
    >>> with warnings.catch_warnings(action="error", category=InterruptedWarning):
    ...     pass  # a fit here raises at Ctrl-C, and leaves its estimator as it was
    """
