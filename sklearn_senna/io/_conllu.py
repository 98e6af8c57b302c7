"""Read CoNLL-U, the format of Universal Dependencies."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from conllu.exceptions import ParseException
from conllu.parser import DEFAULT_FIELDS, parse_comment_line, parse_id_value

from .._messages import brief, line_error
from .._types import FilePath
from ._rows import (
    Row,
    Sentence,
    cells_at,
    checked_columns,
    checked_position,
    document_groups,
    is_blank,
    make_tokens,
    split_on_tabs,
)
from ._text import read_lines

_FORM = DEFAULT_FIELDS.index("form")
# In these fields "_" means "not annotated"; in the others it is a value, such as "no features".
_ALWAYS_ANNOTATED = {"upos", "xpos", "head", "deprel"}


def read_conllu(
    path: FilePath,
    *,
    tag: str | int | None = "upos",
    columns: Mapping[str, str | int] | None = None,
    encoding: str = "utf-8",
    return_groups: bool = False,
) -> tuple[Any, ...]:
    r"""Read a CoNLL-U file.

    Tokens are the syntactic words: rows for multiword ranges (``1-2``) and empty nodes (``1.1``)
    are skipped. Fields come as they are written, so ``"feats"`` is one string.

    Parameters
    ----------
    path : str or path-like
        The file, gzipped if its name ends in ``.gz``.
    tag : str, int or None, default="upos"
        The field that holds the tag, by name (``"lemma"``, ``"upos"``, ``"xpos"``, ``"feats"``,
        ``"head"``, ``"deprel"``, ``"deps"``, ``"misc"``) or position; None for no tags.
    columns : dict of str to str or int, optional
        Further fields to keep, each under a name of your choice. Tokens are then dicts, with
        the word under ``"word"``.
    encoding : str, default="utf-8"
        The file's encoding.
    return_groups : bool, default=False
        Whether to return ``groups`` too.

    Returns
    -------
    X : list of lists of str or dict
        Each sentence's tokens.
    y : list of lists of str, or None
        Each sentence's tags; None with ``tag=None``. An ``_`` in ``upos``, ``xpos``, ``head``
        or ``deprel`` becomes None, an unlabelled token.
    groups : ndarray of int
        Each sentence's document, from 0. In a file with no ``# newdoc`` comment, each sentence
        is a group of its own. Only with ``return_groups=True``.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> folder = tempfile.TemporaryDirectory()
    >>> path = pathlib.Path(folder.name, "train.conllu")
    >>> _ = path.write_text("# text = Ran\n1\tRan\trun\tVERB\tVBD\t_\t0\troot\t_\t_\n")
    >>> read_conllu(path)
    ([['Ran']], [['VERB']])
    >>> read_conllu(path, tag="xpos", columns={"lemma": "lemma"})
    ([[{'word': 'Ran', 'lemma': 'run'}]], [['VBD']])
    >>> folder.cleanup()
    """
    tag_position = None if tag is None else _field_position(path, "tag", tag)
    positions = None
    if columns is not None:
        positions = {
            name: _field_position(path, f"columns[{name!r}]", field)
            for name, field in checked_columns(columns).items()
        }
    sentences = list(_split_sentences(path, read_lines(path, encoding)))
    X = [make_tokens(path, sentence.rows, _FORM, positions) for sentence in sentences]
    y = None if tag_position is None else _read_tags(path, sentences, tag_position)
    if return_groups:
        return X, y, document_groups([sentence.opens_document for sentence in sentences])
    return X, y


def _field_position(path: FilePath, name: str, field: str | int) -> int:
    if not isinstance(field, str):
        return checked_position(path, name, field, len(DEFAULT_FIELDS))
    if field.lower() not in DEFAULT_FIELDS:
        raise ValueError(
            f"{name} is {field!r}, which is no CoNLL-U field; "
            f"choose one of {', '.join(DEFAULT_FIELDS)}."
        )
    return DEFAULT_FIELDS.index(field.lower())


def _split_sentences(path: FilePath, lines: Sequence[str]) -> Iterator[Sentence]:
    # conllu.parse gives no line numbers, accepts short rows and splits a word at two spaces.
    rows: list[Row] = []
    opens_document = False
    for number, line in enumerate([*lines, ""], start=1):
        if is_blank(line):
            if rows:
                yield Sentence(rows, opens_document)
                rows, opens_document = [], False
        elif line.lstrip(" ").startswith("#"):
            opens_document |= any(
                key in ("newdoc", "newdoc id") for key, _ in parse_comment_line(line)
            )
        else:
            row = Row(number, split_on_tabs(line))
            if _is_word(path, row, expected_id=len(rows) + 1):
                rows.append(row)


def _is_word(path: FilePath, row: Row, expected_id: int) -> bool:
    """Check a row, and tell a word from a multiword range or an empty node."""
    if len(row.cells) != len(DEFAULT_FIELDS):
        raise line_error(
            path,
            row.line,
            f"CoNLL-U has {len(DEFAULT_FIELDS)} fields, separated by tabs, and this row has "
            f"{len(row.cells)}. Write '_' for an empty field; read_conll reads other layouts.",
        )
    try:
        token_id = parse_id_value(row.cells[0])
    except (ParseException, ValueError):  # int() refuses thousands of digits
        token_id = None
    if isinstance(token_id, tuple):
        return False
    if token_id != expected_id:
        raise line_error(
            path,
            row.line,
            f"the id is {brief(row.cells[0])} where {expected_id} is due. Words count from 1, "
            "ranges and empty nodes look like 1-2 and 1.1, and only a blank line ends a sentence.",
        )
    return True


def _read_tags(path: FilePath, sentences: Sequence[Sentence], position: int) -> list[list[Any]]:
    field = DEFAULT_FIELDS[position]
    y = [cells_at(path, sentence.rows, position, field) for sentence in sentences]
    if field not in _ALWAYS_ANNOTATED:
        return y
    if y and all(tag == "_" for tags in y for tag in tags):
        raise ValueError(
            f"{path}: every {field} is '_', so the file lacks that annotation. "
            "Name another field as tag, or pass tag=None."
        )
    return [[None if tag == "_" else tag for tag in tags] for tags in y]
