"""What every file of one token a row shares: cells, comments, sentences and tokens."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from itertools import pairwise
from numbers import Integral
from typing import Any, NamedTuple

from .._utils.messages import counted, file_error, line_error
from .._utils.types import FilePath
from ..tags._spelling import is_typed, split_tag
from ._report import Report

WORD_COLUMN = "word"
DOCUMENT_MARK = "-DOCSTART-"

_DOCUMENT_LINE = re.compile(rf"[ \t]*{DOCUMENT_MARK}([ \t]|$)")
_DOCUMENT_COMMENT = re.compile(r"# ?(newdoc|begin document)\b")
# Lines such as "# id = 1" are comments, even where splitting at spaces makes them look like rows.
_SURE_COMMENT = re.compile(
    r"# ?[\w.:-]+(?: id)? = |# \w+: |# (?:newdoc|newpar)\b|#(?:begin|end) document\b|# id \S"
)


class Row(NamedTuple):
    line: int
    cells: list[Any]  # strings from a text file; any values from Parquet or a DataFrame


class Sentence(NamedTuple):
    rows: list[Row]
    opens_document: bool


def is_blank(line: str) -> bool:
    return not line.strip(" \t")


def is_document_mark(line: str) -> bool:
    return DOCUMENT_MARK in line and _DOCUMENT_LINE.match(line) is not None


def split_on_tabs(line: str) -> list[str]:
    if " " not in line:
        return line.rstrip("\t").split("\t")
    # Spaces around a cell are padding, unless the cell is nothing else: then it is the token.
    return [cell.strip(" ") or cell for cell in line.rstrip(" \t").split("\t")]


def _split_on_spaces(line: str) -> list[str]:
    cells = line.rstrip(" \t").split(" ")
    return list(filter(None, cells)) if "" in cells else cells


class _Comments:
    """Tells a comment from a token such as ``#rain``, by whether it fits the other rows."""

    def __init__(
        self, lines: Sequence[str], rows: Sequence[str], split: Callable[[str], list[str]]
    ) -> None:
        self._split = split
        cells = list(map(split, rows))
        self._widths = set(map(len, cells))
        self._endings = {row[-1] for row in cells}
        self._is_numbered = all(row[0][:1].isdecimal() for row in cells) and min(self._widths) > 2
        self._ends_in_span_tags = all(map(split_tag, self._endings))
        # Comments are usual if half the sentences open with a "#" line that fits no other row.
        firsts = [b for a, b in pairwise(["", *lines]) if is_blank(a) and not is_blank(b)]
        n_odd = sum(line[0] == "#" and not self._fits(split(line)) for line in firsts)
        self._are_usual = n_odd > 1 and 2 * n_odd >= len(firsts)

    def _fits(self, cells: list[str]) -> bool:
        is_tag = cells[-1] in self._endings or (self._ends_in_span_tags and is_typed(cells[-1]))
        return len(cells) in self._widths and is_tag

    def __contains__(self, line: str) -> bool:
        cells = self._split(line)
        if self._is_numbered or (self._split is _split_on_spaces and _SURE_COMMENT.match(line)):
            return True
        if self._are_usual or line.startswith("###"):
            return not self._fits(cells)
        if len(cells) in self._widths:
            is_marked = not cells[0].split(" ")[0].strip("#")
            return self._ends_in_span_tags and is_marked and not split_tag(cells[-1])
        # A line of another width may be a token's broken row, so only prose counts as a comment.
        is_prose = " " in line.strip(" \t") or "=" in line or (cells[0] == "#" and len(cells) > 1)
        return is_prose and (cells[-1] not in self._endings or bool(_SURE_COMMENT.match(line)))


def split_sentences(lines: Sequence[str]) -> Iterator[Sentence]:
    """Cut lines into sentences at blank lines and document marks, and each line into cells."""
    filled = [line for line in lines if line.strip(" \t") and not is_document_mark(line)]
    plain = [line for line in filled if line[0] != "#"]
    has_tabs = any("\t" in line.rstrip(" \t") for line in plain or filled)
    split = split_on_tabs if has_tabs else _split_on_spaces
    comments: _Comments | None = None
    rows: list[Row] = []
    opens_document = False
    for number, line in enumerate([*lines, ""], start=1):
        is_mark = is_document_mark(line)
        if line[:1] == "#" and plain and (not rows or line.startswith("#end document")):
            comments = comments or _Comments(lines, plain, split)
            if line in comments:
                opens_document |= _DOCUMENT_COMMENT.match(line) is not None
                continue
        if not is_mark and line.strip(" \t"):
            rows.append(Row(number, split(line)))
            continue
        if rows:
            yield Sentence(rows, opens_document)
            rows, opens_document = [], False
        opens_document |= is_mark


