"""Corpora of one sentence a row: in a table's cells, as word/TAG, or in two files side by side."""

import ast
import json
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import partial
from itertools import chain, zip_longest
from pathlib import Path
from statistics import mode
from typing import Any

import numpy as np

from .._utils.messages import brief, counted, line_error
from .._utils.text_files import read_lines
from .._utils.types import FilePath
from ..exceptions import InputError, Place
from ..tags._spelling import is_typed, split_tag
from ._formats import not_for_tagging
from ._report import Report
from ._rows import Row, Sentence, is_blank, split_sentences

_ITEM = re.compile("[^ \t\2]+")
_LINES_SEEN, _ROWS_SEEN = 200, 2000
_BARS, _INTENT = " ||| ", " <=> "
_STRING = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_MEMBER = re.compile(rf"{_STRING}|-?[0-9]{{1,18}}")
# As Python or JSON writes a list, or as NumPy does, with no commas.
_LIST = re.compile(rf"[\[(]\s*+(?:(?:{_MEMBER.pattern})\s*+,?\s*+)*+[\])]")
# What was meant as a list, whether or not it can be read.
_LIKE_LIST = re.compile(r"""\[\s*['"].*\]""", re.DOTALL)
_NESTED = re.compile(r"""\[\s*[\[({]|\{\s*['"]""")
# The names of a file of words, and of the file of tags beside it.
_PARTNERS = [
    *((".in", ".out"), (".src", ".tgt"), ("words", "tags")),
    *(("sentences", "tags"), ("sentences", "labels"), ("text", "labels")),
]
# A cell of more characters than this, on average, is no token.
_LONGEST_MEAN_TOKEN = 16


def items(line: str) -> list[str]:
    """Split a line at spaces and tabs, or at the control character that some corpora use."""
    return _ITEM.findall(line)


def listed(cell: Any) -> list[Any] | None:
    """Give the members of a cell that is a flat list or spells one, as "['a']" does; else None."""
    if isinstance(cell, list | tuple | np.ndarray):
        return np.asarray(cell, object).tolist()
    if not (isinstance(cell, str) and cell[:1] in "[(" and len(cell) > 1 and _LIST.fullmatch(cell)):
        return None
    try:
        return json.loads(cell)
    except ValueError:
        pass
    try:
        return list(map(ast.literal_eval, _MEMBER.findall(cell)))
    except (ValueError, SyntaxError):
        return None


def parsed_cell(cell: Any) -> Any:
    """Give the list or dict that a text spells, as pandas or a labelling tool writes it."""
    if not isinstance(cell, str) or (text := cell.strip())[:1] not in "[({":
        return cell
    if (members := listed(text)) is not None:
        return members
    for parse in (json.loads, ast.literal_eval) if _NESTED.match(text) else ():
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            return parse(text)
    return cell


def _tags_in(cell: Any) -> list[Any]:
    """Split a cell into tags: as a list, at commas between span tags, or else at spaces."""
    if (members := listed(cell)) is not None:
        return members
    text = "" if cell is None else str(cell)
    parts = re.split(", ?", text.removeprefix("[").removesuffix("]"))
    if len(parts) > 1 and all(map(split_tag, parts)):
        return parts
    return items(text)


def _words_in(cell: Any, count: int) -> list[Any]:
    """Split a cell in the first way that gives ``count`` words, or else at spaces."""
    if (members := listed(cell)) is not None:
        return members
    text = "" if cell is None else str(cell)
    ways = [items(text), text.split(",")]
    if text[:1] == "[" and text[-1:] == "]":
        ways.insert(0, text[1:-1].split(", "))
    if not text.isascii() and " " not in text:
        ways.append(list(text))
    return next((words for words in ways if len(words) == count), items(text))


