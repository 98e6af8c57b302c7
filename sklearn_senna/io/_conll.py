"""Read column files in the manner of CoNLL-2000 and CoNLL-2003."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import partial
from itertools import pairwise
from statistics import mode
from typing import Any

from .._utils.messages import brief, counted, file_error, line_error, warn
from .._utils.types import Auto, FilePath
from ..exceptions import Argument, InputError, InputWarning, Place, Reader
from ..tags import Span
from ..tags._span_lists import STACKING, in_order, unstacked_spans
from ..tags._spelling import is_typed, split_tag
from ._columns import choose_tags, choose_words, cleaned_tags, columns_of
from ._formats import LABEL_FIRST, refuse_other_format, refuse_prose
from ._headings import matching_columns
from ._reading import Reading
from ._report import Report, read_blocks
from ._rows import (
    Row,
    Sentence,
    cells_at,
    check_width,
    checked_position,
    kept_columns,
    make_tokens,
    other_columns,
    read_sentences,
    split_sentences,
    words_of,
)
from ._sentence_rows import holds_sentences, sentence_lines, spread


def read_conll(
    path: FilePath,
    *,
    word: int | Auto = "auto",
    tag: int | Sequence[int] | Auto | None = "auto",
    columns: Mapping[str, int] | str | None = None,
    encoding: str = "utf-8",
    return_groups: bool = False,
    on_error: str = "raise",
) -> tuple[Any, ...]:
    r"""Read a file of one token a row, with a blank line between sentences.

    Columns are separated by tabs if the file has any, else by spaces. Files of one sentence a line,
    such as ``Orla/NNP left/VBD``, are read too. :doc:`/guide/files` has the rules for those, for
    comments and for documents.

    Parameters
    ----------
    path : str or path-like
        The file, compressed if its name ends in ``.gz``, ``.bz2`` or ``.xz``.
    word : int or "auto", default="auto"
        The position of the word's column, from 0. Negative positions count from the right. By
        default the first column that holds no numbers, ids or tags.
    tag : int, list of int, "auto" or None, default="auto"
        The position of the tag's column, or None for a file with no tags. By default the last
        column of span tags, or failing one the last column; of nested layers, the fullest. A list
        of positions joins those layers, and ``y`` then holds lists of spans.
    columns : dict of str to int, or "all", optional
        Further columns to keep, each name with its position, or all, as ``column_1`` and so on.
        Tokens are then dicts, with the word under ``"word"``, and None for an empty cell.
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
    y : list of lists of str or Span, or None
        Each sentence's tags as written, or its spans; None with ``tag=None``.
    groups : ndarray of int
        Each sentence's document, from 0. In a file of one document, each sentence is a group of
        its own. Only with ``return_groups=True``.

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
    report = Report(on_error, "sentence")
    lines = read_blocks(path, encoding, report)
    sentences, layout = None, "columns"
    has_tabs, is_automatic = any("\t" in line for line in lines[:200]), word == tag == "auto"
    if is_automatic:
        refuse_other_format(path, lines)
        sentences, layout = sentence_lines(path, lines, encoding, report) or (None, layout)
    if sentences is None:
        sentences = list(split_sentences(lines))
        if is_automatic and not has_tabs:
            refuse_prose(path, sentences)
        if columns in (None, "all") and ((word, tag) == (0, -1) or (is_automatic and has_tabs)):
            _drop_ragged_middles(sentences, is_automatic)
        sentences = _of_one_width(path, sentences, has_tabs, report)
    header = _take_header(sentences)
    if not sentences:
        report.warn()
        return Reading.of([], None if tag is None else [], layout, return_groups, [])
    if header and word == "auto":
        word = matching_columns(header, "word", "auto")[0]
        if tag == "auto" and word == len(header) - 1:  # where the tags would be looked for
            tag = matching_columns(header, "tag", "auto")[0]
    width = len(sentences[0].rows[0].cells)
    layers = _layer_positions(path, sentences, tag)
    word_column, tag_column = _positions(path, sentences, word, tag, layers)
    layout += f" (words in {word_column}, tags in {layers or tag_column})"
    rows = [row for sentence in sentences for row in sentence.rows]
    # Blank lines between runs of rows show that a row is a token, whatever it holds.
    may_be_texts = is_automatic and len(sentences) in (1, len(rows))
    if tag_column is not None and holds_sentences(
        path, rows, word_column, tag_column, may_be_texts
    ):
        sentences = spread(path, rows, report, word_column, tag_column)
        word_column, tag_column, width = 0, 1, 2
        layout += ", a sentence a row"
    elif len(sentences) == 1 and word_column > 0:
        sentences = _parted_by_ids(rows)
    if columns == "all":
        columns = other_columns(header or [""] * width, [word_column, tag_column, *layers])
    kept = kept_columns(columns, partial(checked_position, path, width))

    def read(rows: list[Row]) -> tuple[list[Any], list[Any]]:
        tokens = make_tokens(path, rows, word_column, kept)
        if tag_column is None:
            return tokens, _joined_layers(path, rows, layers)
        return tokens, cells_at(path, rows, tag_column, "tag")

    X, y, opens = read_sentences(path, sentences, read, report)
    _warn_of_quoting(path, set(words_of(X)), has_tabs, bool(header))
    if kept is None and word == "auto" and (prefix := _language_prefix(X)):
        X = [[token.removeprefix(prefix) for token in tokens] for tokens in X]
        layout += f", less the {prefix!r} before each word"
    if tag_column is not None:
        _warn_of_stacked_tags(path, y := cleaned_tags(y), tag_column)
    return Reading.of(X, None if tag is None else y, layout, return_groups, opens)