def check_width(path: FilePath, rows: Sequence[Row], usual: Row) -> None:
    """Refuse a row that has not as many cells as ``usual``."""
    width = len(usual.cells)
    for row in rows:
        if len(row.cells) != width:
            raise line_error(
                path,
                row.line,
                f"{counted(len(row.cells), 'column')} where line {usual.line} has {width}.",
                "Every row needs every column, and the same separator. "
                "If tokens hold spaces, separate columns with tabs.",
            )


def checked_position(path: FilePath, width: int, name: str, position: Any) -> int:
    """Give the position from the left of the column that the argument ``name`` asks for."""
    if not isinstance(position, Integral) or isinstance(position, bool):
        raise ValueError(f"{name} must be a column's position, counted from 0; got {position!r}.")
    if not -width <= int(position) < width:
        raise ValueError(
            f"{path}: {name} is {position}, but there are only columns 0 to {width - 1}."
        )
    return int(position) % width


def kept_columns(
    columns: Any, find: Callable[[str, Any], Any], reserved: Sequence[str] = (WORD_COLUMN,)
) -> dict[str, Any] | None:
    """Check the argument ``columns``, and give what ``find`` makes of each of its columns."""
    if columns is None:
        return None
    if not isinstance(columns, Mapping):
        raise ValueError(
            f"columns must map a name to a column, as in columns={{'pos': 1}}; got {columns!r}."
        )
    for name in reserved:
        if name in columns:
            raise ValueError(f"the reader fills the column {name!r} itself; drop it from columns.")
    return {name: find(f"columns[{name!r}]", column) for name, column in columns.items()}


def other_columns(header: Sequence[str], taken: Collection[int | None]) -> dict[str, int] | None:
    """Name the columns that are not taken, by their headings or else as ``column_1``."""
    columns: dict[str, int] = {}
    for position, heading in enumerate(header):
        if position not in taken:
            is_free = heading not in ("", WORD_COLUMN) and heading not in columns
            columns[heading if is_free else f"column_{position}"] = position
    return columns or None


def cells_at(path: FilePath, rows: Sequence[Row], position: int, name: str) -> list[str]:
    """Give one column of a sentence, which may have no gap."""
    cells = [row.cells[position] for row in rows]
    if "" in cells:
        raise line_error(
            path,
            rows[cells.index("")].line,
            f"the {name} (column {position}) is empty. Fill it in, or remove the stray tab.",
        )
    return cells


def make_tokens(
    path: FilePath, rows: Sequence[Row], word: int, positions: Mapping[str, int] | None
) -> list[Any]:
    """Give a sentence's words or, with ``positions``, one dict of columns a token."""
    words = cells_at(path, rows, word, "word")
    if positions is None:
        return words
    return [
        {WORD_COLUMN: text, **{name: row.cells[index] or None for name, index in positions.items()}}
        for text, row in zip(words, rows, strict=True)
    ]


def read_sentences(
    path: FilePath,
    sentences: Iterable[Sentence],
    read: Callable[[list[Row]], tuple[list[Any], Any]],
    report: Report,
) -> tuple[list[Any], list[Any], list[bool]]:
    """Give each good sentence's tokens and labels, by ``read``, and whether it opens a document."""
    found = report.good(lambda sentence: (*read(sentence.rows), sentence.opens_document), sentences)
    report.warn()
    X = [tokens for tokens, _, _ in found]
    if sum(map(len, X)) > 1 and all(word == "_" for word in words_of(X)):
        problem = "every word is '_', as in a treebank that comes without its text."
        raise file_error(path, problem, "Its README says how to get the text and merge it in.")
    return X, [labels for _, labels, _ in found], [opens for _, _, opens in found]


def words_of(X: Iterable[list[Any]]) -> Iterator[str]:
    return (token if isinstance(token, str) else token[WORD_COLUMN] for row in X for token in row)
