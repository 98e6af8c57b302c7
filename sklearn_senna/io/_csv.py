"""Read tables of one token a row: CSV files and DataFrames."""

import os
import re
import warnings
from collections.abc import Iterator, Mapping
from numbers import Integral
from typing import Any, NamedTuple

from .._messages import brief
from .._params import AUTO, FLAG, Rule, check_argument, one_of
from ._frames import is_frame
from ._headings import find_column, matching_columns
from ._rows import DOCUMENT_MARK, WORD_COLUMN, checked_columns, document_groups
from ._tables import NumberedRow, Table, file_table, frame_table, is_empty

_SPAN_LIST = re.compile(r"\[\s*[\[({].*[\])}]\s*\]$", re.DOTALL)
_SEPARATOR = one_of(None) | Rule(
    lambda value: isinstance(value, str) and len(value) == 1 and value not in '"\r\n ',
    "one character, such as '|'",
)
_LONGEST_LIKELY_SENTENCE = 200


class _Positions(NamedTuple):
    word: int
    tag: int | None
    sentence: int | None
    document: int | None


class _Sentence(NamedTuple):
    rows: list[NumberedRow]
    opens_document: bool
    key: tuple[str, str]  # the ids of its document and itself


def read_csv(
    path: Any,
    *,
    word: str | int = "auto",
    tag: str | int | None = "auto",
    sentence: str | int | None = "auto",
    document: str | int | None = "auto",
    columns: Mapping[str, str | int] | None = None,
    separator: str | None = None,
    header: bool | str = "auto",
    encoding: str = "utf-8",
    return_groups: bool = False,
) -> tuple[Any, ...]:
    r"""Read a table of one token a row, with commas, semicolons or tabs between its columns.

    Cells stay text, ``NA`` and ``None`` too, and sentences keep the file's order. A column is
    given by its heading, in any letter case, or by its position from 0. ``"auto"`` looks for a
    usual heading, such as ``Word`` or ``token``, ``Tag`` or ``label``, ``Sentence #`` or
    ``sentence_id``, and ``doc_id``.

    Parameters
    ----------
    path : str, path-like or DataFrame
        The file, gzipped if its name ends in ``.gz``, or the same table in memory.
    word : str or int, default="auto"
        The column of words.
    tag : str, int or None, default="auto"
        The column of tags, or None for a table with no tags.
    sentence : str, int or None, default="auto"
        The column of sentence ids, filled in on every row or only on a sentence's first. With no
        such column, an empty row ends a sentence.
    document : str, int or None, default="auto"
        The column of document ids, filled in likewise.
    columns : dict of str to str or int, optional
        Further columns to keep, each under a name of your choice. Tokens are then dicts, with
        the word under ``"word"``, and None where a cell is empty.
    separator : str, optional
        What stands between columns. By default the header shows it.
    header : "auto" or bool, default="auto"
        ``"auto"`` needs a row that names the words and the tags, and passes over a title above
        it. True takes the first row where there is no such row. With False there is no header;
        the word is by default in the first column that holds no id, and the tag in the last.
    encoding : str, default="utf-8"
        The file's encoding.
    return_groups : bool, default=False
        Whether to return ``groups`` too.

    Returns
    -------
    X : list of lists of str or dict
        Each sentence's tokens.
    y : list of lists of str, or None
        Each sentence's tags as written; None with ``tag=None``. An empty cell becomes None, an
        unlabelled token, with a warning.
    groups : ndarray of int
        Each sentence's document, from 0. In a table with no documents, each sentence is a group
        of its own. Only with ``return_groups=True``.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> folder = tempfile.TemporaryDirectory()
    >>> path = pathlib.Path(folder.name, "train.csv")
    >>> _ = path.write_text("Sentence #,Word,POS,Tag\n1,NA,NNP,B-org\n,won,VBD,O\n2,Good,JJ,O\n")
    >>> read_csv(path)
    ([['NA', 'won'], ['Good']], [['B-org', 'O'], ['O']])
    >>> X, y = read_csv(path, columns={"pos": "POS"})
    >>> X[1]
    [{'word': 'Good', 'pos': 'JJ'}]
    >>> folder.cleanup()
    """
    check_argument("separator", separator, _SEPARATOR)
    check_argument("header", header, AUTO | FLAG)
    if is_frame(path):
        table = frame_table(path)
    elif isinstance(path, str | os.PathLike):
        table = file_table(path, encoding, separator, header, lambda row: _names(row, word, tag))
    else:
        raise ValueError(f"path must be a path or a pandas DataFrame, not {type(path).__name__}.")
    X: list[list[Any]] = []
    y: list[list[Any]] | None = None if tag is None else []
    sentences: list[_Sentence] = []
    if table.header:
        at = _find_positions(table, word, tag, sentence, document)
        kept = None
        if columns is not None:
            kept = {
                name: find_column(table.name, table.header, f"columns[{name!r}]", column)
                for name, column in checked_columns(columns).items()
            }
        sentences = list(_split_sentences(table, at))
        X = [[_token(table, row, at.word, kept) for row in own.rows] for own in sentences]
        if at.tag is not None:
            _refuse_span_lists(table, at.tag)
            y = _read_tags(table, sentences, at.tag)
        _warn_of_odd_sentences(table, sentences, at)
    if return_groups:
        return X, y, document_groups([own.opens_document for own in sentences])
    return X, y


def _refuse_span_lists(table: Table, tag: int) -> None:
    for number, cells in table.rows:
        if tag < len(cells) and isinstance(cells[tag], str) and _SPAN_LIST.match(cells[tag]):
            raise ValueError(
                f"{table.place(number)}: the tag {brief(cells[tag])} is a list of spans, but a "
                "table is read one token a row. Export the labelled texts as JSON, which "
                "read_annotations reads."
            )


