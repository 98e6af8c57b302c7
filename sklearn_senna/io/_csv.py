"""Read tables of one token or one sentence a row: CSV, Parquet and DataFrames."""

import os
import re
from collections.abc import Iterator, Mapping
from functools import partial
from itertools import chain, pairwise
from numbers import Integral
from typing import Any, NamedTuple

from .._utils.messages import brief, file_error, line_error, warn
from .._utils.parameters import AUTO, FLAG, Rule, check_argument, one_of
from .._utils.types import Tag
from ..exceptions import Argument, InputError, InputWarning, Place, Reader
from ._columns import Kind, choose_tags, choose_words, cleaned_tags, columns_of
from ._headings import find_column, matching_columns
from ._parquet import is_parquet
from ._reading import Reading
from ._report import Report
from ._rows import (
    DOCUMENT_MARK,
    WORD_COLUMN,
    Row,
    Sentence,
    kept_columns,
    other_columns,
    read_sentences,
)
from ._sentence_rows import holds_sentences, paired
from ._tables import Table, file_table, frame_table, is_empty, is_frame, parquet_table

_SPAN_LIST = re.compile(r"""(\{['"]entities['"]: )?\[\s*[\[({].*[\])}]\s*\]\}?$""", re.DOTALL)
_SEPARATOR = one_of(None) | Rule(
    lambda value: isinstance(value, str) and len(value) == 1 and value not in '"\r\n',
    "one character, such as '|'",
)
_LONGEST_LIKELY_SENTENCE = 200

# A column by its heading or position.
_Given = str | int | None


class _Positions(NamedTuple):
    word: int
    tag: int | None
    sentence: int | None
    document: int | None


