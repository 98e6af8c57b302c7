"""Tell a labelled file's format from its name and its first lines."""

import re
from collections.abc import Sequence
from itertools import islice
from pathlib import Path

from .._utils.messages import file_error
from .._utils.text_files import stream_lines, unpacked_name
from .._utils.types import FilePath
from ..exceptions import Argument, Reader
from ..tags._spelling import is_typed
from ._headings import matching_columns
from ._parquet import is_parquet, open_parquet
from ._rows import Sentence

_BY_SUFFIX = {
    **dict.fromkeys((".json", ".jsonl", ".ndjson", ".manifest", ".zip", ".spacy"), "annotations"),
    **{".conllu": "conllu", ".conllup": "conllu", ".csv": "csv", ".props": "props"},
}
# Each pattern's reader, and what it shows the file to be.
_BY_CONTENT = [
    (r"""\A\s*(\{\s*["'][\w.-]+["']\s*:|\[\s*[\[({]\s*["'])""", "annotations", "JSON"),
    (r"\A\s*\w+\|t\|.*\n\w+(\|a\||\t\d+\t\d+\t)", "annotations", "PubTator's format"),
    (r"\A# global\.columns = ", "conllu", "CoNLL-U Plus"),
    (r"^1(\t[^\t\n]+){5}\t(\d+|_)(\t[^\t\n]+){3}$", "conllu", "CoNLL-U"),
    (r"\s\(V\*", "props", "a file of semantic roles"),
]
# A cell of spans, as a labelling tool writes it in a table.
_SPAN_CELL = re.compile(
    r"""[\t,;]"?(?:\{["']+entities["']+: )?\[ ?(\{ ?["']+\w+["']+ ?:|[\[(] ?\d+, ?\d+,)"""
)
_LINES_SEEN, _CHARACTERS_SEEN = 2000, 1000
_MOST_TITLE_LINES = 5
_STOPS = ".!?"
LABEL_FIRST = "If it is unlabelled text, label some of it first, or let a teacher: see distill."


def _by_content(lines: Sequence[str]) -> tuple[str, str] | None:
    """Give the reader and the name of a format that a file's first lines show."""
    start = "\n".join(line[:_CHARACTERS_SEEN].rstrip("\n") for line in lines[:_LINES_SEEN])
    for pattern, reader, name in _BY_CONTENT:
        if re.search(pattern, start, re.MULTILINE):
            return reader, name
    return None


def refuse_other_format(path: FilePath, lines: Sequence[str]) -> None:
    """Raise if a file that is being read as CoNLL columns is plainly in another format."""
    start = [line for line in lines[:_LINES_SEEN] if line.strip()]
    if start and start[0].startswith("#FORMAT=WebAnno"):
        raise file_error(
            path,
            "this is WebAnno TSV, which is not read.",
            "Export the documents from WebAnno or INCEpTION as 'CoNLL 2002'.",
        )
    if start and all("__label__" in line for line in start):
        raise not_for_tagging(path, "fastText's format")
    if found := _by_content(lines):
        raise file_error(path, f"this is {found[1]}.", "Use ", Reader(found[0]), ".")


def not_for_tagging(path: FilePath, what: str) -> ValueError:
    """Make the refusal of texts with classes, which names their reader."""
    return file_error(
        path,
        f"this is classification data ({what}): each label is for a whole text, and a tagger "
        "needs one for each token.",
        *("For a ConvolutionalClassifier, read it with ", Reader("labelled_texts"), "."),
    )


def refuse_prose(path: FilePath, sentences: Sequence[Sentence]) -> None:
    """Raise if lines that were split at spaces are text, though they may be equally long."""
    lines = list(islice((row.cells for rows, _ in sentences for row in rows), _LINES_SEEN))
    endings = [cells[-1] for cells in lines if cells[-1] not in _STOPS]
    if len(set(endings)) < len(endings):  # tags soon repeat
        return
    if 2 * sum(map(_is_prose, lines)) > len(lines):
        raise file_error(
            path,
            "its lines look like plain text, and not like columns of words and tags.",
            *(LABEL_FIRST, " If the last column does hold tags, pass ", Argument("tag", -1), "."),
        )


def _is_prose(cells: list[str]) -> bool:
    """Tell whether a line is a phrase or a sentence, with nothing spelled as tags usually are."""
    later = [cell for cell in cells[1:] if cell != "I"]
    if any(cell.isupper() or is_typed(cell) for cell in later):
        return False
    has_words = any(cell.rstrip(_STOPS).isalpha() for cell in later)
    return has_words and (len(cells) > 2 or cells[-1][-1] in _STOPS)


def _has_header(line: str) -> bool:
    cells = re.split("[\t,;|]", line.strip())
    return all(matching_columns(cells, role, "auto") for role in ("word", "tag"))


def _has_offset_columns(line: str) -> bool:
    """Tell the header of a table with one span a row. One of tokens may have offsets too."""
    names = set(re.split("[\t,;|]", re.sub(r'["_ ]|char|offset', "", line.strip().lower())))
    return names >= {"start", "end"} and not names & {"word", "token"}


def _is_comma_separated(lines: Sequence[str]) -> bool:
    filled = [line for line in lines if line.strip()]
    is_split = any(len(line.split()) == 1 for line in filled) and "\t" not in "".join(filled)
    return is_split and any(all(mark in line for line in filled) for mark in ",;")


def format_of(path: Path, encoding: str) -> str:
    """Give the name of the file's reader, without its ``read_``. It does not detect brat's."""
    known = _BY_SUFFIX.get(unpacked_name(path).suffix)
    if known == "annotations":
        return "annotations"
    if is_parquet(path):
        with open_parquet(path) as file:
            has_token_rows = {"word", "token"} & set(map(str.lower, file.schema_arrow.names))
        return "csv" if has_token_rows else "annotations"
    if path.exists() and not path.is_file():
        if known:
            return known
        raise file_error(path, "it can be read only once.", "Say how, as ", Reader("conll"), ".")
    lines = list(islice(stream_lines(path, encoding, _CHARACTERS_SEEN), _LINES_SEEN))
    if not known and (found := _by_content(lines)):
        return found[0]
    opening = lines[:_MOST_TITLE_LINES]
    if any(map(_has_offset_columns, opening)):
        return "annotations"
    is_table = any(map(_has_header, opening)) or _is_comma_separated(lines)
    if known == "csv" or (is_table and not known):
        return "annotations" if any(map(_SPAN_CELL.search, lines)) else "csv"
    return known or "conll"
