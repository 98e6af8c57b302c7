"""Read CoNLL-U, the format of Universal Dependencies."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

from .._utils.messages import brief, file_error, line_error, warn
from .._utils.types import FilePath
from ..exceptions import Argument, InputWarning, Place, Reader
from ..tags._spelling import is_typed, split_tag
from ._conll import read_conll
from ._reading import Reading
from ._report import Report, read_blocks
from ._rows import (
    Row,
    Sentence,
    cells_at,
    checked_position,
    is_blank,
    kept_columns,
    make_tokens,
    read_sentences,
    split_on_tabs,
)

_FIELDS = ("id", "form", "lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc")
_NEW_DOCUMENT = re.compile(r" *#\s*newdoc(\s*$|\s*=|\s+id\s*=)")
_RANGE_OR_EMPTY_NODE = re.compile(r"[1-9][0-9]*-[1-9][0-9]*|[0-9]+\.[1-9][0-9]*")
_PLUS_HEADER = "# global.columns ="
# In these fields "_" means "not annotated"; in the others it is a value, such as "no features".
_ALWAYS_ANNOTATED = {"upos", "xpos", "head", "deprel"}


def read_conllu(
    path: FilePath,
    *,
    tag: str | int | None = "upos",
    columns: Mapping[str, str | int] | None = None,
    encoding: str = "utf-8",
    return_groups: bool = False,
    on_error: str = "raise",
) -> tuple[Any, ...]:
    r"""Read a CoNLL-U file.

    Tokens are the syntactic words, and fields come as written; :doc:`/guide/files` shows a file.
    One of fewer columns is read by :func:`read_conll`.

    Parameters
    ----------
    path : str or path-like
        The file, gzipped if its name ends in ``.gz``.
    tag : str, int or None, default="upos"
        The field that holds the tag, by name (``"lemma"``, ``"upos"``, ``"xpos"``, ``"feats"``,
        ``"head"``, ``"deprel"``, ``"deps"``, ``"misc"``) or position; None for no tags.
        ``"misc:name"`` or ``"feats:Case"`` is one key's value.
    columns : dict of str to str or int, optional
        Further fields to keep, each under a name of your choice. Tokens are then dicts, with
        the word under ``"word"``.
    encoding, return_groups, on_error
        As for :func:`read_conll`.

    Returns
    -------
    X, y, groups
        As from :func:`read_conll`. An ``_`` in ``upos``, ``xpos``, ``head`` or ``deprel`` becomes
        None, an unlabelled token.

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
    report = Report(on_error, "sentence")
    lines = read_blocks(path, encoding, report)
    fields = _fields(path, lines)
    is_by_place = tag == "upos" or not isinstance(tag, str)
    if fields is _FIELDS and is_by_place and not columns and _has_few_columns(lines):
        options: dict[str, Any] = {"encoding": encoding, "on_error": on_error}
        tag_column: Any = "auto" if tag == "upos" else tag
        return read_conll(path, tag=tag_column, return_groups=return_groups, **options)
    tag_field = None if tag is None else _field(path, fields, "tag", tag)
    kept = kept_columns(columns, partial(_field, path, fields))

    def read(rows: list[Row]) -> tuple[list[Any], list[str]]:
        rows = _word_rows(path, fields, rows)
        tokens = make_tokens(path, rows, fields.index("form"), None if kept is None else {})
        for name, field in (kept or {}).items():
            for token, row in zip(tokens, rows, strict=True):
                token[name] = field.value(row.cells[field.position]) or None
        if tag_field is None:
            return tokens, []
        cells = cells_at(path, rows, tag_field.position, tag_field.name)
        return tokens, list(map(tag_field.value, cells))

    X, y, opens = read_sentences(path, _split_sentences(lines), read, report)
    tags = None if tag_field is None else _checked_tags(path, tag_field, y)
    return Reading.of(X, tags, f"CoNLL-U (tags in {tag})", return_groups, opens)


class _Field(NamedTuple):
    name: str
    position: int
    key: str | None = None  # of a field that holds Key=Value|Key=Value

    def value(self, cell: str) -> str:
        return cell if self.key is None else _pairs(cell).get(self.key.lower(), "_")


def _pairs(cell: str) -> dict[str, str]:
    parts = (pair.partition("=") for pair in cell.split("|"))
    return {key.lower(): value for key, _, value in parts if value}


