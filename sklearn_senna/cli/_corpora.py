"""Choose the reader of each labelled file."""

import inspect
import re
import warnings
from argparse import Namespace
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from typing import Any

from .. import io
from ..exceptions import UnmarkedTextWarning
from ..io._annotations.brat import is_brat
from ..io._headings import matching_columns
from ..io._rows import joined
from ..io._text import check_writable, stream_lines
from ..text._tokenizer import GivenTokenizer

_BY_SUFFIX = {
    **dict.fromkeys((".json", ".jsonl", ".ndjson", ".zip"), "annotations"),
    **{".conllu": "conllu", ".csv": "csv", ".props": "props"},
}
_BY_CONTENT = {
    "annotations": re.compile(r"""\A\s*(\{\s*["']\w+["']\s*:|\[\s*[\[({]\s*["'])"""),
    "conllu": re.compile(r"^1(\t[^\t\n]+){5}\t(\d+|_)(\t[^\t\n]+){3}$", re.MULTILINE),
    "props": re.compile(r"\s\(V\*"),
}
_LINES_SEEN, _CHARACTERS_SEEN = 2000, 1000


def _has_header(line: str) -> bool:
    cells = re.split("[\t,;]", line.strip())
    return all(matching_columns(cells, role, "auto") for role in ("word", "tag"))


def _format_of(path: Path, encoding: str) -> str:
    if is_brat(path):
        return "annotations"
    if known := _BY_SUFFIX.get(Path(path.name.lower().removesuffix(".gz")).suffix):
        return known
    if path.exists() and not path.is_file():
        raise ValueError(f"{path} can be read only once, so name its --input-format.")
    lines = list(islice(stream_lines(path, encoding, _CHARACTERS_SEEN), _LINES_SEEN))
    found = (name for name, pattern in _BY_CONTENT.items() if pattern.search("".join(lines)))
    return next(found, "csv" if any(map(_has_header, lines[:5])) else "conll")


def _read(
    path: str, arguments: Namespace, tokenizer: GivenTokenizer, kind: str | None
) -> tuple[Any, ...]:
    found = arguments.input_format or _format_of(Path(path), arguments.encoding)
    reader = getattr(io, f"read_{kind if kind and found == 'props' else found}")
    accepted = list(inspect.signature(reader).parameters)[1:-1]
    named = {
        name: vars(arguments)[name] for name in ("word", "tag", "overlap", "empty", "encoding")
    }
    named["columns"] = dict(arguments.column) or None
    if "tokenizer" in accepted:
        named["tokenizer"] = tokenizer
    options = {name: v for name, v in named.items() if v is not None} | dict(arguments.read)
    if "encoding" in dict(arguments.read):
        raise ValueError("name the encoding with --encoding.")
    if unknown := options.keys() - accepted:
        raise ValueError(
            f"{path} is read as {found}, which takes {', '.join(accepted)} but no "
            f"{min(unknown)!r}. Drop that option, or name another --input-format."
        )
    if arguments.empty == "keep":  # whoever says so has looked at them
        warnings.simplefilter("ignore", UnmarkedTextWarning)
    X, y, groups = reader(path, return_groups=True, **options)
    if not X or y is None:
        raise ValueError(f"{path}, read as {found}, has no labelled sentence.")
    return X, y, groups


def read_corpus(
    paths: Sequence[str],
    arguments: Namespace,
    tokenizer: GivenTokenizer,
    props_as: str | None = None,
) -> tuple[list[Any], list[Any], Any]:
    """Give all the files' sentences, tags and documents."""
    return joined(_read(path, arguments, tokenizer, props_as) for path in paths)


def check_output(arguments: Namespace) -> None:
    """Refuse now what would fail after the work, or would overwrite its input."""
    check_writable(output := arguments.output)
    inputs = [*arguments.files, vars(arguments).get("dev"), *vars(arguments).get("vectors", ())]
    target = Path(output).resolve()
    if target.exists() and any(target.is_relative_to(Path(p).resolve()) for p in inputs if p):
        raise ValueError(f"{output} is also an input; choose another --output.")
