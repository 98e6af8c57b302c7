"""Read semantic roles from files in the manner of CoNLL-2005."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import partial
from itertools import chain
from typing import Any

import numpy as np

from .._utils.messages import brief, line_error
from .._utils.types import Auto, FilePath
from ..exceptions import Argument
from ..tags import Span, predicate_samples, spans_to_tags
from ._reading import Reading
from ._report import Report, read_blocks
from ._rows import (
    WORD_COLUMN,
    Row,
    Sentence,
    cells_at,
    check_width,
    checked_position,
    kept_columns,
    make_tokens,
    read_sentences,
    split_sentences,
)

# CoNLL-2004 repeats the label before the closing bracket: (A0* ... *A0).
_BRACKET = re.compile(r"(?:\((?P<opens>[^()*]+))?\*(?:(?P<closes>[^()*]*)\))?")
_ONTONOTES_LEADING = 11  # columns before the roles


def read_props(
    path: FilePath,
    *,
    word: int | Auto = "auto",
    lemma: int | None = None,
    columns: Mapping[str, int] | None = None,
    encoding: str = "utf-8",
    return_groups: bool = False,
    on_error: str = "raise",
) -> tuple[Any, ...]:
    r"""Read a file of semantic roles as one sample for each predicate of each sentence.

    A sentence with no predicate gives no sample. :doc:`/guide/files` shows the columns.

    Parameters
    ----------
    path : str or path-like
        The file, gzipped if its name ends in ``.gz``.
    word : int or "auto", default="auto"
        The position of the word's column, from 0. By default the first, or in OntoNotes'
        ``gold_conll`` files the fourth.
    lemma : int, optional
        The position of the lemma's column. By default the last column that holds no brackets.
    columns : dict of str to int, optional
        Further leading columns to keep, each name with its position; -1 is the lemma.
    encoding, return_groups, on_error
        As for :func:`read_conll`.

    Returns
    -------
    X : list of lists of dict
        Each sample's tokens, with the columns ``"word"``, ``"predicate"`` (true on every token
        of the ``V`` span) and those of ``columns``.
    y : list of lists of str
        Each sample's roles as IOB2 tags.
    groups : ndarray of int
        The index in the file of each sample's sentence, so that a grouped split keeps the
        samples of a sentence together. Only with ``return_groups=True``.

    See Also
    --------
    read_predicates : The same file as training data for finding predicates.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> folder = tempfile.TemporaryDirectory()
    >>> path = pathlib.Path(folder.name, "train.props")
    >>> _ = path.write_text("Orla - (ARG0*)\nleft leave (V*)\n")
    >>> X, y = read_props(path)
    >>> X
    [[{'word': 'Orla', 'predicate': False}, {'word': 'left', 'predicate': True}]]
    >>> y
    [['B-ARG0', 'B-V']]
    >>> folder.cleanup()
    """
    sentences, frames = _read_frames(path, word, lemma, columns, encoding, on_error)
    predicates = [map(predicate_of, roles) for roles in frames]
    X, groups = predicate_samples(sentences, predicates, return_groups=True)
    y = list(map(spans_to_tags, chain.from_iterable(frames), map(len, X)))
    reading = Reading((X, y, np.array(groups, np.intp)) if return_groups else (X, y))
    reading.layout = "semantic roles"
    return reading


def read_predicates(
    path: FilePath,
    *,
    word: int | Auto = "auto",
    lemma: int | None = None,
    columns: Mapping[str, int] | None = None,
    encoding: str = "utf-8",
    return_groups: bool = False,
    on_error: str = "raise",
) -> tuple[Any, ...]:
    r"""Read a file of semantic roles as sentences whose tags mark the predicates.

    A tagger fitted on these finds the predicates that a role tagger must be given. Sentences
    with no predicate are included. Predicates that share a token become one span.

    Parameters
    ----------
    path, word, lemma, columns, encoding, return_groups, on_error
        As in :func:`read_props`.

    Returns
    -------
    X, y, groups
        As from :func:`read_conll`. The tags are ``B-V``, ``I-V`` and ``O``, and a group is the
        sentence's index, as in :func:`read_props`.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> folder = tempfile.TemporaryDirectory()
    >>> path = pathlib.Path(folder.name, "train.props")
    >>> _ = path.write_text("Orla - (ARG0*)\nleft leave (V*)\n\nOh -\n")
    >>> read_predicates(path)
    ([['Orla', 'left'], ['Oh']], [['O', 'B-V'], ['O']])
    >>> folder.cleanup()
    """
    X, frames = _read_frames(path, word, lemma, columns, encoding, on_error)
    y = list(map(spans_to_tags, map(_merged_predicates, frames), map(len, X)))
    return Reading.of(X, y, "predicates", return_groups, [])


def predicate_of(spans: Sequence[Span]) -> Span:
    """Give the V span among one predicate's roles."""
    return next(span for span in spans if span.label == "V")


def _merged_predicates(roles: list[list[Span]]) -> list[Span]:
    merged: list[Span] = []
    for span in sorted(map(predicate_of, roles)):
        if merged and span.start < merged[-1].end:
            merged[-1] = merged[-1]._replace(end=max(span.end, merged[-1].end))
        else:
            merged.append(span)
    return merged