def _parted_by_ids(rows: list[Row]) -> list[Sentence]:
    """Cut a file with no blank lines where the id changes or the tokens' count restarts."""
    ids = [row.cells[0] for row in rows]
    if 2 * sum(a == b for a, b in pairwise(ids)) >= len(ids):
        cuts = [index for index, (a, b) in enumerate(pairwise(ids), 1) if a != b]
    else:
        cuts = [index for index in range(1, len(ids)) if ids[index] == ids[0] in ("0", "1")]
    return [Sentence(rows[a:b], False) for a, b in pairwise([0, *cuts, len(ids)])]


def _language_prefix(X: list[list[str]]) -> str:
    """Give what WikiANN writes before every word, such as "en:"."""
    found = re.match(r"[a-z]{2,3}:(?=.)", X[0][0]) if X else None
    if found is None or sum(map(len, X)) < 2:
        return ""
    is_shared = all(w.startswith(found[0]) and w != found[0] for words in X for w in words)
    return found[0] if is_shared else ""


def _drop_ragged_middles(sentences: list[Sentence], is_automatic: bool) -> None:
    """Keep the first and last cells, where rows differ in what lies between them."""
    rows = [row.cells for sentence in sentences for row in sentence.rows]
    widths = Counter(map(len, rows))
    if len(widths) < 2 or min(widths) < 2:
        return
    # When guessing: a rare odd row is more likely broken, and a leading number is no word.
    is_usual = 10 * max(widths.values()) <= 9 * len(rows) and not rows[0][0].isdecimal()
    if not is_automatic or (is_usual and all(split_tag(cells[-1]) for cells in rows)):
        for cells in rows:
            del cells[1:-1]


def _evened(path: FilePath, rows: list[Row], width: int, has_tabs: bool) -> bool:
    """Cut or join the cells after a span's tag to make rows ``width`` wide. Tell if it worked."""
    wider = [row for row in rows if len(row.cells) > width]
    if width < 2 or not all(is_typed(row.cells[width - 1]) for row in wider):
        return False
    if has_tabs:  # links or scores, which only spans have
        problem = f"what follows column {width - 1} on {counted(len(wider), 'row')} is not read."
        warn(InputWarning(problem, where=Place(str(path), wider[0].line)))
        for row in wider:
            del row.cells[width:]
        return True
    # A label with spaces, such as "B-Full Name".
    whole = {row.cells[-1] for row in rows if len(row.cells) == width}
    for row in wider:
        first, *rest = row.cells[width - 1 :]
        if first in whole or is_typed(rest[-1]) or not rest[-1][0].isalpha() or rest[-1] == "O":
            return False
    for row in wider:
        row.cells[width - 1 :] = [" ".join(row.cells[width - 1 :])]
    return True


def _of_one_width(
    path: FilePath, sentences: list[Sentence], has_tabs: bool, report: Report
) -> list[Sentence]:
    """Give the sentences whose rows have the usual number of columns."""
    rows = [row for sentence in sentences for row in sentence.rows]
    widths = {len(row.cells) for row in rows}
    if len(widths) < 2 or _evened(path, rows, min(widths), has_tabs):
        return sentences
    n_changes = sum(len(a.cells) != len(b.cells) for a, b in pairwise(rows))
    if len(widths) > 4 and 2 * n_changes > len(rows) and not has_tabs:
        problem = f"its lines have from {min(widths)} to {max(widths)} words, and no columns."
        raise file_error(path, problem, LABEL_FIRST)
    width = mode(len(row.cells) for row in rows)
    usual = next(row for row in rows if len(row.cells) == width)

    def checked(sentence: Sentence) -> Sentence:
        try:
            check_width(path, sentence.rows, usual)
        except InputError as error:
            if min(widths) < 2 or not has_tabs:
                raise
            ends = Argument("word", 0), " and ", Argument("tag", -1), "."
            raise error.advising("To read just the first and last, pass ", *ends) from None
        return sentence

    return report.good(checked, sentences)