def _fields(path: FilePath, lines: Sequence[str]) -> Sequence[str]:
    if not lines[0].startswith(_PLUS_HEADER):
        return _FIELDS
    fields = lines[0].removeprefix(_PLUS_HEADER).lower().split()
    if "form" not in fields:
        raise line_error(path, 1, "the columns include no FORM, so there are no words.")
    return fields


def _has_few_columns(lines: Sequence[str]) -> bool:
    rows = [line for line in lines[:1000] if not is_blank(line) and line[0] != "#"]
    widths = [len(line.split()) if "\t" not in line else line.count("\t") + 1 for line in rows]
    return bool(widths) and max(widths) < len(_FIELDS) - 1


def _field(path: FilePath, fields: Sequence[str], argument: str, given: str | int) -> _Field:
    if not isinstance(given, str):
        position = checked_position(path, len(fields), argument, given)
        return _Field(fields[position], position)
    name, _, key = (given, "", "") if given.lower() in fields else given.partition(":")
    if name.lower() not in fields:
        raise ValueError(
            f"{argument} is {given!r}, which is no CoNLL-U field; "
            f"choose one of {', '.join(fields)}."
        )
    return _Field(name.lower(), fields.index(name.lower()), key or None)


def _split_sentences(lines: Sequence[str]) -> Iterator[Sentence]:
    # The conllu package gives no line numbers, accepts short rows and splits words at two spaces.
    rows: list[Row] = []
    opens_document = False
    for number, line in enumerate([*lines, ""], start=1):
        if is_blank(line):
            if rows:
                yield Sentence(rows, opens_document)
                rows, opens_document = [], False
        elif line.lstrip(" ").startswith("#"):
            opens_document |= bool(_NEW_DOCUMENT.match(line))
        else:
            rows.append(Row(number, split_on_tabs(line)))


def _word_rows(path: FilePath, fields: Sequence[str], rows: Sequence[Row]) -> list[Row]:
    """Check the rows, and leave out multiword ranges and empty nodes."""
    words: list[Row] = []
    for row in rows:
        if len(row.cells) != len(fields):
            raise line_error(
                path,
                row.line,
                f"CoNLL-U has {len(fields)} fields, separated by tabs, and this row has "
                f"{len(row.cells)}.",
                *("Write '_' for an empty field, or for other columns use ", Reader("conll"), "."),
            )
        if fields[0] != "id" or _is_word(path, row, expected_id=len(words) + 1):
            words.append(row)
    if not words:
        raise line_error(path, rows[0].line, "this sentence has no word.")
    return words


def _is_word(path: FilePath, row: Row, expected_id: int) -> bool:
    if _RANGE_OR_EMPTY_NODE.fullmatch(row.cells[0]):
        return False
    if row.cells[0] != str(expected_id):
        raise line_error(
            path,
            row.line,
            f"the id is {brief(row.cells[0])} where {expected_id} is due. Words count from 1, "
            "ranges and empty nodes look like 1-2 and 1.1, and only a blank line ends a sentence.",
        )
    return True


def _checked_tags(path: FilePath, field: _Field, y: list[list[str]]) -> list[list[Any]]:
    """Turn ``_`` into None, or into O among span tags. Refuse a field that is all ``_``."""
    name = field.name if field.key is None else f"{field.name}:{field.key}"
    distinct = set().union(*y)
    if distinct == {"_"}:
        problem = f"every {name} is '_', so the file lacks that annotation."
        other = "Name another field with ", Argument("tag"), ", or pass ", Argument("tag", None)
        raise file_error(path, problem, *other, ".")
    if field.key is None and field.name == "misc":
        pairs = (pair for cell in sorted(distinct) for pair in _pairs(cell).items())
        if key := next((key for key, value in pairs if is_typed(value)), None):
            problem = "each tag is a whole MISC field, though one of its keys holds span tags."
            advice = "Read those with ", Argument("tag", f"misc:{key}"), "."
            warn(InputWarning(problem, *advice, where=Place(str(path))))
    if field.name in _ALWAYS_ANNOTATED:
        return [[None if tag == "_" else tag for tag in tags] for tags in y]
    if all(map(split_tag, distinct - {"_"})) and any(map(is_typed, distinct)):
        return [["O" if tag == "_" else tag for tag in tags] for tags in y]
    return y
