"""Read the entries (names to look for) of a gazetteer or a rule, from lists, dicts or files."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from typing import Any

from .._encoding.sentences import is_sequence
from .._utils.messages import brief, warn
from .._utils.text_files import stream_lines, unpacked_name
from .._utils.types import FilePath
from ..exceptions import InputWarning, Place
from ._csv_parser import CsvParser

# The most tokens in an entry, which bounds the work of matching at each token.
LONGEST_ENTRY = 100

# A name, or its tokens.
Entry = str | Sequence[str]
Entries = FilePath | Iterable["Entry | Entries"] | Mapping[str, "Entries"]


def _file_entries(
    path: FilePath, label: str | None, encoding: str
) -> Iterator[tuple[str, Entry, str]]:
    for number, line in enumerate(stream_lines(path, encoding), 1):
        place = f"{os.fspath(path)}, line {number}"
        name, *rest = (cell.strip() for cell in line.strip().split("\t"))
        if len(rest) > 1:
            raise ValueError(f"{place}: {len(rest) + 1} columns; give a name, a tab and its label.")
        if name:
            yield place, name, "".join(rest) if label is None else label


def read_entries(
    entries: Any, encoding: str, label: str | None = None
) -> Iterator[tuple[str, Entry, str]]:
    """Give each entry's place for messages, the entry, and its label."""
    if isinstance(entries, str | os.PathLike):
        if not os.path.exists(entries):
            raise FileNotFoundError(
                f"there is no file {brief(os.fspath(entries))}. A single name goes in a list, and "
                "a dict is {label: [names]}."
            )
        yield from _file_entries(entries, label, encoding)
    elif isinstance(entries, Mapping) and label is None:
        for key, listed in entries.items():
            yield from read_entries(listed, encoding, str(key))
    elif (is_sequence(entries) or isinstance(entries, Set)) and not isinstance(entries, Iterator):
        of = f" of {label!r}" if label else ""
        for index, entry in enumerate(entries):
            if isinstance(entry, os.PathLike | Mapping):
                yield from read_entries(entry, encoding, label)
            else:
                yield f"entry {index}{of}", entry, label or ""
    else:
        raise ValueError(
            f"entries must be a list, a path, or a dict of these by label, "
            f"not {type(entries).__name__}."
        )


def rule_entries(
    entries: Any, encoding: str, label: str | None
) -> Iterator[tuple[str, Entry, str]]:
    """Give a rule's entries, as ``read_entries`` does. A CSV file's row must hold one term."""
    is_file = isinstance(entries, str | os.PathLike)
    is_csv = is_file and unpacked_name(entries).suffix == ".csv"
    is_empty = True
    for place, entry, entry_label in read_entries(entries, encoding, label):
        is_empty = False
        if is_csv:
            (row,) = CsvParser(place, ";" if ";" in entry else ",").rows([f"{entry}\n"])
            if len(cells := [cell for cell in row.cells if cell.strip()]) > 1:
                raise ValueError(f"{place}: {len(cells)} columns; save the terms' column alone.")
            entry = "".join(cells)
        yield place, entry, entry_label
    if is_file and is_empty:
        warn(InputWarning("it holds no term.", where=Place(os.fspath(entries))))


def read_terms(
    path: FilePath, *, label: str | None = None, encoding: str = "utf-8"
) -> dict[str, list[str]]:
    r"""Read a file with a term on each line, as :class:`~sklearn_senna.RuleTagger` takes them.

    Parameters
    ----------
    path : path
        The file.
    label : str, optional
        By default what follows a tab on each line, or else the file's name in capitals.
    encoding : str, default="utf-8"
        Of the file.

    Returns
    -------
    dict
        The terms by label.

    Examples
    --------
    >>> read_terms("boats.txt")  # doctest: +SKIP
    {'BOATS': ['Grey Heron']}
    """
    terms: dict[str, list[str]] = {}
    for _, term, given in rule_entries(path, encoding, label):
        terms.setdefault(given or unpacked_name(path).stem.upper(), []).append(str(term))
    return terms