def _layer_positions(path: FilePath, sentences: Sequence[Sentence], tag: object) -> list[int]:
    """Give the columns of a ``tag`` that lists several layers, or else none."""
    if not isinstance(tag, list | tuple | range):
        return []
    if not tag:
        raise ValueError("tag is an empty list; give the positions of the layers, as in [1, 2].")
    width = len(sentences[0].rows[0].cells)
    # One split of a corpus may nest less deeply than another, and so lack the last layers.
    present = [n for n in tag if not (isinstance(n, int) and n >= width and n - 1 in tag)]
    layers = [checked_position(path, width, "tag", position) for position in present]
    if len(layers) > 1 and (position := max(layers) + 1) < width:
        tags = {row.cells[position] for sentence in sentences for row in sentence.rows} - {"O"}
        if tags and all(map(is_typed, tags)):
            problem = f"column {position} holds a further layer of spans, which is not read."
            advice = "To join it too, pass ", Argument("tag", [*layers, position]), "."
            warn(InputWarning(problem, *advice, where=Place(str(path))))
    return layers


def _joined_layers(path: FilePath, rows: Sequence[Row], layers: list[int]) -> list[Span]:
    """Give a sentence's spans from several columns of tags, each one layer of nested spans."""
    spans: set[Span] = set()
    for position in layers:
        tags = ["O" if tag in ("-", "_") else tag for tag in cells_at(path, rows, position, "tag")]
        try:
            spans.update(unstacked_spans(tags))
        except ValueError as error:
            raise line_error(path, rows[0].line, f"in column {position}, {error}") from None
    return in_order(spans)


def _warn_of_stacked_tags(path: FilePath, y: list[list[str]], position: int) -> None:
    if tag := min(filter(STACKING.search, set().union(*y)), default=None):
        problem = f"{brief(tag)} looks like the tags of several layers, but is read as one."
        advice = "For spans that nest, pass ", Argument("tag", [position]), "."
        warn(InputWarning(problem, *advice, where=Place(str(path))))


def _positions(
    path: FilePath, sentences: list[Sentence], word: int | Auto, tag: object, layers: list[int]
) -> tuple[int, int | None]:
    """Give the column of the words, and of the tags unless they are in ``layers``."""
    first = sentences[0].rows[0]
    width = len(first.cells)
    word_column = None if word == "auto" else checked_position(path, width, "word", word)
    is_position = not (layers or tag in ("auto", None))
    tag_column = checked_position(path, width, "tag", tag) if is_position else None
    if tag is not None and width == 1:
        raise line_error(
            path,
            first.line,
            f"{brief(first.cells[0])} is one column, so there is no tag.",
            *("Separate columns with tabs or spaces, or pass ", Argument("tag", None)),
            *(" for a file with no tags. For commas, use ", Reader("csv"), "."),
        )
    columns = columns_of([[row.cells for row in sentence.rows] for sentence in sentences], width)
    if tag == "auto":
        taken = [] if word_column is None or word_column == width - 1 else [word_column]
        tag_column = choose_tags(str(path), columns, taken, joins_layers=True)
    if word_column is None:
        word_column = choose_words(columns, layers if tag_column is None else [tag_column])
    if word_column in (tag_column, *layers):
        raise file_error(path, f"word and tag are both column {word_column}; give each its own.")
    return word_column, tag_column


def _warn_of_quoting(path: FilePath, words: set[str], has_tabs: bool, has_header: bool) -> None:
    """Notice a CSV writer's work: every word in quotes, or a lone quote written as four."""
    if not words or '"' in words or not ('"' * 4 in words or all(w[0] == '"' for w in words)):
        return
    quoted = '"' * 4 if '"' * 4 in words else min(words)
    problem = f"{brief(quoted)} looks quoted as in CSV, but column files have no quoting."
    advice: list[str | Argument] = ["Use ", Reader("csv"), " with ", Argument("header", has_header)]
    advice += ["."] if has_tabs else [" and ", Argument("separator", " "), "."]
    warn(InputWarning(problem, "The quotes are kept. ", *advice, where=Place(str(path))))


def _take_header(sentences: list[Sentence]) -> list[str] | None:
    """Remove and give a first row of headings, such as ``token`` and ``label``.

    It may stand above other sentences too, as in files that were joined or in senna tag's table.
    """
    header = sentences[0].rows[0].cells if sentences else []
    words, tags = (matching_columns(header, role, "auto") for role in ("word", "tag"))
    if not (words and tags):
        return None

    def is_header(row: Row) -> bool:
        return list(map(str.casefold, row.cells)) == list(map(str.casefold, header))

    headed = [rows for rows, _ in sentences[1:] if is_header(rows[0]) and rows[1:]]
    headed.append(sentences[0].rows)
    n_uses = sum(row.cells[tags[0]] == header[tags[0]] for rows, _ in sentences for row in rows)
    if n_uses > len(headed):  # then that heading is one of the tags
        return None
    for rows in headed:
        del rows[0]
    if not sentences[0].rows:
        del sentences[0]
    return header