def holds_sentences(
    source: FilePath, rows: Sequence[Row], word: int, tag: int, may_be_texts: bool
) -> bool:
    """Tell whether a table's cells hold whole sentences. Refuse texts that have one label each.

    Without ``may_be_texts``, only lists and runs of span tags count.
    """
    words, tags = ([row.cells[column] for row in rows[:_ROWS_SEEN]] for column in (word, tag))
    split = list(map(_tags_in, tags))
    runs = [run for run in split if len(run) > 1]
    if 2 * sum(bool(listed(cell)) for cell in tags) > len(tags):
        return True
    if 2 * sum(all(map(split_tag, run)) for run in runs) > len(runs) >= len(tags) / 10:
        return True
    if not may_be_texts:
        return False
    pairs = zip(words, split, strict=True)
    if 2 * sum(len(_words_in(a, len(b))) == len(b) > 1 for a, b in pairs) > len(words):
        return True
    for texts, labels in (words, tags), (tags, words):
        if _are_texts(texts) and not _all_span_tags(labels):
            raise not_for_tagging(source, f"such as {brief(texts[0])}")
    return False


def _all_span_tags(cells: Sequence[Any]) -> bool:
    return all(split_tag(tag) for cell in cells for tag in _tags_in(cell))


def _are_texts(cells: Sequence[Any]) -> bool:
    """Tell cells of whole texts from cells of tokens."""
    texts = [cell for cell in cells if isinstance(cell, str)]
    if all(map(split_tag, texts)):  # whose labels may hold spaces
        return False
    n_phrases = sum(len(items(text)) > 1 for text in texts)
    # Chinese and Japanese have no spaces. Long tags, such as UD's features, are ASCII.
    n_characters = sum(len(text) for text in texts if not text.isascii())
    is_long = n_characters > _LONGEST_MEAN_TOKEN * len(cells)
    is_varied = 2 * len(set(texts)) > len(texts) > 1
    n_sentences = sum(len(items(text)) > 2 for text in texts)
    return 2 * n_sentences > len(cells) > 1 or (
        is_varied and (2 * n_phrases > len(cells) or is_long)
    )


def paired(where: Place, words: Any, tags: Any) -> tuple[list[str], list[Any]]:
    """Give the tokens and tags of one row's two cells."""
    for cell in words, tags:
        if isinstance(cell, str) and _LIKE_LIST.fullmatch(cell) and listed(cell) is None:
            raise InputError(f"{brief(cell)} is no whole list of texts.", where=where)
    labels = _tags_in(tags)
    tokens = _words_in(words, len(labels))
    if len(tokens) != len(labels):
        problem = f"{counted(len(tokens), 'token')} but {counted(len(labels), 'tag')}."
        raise InputError(problem, "Give each token one tag.", where=where)
    if not all(isinstance(token, str) for token in tokens):
        raise InputError(f"{brief(words)} is no list of words.", where=where)
    return tokens, [tag.strip() if isinstance(tag, str) else tag for tag in labels]


def spread(
    path: FilePath, rows: Iterable[Row], report: Report, word: int = 0, tag: int = 1
) -> list[Sentence]:
    """Turn rows that hold a whole sentence in two cells into sentences of a row a token."""

    def token_rows(row: Row) -> list[Row]:
        words, tags = paired(Place(str(path), row.line), row.cells[word], row.cells[tag])
        return [Row(row.line, list(pair)) for pair in zip(words, map(str, tags), strict=True)]

    return [Sentence(found, False) for found in report.good(token_rows, rows) if found]


