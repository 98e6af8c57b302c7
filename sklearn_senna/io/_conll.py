"""Read column files in the manner of CoNLL-2000 and CoNLL-2003."""

import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from .._messages import brief, line_error
from .._types import FilePath
from ._rows import (
    Row,
    cells_at,
    check_width,
    checked_columns,
    checked_position,
    document_groups,
    make_tokens,
    split_sentences,
)
from ._text import read_lines

_WORD_HEADINGS = {"form", "text", "token", "tokens", "word", "words"}
_TAG_HEADINGS = {"chunk", "entity", "label", "labels", "ner", "ner_tags", "pos", "tag", "tags"}


def read_conll(
    path: FilePath,
    *,
    word: int = 0,
    tag: int | None = -1,
    columns: Mapping[str, int] | None = None,
    encoding: str = "utf-8",
    return_groups: bool = False,
) -> tuple[Any, ...]:
    r"""Read a file of one token a row, with a blank line between sentences.

    Columns are separated by tabs if the file has any, else by spaces. There are no comments:
    a row that starts with ``#`` is a token. A ``-DOCSTART-`` line opens a document.

    Parameters
    ----------
    path : str or path-like
        The file, gzipped if its name ends in ``.gz``.
    word : int, default=0
        The position of the word's column, from 0. Negative positions count from the right.
    tag : int or None, default=-1
        The position of the tag's column, or None for a file with no tags.
    columns : dict of str to int, optional
        Further columns to keep, each name with its position. Tokens are then dicts, with the
        word under ``"word"``. Values are text, and None where a cell is empty.
    encoding : str, default="utf-8"
        The file's encoding.
    return_groups : bool, default=False
        Whether to return ``groups`` too.

    Returns
    -------
    X : list of lists of str or dict
        Each sentence's tokens.
    y : list of lists of str, or None
        Each sentence's tags as written; None with ``tag=None``.
    groups : ndarray of int
        Each sentence's document, from 0. In a file with no ``-DOCSTART-`` line, each sentence
        is a group of its own. Only with ``return_groups=True``.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> folder = tempfile.TemporaryDirectory()
    >>> path = pathlib.Path(folder.name, "train.txt")
    >>> _ = path.write_text("Orla NNP B-PER\nleft VBD O\n\nGood JJ O\n")
    >>> read_conll(path)
    ([['Orla', 'left'], ['Good']], [['B-PER', 'O'], ['O']])
    >>> X, y = read_conll(path, columns={"pos": 1})
    >>> X[1]
    [{'word': 'Good', 'pos': 'JJ'}]
    >>> folder.cleanup()
    """
    if word == 0 and ".conllu" in Path(path).suffixes:
        raise ValueError(f"{path}: column 0 of a CoNLL-U file holds ids; use read_conllu.")
    sentences = list(split_sentences(read_lines(path, encoding)))
    X: list[list[Any]] = []
    y: list[list[str]] | None = None if tag is None else []
    if sentences:
        rows = [row for sentence in sentences for row in sentence.rows]
        first = rows[0]
        check_width(path, rows, first)
        width = len(first.cells)
        word = checked_position(path, "word", word, width)
        _warn_of_quoting(path, rows, word)
        positions = None
        if columns is not None:
            positions = {
                name: checked_position(path, f"columns[{name!r}]", position, width)
                for name, position in checked_columns(columns).items()
            }
        X = [make_tokens(path, sentence.rows, word, positions) for sentence in sentences]
        if tag is not None:
            tag = checked_position(path, "tag", tag, width)
            _check_first_row(path, first, word, tag)
            y = [cells_at(path, sentence.rows, tag, "tag") for sentence in sentences]
    if return_groups:
        return X, y, document_groups([sentence.opens_document for sentence in sentences])
    return X, y


def _warn_of_quoting(path: FilePath, rows: list[Row], word: int) -> None:
    """Notice a CSV writer's work: every word in quotes, or a lone quote written as four."""
    quoted = [row for row in rows if row.cells[word].startswith('"')]
    words = {row.cells[word] for row in quoted}
    if '"' not in words and (len(quoted) == len(rows) or '"' * 4 in words):
        warnings.warn(
            f"{path}, line {quoted[0].line}: {brief(quoted[0].cells[word])} looks quoted as in "
            "CSV, but column files have no quoting, so the quotes are kept. Use read_csv.",
            stacklevel=3,
        )


def _check_first_row(path: FilePath, first: Row, word: int, tag: int) -> None:
    if len(first.cells) == 1:
        raise line_error(
            path,
            first.line,
            f"{brief(first.cells[0])} is one column, so there is no tag. Separate columns with "
            "tabs or spaces, or pass tag=None for a file with no tags. read_csv reads commas.",
        )
    if word == tag:
        raise ValueError(f"{path}: word and tag are both column {word}; give each its own.")
    if first.cells[word].lower() in _WORD_HEADINGS and first.cells[tag].lower() in _TAG_HEADINGS:
        warnings.warn(
            f"{path}, line {first.line}: {brief(first.cells)} looks like a header but is read as a "
            "token, since column files have no header. If it is one, delete the line.",
            stacklevel=3,
        )
