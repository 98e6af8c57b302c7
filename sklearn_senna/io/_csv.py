"""Read tables of one token or one sentence a row: CSV, Parquet and DataFrames."""

import os
import re
from collections.abc import Iterator, Mapping
from functools import partial
from itertools import chain, pairwise
from numbers import Integral
from typing import Any, NamedTuple

from .._utils.messages import brief, file_error, warn
from .._utils.parameters import AUTO, FLAG, Rule, check_argument, one_of
from .._utils.types import Tag
from ..exceptions import Argument, InputError, InputWarning, Place, Reader
from ._bad_records import BadRecords
from ._columns import Kind, choose_tags, choose_words, cleaned_tags, columns_of
from ._headings import find_column, matching_columns
from ._parquet import is_parquet
from ._reading import Reading, document_groups
from ._rows import DOCUMENT_MARK, WORD_COLUMN, checked_columns, other_columns
from ._sentence_rows import holds_sentences, paired
from ._tables import NumberedRow, Table, file_table, frame_table, is_empty, is_frame, parquet_table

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
    columns: Mapping[str, str | int] | str | None = None,
    separator: str | None = None,
    header: bool | str = "auto",
    encoding: str = "utf-8",
    return_groups: bool = False,
    on_error: str = "raise",
) -> tuple[Any, ...]:
    r"""Read a table of one token a row, with commas, semicolons or tabs between its columns.

    Cells stay text, ``NA`` and ``None`` too, and sentences keep the file's order. A column is
    given by its heading, in any letter case, or by its position from 0. ``"auto"`` looks for a
    usual heading, such as ``Word`` or ``token``, ``Tag`` or ``label``, ``Sentence #`` or
    ``sentence_id``, and ``doc_id``; failing that, what the columns hold decides.

    A row may also hold a whole sentence, with its tokens and its tags as two lists, or as two
    texts split at spaces.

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
    encoding : str, default="utf-8"
        The file's encoding.
    return_groups : bool, default=False
        Whether to return ``groups`` too.
    on_error : {"raise", "skip"}, default="raise"
        Whether a sentence that cannot be read stops the reading, or is left out, with one warning
        that counts and locates them all.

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
    elif isinstance(path, str | os.PathLike) and is_parquet(path):
        table = parquet_table(path)
    elif isinstance(path, str | os.PathLike):
        table = file_table(path, encoding, separator, header, partial(_is_header, word, tag))
    else:
        raise ValueError(f"path must be a path or a pandas DataFrame, not {type(path).__name__}.")
    bad = BadRecords(on_error, "sentence")
    X: list[list[Any]] = []
    y: list[list[Any]] = []
    sentences: list[_Sentence] = []
    layout = "a table"
    if table.header:
        positions = _find_positions(table, word, tag, sentence, document)
        names = {index: repr(name) if name else index for index, name in enumerate(table.header)}
        tags_in = None if positions.tag is None else names[positions.tag]
        layout += f" (words in {names[positions.word]}, tags in {tags_in})"
        if positions.tag is not None and _has_sentence_rows(table, positions, positions.tag):
            if columns not in (None, "all"):
                raise file_error(table.name, "a row holds a whole sentence, so drop columns.")
            table = _spread(table, positions, positions.tag, bad)
            positions, columns = _Positions(0, 1, 2, 3), None
            layout += ", a sentence a row"
        kept = other_columns(table.header, positions) if columns == "all" else columns
        X, y, sentences = _read_token_rows(table, positions, kept, bad)
    bad.warn()
    opens_document = [sentence.opens_document for sentence in sentences]
    groups = document_groups(opens_document) if return_groups else None
    return Reading.of(X, None if tag is None else cleaned_tags(y), groups, layout)


def _has_sentence_rows(table: Table, positions: _Positions, tag: int) -> bool:
    """Tell whether a row holds a whole sentence. Refuse one that holds a text and spans."""
    word = positions.word
    rows = [row for row in table.filled_rows()[:2000] if len(row[1]) > max(word, tag)]
    for number, cells in rows:
        if _SPAN_LIST.match(str(cells[tag])):
            problem = f"the tag {brief(cells[tag])} is a list of spans."
            raise InputError(problem, "Use ", Reader("annotations"), ".", where=table.place(number))
    words, tags = ([cells[place] for _, cells in rows] for place in (word, tag))
    # A sentence that has several rows, or the heading "word", shows that a row is a token.
    ids = [_id(cells, positions.sentence) for _, cells in rows]
    has_blocks = positions.sentence is not None and len(set(ids) - {""}) < len(ids)
    is_token = table.header[word].lower() in ("word", "token", "form")
    return holds_sentences(table.name, words, tags, may_be_texts=not (has_blocks or is_token))


def _spread(table: Table, positions: _Positions, tag: int, bad: BadRecords) -> Table:
    """Turn a table of one sentence a row into one of a token a row."""

    def token_rows(row: NumberedRow) -> list[NumberedRow]:
        number, cells = table.fitted(row)
        pairs = zip(*paired(table.place(number), cells[positions.word], cells[tag]), strict=True)
        return [(number, [*pair, number, _id(cells, positions.document)]) for pair in pairs]

    rows = list(chain.from_iterable(bad.good(token_rows, table.filled_rows())))
    if any(isinstance(cells[1], Integral) for _, cells in rows):
        advice = "Use ", Reader("annotations"), " with ", Argument("label_names"), "."
        raise file_error(table.name, "the tags are numbers, whose names are not here.", *advice)
    return table._replace(header=["word", "tag", "sentence", "document"], rows=rows)


def _read_token_rows(
    table: Table, positions: _Positions, columns: Any, bad: BadRecords
) -> tuple[list[list[Any]], list[list[Any]], list[_Sentence]]:
    """Give the tokens, the tags and the rows of each sentence that can be read."""
    kept = None
    if columns is not None:
        kept = {
            name: find_column(table.name, table.header, f"columns[{name!r}]", column)
            for name, column in checked_columns(columns).items()
        }
    X, y = [], []
    gaps: list[int] = []

    def read(sentence: _Sentence) -> _Sentence:
        rows = [table.fitted(row) for row in sentence.rows]
        tokens = [_token(table, row, positions.word, kept) for row in rows]
        if positions.tag is not None:
            y.append([_tag(table, row, positions.tag) for row in rows])
            gaps.extend(row[0] for row, tag in zip(rows, y[-1], strict=True) if tag is None)
        X.append(tokens)
        return sentence

    sentences = bad.good(read, _split_sentences(table, positions))
    if gaps:
        problem = "the tag is empty, so the token is unlabelled (None)."
        advice = f"If it is outside every span, write O; such rows: {len(gaps)}."
        warn(InputWarning(problem, advice, where=table.place(gaps[0])))
    _warn_of_odd_sentences(table, sentences, positions)
    return X, y, sentences


def _is_header(word: _Given, tag: _Given, row: list[str]) -> bool:
    """Tell whether a row is a header with the wanted columns."""
    wanted = {"word": word} if tag is None else {"word": word, "tag": tag}
    return all(
        matching_columns(row, role, column if isinstance(column, str) else "auto")
        for role, column in wanted.items()
    )


def _find_positions(
    table: Table, word: _Given, tag: _Given, sentence: _Given, document: _Given
) -> _Positions:
    """Find each role's column: as asked, or by a usual heading, or by what it holds."""
    asked = {"word": word, "tag": tag, "sentence": sentence, "document": document}
    found = {
        role: find_column(table.name, table.header, role, column)
        for role, column in asked.items()
        if column is not None
    }
    if found.get("sentence") == found.get("word"):  # a column of whole sentences
        found["sentence"] = None
    if tag == "auto" and found["tag"] is not None and "pos" in table.header[found["tag"]].lower():
        # Parts of speech are the tags only where no other column holds spans.
        by_content = found | {"tag": None}
        _choose_by_content(table, asked, by_content)
        found = found if by_content["tag"] is None else by_content
    if found.get("word") is None or (tag is not None and found["tag"] is None):
        _choose_by_content(table, asked, found)
    word_column, tag_column = found.get("word"), found.get("tag")
    if word_column is None or (tag_column is None and tag is not None):
        role = "word" if word_column is None else "tag"
        raise file_error(
            table.name,
            f"none of the columns {brief(table.header)} is known to hold {role}s.",
            *("Name it with ", Argument(role), "."),
        )
    if word_column == tag_column:
        raise file_error(
            table.name, f"word and tag are both column {tag_column}; give each its own."
        )
    return _Positions(word_column, tag_column, found.get("sentence"), found.get("document"))


