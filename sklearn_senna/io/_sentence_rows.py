"""Corpora of one sentence a row: in a table's cells, as word/TAG, or in two files side by side."""

import ast
import json
import re
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from .._messages import brief, counted, line_error
from .._tag_spelling import split_tag
from .._types import FilePath
from ..exceptions import InputError, Place
from ._formats import not_for_tagging
from ._rows import is_blank

_ITEM = re.compile(r"[^ \t]+")
_LINES_SEEN = 200
_STRING = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_MEMBER = re.compile(rf"{_STRING}|-?[0-9]{{1,18}}")
# As Python or JSON writes a list, or as NumPy does, with no commas.
_LIST = re.compile(rf"\[\s*+(?:(?:{_MEMBER.pattern})\s*+,?\s*+)*+\]")
# The names of a file of words, and of the file of tags beside it.
_PARTNERS = [("in", "out"), ("words", "tags"), ("sentences", "labels"), ("text", "labels")]
# A cell of more characters than this, on average, is no token.
_LONGEST_MEAN_TOKEN = 16


def items(line: str) -> list[str]:
    return _ITEM.findall(line)


def listed(cell: Any) -> list[Any] | None:
    """Give the members of a cell that is a flat list, or the text of one."""
    if isinstance(cell, list | tuple | np.ndarray):
        return np.asarray(cell, object).tolist()
    if not (isinstance(cell, str) and cell[:1] == "[" and _LIST.fullmatch(cell)):
        return None
    try:
        return json.loads(cell)
    except ValueError:
        pass
    try:
        return list(map(ast.literal_eval, _MEMBER.findall(cell)))
    except (ValueError, SyntaxError):
        return None


def _members(cell: Any) -> list[Any]:
    members = listed(cell)
    return items("" if cell is None else str(cell)) if members is None else members


def holds_sentences(source: FilePath, words: Sequence[Any], tags: Sequence[Any]) -> bool:
    """Tell whether a table's cells hold whole sentences. Refuse texts that have one label each."""
    words, tags = words[: 10 * _LINES_SEEN], tags[: 10 * _LINES_SEEN]
    n_lists = sum(bool(listed(cell)) for cell in tags)
    pairs = zip(map(_members, words), map(_members, tags), strict=True)
    n_matching = sum(len(own) == len(theirs) > 1 for own, theirs in pairs)
    if 2 * max(n_lists, n_matching) > len(words) or (n_matching and _all_span_tags(tags)):
        return True
    for texts, labels in (words, tags), (tags, words):
        if _are_texts(texts) and not _all_span_tags(labels):
            raise not_for_tagging(source, f"such as {brief(texts[0])}")
    return False


def _all_span_tags(cells: Sequence[Any]) -> bool:
    return all(split_tag(tag) for cell in cells for tag in _members(cell))


def _are_texts(cells: Sequence[Any]) -> bool:
    texts = [cell for cell in cells if isinstance(cell, str)]
    n_phrases = sum(len(items(text)) > 2 for text in texts)
    # Chinese and Japanese have no spaces. Long tags, such as UD's features, are ASCII.
    n_characters = sum(len(text) for text in texts if not text.isascii())
    return 2 * n_phrases > len(cells) or n_characters > _LONGEST_MEAN_TOKEN * len(cells)


def paired(where: Place, words: Any, tags: Any) -> tuple[list[str], list[Any]]:
    """Give the tokens and tags of one row's two cells."""
    tokens, labels = _members(words), _members(tags)
    if len(tokens) != len(labels):
        problem = f"{counted(len(tokens), 'token')} but {counted(len(labels), 'tag')}."
        raise InputError(problem, "Give each token one tag.", where=where)
    if not all(isinstance(token, str) for token in tokens):
        raise InputError(f"{brief(words)} is no list of words.", where=where)
    return tokens, [tag.strip() if isinstance(tag, str) else tag for tag in labels]


def inline_mark(lines: Sequence[str]) -> str | None:
    """Give what joins each word to its tag, as in ``Orla/NNP``, if the lines are written so."""
    seen = [item for line in islice(filter(str.strip, lines), _LINES_SEEN) for item in items(line)]
    for mark in "|/_":
        if seen and sum(mark in item[1:-1] for item in seen) >= 0.8 * len(seen):
            return mark
    return None


def inline_cells(path: FilePath, number: int, line: str, mark: str, width: int) -> list[list[str]]:
    """Give each token's cells. A word may hold the mark, as ``1/2/CD`` does."""
    rows = [item.rsplit(mark, width - 1) for item in items(line)]
    for cells in rows:
        if len(cells) != width or not all(cells):
            problem = f"{brief(mark.join(cells))} lacks a word or a tag."
            raise line_error(path, number, problem, f"Write each token as word{mark}TAG.")
    return rows


def _renamed(path: Path, old: str, new: str) -> Path:
    return path.with_name(re.sub(rf"(?<![a-z]){old}(?![a-z])", new, path.name))


def parallel_files(path: FilePath) -> tuple[Path, Path] | None:
    """Give the file of words and that of tags, if ``path`` is one of such a pair by its name."""
    path = Path(path)
    for words, tags in _PARTNERS:
        for pair in (path, _renamed(path, words, tags)), (_renamed(path, tags, words), path):
            if pair[0] != pair[1] and all(file.is_file() for file in pair):
                return pair
    return None


def are_parallel(words: Sequence[str], tags: Sequence[str]) -> bool:
    pairs = [pair for pair in zip(words[:_LINES_SEEN], tags, strict=False) if not is_blank(pair[0])]
    # Two column files of one length match too, but their lines are all equally long.
    is_ragged = len({len(items(line)) for line, _ in pairs}) > 1
    matching = [b for a, b in pairs if len(items(a)) == len(items(b))]
    return 2 * len(matching) > len(pairs) and (is_ragged or _all_span_tags(matching))