def read_csv(
    path: Any,
    *,
    word: str | int = "auto",
    tag: str | int | None = "auto",
    sentence: str | int | None = "auto",
    document: str | int | None = "auto",
    columns: Mapping[str, str | int] | str | None = None,
    separator: str | None = None,
    header: bool | str = "auto",
    encoding: str = "utf-8",
    return_groups: bool = False,
    on_error: str = "raise",
) -> tuple[Any, ...]:
    r"""Read a table of one token a row, with commas, semicolons or tabs between its columns.

    A row may also hold a whole sentence. A column is given by its heading, in any letter case, or
    by its position from 0. ``"auto"`` looks for one of the usual headings, which
    :doc:`/guide/files` lists; failing that, what the columns hold decides.

    Parameters
    ----------
    path : str, path-like or DataFrame
        A CSV file, perhaps compressed; a Parquet file; or the same table in memory.
    word : str or int, default="auto"
        The column of words.
    tag : str, int or None, default="auto"
        The column of tags, or None for a table with no tags.
    sentence : str, int or None, default="auto"
        The column of sentence ids, filled in on every row or only on a sentence's first. With no
        such column, an empty row ends a sentence.
    document : str, int or None, default="auto"
        The column of document ids, filled in likewise.
    columns : dict of str to str or int, or "all", optional
        Further columns to keep, each under a name of your choice, or all but the ids. Tokens are
        then dicts, with the word under ``"word"``, and None where a cell is empty.
    separator : str, optional
        What stands between columns. By default the header shows it.
    header : "auto" or bool, default="auto"
        ``"auto"`` needs a row that names the words and the tags, and passes over a title above
        it. True takes the first row where there is no such row. With False there is no header.
    encoding, return_groups, on_error
        As for :func:`read_conll`.

    Returns
    -------
    X, y, groups
        As from :func:`read_conll`. An empty tag becomes None, an unlabelled token, with a warning.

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
    elif isinstance(path, str | os.PathLike) and is_parquet(path):
        table = parquet_table(path)
    elif isinstance(path, str | os.PathLike):
        table = file_table(path, encoding, separator, header, partial(_is_header, word, tag))
    else:
        raise ValueError(f"path must be a path or a pandas DataFrame, not {type(path).__name__}.")
    report = Report(on_error, "sentence")
    if not table.header:
        return Reading.of([], None if tag is None else [], "a table", return_groups, [])
    positions = _find_positions(table, word=word, tag=tag, sentence=sentence, document=document)
    names: dict[Any, object] = {n: repr(name) if name else n for n, name in enumerate(table.header)}
    layout = f"a table (words in {names[positions.word]}, tags in {names.get(positions.tag)})"
    if positions.tag is not None and _has_sentence_rows(table, positions, positions.tag):
        if columns not in (None, "all"):
            raise file_error(table.name, "a row holds a whole sentence, so drop columns.")
        table = _spread(table, positions, positions.tag, report)
        positions, columns = _Positions(0, 1, 2, 3), None
        layout += ", a sentence a row"
    asked = other_columns(table.header, positions) if columns == "all" else columns
    kept = kept_columns(asked, partial(find_column, table.name, table.header))
    gaps: list[int] = []

    def read(rows: list[Row]) -> tuple[list[Any], list[Any]]:
        rows = list(map(table.fitted, rows))
        tokens = [_token(table, row, positions.word, kept) for row in rows]
        tags = [] if positions.tag is None else [_tag(table, row, positions.tag) for row in rows]
        gaps.extend(row.line for row, tag in zip(rows, tags, strict=False) if tag is None)
        return tokens, tags

    sentences = list(_split_sentences(table, positions))
    X, y, opens = read_sentences(table.name, sentences, read, report)
    if gaps:
        problem = "the tag is empty, so the token is unlabelled (None)."
        advice = f"If it is outside every span, write O; such rows: {len(gaps)}."
        warn(InputWarning(problem, advice, where=table.place(gaps[0])))
    _warn_of_odd_sentences(table, sentences, positions.sentence)
    return Reading.of(X, None if tag is None else cleaned_tags(y), layout, return_groups, opens)


def _has_sentence_rows(table: Table, positions: _Positions, tag: int) -> bool:
    """Tell whether a row holds a whole sentence. Refuse one that holds a text and spans."""
    word = positions.word
    rows = [row for row in table.filled_rows()[:2000] if len(row.cells) > max(word, tag)]
    for number, cells in rows:
        if _SPAN_LIST.match(str(cells[tag])):
            problem = f"the tag {brief(cells[tag])} is a list of spans."
            raise InputError(problem, "Use ", Reader("annotations"), ".", where=table.place(number))
    # A sentence that has several rows, or the heading "word", shows that a row is a token.
    ids = [_id(row, positions.sentence) for row in rows]
    has_blocks = positions.sentence is not None and len(set(ids) - {""}) < len(ids)
    is_token = table.header[word].lower() in ("word", "token", "form")
    return holds_sentences(table.name, rows, word, tag, may_be_texts=not (has_blocks or is_token))


def _spread(table: Table, positions: _Positions, tag: int, report: Report) -> Table:
    """Turn a table of one sentence a row into one of a token a row."""

    def token_rows(row: Row) -> list[Row]:
        number, cells = table.fitted(row)
        pairs = zip(*paired(table.place(number), cells[positions.word], cells[tag]), strict=True)
        return [Row(number, [*pair, number, _id(row, positions.document)]) for pair in pairs]

    rows = list(chain.from_iterable(report.good(token_rows, table.filled_rows())))
    if any(isinstance(cells[1], Integral) for _, cells in rows):
        advice = "Use ", Reader("annotations"), " with ", Argument("label_names"), "."
        raise file_error(table.name, "the tags are numbers, whose names are not here.", *advice)
    return table._replace(header=["word", "tag", "sentence", "document"], rows=rows)


def _is_header(word: _Given, tag: _Given, row: list[str]) -> bool:
    """Tell whether a row is a header with the wanted columns."""
    wanted = {"word": word} if tag is None else {"word": word, "tag": tag}
    return all(
        matching_columns(row, role, column if isinstance(column, str) else "auto")
        for role, column in wanted.items()
    )


def _find_positions(table: Table, **asked: _Given) -> _Positions:
    """Find each role's column: as asked, or by a usual heading, or by what it holds."""
    found: dict[str, Any] = {
        role: None if column is None else find_column(table.name, table.header, role, column)
        for role, column in asked.items()
    }
    if found["sentence"] == found["word"]:  # a column of whole sentences
        found["sentence"] = None
    free = {role for role in asked if asked[role] == "auto" and found[role] is None}
    # Parts of speech are the tags only where no other column holds spans.
    if asked["tag"] == "auto" and "tag" not in free and "pos" in table.header[found["tag"]].lower():
        free.add("tag")
    if free & {"word", "tag"}:
        found |= _chosen_by_content(table, {r: found[r] for r in found if r not in free}, free)
    for role in ("word",) if asked["tag"] is None else ("word", "tag"):
        if found[role] is None:
            problem = f"none of the columns {brief(table.header)} is known to hold {role}s."
            raise file_error(table.name, problem, "Name it with ", Argument(role), ".")
    if found["word"] == found["tag"]:
        problem = f"word and tag are both column {found['tag']}; give each its own."
        raise file_error(table.name, problem)
    return _Positions(**found)


