"""Write column files that read back as they were given."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from itertools import zip_longest
from typing import Any

from .._encoding.sentences import check_tags
from .._utils.output import write_output
from .._utils.text_files import BYTE_ORDER_MARK
from .._utils.types import FilePath, Tags
from ..tags import Span, spans_to_tags
from ..tags._span_lists import layers_of, may_hold_spans, span_lists
from ._rows import DOCUMENT_MARK, WORD_COLUMN, is_blank, is_document_mark


def write_conll(
    path: FilePath,
    X: Iterable[Sequence[Any]],
    y: Iterable[Sequence[str] | Sequence[Span]] | None = None,
    *,
    columns: Sequence[str] | None = None,
    groups: Iterable[Hashable] | None = None,
    encoding: str = "utf-8",
) -> None:
    """Write one token a row: the word, any other columns and the tag, separated by tabs.

    Whatever :func:`read_conll` would not give back unchanged is refused: an empty sentence or
    word, a tab or line end in a cell, a value that is not text. The file is replaced in one
    step, so an error leaves it as it was.

    Parameters
    ----------
    path : str or path-like
        The file, compressed if its name says so. ``"-"`` is standard output.
    X : iterable of sequences of str or dict
        Each sentence's tokens. A dict has its word under ``"word"``. A column whose value is
        None becomes an empty cell.
    y : iterable of sequences of str or Span, optional
        Each sentence's tags, or its spans. Those take as many columns of IOB2 tags as overlap at
        any token, the outer spans first; ``read_conll(tag=[1, 2])`` joins two.
    columns : list of str, optional
        The columns of dict tokens to write after the word, in order. By default all of them,
        in the first token's order.
    groups : iterable, optional
        Each sentence's document. A ``-DOCSTART-`` line opens each.
    encoding : str, default="utf-8"
        The file's encoding.

    Examples
    --------
    >>> write_conll("-", [["10 000", "euros"]], [["B-NUM", "O"]])
    10 000  B-NUM
    euros   O
    """
    sentences = _as_lists("X", X)
    layers = [] if y is None else _tag_layers(sentences, y)
    openers = set() if groups is None else _document_openers(list(groups), len(sentences))
    names = _column_names(sentences, columns)

    lines = []
    for index, sentence in enumerate(sentences):
        if index in openers:
            lines += [DOCUMENT_MARK, ""]
        for position, token in enumerate(sentence):
            try:
                cells = _token_cells(token, names, has_no_others=columns is None)
                cells += (_checked_cell("the tag", tags[index][position], None) for tags in layers)
                lines.append(_join_cells(cells, encoding, opens_file=not lines))
            except ValueError as error:
                raise ValueError(f"sentence {index}, token {position}: {error}") from None
        lines.append("")
    write_output(path, ["".join(f"{line}\n" for line in lines)], encoding)


def _tag_layers(sentences: list[list[Any]], y: Iterable[Any]) -> Sequence[Sequence[Tags]]:
    """Give the columns of tags to write: one, or for spans enough that none overlap in a column."""
    given = list(y)
    if not may_hold_spans(given):
        return [check_tags(_as_lists("y", given), sentences)]
    dealt = list(map(layers_of, span_lists(given, "y", sentences)))
    layers = list(zip_longest(*dealt, fillvalue=[])) or [([],) * len(sentences)]
    return [list(map(spans_to_tags, layer, map(len, sentences))) for layer in layers]


def _as_lists(name: str, sentences: Iterable[Any]) -> list[list[Any]]:
    lists = []
    for index, sentence in enumerate(sentences):
        if isinstance(sentence, str | Mapping) or not isinstance(sentence, Iterable):
            raise ValueError(f"{name} needs one list a sentence; sentence {index} is {sentence!r}.")
        lists.append(list(sentence))
        if not lists[-1]:
            raise ValueError(
                f"sentence {index} of {name} is empty, which a column file cannot hold; drop it."
            )
    return lists


def _document_openers(groups: list[Hashable], n_sentences: int) -> set[int]:
    """Give the index of each document's first sentence."""
    if len(groups) != n_sentences:
        raise ValueError(
            f"X has {n_sentences} sentences but groups has {len(groups)}; give one a sentence."
        )
    openers: dict[Hashable, int] = {}
    for index, group in enumerate(groups):
        if openers.setdefault(group, index) != index and group != groups[index - 1]:
            raise ValueError(
                f"sentence {index} returns to group {group}, but a file holds each document "
                "in one piece; sort the sentences by group."
            )
    return set(openers.values())


def _column_names(sentences: list[list[Any]], columns: Sequence[str] | None) -> list[str]:
    if isinstance(columns, str | Mapping):
        raise ValueError(f"columns must be a list of names, such as ['pos']; got {columns!r}.")
    if columns is None:
        first = sentences[0][0] if sentences else ""
        columns = list(first) if isinstance(first, Mapping) else []
    return [name for name in columns if name != WORD_COLUMN]


def _token_cells(token: Any, names: list[str], has_no_others: bool) -> list[str]:
    """Give the word and the named columns of a token."""
    values = token if isinstance(token, Mapping) else {WORD_COLUMN: token}
    expected = [WORD_COLUMN, *names]
    if any(name not in values for name in expected) or (
        has_no_others and len(values) > len(expected)
    ):
        raise ValueError(
            f"its columns are {list(values)}, not {expected}. Give every token the same "
            "columns, with None for a gap, or name those to write with columns=."
        )
    return [
        _checked_cell("the word", values[WORD_COLUMN]),
        *(
            "" if values[name] is None else _checked_cell(f"column {name!r}", values[name])
            for name in names
        ),
    ]


def _checked_cell(name: str, value: Any, padding: str | None = " ") -> str:
    """Refuse a value that would not read back. Reading strips ``padding``, or any white space."""
    if not isinstance(value, str):
        raise ValueError(f"{name} is {value!r}, but a column file holds only text; make it a str.")
    if not value:
        raise ValueError(f"{name} is empty, which would not read back; use a placeholder.")
    if "\t" in value or "\n" in value or "\r" in value:
        raise ValueError(f"{name}, {value!r}, holds a tab or a line end; replace it.")
    if value.strip(padding) not in (value, ""):
        raise ValueError(f"{name}, {value!r}, has spaces at an end, which reading drops; strip it.")
    return value


def _join_cells(cells: list[str], encoding: str, opens_file: bool) -> str:
    """Make a row, and refuse one that would read back as something else."""
    line = "\t".join(cells)
    if is_blank(cells[-1]):
        raise ValueError("its last cell is blank, which would not read back; use a placeholder.")
    if len(cells) == 1 and " " in line:
        raise ValueError(
            f"{line!r} would read back as several columns, since a file of one column has no "
            "tabs. Replace the space, or write tags too."
        )
    if is_document_mark(line) or (opens_file and line.startswith(BYTE_ORDER_MARK)):
        raise ValueError(f"{cells[0]!r} would read back as a mark and not as a word; replace it.")
    try:
        line.encode(encoding)
    except UnicodeEncodeError as error:
        raise ValueError(
            f"{encoding} cannot hold {line[error.start]!r}; replace it or pass another encoding=."
        ) from None
    return line