def _choose_by_content(
    table: Table, asked: Mapping[str, _Given], found: dict[str, int | None]
) -> None:
    """Fill in ``found`` where the headings say nothing."""
    width = len(table.header)
    rows = [[_id(cells, column) for column in range(width)] for _, cells in table.filled_rows()]
    columns = columns_of([rows], width)
    if not rows or (any(table.header) and Kind.SPAN_TAGS not in [c.kind for c in columns]):
        return

    def taken() -> list[int]:
        return [column for column in found.values() if column is not None]

    if asked["tag"] == "auto" and found["tag"] is None:
        found["tag"] = choose_tags(table.name, columns, taken())
    if asked["word"] == "auto" and found["word"] is None:
        found["word"] = choose_words(columns, taken())
    if asked["sentence"] == "auto" and found["sentence"] is None:
        # An id stands on several rows running, or on the first alone; a token's number does not.
        for index in range(found["word"] or 0):
            has_runs = any(b[index] in ("", a[index]) for a, b in pairwise(rows))
            if columns[index].kind is Kind.NUMBER and has_runs and index not in taken():
                found["sentence"] = index


def _split_sentences(table: Table, positions: _Positions) -> Iterator[_Sentence]:
    """Cut the rows where the ids change or, with no ids, at empty rows."""
    rows: list[NumberedRow] = []
    key, opens_document = ("", ""), False
    for row in table.rows:
        cells = row[1]
        if all(cell is None for cell in cells):
            if rows and positions.sentence is None:
                yield _Sentence(rows, opens_document, key)
                rows, opens_document = [], False
            continue
        document, sentence = _id(cells, positions.document), _id(cells, positions.sentence)
        is_mark = _id(cells, positions.word) == DOCUMENT_MARK
        is_new_document = is_mark or document not in ("", key[0])
        # Where only first rows have an id, the same id again opens a sentence too.
        is_new = bool(rows) and sentence not in ("", _id(rows[-1][1], positions.sentence))
        if rows and (is_new or is_new_document):
            yield _Sentence(rows, opens_document, key)
            rows, opens_document = [], False
        opens_document |= is_new_document
        key = (document or key[0], sentence or (key[1] if rows else ""))
        if not is_mark:
            rows.append(row)
    if rows:
        yield _Sentence(rows, opens_document, key)