def _chosen_by_content(table: Table, found: dict[str, Any], free: set[str]) -> dict[str, Any]:
    """Guess the columns of the ``free`` roles (such as "word") from cells, into ``found``.

    A table with headings is guessed at only if some column holds span tags.
    """
    width = len(table.header)
    rows = [[_id(row, column) for column in range(width)] for row in table.filled_rows()]
    columns = columns_of([rows], width)
    if not rows or (any(table.header) and Kind.SPAN_TAGS not in [c.kind for c in columns]):
        return found
    if "tag" in free:
        found["tag"] = choose_tags(table.name, columns, set(found.values()) - {None})
    if "word" in free:
        found["word"] = choose_words(columns, found.values())
    # An id stands on several rows running, or on the first alone; a token's number does not.
    for index in range(found["word"] or 0) if "sentence" in free else ():
        has_runs = any(b[index] in ("", a[index]) for a, b in pairwise(rows))
        if columns[index].kind is Kind.NUMBER and has_runs and index not in found.values():
            found["sentence"] = index
    return found


def _split_sentences(table: Table, positions: _Positions) -> Iterator[Sentence]:
    """Cut the rows where the ids change or, with no ids, at empty rows."""
    rows: list[Row] = []
    last_document, opens_document = "", False
    for row in table.rows if positions.sentence is None else table.filled_rows():
        document, sentence = _id(row, positions.document), _id(row, positions.sentence)
        is_blank = all(cell is None for cell in row.cells)
        is_mark = _id(row, positions.word) == DOCUMENT_MARK
        is_new_document = is_mark or document not in ("", last_document)
        # Where only first rows have an id, the same id again opens a sentence too.
        is_new = bool(rows) and sentence not in ("", _id(rows[-1], positions.sentence))
        if rows and (is_blank or is_new or is_new_document):
            yield Sentence(rows, opens_document)
            rows, opens_document = [], False
        opens_document |= is_new_document
        last_document = document or last_document
        if not (is_blank or is_mark):
            rows.append(row)
    if rows:
        yield Sentence(rows, opens_document)


def _id(row: Row, position: int | None) -> str:
    """Give a cell as text, or "" where it is empty or there is no such column."""
    if position is None or position >= len(row.cells) or is_empty(row.cells[position]):
        return ""
    return str(row.cells[position])


def _token(table: Table, row: Row, word: int, kept: Mapping[str, Any] | None) -> Any:
    """Give a row's word or, with ``kept`` columns, a dict."""
    number, cells = row
    text = cells[word]
    if not isinstance(text, str):
        mend = "Fill it in, or remove the row."
        if not table.separator:
            mend = (
                "pandas reads words such as NA and null as missing, and digits as numbers: pass "
                "the file's path, or read it with dtype=str and keep_default_na=False."
            )
        found = "empty" if text is None else f"{brief(text)}, not text"
        raise InputError(f"the word is {found}.", mend, where=table.place(number))
    if table.separator and "\n" in text.strip("\n"):
        advice = 'Is a quote left open? The token " is written """".'
        raise line_error(table.name, number, f"the word {brief(text)} has several lines.", advice)
    if kept is None:
        return text
    return {WORD_COLUMN: text, **{name: cells[column] for name, column in kept.items()}}


def _tag(table: Table, row: Row, position: int) -> Tag | None:
    tag = row.cells[position]
    if is_empty(tag):
        return None
    if isinstance(tag, Integral) or (isinstance(tag, float) and tag.is_integer()):
        return int(tag)
    if not isinstance(tag, str) or "\n" in tag:
        advice = "Give one name or whole number."
        raise InputError(f"{brief(tag)} is no tag.", advice, where=table.place(row.line))
    return tag


def _warn_of_odd_sentences(table: Table, sentences: list[Sentence], ids: int | None) -> None:
    """Notice a table that is all one sentence, or an id that comes back in the column ``ids``."""
    if ids is None and len(sentences) == 1 and len(sentences[0].rows) > _LONGEST_LIKELY_SENTENCE:
        problem = f"all {len(sentences[0].rows)} rows are read as one sentence."
        advice = "Put an empty row after each, or name the ids' column with ", Argument("sentence")
        warn(InputWarning(problem, *advice, ".", where=Place(table.name)))
    seen: set[str] = set()
    for rows, opens_document in sentences:
        if opens_document:
            seen.clear()
        if (name := _id(rows[0], ids)) and name in seen:
            problem = f"the sentence id {brief(name)} comes back, as a new sentence."
            sort = "If the rows were sorted by another column, restore their order; "
            advice = f"{sort}if ids start anew in each document, pass ", Argument("document")
            warn(InputWarning(problem, *advice, ".", where=table.place(rows[0].line)))
            return
        seen.add(name)