def _names(row: list[str], word: Any, tag: Any) -> bool:
    """Tell whether a row is a header with the wanted columns."""
    wanted = {"word": word} if tag is None else {"word": word, "tag": tag}
    return all(
        matching_columns(row, role, column if isinstance(column, str) else "auto")
        for role, column in wanted.items()
    )


def _find_positions(table: Table, word: Any, tag: Any, sentence: Any, document: Any) -> _Positions:
    asked = {"word": word, "tag": tag, "sentence": sentence, "document": document}
    found = {
        role: find_column(table.name, table.header, role, column)
        for role, column in asked.items()
        if column is not None
    }
    if not any(table.header):
        free = [at for at in range(len(table.header)) if at not in found.values()]
        for role, end in (("word", 0), ("tag", -1)):
            if asked[role] == "auto" and free:
                found[role] = free.pop(end)
    at_word, at_tag = found.get("word"), found.get("tag")
    if at_word is None or (at_tag is None and tag is not None):
        role, other = ("word", "") if at_word is None else ("tag", ", or pass tag=None")
        raise ValueError(
            f"{table.name}: none of the columns {brief(table.header)} is known to hold {role}s. "
            f"Name it with {role}={other}."
        )
    if at_word == at_tag:
        raise ValueError(f"{table.name}: word and tag are both column {at_tag}; give each its own.")
    return _Positions(at_word, at_tag, found.get("sentence"), found.get("document"))


def _split_sentences(table: Table, at: _Positions) -> Iterator[_Sentence]:
    rows: list[NumberedRow] = []
    key, opens_document = ("", ""), False
    for row in table.rows:
        cells = row[1]
        if all(cell is None for cell in cells):
            if rows and at.sentence is None:
                yield _Sentence(rows, opens_document, key)
                rows, opens_document = [], False
            continue
        document, sentence = _id(cells, at.document), _id(cells, at.sentence)
        is_mark = isinstance(cells[at.word], str) and cells[at.word] == DOCUMENT_MARK
        is_new_document = is_mark or document not in ("", key[0])
        # Where only first rows have an id, the same id again opens a sentence too.
        is_new = bool(rows) and sentence not in ("", _id(rows[-1][1], at.sentence))
        if rows and (is_new or is_new_document):
            yield _Sentence(rows, opens_document, key)
            rows, opens_document = [], False
        opens_document |= is_new_document
        key = (document or key[0], sentence or key[1] * bool(rows))
        if not is_mark:
            rows.append(row)
    if rows:
        yield _Sentence(rows, opens_document, key)


def _id(cells: list[Any], position: int | None) -> str:
    return "" if position is None or is_empty(cells[position]) else str(cells[position])


def _token(table: Table, row: NumberedRow, word: int, kept: Mapping[str, Any] | None) -> Any:
    number, cells = row
    text = cells[word]
    if not isinstance(text, str):
        mend = "Fill it in, or remove the row."
        if table.unit == "row":
            mend = (
                "pandas reads words such as NA and null as missing, and digits as numbers: pass "
                "the file's path, or read it with dtype=str and keep_default_na=False."
            )
        found = "empty" if text is None else f"{brief(text)}, not text"
        raise ValueError(f"{table.place(number)}: the word is {found}. {mend}")
    if table.unit == "line" and "\n" in text.strip("\n"):
        raise ValueError(
            f"{table.place(number)}: the word {brief(text)} runs over several lines. Is a quote "
            'left open? The token " is written """".'
        )
    if kept is None:
        return text
    return {WORD_COLUMN: text, **{name: cells[at] for name, at in kept.items()}}


def _read_tags(table: Table, sentences: list[_Sentence], position: int) -> list[list[Any]]:
    y: list[list[Any]] = [[] for _ in sentences]
    gaps = []
    for tags, sentence in zip(y, sentences, strict=True):
        for number, cells in sentence.rows:
            tag = cells[position]
            if is_empty(tag):
                tag = None
                gaps.append(number)
            elif isinstance(tag, Integral) or (isinstance(tag, float) and tag.is_integer()):
                tag = int(tag)
            elif not isinstance(tag, str) or "\n" in tag:
                raise ValueError(
                    f"{table.place(number)}: {brief(tag)} is no tag. Give one name or whole number."
                )
            tags.append(tag)
    if gaps:
        warnings.warn(
            f"{table.place(gaps[0])}: the tag is empty, so the token is unlabelled (None). If it "
            f"is outside every span, write O; such rows: {len(gaps)}.",
            stacklevel=3,
        )
    return y


def _warn_of_odd_sentences(table: Table, sentences: list[_Sentence], at: _Positions) -> None:
    if at.sentence is None and len(sentences) == 1:
        if len(sentences[0].rows) > _LONGEST_LIKELY_SENTENCE:
            warnings.warn(
                f"{table.name}: all {len(sentences[0].rows)} rows are read as one sentence. Name "
                "the column of ids with sentence=, or put an empty row after each sentence.",
                stacklevel=3,
            )
        return
    seen: set[tuple[str, str]] = set()
    for sentence in sentences:
        if sentence.opens_document:
            seen.clear()
        if sentence.key[1] and sentence.key in seen:
            warnings.warn(
                f"{table.place(sentence.rows[0][0])}: the sentence id {brief(sentence.key[1])} "
                "comes back, and is read as a new sentence. If the rows were sorted by another "
                "column, restore their order; if ids start anew in each document, pass document=.",
                stacklevel=3,
            )
            return
        seen.add(sentence.key)