def _id(cells: list[Any], position: int | None) -> str:
    """Give a cell as text, or "" where it is empty or there is no such column."""
    if position is None or position >= len(cells) or is_empty(cells[position]):
        return ""
    return str(cells[position])


def _token(table: Table, row: NumberedRow, word: int, kept: Mapping[str, Any] | None) -> Any:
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
        raise InputError(
            f"the word {brief(text)} runs over several lines.",
            'Is a quote left open? The token " is written """".',
            where=table.place(number),
        )
    if kept is None:
        return text
    return {WORD_COLUMN: text, **{name: cells[column] for name, column in kept.items()}}


def _tag(table: Table, row: NumberedRow, position: int) -> Tag | None:
    tag = row[1][position]
    if is_empty(tag):
        return None
    if isinstance(tag, Integral) or (isinstance(tag, float) and tag.is_integer()):
        return int(tag)
    if not isinstance(tag, str) or "\n" in tag:
        advice = "Give one name or whole number."
        raise InputError(f"{brief(tag)} is no tag.", advice, where=table.place(row[0]))
    return tag


def _warn_of_odd_sentences(table: Table, sentences: list[_Sentence], positions: _Positions) -> None:
    """Notice a table that is all one sentence, or a sentence id that comes back."""
    if positions.sentence is None and len(sentences) == 1:
        if len(sentences[0].rows) > _LONGEST_LIKELY_SENTENCE:
            problem = f"all {len(sentences[0].rows)} rows are read as one sentence."
            advice = "Name the column of ids with ", Argument("sentence")
            other = ", or put an empty row after each sentence."
            warn(InputWarning(problem, *advice, other, where=Place(table.name)))
        return
    seen: set[tuple[str, str]] = set()
    for sentence in sentences:
        if sentence.opens_document:
            seen.clear()
        if sentence.key[1] and sentence.key in seen:
            problem = f"the sentence id {brief(sentence.key[1])} comes back, as a new sentence."
            advice = (
                "If the rows were sorted by another column, restore their order; if ids start "
                "anew in each document, pass ",
                Argument("document"),
            )
            warn(InputWarning(problem, *advice, ".", where=table.place(sentence.rows[0][0])))
            return
        seen.add(sentence.key)