def sentence_lines(
    path: FilePath, lines: list[str], encoding: str, report: Report
) -> tuple[list[Sentence], str] | None:
    """Read one sentence a line into token rows, and name the format; None if it is not such."""
    if pair := parallel_files(path):
        words, tags = (read_lines(file, encoding) for file in pair)
        if _are_parallel(words, tags):
            both = enumerate(zip_longest(words, tags, fillvalue=""), 1)
            rows = [Row(number, list(cells)) for number, cells in both]
            return spread(pair[0], rows, report), f"{pair[1].name} beside it"
    filled = [(number, line) for number, line in enumerate(lines, 1) if not is_blank(line)]
    firsts = [line for _, line in filled[:_LINES_SEEN]]
    if firsts and all(_BARS in line for line in firsts):
        rows = [Row(number, list(line.rpartition(_BARS)[::2])) for number, line in filled]
        return spread(path, rows, report), "words ||| tags"
    if _are_tags_under_words(firsts[::2], firsts[1::2]):
        pairs = zip_longest(filled[::2], filled[1::2], fillvalue=(0, ""))
        rows = [Row(number, [upper, lower]) for (number, upper), (_, lower) in pairs]
        return spread(path, rows, report), "tags under the words"
    # Slot-filling corpora end each line with its intent, as in "<=> PlayMusic".
    has_intents = all(_INTENT in line for _, line in filled)
    if has_intents:
        filled = [(number, line.rpartition(_INTENT)[0]) for number, line in filled]
    if not (mark := _inline_mark([items(line) for _, line in filled[:_LINES_SEEN]])):
        return None
    if all(len(items(line)) == 1 for _, line in filled):  # then blank lines part the sentences
        blocks = [[(r.line, r.cells[0]) for r in block] for block, _ in split_sentences(lines)]
    else:
        blocks = [[numbered] for numbered in filled]
    n_marks = mode(item.count(mark) for _, line in filled[:_LINES_SEEN] for item in items(line))
    sentences = report.good(partial(_inline_sentence, path, mark, n_marks), blocks)
    return sentences, f"word{mark}TAG" + ", less each line's intent" * has_intents


def _are_tags_under_words(words: Sequence[str], tags: Sequence[str]) -> bool:
    has_spans = any(is_typed(tag) for line in tags for tag in items(line))
    are_columns = _all_span_tags([items(line)[-1:] for line in words])
    return has_spans and _all_span_tags(tags) and not are_columns


def _inline_mark(rows: Sequence[list[str]]) -> str | None:
    """Give what joins each word to its tag, as in ``Orla/NNP``, if the lines are written so."""
    if all(len(row) > 1 and is_typed(row[-1]) and row[-1][1] in "-_" for row in rows):
        return None  # columns, such as Hà_Nội B_LOC
    seen = list(chain.from_iterable(rows))
    for mark in "|/_":
        if seen and sum(mark in item[1:-1] for item in seen) >= 0.8 * len(seen):
            return mark
    # Colons are common in words and in other tags, so they count only before span tags.
    n_tagged = sum(":" in item[1:] and bool(split_tag(item.rpartition(":")[2])) for item in seen)
    return ":" if seen and n_tagged >= 0.8 * len(seen) else None


def _inline_sentence(
    path: FilePath, mark: str, n_marks: int, lines: Sequence[tuple[int, str]]
) -> Sentence:
    """Cut each token into its cells. A word may hold the mark, as ``1/2/CD`` does."""
    rows = [
        Row(number, item.rsplit(mark, n_marks)) for number, line in lines for item in items(line)
    ]
    for number, cells in rows:
        if len(cells) <= n_marks or not all(cells):
            problem = f"{brief(mark.join(cells))} lacks a word or a tag."
            raise line_error(path, number, problem, f"Write each token as word{mark}TAG.")
    return Sentence(rows, False)


def _renamed(path: Path, old: str, new: str) -> Path:
    whole_word = rf"(?:(?<![a-z])|(?=\.)){re.escape(old)}(?![a-z])"
    return path.with_name(re.sub(whole_word, new, path.name))


def parallel_files(path: FilePath) -> tuple[Path, Path] | None:
    """Give the file of words and that of tags, if ``path`` is one of such a pair by its name."""
    path = Path(path)
    for words, tags in _PARTNERS:
        for pair in (path, _renamed(path, words, tags)), (_renamed(path, tags, words), path):
            if pair[0] != pair[1] and all(file.is_file() for file in pair):
                return pair
    return None


def _are_parallel(words: Sequence[str], tags: Sequence[str]) -> bool:
    """Tell lines of words and lines of their tags from two column files."""
    pairs = zip(map(items, words[:_LINES_SEEN]), map(items, tags), strict=False)
    rows = [(tokens, labels) for tokens, labels in pairs if tokens]
    matching = [labels for tokens, labels in rows if len(tokens) == len(labels)]
    if 4 * len(matching) <= 3 * len(rows):
        return False
    lengths = list(map(len, matching))
    is_ragged = 2 * lengths.count(mode(lengths)) <= len(matching)
    return is_ragged or _all_span_tags(matching)