def _read_frames(
    path: FilePath,
    word: int | Auto,
    lemma: int | None,
    columns: Mapping[str, int] | None,
    encoding: str,
    on_error: str,
) -> tuple[list[list[Any]], list[list[list[Span]]]]:
    """Give each sentence's tokens, and its frames: a list of role spans for each predicate."""
    report = Report(on_error, "sentence")
    sentences = list(split_sentences(read_blocks(path, encoding, report)))
    if not sentences:
        report.warn()
        return [], []
    is_ontonotes = lemma is None and all(_is_ontonotes(rows[0]) for rows, _ in sentences)
    if is_ontonotes:
        lemma = _ONTONOTES_LEADING - 1
    if word == "auto":
        word = 3 if is_ontonotes else 0
    if lemma is None:
        lemma = _find_lemma_column(sentences)
    elif not isinstance(lemma, int) or lemma < 0:
        raise ValueError(f"lemma must be a column's position, counted from 0; got {lemma!r}.")
    if lemma < 1:
        raise ValueError(
            f"{path} needs a column of words and one of lemmas before the brackets, separated by "
            "tabs or spaces. Where the words have a file of their own, join the two with paste."
        )
    find = partial(checked_position, path, lemma + 1)
    word_column = find("word", word)
    positions = kept_columns(columns, find, (WORD_COLUMN, "predicate"))

    def read(rows: list[Row]) -> tuple[list[Any], list[list[Span]]]:
        check_width(path, rows, rows[0])
        if is_ontonotes:  # its lemmas are for word senses too, and its last column for coreference
            role_columns = range(_ONTONOTES_LEADING, len(rows[0].cells) - 1)
        else:
            role_columns = _role_columns(path, rows, lemma)
        roles = [_read_brackets(path, rows, column) for column in role_columns]
        return make_tokens(path, rows, word_column, positions), roles

    return read_sentences(path, sentences, read, report)[:2]


def _is_ontonotes(first: Row) -> bool:
    """Tell an OntoNotes sentence's first row: document, part number, 0, and a parse in column 5."""
    cells = first.cells
    is_wide = len(cells) > _ONTONOTES_LEADING
    return is_wide and cells[1].isdecimal() and cells[2] == "0" and "*" in cells[5]


def _find_lemma_column(sentences: Sequence[Sentence]) -> int:
    """Give the last column with no ``*``, by majority, so that a broken cell cannot move it."""
    votes = Counter(
        max((column for column, cell in enumerate(row.cells) if "*" not in cell), default=-1)
        for sentence in sentences
        for row in sentence.rows
    )
    return votes.most_common(1)[0][0]


def _role_columns(path: FilePath, rows: Sequence[Row], lemma: int) -> range:
    """Give the columns of brackets, of which there must be one for each lemma."""
    width = len(rows[0].cells)
    if width <= lemma:
        raise line_error(
            path,
            rows[0].line,
            f"the row ends before the lemma (column {lemma}). Every row needs one, or '-'.",
        )
    n_lemmas = sum(cell != "-" for cell in cells_at(path, rows, lemma, "lemma"))
    if n_lemmas != width - lemma - 1:
        raise line_error(
            path,
            rows[0].line,
            f"this sentence has {n_lemmas} lemmas in column {lemma} but {width - lemma - 1} "
            "columns after it.",
            "Each predicate needs one lemma and one column of brackets; other "
            "rows have '-', unquoted. Look for a blank line inside the sentence, or name the "
            "lemmas' column with ",
            *(Argument("lemma"), "."),
        )
    return range(lemma + 1, width)


def _read_brackets(path: FilePath, rows: Sequence[Row], column: int) -> list[Span]:
    """Read one predicate's column."""

    def error(position: int, problem: str, advice: str) -> ValueError:
        return line_error(path, rows[position].line, f"in column {column}, {problem}.", advice)

    spans = []
    start, label = 0, None
    for position, cell in enumerate(row.cells[column] for row in rows):
        if (bracket := _BRACKET.fullmatch(cell)) is None:
            problem = f"{brief(cell)} is none of '(ROLE*', '*', '*)' and '(ROLE*)'"
            raise error(position, problem, "Roles cannot nest.")
        if bracket["opens"]:
            if label is not None:
                earlier = f"{brief('(' + label)} of line {rows[start].line}"
                problem = f"{brief(cell)} opens a role while {earlier} is still open"
                raise error(position, problem, "Close that one with '*)'.")
            start, label = position, bracket["opens"]
        if bracket["closes"] is not None:
            if label is None or bracket["closes"] not in ("", label):
                problem = f"{brief(cell)} closes a role that is not open"
                raise error(position, problem, "Open it with '(ROLE*'.")
            spans.append(Span(start, position + 1, label))
            label = None
    if label is not None:
        raise error(start, f"{brief('(' + label)} is never closed", "End the role with '*)'.")
    if (n_predicates := sum(span.label == "V" for span in spans)) != 1:
        advice = "Mark the predicate once with '(V*)', and any detached part of it with '(C-V*)'."
        raise error(0, f"this sentence has {n_predicates} V spans", advice)
    return spans
